// The light that a surface sends to the camera. Points count from the camera, along the world's axes.

// The way to the viewer from a point is viewer.xyz - point * viewer.w.
uniform vec4 viewer;

vec3 unit(vec3 v) {
    return v * inversesqrt(max(dot(v, v), 1e-36));
}

#if LIT
uniform vec3 ambient_above, ambient_below, sun_color;

struct Surface {
    vec3 point;
    // The surface's normal before and after the normal map is applied.
    vec3 facing, normal;
    vec3 color;
    float metallic, roughness;
    // The share of ambient light that reaches it.
    float open;
};

#if LEVELS || SHADOWED_LAMPS
// The share of light at a point of a map, softened over `at.w` of the map's width.
float filtered(sampler2DArrayShadow maps, vec4 at, float layer) {
    vec4 centre = vec4(at.xy, layer, min(at.z, 0.99999));
#if FINAL
    vec4 a = vec4(0.75, 0.3, 0.0, 0.0) * at.w, b = vec4(-0.3, 0.75, 0.0, 0.0) * at.w;
    return 0.25 * (texture(maps, centre + a) + texture(maps, centre - a)
        + texture(maps, centre + b) + texture(maps, centre - b));
#else
    return texture(maps, centre);
#endif
}

float off_map(vec4 at) {
    return step(0.5, max(abs(at.x - 0.5), abs(at.y - 0.5)));
}
#endif

#if LEVELS
uniform sampler2DArrayShadow sun_maps;
in vec4 sun_point;
#if NORMALS
in vec3 sun_facing;
in vec4 map_point;
#endif

float sun_shadow(Surface surface) {
#if !NORMALS
    vec3 sun_facing = sun_axes * surface.facing;
    vec4 map_point = on_map(sun_point, sun_facing, level_shape[0], level_place[0]);
#endif
#if LEVELS == 1
    // One level holds every caster, with an empty rim.
    return filtered(sun_maps, map_point, level_shape[0].w);
#else
    float lit = 0.0, left = 1.0, depth = sun_point.w, pick = depth;
    // A loop, because a software rasteriser runs both sides of a branch but leaves a loop once all its pixels are done.
    do {
        vec4 shape = level_shape[0], place = level_place[0];
        for (int next = 1; next < LEVELS; next++) {
            bool beyond = pick >= level_place[next - 1].w;
            shape = beyond ? level_shape[next] : shape;
            place = beyond ? level_place[next] : place;
        }
        float share = FINAL == 1 && pick == depth ? clamp((1.0 - depth / place.w) / (1.0 - 0.85), 0.0, 1.0) : left;
        vec4 at = on_map(sun_point, sun_facing, shape, place);
        lit += share * max(filtered(sun_maps, at, shape.w), off_map(at));
        left -= share;
        pick = place.w;
    } while (FINAL == 1 && left > 0.0 && pick > depth);
    return lit;
#endif
}
#endif

// What a light of strength 1 from that way adds. A matte white surface that faces it gives 1.
vec3 response(Surface surface, vec3 to_light) {
    float cosine = max(dot(surface.normal, to_light), 0.0);
#if GLOSSY
    // GGX, with Kelemen's visibility and Schlick's Fresnel term.
    vec3 between = unit(to_light + unit(viewer.xyz - surface.point * viewer.w));
    float width = max(surface.roughness * surface.roughness, 0.01);
    float aligned = dot(surface.normal, between), along = max(dot(to_light, between), 0.1);
    float lobe = width / (aligned * aligned * (width * width - 1.0) + 1.0);
    float grazing = 1.0 - along, squared = grazing * grazing;
    vec3 mirror = mix(mix(vec3(0.04), surface.color, surface.metallic), vec3(1.0), squared * squared * grazing);
    // One bounce loses most of a rough metal's light, and the matte term gives that back.
    float matte = 1.0 - surface.metallic * (1.0 - 0.6 * width);
    return (surface.color * matte + mirror * lobe * lobe / (4.0 * max(along * along, 0.25))) * cosine;
#else
    return surface.color * cosine;
#endif
}

#if LAMPS
// A lamp's position with w = 1, or the direction to a sun with w = 0.
uniform vec4 lamp_place[LAMPS];
// Its light, with one over its range squared as w.
uniform vec4 lamp_color[LAMPS];
uniform vec4 lamp_cone[LAMPS];

#if SHADOWED_LAMPS
uniform sampler2DArrayShadow lamp_maps;
uniform mat4 lamp_projection[SHADOWED_LAMPS];
uniform vec3 lamp_layers[2 * SHADOWED_LAMPS];
uniform vec2 lamp_texel[SHADOWED_LAMPS];

float lamp_shadow(Surface surface, int n, float range) {
    vec3 at = surface.point + surface.facing * LIFT * (lamp_texel[n].x + lamp_texel[n].y * range);
    float layer = lamp_layers[2 * n].x;
    if (n < SHADOWED_POINTS) {
        vec3 way = at - lamp_place[n].xyz, size = abs(way);
        vec3 layers = mix(lamp_layers[2 * n + 1], lamp_layers[2 * n], step(0.0, way));
        vec4 face = size.x >= max(size.y, size.z) ? vec4(way.yz, -size.x, layers.x)
            : size.y >= size.z ? vec4(way.zx, -size.y, layers.y) : vec4(way.xy, -size.z, layers.z);
        at = face.xyz;
        layer = face.w;
    }
    vec4 seen = lamp_projection[n] * vec4(at, 1.0);
    seen = vec4(seen.xyz / max(seen.w, 1e-6), 1.0 / float(textureSize(lamp_maps, 0).x));
    return max(filtered(lamp_maps, seen, layer), off_map(seen));
}
#endif

vec3 lamp(Surface surface, int n) {
    vec3 way = lamp_place[n].xyz - surface.point * lamp_place[n].w, to_light = unit(way);
    float cone = clamp(dot(lamp_cone[n], vec4(-to_light, 1.0)), 0.0, 1.0);
    float spent = min(dot(way, way) * lamp_color[n].w, 1.0);
    float strength = cone * cone * (3.0 - 2.0 * cone) * (1.0 - spent * spent) / (1.0 + dot(way, way) * lamp_place[n].w);
#if SHADOWED_LAMPS
    if (n < SHADOWED_LAMPS) strength *= lamp_shadow(surface, min(n, SHADOWED_LAMPS - 1), length(way));
#endif
    return response(surface, to_light) * lamp_color[n].rgb * strength;
}

// Written out, so that each index is a constant and each lamp's branches are settled when this is compiled.
#define LAMP(n) if (n < LAMPS) light += lamp(surface, min(n, LAMPS - 1));
#define FOUR_LAMPS(n) LAMP(n) LAMP(n + 1) LAMP(n + 2) LAMP(n + 3)
#endif

#if NORMALS
in vec2 leanings;
#endif

vec3 reflected(Surface surface) {
#if NORMALS && !NORMAL_MAP && !GLOSSY
    // On a matte surface the vertices' own values will do.
    vec2 leaning = TWO_SIDED == 0 || gl_FrontFacing ? leanings : -leanings;
    vec3 sun = surface.color * max(leaning.x, 0.0);
#else
    vec2 leaning = vec2(0.0, dot(surface.normal, ambient_axis));
    vec3 sun = response(surface, to_sun);
#endif
    vec3 light = surface.color * mix(ambient_below, ambient_above, 0.5 + leaning.y);
#if GLOSSY
    // What a shiny surface mirrors is the ambient light, with a sky brighter than its average and a horizon.
    vec3 to_viewer = unit(viewer.xyz - surface.point * viewer.w), bounced = reflect(-to_viewer, surface.normal);
    float sheen = 1.0 - surface.roughness, grazing = 1.0 - clamp(dot(surface.normal, to_viewer), 0.0, 1.0);
    float sky = clamp(0.5 + bounced.y * (0.5 + 3.0 * sheen * sheen), 0.0, 1.0);
    vec3 mirror = mix(vec3(0.04), surface.color, surface.metallic);
    mirror = mix(mirror, vec3(1.0), grazing * grazing * grazing * grazing * sheen * sheen);
    light = light * (1.0 - surface.metallic) + mirror * mix(ambient_below, ambient_above * (1.0 + sheen), sky);
#endif
    light *= surface.open;
#if LEVELS
    sun *= sun_shadow(surface);
#endif
    light += sun * sun_color;
#if LAMPS
    FOUR_LAMPS(0) FOUR_LAMPS(4) FOUR_LAMPS(8) FOUR_LAMPS(12)
#endif
    return light;
}
#endif
