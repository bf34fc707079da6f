// The light that a surface reflects to the camera. Points are relative to the camera, along the world's axes.
//
// CASCADES, LAMPS and SHADOWED_LAMPS are the lengths of arrays. The shadowed lamps come first among the lamps, and the
// SHADOWED_POINTS come first among those.

// The direction to the viewer from a point is viewer.xyz - point * viewer.w.
uniform vec4 viewer;

// Unlike `normalize`, this is finite for a zero vector.
vec3 unit(vec3 v) {
    return v * inversesqrt(max(dot(v, v), 1e-36));
}

#if LIT
uniform vec3 ambient_above, ambient_below, sun_color;

// The share of light that a surface other than a metal mirrors, when it is seen head on.
const float DIELECTRIC_REFLECTANCE = 0.04;

struct Surface {
    vec3 point;
    // The normal before the normal map is applied, and after.
    vec3 geometric_normal;
    vec3 normal;
    vec3 color;
    float metallic;
    float roughness;
    // The share of the ambient light that reaches it.
    float ambient_share;
};

#if CASCADES || SHADOWED_LAMPS
// The share of the light that reaches a point of a shadow map, filtered over `at.w` of the map's width.
float sample_shadow(sampler2DArrayShadow maps, vec4 at, float layer) {
    vec4 centre = vec4(at.xy, layer, min(at.z, 0.99999));
#if FINAL
    // Four taps on a rotated square.
    vec4 a = vec4(0.75, 0.3, 0.0, 0.0) * at.w;
    vec4 b = vec4(-0.3, 0.75, 0.0, 0.0) * at.w;
    return 0.25 * (texture(maps, centre + a) + texture(maps, centre - a)
        + texture(maps, centre + b) + texture(maps, centre - b));
#else
    return texture(maps, centre);
#endif
}

// 1 for a point outside its map, which is lit, and otherwise 0.
float is_off_map(vec4 at) {
    return step(0.5, max(abs(at.x - 0.5), abs(at.y - 0.5)));
}
#endif

#if CASCADES
uniform sampler2DArrayShadow sun_maps;
in vec4 sun_point;
#if NORMALS
in vec3 sun_normal;
in vec4 on_first_cascade;
#endif

// The share of a cascade's far depth after which it fades into the next. shadow/sun.rs has the same number.
const float FADE_FROM = 0.85;

// The share of the key sun's light that reaches the surface.
float sun_visibility(Surface surface) {
#if !NORMALS
    vec3 sun_normal = sun_space * surface.geometric_normal;
    vec4 on_first_cascade = on_cascade(sun_point, sun_normal, cascade_scale[0], cascade_offset[0]);
#endif
#if CASCADES == 1
    // One cascade holds every caster, with an empty rim.
    return sample_shadow(sun_maps, on_first_cascade, cascade_scale[0].w);
#else
    float depth = sun_point.w;
    float visibility = 0.0;
    float weight_left = 1.0;
    // The depth by which a cascade is picked. In a fade, a second turn of the loop picks the next cascade.
    float picking_depth = depth;
    // This is a loop, because a software rasteriser runs both sides of a branch, but leaves a loop once all its pixels
    // are done.
    do {
        vec4 scale = cascade_scale[0];
        vec4 offset = cascade_offset[0];
        for (int next = 1; next < CASCADES; next++) {
            bool is_beyond = picking_depth >= cascade_offset[next - 1].w;
            scale = is_beyond ? cascade_scale[next] : scale;
            offset = is_beyond ? cascade_offset[next] : offset;
        }
        bool may_fade = FINAL == 1 && picking_depth == depth;
        float weight = may_fade ? clamp((1.0 - depth / offset.w) / (1.0 - FADE_FROM), 0.0, 1.0) : weight_left;
        vec4 at = on_cascade(sun_point, sun_normal, scale, offset);
        visibility += weight * max(sample_shadow(sun_maps, at, scale.w), is_off_map(at));
        weight_left -= weight;
        picking_depth = offset.w;
    } while (FINAL == 1 && weight_left > 0.0 && picking_depth > depth);
    return visibility;
#endif
}
#endif

vec3 to_viewer_from(Surface surface) {
    return unit(viewer.xyz - surface.point * viewer.w);
}

vec3 head_on_reflectance(Surface surface) {
    return mix(vec3(DIELECTRIC_REFLECTANCE), surface.color, surface.metallic);
}

// What the surface reflects of a light of strength 1. A matte white surface that faces the light gives 1.
vec3 direct_light(Surface surface, vec3 to_light) {
    float n_dot_l = max(dot(surface.normal, to_light), 0.0);
#if GLOSSY
    // The GGX distribution, with Kelemen's visibility and Schlick's Fresnel term.
    vec3 halfway = unit(to_light + to_viewer_from(surface));
    float alpha = max(surface.roughness * surface.roughness, 0.01);
    float n_dot_h = dot(surface.normal, halfway);
    float l_dot_h = max(dot(to_light, halfway), 0.1);
    float ggx_root = alpha / (n_dot_h * n_dot_h * (alpha * alpha - 1.0) + 1.0);
    float grazing = 1.0 - l_dot_h;
    float grazing_squared = grazing * grazing;
    vec3 fresnel = mix(head_on_reflectance(surface), vec3(1.0), grazing_squared * grazing_squared * grazing);
    // One bounce loses most of a rough metal's light, and the diffuse term gives that back.
    float diffuse = 1.0 - surface.metallic * (1.0 - 0.6 * alpha);
    vec3 specular = fresnel * ggx_root * ggx_root / (4.0 * max(l_dot_h * l_dot_h, 0.25));
    return (surface.color * diffuse + specular) * n_dot_l;
#else
    return surface.color * n_dot_l;
#endif
}

#if LAMPS
// A lamp's position with w = 1, or the direction to a sun with w = 0.
uniform vec4 lamp_position[LAMPS];
// Its light, with one over its range squared as w.
uniform vec4 lamp_color[LAMPS];
// Its dot product with (direction, 1) runs from 0 at the edge of a spot's cone to 1 where the fade begins.
uniform vec4 lamp_cone[LAMPS];

#if SHADOWED_LAMPS
uniform sampler2DArrayShadow lamp_maps;
uniform mat4 lamp_projection[SHADOWED_LAMPS];
// Two for each lamp: the layers of its maps toward +X, +Y and +Z, and toward -X, -Y and -Z.
uniform vec3 lamp_layers[2 * SHADOWED_LAMPS];
// A texel in metres at the lamp (x), and what that gains with each metre from it (y).
uniform vec2 lamp_texel[SHADOWED_LAMPS];

// The share of lamp n's light that reaches the surface.
float lamp_visibility(Surface surface, int n, float lamp_distance) {
    float texel = lamp_texel[n].x + lamp_texel[n].y * lamp_distance;
    vec3 biased = surface.point + surface.geometric_normal * NORMAL_BIAS * texel;
    float layer = lamp_layers[2 * n].x;
    if (n < SHADOWED_POINTS) {
        // The longest axis picks the cube's face. `face` is the point in that face's own space, and the face's layer.
        vec3 from_lamp = biased - lamp_position[n].xyz;
        vec3 size = abs(from_lamp);
        vec3 layers = mix(lamp_layers[2 * n + 1], lamp_layers[2 * n], step(0.0, from_lamp));
        vec4 face = size.x >= max(size.y, size.z) ? vec4(from_lamp.yz, -size.x, layers.x)
            : size.y >= size.z ? vec4(from_lamp.zx, -size.y, layers.y)
            : vec4(from_lamp.xy, -size.z, layers.z);
        biased = face.xyz;
        layer = face.w;
    }
    vec4 projected = lamp_projection[n] * vec4(biased, 1.0);
    vec4 at = vec4(projected.xyz / max(projected.w, 1e-6), 1.0 / float(textureSize(lamp_maps, 0).x));
    return max(sample_shadow(lamp_maps, at, layer), is_off_map(at));
}
#endif

vec3 lamp_light(Surface surface, int n) {
    vec3 to_lamp = lamp_position[n].xyz - surface.point * lamp_position[n].w;
    vec3 to_light = unit(to_lamp);
    float distance_squared = dot(to_lamp, to_lamp);
    float in_cone = clamp(dot(lamp_cone[n], vec4(-to_light, 1.0)), 0.0, 1.0);
    float cone_fade = in_cone * in_cone * (3.0 - 2.0 * in_cone);
    float range_used = min(distance_squared * lamp_color[n].w, 1.0);
    float range_fade = 1.0 - range_used * range_used;
    float strength = cone_fade * range_fade / (1.0 + distance_squared * lamp_position[n].w);
#if SHADOWED_LAMPS
    if (n < SHADOWED_LAMPS) strength *= lamp_visibility(surface, min(n, SHADOWED_LAMPS - 1), length(to_lamp));
#endif
    return direct_light(surface, to_light) * lamp_color[n].rgb * strength;
}

// The loop over the lamps is unrolled, so that each index is a constant and each lamp's branches are settled when this
// is compiled.
#define ADD_LAMP(n) if (n < LAMPS) light += lamp_light(surface, min(n, LAMPS - 1));
#define ADD_FOUR_LAMPS(n) ADD_LAMP(n) ADD_LAMP(n + 1) ADD_LAMP(n + 2) ADD_LAMP(n + 3)
#endif

#if GLOSSY
// Adds what a shiny surface mirrors. That is the ambient light, with a horizon and a sky brighter than its average.
vec3 with_ambient_reflection(Surface surface, vec3 diffuse) {
    vec3 to_viewer = to_viewer_from(surface);
    vec3 reflection = reflect(-to_viewer, surface.normal);
    float smoothness = 1.0 - surface.roughness;
    float grazing = 1.0 - clamp(dot(surface.normal, to_viewer), 0.0, 1.0);
    float sky_share = clamp(0.5 + reflection.y * (0.5 + 3.0 * smoothness * smoothness), 0.0, 1.0);
    float fresnel = grazing * grazing * grazing * grazing * smoothness * smoothness;
    vec3 reflectance = mix(head_on_reflectance(surface), vec3(1.0), fresnel);
    vec3 mirrored = mix(ambient_below, ambient_above * (1.0 + smoothness), sky_share);
    return diffuse * (1.0 - surface.metallic) + reflectance * mirrored;
}
#endif

#if NORMALS
in vec2 normal_dots;
#endif

vec3 reflected_light(Surface surface) {
#if NORMALS && !NORMAL_MAP && !GLOSSY
    // On a matte surface, the dot products from the vertex stage will do.
    vec2 dots = TWO_SIDED == 0 || gl_FrontFacing ? normal_dots : -normal_dots;
    vec3 sun = surface.color * max(dots.x, 0.0);
    float toward_ambient = dots.y;
#else
    vec3 sun = direct_light(surface, to_sun);
    float toward_ambient = dot(surface.normal, ambient_axis);
#endif
    vec3 light = surface.color * mix(ambient_below, ambient_above, 0.5 + toward_ambient);
#if GLOSSY
    light = with_ambient_reflection(surface, light);
#endif
    light *= surface.ambient_share;
#if CASCADES
    sun *= sun_visibility(surface);
#endif
    light += sun * sun_color;
#if LAMPS
    ADD_FOUR_LAMPS(0) ADD_FOUR_LAMPS(4) ADD_FOUR_LAMPS(8) ADD_FOUR_LAMPS(12)
#endif
    return light;
}
#endif
