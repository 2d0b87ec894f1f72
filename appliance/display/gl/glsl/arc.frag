in vec2 offset;
flat in vec2 size;  // radius and half width
flat in vec4 look;  // colour and opacity
flat in vec4 detail;  // the share of a full turn, softness, and the wake
out vec4 light;

void main() {
    float radius = length(offset), pixel = length(fwidth(offset));
    float depth = size.y - abs(radius - size.x);
    float across = mix(cover(depth, pixel), smoothstep(0.0, size.y, depth), detail.y);
    float turned = atan(-offset.x, -offset.y) / TURN + 0.5;  // clockwise from the top
    float left = cover(min(detail.x - turned, turned) * TURN * radius, pixel);
    float along = detail.x < 1.0 ? left : 1.0;
    vec3 colour = mix(look.rgb, 0.22 * look.rgb + 0.5 * REAR, in_wake(offset / radius, detail.zw));
    light = vec4(colour, 1.0) * look.a * across * along;
}
