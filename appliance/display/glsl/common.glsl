// Goes before every shader.
const float TURN = 6.2831853;
const vec3 WEIGHTS = vec3(0.2126, 0.7152, 0.0722);

// The share of a pixel that a shape covers, at this depth inside its edge.
float cover(float depth, float pixel) {
    return clamp(depth / pixel + 0.5, 0.0, 1.0);
}

// A running circle is bright in front and dim behind, so the floor under it lights once, not twice.
vec3 in_wake(vec3 colour, vec2 outward, vec2 wake) {
    float behind = smoothstep(-0.45, 0.4, -dot(outward, wake) / max(length(wake), 0.01));
    float dimmed = min(0.45 * inversesqrt(dot(colour * colour, WEIGHTS) + 0.0001), 1.0);
    return colour * mix(1.0, dimmed, behind * length(wake));
}
