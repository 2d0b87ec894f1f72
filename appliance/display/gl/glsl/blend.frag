// Its result multiplies a projector's picture.
uniform sampler2D mask;
uniform vec4 viewport;  // left, bottom, width and height
out vec4 light;

void main() {
    light = vec4(texture(mask, (gl_FragCoord.xy - viewport.xy) / viewport.zw).rrr, 1.0);
}
