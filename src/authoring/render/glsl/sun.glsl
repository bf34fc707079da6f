// Finding a point on the key sun's shadow maps. It is linear, so where there is one map the vertex stage can do it.

// How far off its surface a point is looked up, in widths of the filter, so that the filter never meets the surface.
const float LIFT = FINAL == 1 ? 1.1 : 0.6;

uniform vec3 forward;
uniform vec3 to_sun, ambient_axis;

#if LEVELS
uniform mat3 sun_axes;
// The scale across and in depth, a texel in metres, and the layer.
uniform vec4 level_shape[LEVELS];
// The camera's place on the map, and the depth up to which the level is used.
uniform vec4 level_place[LEVELS];
// A pixel in metres at the camera, and what it gains with each metre of depth.
uniform vec2 pixel_size;

// From a point and its depth, and a normal, both along the sun's axes, to a place on the map and the filter's width.
vec4 on_map(vec4 point, vec3 normal, vec4 shape, vec4 place) {
    // Where texels are finer than pixels, the filter widens to keep edges smooth.
    float spread = FINAL == 1 ? 0.85 * shape.z + 0.3 * (pixel_size.x + pixel_size.y * point.w) : shape.z;
    return vec4((point.xyz + normal * spread * LIFT) * shape.xxy + place.xyz, spread * shape.x);
}
#endif
