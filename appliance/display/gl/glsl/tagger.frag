// A sun with twelve points. It only brightens toward its middle, so it passes as one flash.
in vec2 offset;
flat in vec2 half_size;
flat in vec4 look;  // radius and opacity
out vec4 light;

const vec3 FLAME = vec3(1.0, 0.55, 0.12);  // any redder would be WCAG's saturated red
const vec3 AMBER = vec3(1.0, 0.72, 0.16);
const vec3 CORE = vec3(1.0, 0.87, 0.36);

void main() {
    float radius = length(offset), pixel = length(fwidth(offset)), inward = radius / look.x;
    float tooth = abs(fract(atan(offset.y, offset.x) / TURN * 12.0) * 2.0 - 1.0);
    float depth = look.x * (0.9 + 0.34 * tooth) - radius;
    float inside = cover(depth, 1.8 * pixel);

    vec3 disc = mix(CORE, AMBER, smoothstep(0.2, 0.75, inward));
    vec3 body = mix(FLAME, disc, cover(0.76 * look.x - radius, pixel));
    float near = clamp((half_size.x - radius) / (half_size.x - 0.9 * look.x), 0.0, 1.0);
    float halo = 0.4 * near * near;
    light = vec4(body * mix(halo, 1.0, inside), inside) * look.y;
}
