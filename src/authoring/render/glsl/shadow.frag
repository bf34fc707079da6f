// Draws a caster into a shadow map, where only depth is kept. With ALPHA_TEST, light passes through its holes.

#if ALPHA_TEST
in float opacity;
in vec2 map_uv;
uniform sampler2D color_map;
uniform float alpha_cutoff;
#endif

void main() {
#if COLOR_MAP
    if (opacity * texture(color_map, map_uv).a < alpha_cutoff) discard;
#elif ALPHA_TEST
    if (opacity < alpha_cutoff) discard;
#endif
}
