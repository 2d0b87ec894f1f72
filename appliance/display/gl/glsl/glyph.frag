uniform sampler2D distances;  // 0.5 on the outline, and more inside
in vec2 offset;
flat in vec2 half_size;
flat in vec4 look;  // colour and opacity
flat in vec3 detail;  // the width of a dark edge, in the distances' unit
out vec4 light;

void main() {
    float depth = texture(distances, offset / half_size * vec2(0.5, -0.5) + 0.5).r - 0.5;
    float pixel = max(fwidth(depth), 0.001);
    light = vec4(look.rgb * cover(depth, pixel), cover(depth + detail.x, pixel)) * look.a;
}
