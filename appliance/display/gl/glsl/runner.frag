in vec2 offset;
flat in vec2 half_size;
flat in vec4 look;  // radius, opacity, glow
flat in vec3 detail;  // the wake
out vec4 light;

// The pool is within 0.08 of black in luminance, and of the rear rim. Only the front rim flashes.
const vec3 POOL = vec3(0.03, 0.23, 0.86);
const vec3 MIDDLE = vec3(0.02, 0.13, 0.55);
const vec3 RIM = vec3(0.3, 0.85, 1.0);
const vec3 GLOW = vec3(0.2, 1.0, 0.72);

void main() {
    float radius = length(offset), pixel = length(fwidth(offset)), glow = look.z;
    float depth = look.x - radius;
    vec2 outward = offset / max(radius, 0.001);

    float behind = in_wake(outward, detail.xy);
    vec3 rim = mix(mix(RIM, vec3(0.55, 1.0, 0.95), glow), REAR, behind);
    float hollow = max(1.0 - 1.5 * radius * radius / (look.x * look.x), 0.0);
    vec3 pool = mix(POOL, MIDDLE, hollow * (1.0 - length(detail.xy)));
    vec3 body = mix(rim, pool, cover(depth - 0.04 - 0.11 * look.x, pixel));

    float near = clamp((half_size.x - radius) / (half_size.x - look.x), 0.0, 1.0);
    vec3 halo = mix(POOL * 0.6, GLOW * 0.8, glow) * near * near;
    light = vec4(mix(halo * (1.0 - 0.6 * behind), body, cover(depth, pixel)), 1.0) * look.y;
}
