in vec2 offset;
flat in vec2 half_size;
flat in vec4 look;  // radius, opacity, glow
flat in vec3 detail;  // the wake
out vec4 light;

const vec3 MIDDLE = vec3(0.02, 0.17, 0.52);
const vec3 POOL = vec3(0.04, 0.30, 0.86);
const vec3 RIM = vec3(0.22, 0.82, 1.0);
const vec3 REAR = vec3(0.05, 0.44, 1.0);
const vec3 GLOW = vec3(0.2, 1.0, 0.72);

void main() {
    float radius = length(offset), pixel = length(fwidth(offset)), glow = look.z;
    float depth = look.x - radius, inward = radius / look.x;
    vec2 outward = offset / max(radius, 0.001);

    vec3 rim = max(in_wake(mix(RIM, GLOW + 0.4 * RIM, glow), outward, detail.xy), REAR);
    vec3 pool = mix(MIDDLE, POOL, min(inward * inward * 1.6, 1.0));
    vec3 body = mix(rim, pool, cover(depth - 0.04 - 0.11 * look.x, pixel));

    float near = clamp((half_size.x - radius) / (half_size.x - look.x), 0.0, 1.0);
    vec3 halo = mix(POOL * 0.7, GLOW * 0.8, glow) * near * near;
    light = vec4(mix(min(halo, rim), body, cover(depth, pixel)), 1.0) * look.y;
}
