#version 330 core
uniform float room;  // the rectangle's half size, in radii
uniform float phase;  // radians, going round every few seconds
in vec2 offset;
flat in vec2 half_size;
flat in vec4 look;  // opacity, tagger, protection, spark
out vec4 light;

const float TURN = 6.2831853;
const vec3 RUNNER = vec3(0.12, 0.56, 1.0);
const vec3 TAGGER = vec3(1.0, 0.27, 0.18);
const vec3 SPARK = vec3(1.0, 0.8, 0.25);

void main() {
    float tagger = look.y, protection = look.z, spark = look.w;
    vec2 place = offset / half_size * room;
    float radius = length(place);
    float pixel = fwidth(place.x) + fwidth(place.y);
    float angle = atan(place.x, place.y) / TURN + 0.5;

    // A runner has a smooth ring, the tagger a filled saw blade, and the spark is a star.
    float tooth = abs(fract(angle * mix(12.0, 5.0, spark) + phase / TURN) * 2.0 - 1.0);
    float edge = 1.0 + tagger * (0.26 * tooth - 0.1) + spark * (0.6 * tooth * tooth - 0.5);
    float depth = edge - radius;
    float inside = smoothstep(-pixel, pixel, depth);
    float rim = 1.0 - smoothstep(-pixel, pixel, mix(0.86, 0.7, tagger) * (1.0 - spark) - radius);
    float fill = mix(0.06 + 0.24 * radius * radius * radius, 0.42, tagger);
    float halo = clamp((room - radius) / (room - edge), 0.0, 1.0);
    float strength = mix(0.32 * halo * halo * halo, mix(fill, 1.0, rim), inside);
    vec3 colour = mix(mix(RUNNER, TAGGER, tagger), SPARK, spark);

    // Protection is a white band that runs out like a clock.
    float band = smoothstep(-pixel, pixel, 0.055 - abs(radius - 1.13));
    float shield = band * clamp((protection - angle) * TURN / pixel, 0.0, 1.0);
    light = mix(vec4(colour, 1.0) * strength, vec4(1.0), shield) * look.x;
}
