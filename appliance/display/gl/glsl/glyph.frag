uniform sampler2D distances;  // 0.5 on the outline, and more inside
in vec2 offset;
flat in vec2 half_size;
flat in vec4 look;  // colour and opacity
flat in vec3 detail;  // the halo's strength
out vec4 light;

void main() {
    float depth = texture(distances, offset / half_size * vec2(0.5, -0.5) + 0.5).r - 0.5;
    float inside = cover(depth, max(fwidth(depth), 0.001));
    float near = clamp(1.0 + 2.0 * depth, 0.0, 1.0);
    light = vec4(look.rgb, 1.0) * look.a * max(inside, detail.x * near * near);
}
