// Places one instance of a mesh in a shadow map. Points are relative to the map's origin.

in vec3 position;
// The rows of the instance's transform.
in vec4 model_x, model_y, model_z;
uniform mat4 view_projection;

#if ALPHA_TEST
// The instance's colour, and the vertex's.
in vec4 tint, color;
in vec2 uv, second_uv;
// The colour map's transform. Its last element is 1 if the map reads the second set of coordinates.
uniform mat3 color_uv;
out float opacity;
out vec2 map_uv;
#endif

void main() {
    vec4 local = vec4(position, 1.0);
    gl_Position = view_projection * vec4(dot(model_x, local), dot(model_y, local), dot(model_z, local), 1.0);
#if ALPHA_TEST
    opacity = VERTEX_COLORS == 1 ? tint.a * color.a : tint.a;
    map_uv = (color_uv * vec3(color_uv[2].z > 0.5 ? second_uv : uv, 1.0)).xy;
#endif
}
