// A sun with twelve points.
in vec2 offset;
flat in vec2 half_size;
flat in vec4 look;  // colour and opacity
flat in vec3 detail;  // the radius between its points
out vec4 light;

void main() {
    float pixel = length(fwidth(offset));
    float tooth = abs(fract(atan(offset.y, offset.x) / TURN * 12.0) * 2.0 - 1.0);
    float depth = mix(detail.x, half_size.x, tooth) - length(offset);
    light = vec4(look.rgb, 1.0) * look.a * cover(depth, 1.8 * pixel);
}
