// Places one instance of a mesh. Points are relative to the camera, along the world's axes.

in vec3 position;
// The rows of the instance's transform, and its colour.
in vec4 model_x, model_y, model_z;
in vec4 tint;
uniform mat4 view_projection;
out vec3 point;

#if VERTEX_COLORS
in vec4 color;
out vec4 base_color;
#else
flat out vec4 base_color;
#endif

#if NORMALS
in vec3 normal;
out vec3 world_normal;
// The normal's dot products with the direction to the sun, and with the ambient light's axis.
out vec2 normal_dots;
#endif

#if CASCADES
// In sun space: the point, with its depth in the view as w, and the normal.
out vec4 sun_point;
out vec3 sun_normal;
out vec4 on_first_cascade;
#endif

#if COLOR_MAP || EMISSION_MAP || METAL_MAP || NORMAL_MAP || OCCLUSION_MAP
in vec2 uv, second_uv;
out vec4 uvs;
#endif

uniform float point_size;

void main() {
    vec4 local = vec4(position, 1.0);
    point = vec3(dot(model_x, local), dot(model_y, local), dot(model_z, local));
    gl_Position = view_projection * vec4(point, 1.0);
#if VERTEX_COLORS
    base_color = tint * color;
#else
    base_color = tint;
#endif
#if NORMALS
    // The cofactors turn a normal as the inverse transpose does, and exist even for a flattened mesh.
    vec3 x = model_x.xyz;
    vec3 y = model_y.xyz;
    vec3 z = model_z.xyz;
    vec3 turned = vec3(dot(cross(y, z), normal), dot(cross(z, x), normal), dot(cross(x, y), normal));
    bool is_mirrored = dot(x, cross(y, z)) < 0.0;
    world_normal = turned * inversesqrt(max(dot(turned, turned), 1e-36)) * (is_mirrored ? -1.0 : 1.0);
    normal_dots = vec2(dot(world_normal, to_sun), dot(world_normal, ambient_axis));
#endif
#if CASCADES
    sun_point = vec4(sun_space * point, dot(point, forward));
#endif
#if CASCADES && NORMALS
    // Of two sides, only the one toward the sun can be in shadow.
    sun_normal = sun_space * (TWO_SIDED == 1 && normal_dots.x < 0.0 ? -world_normal : world_normal);
    on_first_cascade = on_cascade(sun_point, sun_normal, cascade_scale[0], cascade_offset[0]);
#endif
#if COLOR_MAP || EMISSION_MAP || METAL_MAP || NORMAL_MAP || OCCLUSION_MAP
    uvs = vec4(uv, second_uv);
#endif
#if POINTS
    gl_PointSize = point_size;
#endif
}
