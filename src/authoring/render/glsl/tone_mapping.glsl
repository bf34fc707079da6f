// Turns linear light into the picture's sRGB colours.
//
// TONE_MAPPING is 0 to take the light as it is, 1 to expose it, and 2 to expose it and then apply ACES.

uniform float exposure;

vec3 linear_from_srgb(vec3 c) {
    return mix(c / 12.92, pow((max(c, 0.0) + 0.055) / 1.055, vec3(2.4)), greaterThan(c, vec3(0.04045)));
}

vec3 srgb_from_linear(vec3 c) {
    c = clamp(c, 0.0, 1.0);
#if LIT
    // This is within one step of 255 of the true curve, and far cheaper than a power. Unlit colours must be exact.
    vec3 curve = 1.13005 * sqrt(max(c - 0.00228, 0.0)) - 0.13448 * c + 0.005719;
#else
    vec3 curve = 1.055 * pow(c, vec3(1.0 / 2.4)) - 0.055;
#endif
    return mix(c * 12.92, curve, greaterThan(c, vec3(0.0031308)));
}

// Stephen Hill's fit of the ACES reference and sRGB output transforms. Dividing by 0.6 keeps middle grey near where
// it was.
vec3 aces(vec3 c) {
    c = min(c, 1e4) / 0.6 * mat3(0.59719, 0.35458, 0.04823, 0.07600, 0.90834, 0.01566, 0.02840, 0.13383, 0.83777);
    c = (c * (c + 0.0245786) - 0.000090537) / (c * (0.983729 * c + 0.4329510) + 0.238081);
    return c * mat3(1.60475, -0.53108, -0.07367, -0.10208, 1.10813, -0.00605, -0.00327, -0.07276, 1.07602);
}

// Interleaved gradient noise, from 0 to 1.
float pixel_noise() {
    return fract(52.9829189 * fract(dot(gl_FragCoord.xy, vec2(0.06711056, 0.00583715))));
}

// Breaks up the bands in a slow gradient. The noise is under half a step, so a colour that 8 bits hold is unchanged.
vec3 dithered(vec3 c) {
    return DITHER == 1 ? c + (pixel_noise() - 0.5) * (0.9 / 255.0) : c;
}

vec3 tone_mapped(vec3 light) {
#if TONE_MAPPING
    light *= exposure;
#endif
#if TONE_MAPPING == 2
    light = aces(light);
#endif
    return dithered(srgb_from_linear(light));
}
