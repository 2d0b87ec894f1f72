// Filled, since a ring would light the floor twice as it passes.
in vec2 offset;
flat in vec2 half_size;
flat in vec4 look;  // colour and opacity
flat in vec3 detail;  // radius, the halo's strength, and how far it has become a hexagon
out vec4 light;

const float RIM = 0.87;  // it parts circles of one colour, and is no darker than the tint

void main() {
    float radius = length(offset), pixel = length(fwidth(offset));
    float to_side = max(abs(offset.x), dot(abs(offset), vec2(0.5, 0.866)));
    float depth = detail.x - mix(radius, to_side, detail.z);
    float inside = cover(depth, pixel);
    float near = clamp((half_size.x - radius) / (half_size.x - detail.x), 0.0, 1.0);
    float halo = detail.y * near * (1.0 - inside);
    light = vec4(look.rgb * mix(1.0, RIM, inside * cover(0.025 - depth, pixel)), 1.0) * (inside + halo) * look.a;
}
