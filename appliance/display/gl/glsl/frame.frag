in vec2 offset;
flat in vec2 half_size;
flat in vec4 look;  // colour and opacity
flat in vec3 detail;  // the outline's width, and the strength of what it encloses
out vec4 light;

void main() {
    float pixel = length(fwidth(offset)), corner = 0.25 * min(half_size.x, half_size.y) + detail.x;
    float depth = corner - pixel - length(max(abs(offset) - half_size + corner, 0.0));
    float strength = cover(depth, pixel) * mix(1.0, detail.y, cover(depth - detail.x, pixel));
    light = vec4(look.rgb, 1.0) * look.a * strength;
}
