// Depth of field, in four passes that PASS chooses between:
//
// 0. Halves the picture, and stores each pixel's blur beside its colour.
// 1. Finds, for each tile, the widest foreground blur that can spread into it.
// 2. Blurs the halved picture.
// 3. Lays that over the sharp picture.
//
// A *blur* is the radius of a point's circle of confusion, as a share of the widest. It is negative in front of the
// plane of focus.

in vec2 uv;
out vec4 pixel;

uniform sampler2D picture, depths;
// The results of passes 0, 1 and 2.
uniform sampler2D halved, tiles, blurred;
// Where the view lies in the picture: its corner and its size, as shares of the picture.
uniform vec4 view_rect;
uniform mat4 inverse_projection;
// The depth that is sharp.
uniform float focus;
uniform float blur_at_infinity;
// The widest blur, in pixels of the halved picture.
uniform float max_radius;

float blur_at(vec2 point) {
    float depth = textureLod(depths, view_rect.xy + point * view_rect.zw, 0.0).r;
    vec4 in_camera_space = inverse_projection * vec4(vec3(point, depth) * 2.0 - 1.0, 1.0);
    // This is minus the focus over the point's depth. Where nothing was drawn, the depth is infinite.
    float nearness = depth < 1.0 ? focus * in_camera_space.w / min(in_camera_space.z, -1e-9) : 0.0;
    return clamp(blur_at_infinity * (1.0 + nearness), -1.0, 1.0);
}

// Eight bits hold a blur by its square root, so that small ones keep their precision.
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
// The nearest of the four pixels decides the blur, so that a sharp edge is not taken for background and smeared.
void main() {
    vec2 diagonal = 0.25 * vec2(dFdx(uv.x), dFdy(uv.y));
    vec2 other_diagonal = vec2(diagonal.x, -diagonal.y);
    float blur = min(blur_at(uv - diagonal), blur_at(uv + diagonal));
    blur = min(blur, min(blur_at(uv - other_diagonal), blur_at(uv + other_diagonal)));
    pixel = vec4(textureLod(picture, view_rect.xy + uv * view_rect.zw, 0.0).rgb, packed_blur(blur));
}

#elif PASS == 1
// Samples a grid of 15 by 15 that reaches a tile's side, 8 pixels, beyond the widest blur.
void main() {
    vec2 centre = uv * vec2(textureSize(halved, 0));
    float widest = 0.0;
    for (int n = 0; n < 225; n++) {
        vec2 offset = vec2(n % 15 - 7, n / 15 - 7) / 7.0 * (max_radius + 8.0);
        float foreground_blur = -unpacked_blur(halved_at(centre + offset).a);
        bool reaches_tile = foreground_blur * max_radius + 12.0 > length(offset);
        widest = reaches_tile ? max(widest, foreground_blur) : widest;
    }
    pixel = vec4(sqrt(widest));
}

#elif PASS == 2
const mat2 GOLDEN_ANGLE_TURN = mat2(-0.73736888, 0.67549029, -0.67549029, -0.73736888);

// Gathers, along a spiral, the pixels whose own discs cover this one. Alpha is how much of it a foreground covers.
// Radii here are in pixels of the halved picture.
void main() {
    vec2 position = gl_FragCoord.xy;
    vec4 centre = halved_at(position);
    // What is sharp is not taken from this picture. So its rim takes the background beside it, and casts no halo.
    bool is_sharp = abs(unpacked_blur(centre.a)) * max_radius < 0.4;
    for (int corner = 0; corner < 4; corner++) {
        vec2 beside = gl_FragCoord.xy + vec2(corner < 2 ? 2.0 : -2.0, corner % 2 == 0 ? 2.0 : -2.0);
        vec4 neighbour = halved_at(beside);
        if (is_sharp && (unpacked_blur(neighbour.a) - unpacked_blur(centre.a)) * max_radius > 1.0) {
            position = beside;
            centre = neighbour;
        }
    }

    float own_radius = unpacked_blur(centre.a) * max_radius;
    float tile_root = textureLod(tiles, uv, 0.0).r;
    float search_radius = max(max(abs(own_radius), tile_root * tile_root * max_radius), 0.5);
    // A small disc needs few taps, and a software rasteriser then leaves the loop early.
    float taps = clamp(ceil(search_radius * search_radius * 1.5), 4.0, FINAL == 1 ? 56.0 : 20.0);
    float angle = pixel_noise() * 6.28318531;
    vec2 direction = vec2(cos(angle), sin(angle));

    // Sums of colour and of weight: for this pixel's own disc, and for what lies in front and spreads over it.
    // Squared colours stand in for linear light, so that highlights stay bright.
    vec4 disc = vec4(centre.rgb * centre.rgb, 1.0);
    vec4 foreground = vec4(0.0);
    for (float tap = 1.0; tap <= taps; tap++) {
        float tap_distance = search_radius * sqrt((tap - 0.5) / taps);
        direction = GOLDEN_ANGLE_TURN * direction;
        vec4 other = halved_at(position + direction * tap_distance);
        float other_radius = unpacked_blur(other.a) * max_radius;
        bool is_in_front = other_radius < min(own_radius - 1.0, -0.5);
        // A background takes nothing from a sharper edge before it, but a foreground is seen through at its own edge.
        float spread = is_in_front ? -other_radius
            : own_radius < 0.0 ? -own_radius
            : min(abs(other_radius), own_radius * 2.0);
        vec4 light = vec4(other.rgb * other.rgb, 1.0) * clamp(spread - tap_distance + 0.75, 0.0, 1.0);
        foreground += is_in_front ? light * min(search_radius * search_radius / (spread * spread), 4.0) : vec4(0.0);
        disc += is_in_front ? vec4(0.0) : light;
    }
    float coverage = min(foreground.a / taps, 1.0);
    vec3 light = mix(disc.rgb / disc.a, foreground.rgb / max(foreground.a, 1e-6), coverage);
    pixel = vec4(sqrt(light), max(min(coverage * 8.0, 1.0), smoothstep(0.5, 1.5, -own_radius)));
}

#else
// 0 where a point is sharp, rising to 1 where its blur is wider than a pixel.
float blurriness_at(vec2 point) {
    return smoothstep(0.25, 1.5, abs(blur_at(point)) * max_radius);
}

void main() {
    vec2 diagonal = 0.6 / vec2(textureSize(blurred, 0));
    vec2 other_diagonal = vec2(diagonal.x, -diagonal.y);
    vec4 smoothed = 0.25 * (textureLod(blurred, uv - diagonal, 0.0) + textureLod(blurred, uv + diagonal, 0.0)
        + textureLod(blurred, uv - other_diagonal, 0.0) + textureLod(blurred, uv + other_diagonal, 0.0));
    float blurriness = blurriness_at(uv);
#if FINAL
    // Depth has one sample a pixel. Keeping some of the sharp picture just outside an edge keeps that edge smooth.
    vec2 right = vec2(dFdx(uv.x), 0.0);
    vec2 up = vec2(0.0, dFdy(uv.y));
    float around = blurriness_at(uv - right) + blurriness_at(uv + right)
        + blurriness_at(uv - up) + blurriness_at(uv + up);
    blurriness = max(blurriness - max(blurriness - around / 4.0, 0.0) * 2.5, 0.0);
#endif
    pixel = vec4(dithered(smoothed.rgb), max(blurriness, smoothed.a));
}
#endif
