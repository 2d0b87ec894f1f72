in vec2 offset;
flat in vec2 size;  // radius and half width
flat in vec4 look;  // colour and opacity
flat in vec4 detail;  // the share of a full turn, and softness
out vec4 light;

void main() {
    float radius = length(offset), pixel = length(fwidth(offset));
    float depth = size.y - abs(radius - size.x);
    float across = mix(cover(depth, pixel), smoothstep(0.0, size.y, depth), detail.y);
    float turned = atan(-offset.x, -offset.y) / TURN + 0.5;  // clockwise from the top
    float left = cover(min(detail.x - turned, turned) * TURN * radius, pixel);
    float along = detail.x < 1.0 ? left : 1.0;
    light = vec4(look.rgb, 1.0) * look.a * across * along;
}
