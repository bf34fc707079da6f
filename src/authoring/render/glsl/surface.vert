// Places one copy of a mesh. Points count from the camera, along the world's axes.

in vec3 position;
in vec4 place_x, place_y, place_z;
in vec4 tint;
uniform mat4 clip;
out vec3 point;

#if COLORS
in vec4 color;
out vec4 paint;
#else
flat out vec4 paint;
#endif

#if NORMALS
in vec3 normal;
out vec3 facing;
// How far the normal leans toward the sun, and toward the ambient light's axis.
out vec2 leanings;
#endif

#if LEVELS
// Along the sun's axes: the point with its depth in the view, and the normal.
out vec4 sun_point;
out vec3 sun_facing;
// Its place on the first level's map.
out vec4 map_point;
#endif

#if COLOR_MAP || EMISSION_MAP || METAL_MAP || NORMAL_MAP || OCCLUSION_MAP
in vec2 uv, second_uv;
out vec4 uvs;
#endif

uniform float point_size;

void main() {
    vec4 local = vec4(position, 1.0);
    point = vec3(dot(place_x, local), dot(place_y, local), dot(place_z, local));
    gl_Position = clip * vec4(point, 1.0);
#if COLORS
    paint = tint * color;
#else
    paint = tint;
#endif
#if NORMALS
    // The cofactors turn a normal as the inverse transpose does, and exist even for a flattened mesh.
    vec3 x = place_x.xyz, y = place_y.xyz, z = place_z.xyz;
    vec3 turned = vec3(dot(cross(y, z), normal), dot(cross(z, x), normal), dot(cross(x, y), normal));
    facing = turned * inversesqrt(max(dot(turned, turned), 1e-36)) * (dot(x, cross(y, z)) < 0.0 ? -1.0 : 1.0);
    leanings = vec2(dot(facing, to_sun), dot(facing, ambient_axis));
#endif
#if LEVELS
    sun_point = vec4(sun_axes * point, dot(point, forward));
#endif
#if LEVELS && NORMALS
    // Of two sides, only the one toward the sun can be shaded.
    sun_facing = sun_axes * (TWO_SIDED == 1 && leanings.x < 0.0 ? -facing : facing);
    map_point = on_map(sun_point, sun_facing, level_shape[0], level_place[0]);
#endif
#if COLOR_MAP || EMISSION_MAP || METAL_MAP || NORMAL_MAP || OCCLUSION_MAP
    uvs = vec4(uv, second_uv);
#endif
#if POINTS
    gl_PointSize = point_size;
#endif
}
