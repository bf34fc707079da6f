// Places one copy of a mesh in a shadow map. Points count from the map's origin.

in vec3 position;
in vec4 place_x, place_y, place_z;
uniform mat4 clip;

#if CUT
in vec4 tint, color;
in vec2 uv, second_uv;
uniform mat3 color_uv;
out float opacity;
out vec2 at;
#endif

void main() {
    vec4 local = vec4(position, 1.0);
    gl_Position = clip * vec4(dot(place_x, local), dot(place_y, local), dot(place_z, local), 1.0);
#if CUT
    opacity = COLORS == 1 ? tint.a * color.a : tint.a;
    at = (color_uv * vec3(color_uv[2].z > 0.5 ? second_uv : uv, 1.0)).xy;
#endif
}
