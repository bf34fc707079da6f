// A surface's colour: its material under the view's light, seen through the fog.
//
// A map's option is 0 if there is no such map, 1 if it is read as stored, and 2 if reading it gives linear light.
// FOG is 0 for none, 1 for linear and 2 for exponential.

in vec3 point;
#if VERTEX_COLORS
in vec4 base_color;
#else
flat in vec4 base_color;
#endif
#if NORMALS
in vec3 world_normal;
#endif
out vec4 pixel;

// Metallic (x), roughness (y), the normal map's scale (z) and the occlusion map's strength (w).
uniform vec4 factors;
uniform vec3 emission;
uniform float alpha_cutoff;
// -1 under a mirrored projection, and otherwise 1.
uniform float handedness;
uniform vec3 fog_color;
uniform float fog_start, fog_rate;

#if COLOR_MAP || EMISSION_MAP || METAL_MAP || NORMAL_MAP || OCCLUSION_MAP
in vec4 uvs;
uniform sampler2D color_map, emission_map, metal_map, normal_map, occlusion_map;
uniform mat3 color_uv, emission_uv, metal_uv, normal_uv, occlusion_uv;

// A transform's last element is 1 if its map reads the second set of coordinates.
vec2 uv_for(mat3 transform) {
    return (transform * vec3(transform[2].z > 0.5 ? uvs.zw : uvs.xy, 1.0)).xy;
}

vec4 linear_color(sampler2D map, mat3 transform, int option) {
    vec4 texel = texture(map, uv_for(transform));
    return option == 1 ? vec4(linear_from_srgb(texel.rgb), texel.a) : texel;
}
#endif

#if LIT
vec3 geometric_normal() {
#if NORMALS && TWO_SIDED
    return unit(gl_FrontFacing ? world_normal : -world_normal);
#elif NORMALS
    return unit(world_normal);
#else
    return unit(cross(unit(dFdx(point)), unit(dFdy(point)))) * handedness;
#endif
}

#if NORMAL_MAP
// The map's axes come from how its coordinates change across the screen, so a mesh needs no tangents.
vec3 with_normal_map(vec3 normal) {
    vec2 uv = uv_for(normal_uv);
    vec3 per_x = cross(dFdy(point), normal);
    vec3 per_y = cross(normal, dFdx(point));
    float side = dot(per_x, dFdx(point)) < 0.0 ? -1.0 : 1.0;
    vec3 right = unit(per_x * dFdx(uv).x + per_y * dFdy(uv).x) * side;
    vec3 down = unit(per_x * dFdx(uv).y + per_y * dFdy(uv).y) * side;
    vec3 bump = texture(normal_map, uv).xyz * 2.0 - 1.0;
#if TWO_SIDED
    // Seen from behind, a bump is a dent.
    bump.xy *= gl_FrontFacing ? 1.0 : -1.0;
#endif
    return unit((right * bump.x - down * bump.y) * factors.z + normal * bump.z);
}
#endif

vec3 shaded(vec3 color) {
    vec3 normal = geometric_normal();
    Surface surface = Surface(point, normal, normal, color, factors.x, factors.y, 1.0);
#if NORMAL_MAP
    surface.normal = with_normal_map(normal);
#endif
#if METAL_MAP
    vec4 metal = texture(metal_map, uv_for(metal_uv));
    surface.metallic *= metal.b;
    surface.roughness *= metal.g;
#endif
#if OCCLUSION_MAP
    surface.ambient_share = mix(1.0, texture(occlusion_map, uv_for(occlusion_uv)).r, factors.w);
#endif
    vec3 light = reflected_light(surface);
#if EMISSIVE && EMISSION_MAP
    light += emission * linear_color(emission_map, emission_uv, EMISSION_MAP).rgb;
#elif EMISSIVE
    light += emission;
#endif
    return light;
}
#endif

void main() {
    vec4 color = base_color;
#if VERTEX_COLORS
    // Multisampling can ask for a colour from beyond a thin triangle's edge.
    color = clamp(color, 0.0, 1.0);
#endif
#if COLOR_MAP
    color *= linear_color(color_map, color_uv, COLOR_MAP);
#endif
#if LIT
    color.rgb = shaded(color.rgb);
#endif
#if FOG
    // Fog goes by distance under a perspective lens, and by depth under an orthographic one.
    float fog_distance = mix(dot(point, forward), length(point), viewer.w);
    float fog = max(fog_distance - fog_start, 0.0) * fog_rate;
    color.rgb = mix(color.rgb, fog_color, FOG == 1 ? min(fog, 1.0) : 1.0 - exp(-fog));
#endif
#if ALPHA_TEST
    if (color.a < alpha_cutoff) discard;
#endif
    pixel = vec4(tone_mapped(color.rgb), color.a);
}
