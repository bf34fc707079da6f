// Finds a point on the key sun's shadow maps. Both stages include this: the mapping is linear, so with one cascade the
// vertex stage can do it. *Sun space* has the world's axes turned so that +Z points at the sun.

// How far off its surface a point is looked up, in widths of the filter, so that the filter never meets the surface.
const float NORMAL_BIAS = FINAL == 1 ? 1.1 : 0.6;

// The direction in which the camera looks.
uniform vec3 forward;
uniform vec3 to_sun;
// The ambient light is brightest along this, which is at most about 0.5 long.
uniform vec3 ambient_axis;

#if CASCADES
uniform mat3 sun_space;
// For each cascade: the scale from metres to the map across (x) and in depth (y), a texel in metres (z), and the map's
// layer in the array (w).
uniform vec4 cascade_scale[CASCADES];
// The camera's place on the map (xyz), and the view's depth up to which the cascade is used (w).
uniform vec4 cascade_offset[CASCADES];
// A pixel in metres at the camera (x), and what that gains with each metre of depth (y).
uniform vec2 pixel_size;

// `point` and `normal` are in sun space, and point.w is the depth in the view. The result is the place on the map,
// with the filter's width as w.
vec4 on_cascade(vec4 point, vec3 normal, vec4 scale, vec4 offset) {
    // Where texels are finer than pixels, the filter widens to keep edges smooth.
    float filter_width = FINAL == 1 ? 0.85 * scale.z + 0.3 * (pixel_size.x + pixel_size.y * point.w) : scale.z;
    return vec4((point.xyz + normal * filter_width * NORMAL_BIAS) * scale.xxy + offset.xyz, filter_width * scale.x);
}
#endif
