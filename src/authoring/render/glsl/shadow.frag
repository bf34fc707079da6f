// Only depth is kept. Light passes where a surface is cut out.

#if CUT
in float opacity;
in vec2 at;
uniform sampler2D color_map;
uniform float cutoff;
#endif

void main() {
#if COLOR_MAP
    if (opacity * texture(color_map, at).a < cutoff) discard;
#elif CUT
    if (opacity < cutoff) discard;
#endif
}
