in vec2 offset;
flat in vec2 half_size;
flat in vec4 look;  // colour and opacity
flat in vec3 detail;  // whether it is dashed, and how far the dashes have run
out vec4 light;

const float DASH = 1.0;  // metres from one to the next

void main() {
    float pixel = fwidth(offset.y);
    float beyond = abs(offset.x) - half_size.x;
    float into_gap = DASH * (abs(fract(offset.x / DASH - detail.y) - 0.5) - 0.3);
    beyond = detail.x > 0.0 ? max(beyond, into_gap) : beyond;
    float from_axis = length(vec2(max(beyond + half_size.y, 0.0), offset.y));
    light = vec4(look.rgb, 1.0) * look.a * cover(half_size.y - from_axis - pixel / 2.0, pixel);
}
