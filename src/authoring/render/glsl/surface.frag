// A surface's colour: its material under the view's light, through the fog.

in vec3 point;
#if COLORS
in vec4 paint;
#else
flat in vec4 paint;
#endif
#if NORMALS
in vec3 facing;
#endif
out vec4 pixel;

// Metallic, roughness, the normal map's scale and the occlusion map's strength.
uniform vec4 finish;
uniform vec3 emission;
uniform float cutoff;
// -1 under a mirrored projection.
uniform float handedness;
uniform vec3 fog_color;
uniform float fog_start, fog_rate;

#if COLOR_MAP || EMISSION_MAP || METAL_MAP || NORMAL_MAP || OCCLUSION_MAP
in vec4 uvs;
uniform sampler2D color_map, emission_map, metal_map, normal_map, occlusion_map;
uniform mat3 color_uv, emission_uv, metal_uv, normal_uv, occlusion_uv;

vec2 mapped(mat3 transform) {
    return (transform * vec3(transform[2].z > 0.5 ? uvs.zw : uvs.xy, 1.0)).xy;
}

vec4 read_color(sampler2D map, mat3 transform, int kind) {
    vec4 texel = texture(map, mapped(transform));
    return kind == 1 ? vec4(linear_from_srgb(texel.rgb), texel.a) : texel;
}
#endif

#if LIT
vec3 surface_normal() {
#if NORMALS && TWO_SIDED
    return unit(gl_FrontFacing ? facing : -facing);
#elif NORMALS
    return unit(facing);
#else
    return unit(cross(unit(dFdx(point)), unit(dFdy(point)))) * handedness;
#endif
}

#if NORMAL_MAP
// The map's axes come from how its coordinates change across the screen, so a mesh needs no tangents.
vec3 bumped(vec3 normal) {
    vec2 at = mapped(normal_uv);
    vec3 across = cross(dFdy(point), normal), along = cross(normal, dFdx(point));
    float side = dot(across, dFdx(point)) < 0.0 ? -1.0 : 1.0;
    vec3 right = unit(across * dFdx(at).x + along * dFdy(at).x) * side;
    vec3 down = unit(across * dFdx(at).y + along * dFdy(at).y) * side;
    vec3 bump = texture(normal_map, at).xyz * 2.0 - 1.0;
#if TWO_SIDED
    // Seen from behind, a bump is a dent.
    bump.xy *= gl_FrontFacing ? 1.0 : -1.0;
#endif
    return unit((right * bump.x - down * bump.y) * finish.z + normal * bump.z);
}
#endif

vec3 shaded(vec3 color) {
    vec3 normal = surface_normal();
    Surface surface = Surface(point, normal, normal, color, finish.x, finish.y, 1.0);
#if NORMAL_MAP
    surface.normal = bumped(normal);
#endif
#if METAL_MAP
    vec4 metal = texture(metal_map, mapped(metal_uv));
    surface.metallic *= metal.b;
    surface.roughness *= metal.g;
#endif
#if OCCLUSION_MAP
    surface.open = mix(1.0, texture(occlusion_map, mapped(occlusion_uv)).r, finish.w);
#endif
    vec3 light = reflected(surface);
#if GLOWS && EMISSION_MAP
    light += emission * read_color(emission_map, emission_uv, EMISSION_MAP).rgb;
#elif GLOWS
    light += emission;
#endif
    return light;
}
#endif

void main() {
    vec4 color = paint;
#if COLORS
    // Multisampling can ask for a colour from beyond a thin triangle's edge.
    color = clamp(color, 0.0, 1.0);
#endif
#if COLOR_MAP
    color *= read_color(color_map, color_uv, COLOR_MAP);
#endif
#if LIT
    color.rgb = shaded(color.rgb);
#endif
#if FOG
    float haze = max(mix(dot(point, forward), length(point), viewer.w) - fog_start, 0.0) * fog_rate;
    color.rgb = mix(color.rgb, fog_color, FOG == 1 ? min(haze, 1.0) : 1.0 - exp(-haze));
#endif
#if CUT
    if (color.a < cutoff) discard;
#endif
    pixel = vec4(develop(color.rgb), color.a);
}
