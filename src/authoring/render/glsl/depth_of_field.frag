// Depth of field in four passes. A blur is a radius, as a share of the widest; it is negative in front of the focus.

in vec2 share;
out vec4 pixel;

uniform sampler2D picture, depths, halved, reach, blurred;
// Where the view lies in the picture: its corner and its size, as shares.
uniform vec4 window;
// From clip space to the camera's own.
uniform mat4 unproject;
// The depth that is sharp, and the blur of what is infinitely far.
uniform float focus, far_blur;
// The widest blur, in pixels of the halved picture.
uniform float widest;

float blur_at(vec2 at) {
    float depth = textureLod(depths, window.xy + at * window.zw, 0.0).r;
    vec4 seen = unproject * vec4(vec3(at, depth) * 2.0 - 1.0, 1.0);
    float nearness = depth < 1.0 ? focus * seen.w / min(seen.z, -1e-9) : 0.0;
    return clamp(far_blur * (1.0 + nearness), -1.0, 1.0);
}

// Eight bits hold a blur by its root, so that the small ones keep their precision.
float packed_blur(float blur) {
    return (128.0 + 127.0 * sign(blur) * sqrt(abs(blur))) / 255.0;
}

float unpacked_blur(float bits) {
    float root = (bits * 255.0 - 128.0) / 127.0;
    return root * abs(root);
}

vec4 halved_at(vec2 pixels) {
    return texelFetch(halved, clamp(ivec2(pixels), ivec2(0), textureSize(halved, 0) - 1), 0);
}

#if PASS == 0
// Halves the picture, and keeps each pixel's blur beside it. The nearest of the four decides, so that no colour of a
// sharp edge is taken for background and smeared.
void main() {
    vec2 nudge = 0.25 * vec2(dFdx(share.x), dFdy(share.y)), turned = vec2(nudge.x, -nudge.y);
    float blur = min(blur_at(share - nudge), blur_at(share + nudge));
    blur = min(blur, min(blur_at(share - turned), blur_at(share + turned)));
    pixel = vec4(textureLod(picture, window.xy + share * window.zw, 0.0).rgb, packed_blur(blur));
}

#elif PASS == 1
// For each tile, the widest blur of a foreground that can spread into it.
void main() {
    vec2 centre = share * vec2(textureSize(halved, 0));
    float near = 0.0;
    for (int n = 0; n < 225; n++) {
        vec2 offset = vec2(n % 15 - 7, n / 15 - 7) / 7.0 * (widest + 8.0);
        float blur = -unpacked_blur(halved_at(centre + offset).a);
        near = blur * widest + 12.0 > length(offset) ? max(near, blur) : near;
    }
    pixel = vec4(sqrt(near));
}

#elif PASS == 2
// Gathers, along a spiral, the pixels whose own discs cover this one. Alpha is how much of it a foreground covers.
void main() {
    vec2 here = gl_FragCoord.xy;
    vec4 centre = halved_at(here);
    // What is sharp is not taken from this picture, so its rim holds the background beside it, and casts no halo.
    bool is_sharp = abs(unpacked_blur(centre.a)) * widest < 0.4;
    for (int side = 0; side < 4; side++) {
        vec2 beside = gl_FragCoord.xy + vec2(side < 2 ? 2.0 : -2.0, side % 2 == 0 ? 2.0 : -2.0);
        vec4 other = halved_at(beside);
        if (is_sharp && (unpacked_blur(other.a) - unpacked_blur(centre.a)) * widest > 1.0) {
            here = beside;
            centre = other;
        }
    }
    float own = unpacked_blur(centre.a) * widest, near = textureLod(reach, share, 0.0).r;
    float radius = max(max(abs(own), near * near * widest), 0.5);
    // A small disc needs few taps, and a software rasteriser then leaves the loop early.
    float taps = clamp(ceil(radius * radius * 1.5), 4.0, FINAL == 1 ? 56.0 : 20.0);
    float angle = grain() * 6.28318531;
    vec2 way = vec2(cos(angle), sin(angle));
    // Sums of colour and weight: for this pixel's own disc, and for what lies in front and spreads over it.
    // Squared colours stand in for linear light, so that highlights stay bright.
    vec4 disc = vec4(centre.rgb * centre.rgb, 1.0), front = vec4(0.0);
    for (float tap = 1.0; tap <= taps; tap++) {
        float range = radius * sqrt((tap - 0.5) / taps);
        way = mat2(-0.73736888, 0.67549029, -0.67549029, -0.73736888) * way;
        vec4 other = halved_at(here + way * range);
        float blur = unpacked_blur(other.a) * widest;
        bool in_front = blur < min(own - 1.0, -0.5);
        // A background takes nothing from a sharper edge before it, but a foreground is seen through at its own edge.
        float size = in_front ? -blur : own < 0.0 ? -own : min(abs(blur), own * 2.0);
        vec4 light = vec4(other.rgb * other.rgb, 1.0) * clamp(size - range + 0.75, 0.0, 1.0);
        front += in_front ? light * min(radius * radius / (size * size), 4.0) : vec4(0.0);
        disc += in_front ? vec4(0.0) : light;
    }
    float covered = min(front.a / taps, 1.0);
    vec3 light = mix(disc.rgb / disc.a, front.rgb / max(front.a, 1e-6), covered);
    pixel = vec4(sqrt(light), max(min(covered * 8.0, 1.0), smoothstep(0.5, 1.5, -own)));
}

#else
float softness(vec2 at) {
    return smoothstep(0.25, 1.5, abs(blur_at(at)) * widest);
}

// Lays the blurred picture over the sharp one, wherever the blur is wider than a pixel.
void main() {
    vec2 nudge = 0.6 / vec2(textureSize(blurred, 0)), turned = vec2(nudge.x, -nudge.y);
    vec4 soft = 0.25 * (textureLod(blurred, share - nudge, 0.0) + textureLod(blurred, share + nudge, 0.0)
        + textureLod(blurred, share - turned, 0.0) + textureLod(blurred, share + turned, 0.0));
    float blurry = softness(share);
#if FINAL
    // Depth has one sample a pixel. Keeping some of the sharp picture just outside an edge keeps that edge smooth.
    vec2 across = vec2(dFdx(share.x), 0.0), up = vec2(0.0, dFdy(share.y));
    float around = softness(share - across) + softness(share + across) + softness(share - up) + softness(share + up);
    blurry = max(blurry - max(blurry - around / 4.0, 0.0) * 2.5, 0.0);
#endif
    pixel = vec4(dithered(soft.rgb), max(blurry, soft.a));
}
#endif
