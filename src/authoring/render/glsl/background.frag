// What lies behind everything in a view.
//
// KIND is 0 for a gradient, 1 for a panorama, 2 for a cube map and 3 for a fixed image. LINEAR says that the image
// holds linear light, not sRGB.

in vec2 uv;
out vec4 pixel;

// Takes (u, v, 1) to a direction in the world, or for a fixed image to its texture coordinates.
uniform mat3 from_viewport;
// A gradient's colours. They are mixed in sRGB, where the steps look even.
uniform vec3 top, horizon, bottom;
uniform vec3 fog_color;
// For a panorama. Left to itself, the GPU would pick the coarsest level at the seam, where the coordinates jump.
uniform float mip_level;
#if KIND == 2
uniform samplerCube image;
#else
uniform sampler2D image;
#endif

const float PI = 3.14159265;
const float TAU = 6.28318531;

vec3 sky_color(vec3 direction) {
#if KIND == 0
    // The horizon's colour gives way faster to the ground's than to the sky's.
    float nearness_to_horizon = 1.0 - abs(direction.y);
    float cubed = nearness_to_horizon * nearness_to_horizon * nearness_to_horizon;
    return direction.y > 0.0 ? mix(top, horizon, cubed) : mix(bottom, horizon, cubed * cubed * cubed);
#elif KIND == 2
    // OpenGL's cube map is left-handed.
    return texture(image, vec3(direction.xy, -direction.z)).rgb;
#else
    float turns_right = atan(direction.x, -direction.z) / TAU;
    float half_turns_down = atan(-direction.y, length(direction.xz)) / PI;
    return textureLod(image, vec2(0.5, 0.5) + vec2(turns_right, half_turns_down), mip_level).rgb;
#endif
}

void main() {
#if KIND == 3
    vec3 color = texture(image, (from_viewport * vec3(uv, 1.0)).xy).rgb;
#else
    vec3 direction = normalize(from_viewport * vec3(uv, 1.0));
    vec3 color = sky_color(direction);
#endif

#if LINEAR || TONE_MAPPING || FOG
#if !LINEAR
    color = linear_from_srgb(color);
#endif
#if FOG
    // Far things fade into the fog, so the low sky behind them must as well.
    float clearness = smoothstep(0.0, 0.3, direction.y);
    color = mix(fog_color, color, clearness * (2.0 - clearness));
#endif
    pixel = vec4(tone_mapped(color), 1.0);
#else
    pixel = vec4(dithered(color), 1.0);
#endif
}
