// Goes before every shader.
const float TURN = 6.2831853;
const vec3 REAR = vec3(0.05, 0.385, 1.0);  // of a running circle

// The share of a pixel that a shape covers, at this depth inside its edge.
float cover(float depth, float pixel) {
    return clamp(depth / pixel + 0.5, 0.0, 1.0);
}

// A running circle is bright in front and dim behind, so the floor under it lights once, not twice.
float in_wake(vec2 outward, vec2 wake) {
    return length(wake) * smoothstep(-0.45, 0.4, -dot(outward, wake) / max(length(wake), 0.01));
}
