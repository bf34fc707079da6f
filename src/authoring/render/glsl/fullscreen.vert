// One triangle over the whole viewport, on the far plane.

in vec2 corner;
// 0 to 1 from the viewport's bottom left.
out vec2 share;

void main() {
    share = corner * 0.5 + 0.5;
    gl_Position = vec4(corner, 1.0, 1.0);
}
