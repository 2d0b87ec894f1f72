// Goes before every shader.
const float TURN = 6.2831853;

// The share of a pixel that a shape covers, at this depth inside its edge.
float cover(float depth, float pixel) {
    return clamp(depth / pixel + 0.5, 0.0, 1.0);
}
