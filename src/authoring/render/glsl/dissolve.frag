// The outgoing picture of a dissolve, to be blended over the incoming one. The two have the same size.

uniform sampler2D outgoing;
uniform float opacity;
out vec4 pixel;

void main() {
    pixel = vec4(texelFetch(outgoing, ivec2(gl_FragCoord.xy), 0).rgb, opacity);
}
