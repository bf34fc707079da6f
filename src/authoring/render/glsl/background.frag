// What lies behind everything. KIND is 0 for a gradient, 1 for a panorama, 2 for six faces and 3 for a fixed image.

in vec2 share;
out vec4 pixel;

// Takes a point (x, y, 1) of the viewport to its view direction, or to its place in a fixed image.
uniform mat3 look;
// In sRGB, in which the steps of a gradient look even.
uniform vec3 top, horizon, bottom;
uniform vec3 fog_color;
uniform float level;
#if KIND == 2
uniform samplerCube image;
#else
uniform sampler2D image;
#endif

void main() {
    vec3 way = look * vec3(share, 1.0);
#if KIND == 3
    vec3 color = texture(image, way.xy).rgb;
#else
    way = normalize(way);
#if KIND == 0
    float low = 1.0 - abs(way.y), cubed = low * low * low;
    vec3 color = way.y > 0.0 ? mix(top, horizon, cubed) : mix(bottom, horizon, cubed * cubed * cubed);
#elif KIND == 1
    // The level is given, because the jump at the seam would pick the coarsest one there.
    vec2 at = vec2(0.5, 0.5) + vec2(atan(way.x, -way.z) / 6.28318531, atan(-way.y, length(way.xz)) / 3.14159265);
    vec3 color = textureLod(image, at, level).rgb;
#else
    // OpenGL's cube is left-handed.
    vec3 color = texture(image, vec3(way.xy, -way.z)).rgb;
#endif
#endif

#if LINEAR || DEVELOP || FOG
#if !LINEAR
    color = linear_from_srgb(color);
#endif
#if FOG
    // Far things fade into the fog, so the sky behind them must as well.
    float clear = smoothstep(0.0, 0.3, way.y);
    color = mix(fog_color, color, clear * (2.0 - clear));
#endif
    pixel = vec4(develop(color), 1.0);
#else
    pixel = vec4(dithered(color), 1.0);
#endif
}
