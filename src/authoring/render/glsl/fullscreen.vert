// One triangle over the whole viewport, on the far plane.

in vec2 corner;
// It runs from 0 to 1, from the viewport's bottom left.
out vec2 uv;

void main() {
    uv = corner * 0.5 + 0.5;
    gl_Position = vec4(corner, 1.0, 1.0);
}
