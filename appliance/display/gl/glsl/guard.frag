// One cell of the picture. After three falls within a second, it may not brighten again yet.
uniform sampler2D wanted;
uniform sampler2D history;
uniform float elapsed;  // since the last picture, in the history's unit of time
// The colour that the cell may show. Its alpha is 0 while the cell is quiet. From a second flash
// on it is 0.5, or 1 if lit, and all the cell's pixels take this colour, since only it is counted.
layout(location = 0) out vec4 allowed;
// The time left on the last three falls, newest first, and the extreme of the present rise or
// fall. During a rise the newest is RISING, since the fall to come is sure to count.
layout(location = 1) out vec4 remembered;

const float RISING = 1.0;
const float MEMORY = 254.0 / 255.0;
// WCAG counts a change of 0.1. The margins cover rounding to bytes.
const float CHANGE = 0.09;
const float HEADROOM = 0.084;
const vec3 WEIGHTS = vec3(0.2126, 0.7152, 0.0722);

// To and from sRGB, within 0.002.
vec3 linear(vec3 c) {
    return c * (c * (c * 0.3053 + 0.6822) + 0.0125);
}

vec3 encoded(vec3 c) {
    vec3 root = sqrt(c), fourth = sqrt(root);
    return 0.662 * root + 0.6841 * fourth - 0.3236 * sqrt(fourth) - 0.0225 * c;
}

// Blue has little luminance, so it is kept: a dimmed rim then looks like the rest of its circle.
vec3 dimmed(vec3 colour, float level) {
    float blue = min(colour.b, 0.62 * level / WEIGHTS.b);
    vec2 rest = colour.rg + 0.001;
    return vec3(rest * (level - blue * WEIGHTS.b) / dot(rest, WEIGHTS.rg), blue);
}

void main() {
    vec3 shown = texelFetch(wanted, ivec2(gl_FragCoord.xy), 0).rgb, colour = linear(shown);
    vec4 past = texelFetch(history, ivec2(gl_FragCoord.xy), 0);
    bool was_rising = past.x > (RISING + MEMORY) / 2.0;
    vec3 falls = past.xyz - elapsed;
    float extreme = past.w, level = dot(colour, WEIGHTS);

    // The tagger runs where others have just been, so the third flash is kept for its colours.
    bool is_tagger = colour.g < 0.78 * colour.r && colour.b < 0.2 * colour.g;
    // Words need it too, or they could not be read.
    bool is_white = min(colour.r, colour.g) > 0.95 * colour.b && colour.b > 0.95 * colour.r;
    bool is_spent = !was_rising && (is_tagger || is_white ? falls.z : falls.y) > 0.001;
    if (is_spent && level > extreme + HEADROOM) {
        level = extreme + HEADROOM;
        shown = encoded(dimmed(colour, level));
    }
    bool is_restless = falls.y > 0.001;
    allowed = vec4(shown, is_restless ? (level > 0.01 ? 1.0 : 0.5) : 0.0);

    vec4 rise = vec4(RISING, was_rising ? falls.yz : falls.xy, max(level, extreme));
    vec4 fall = vec4(level < extreme - 0.002 ? MEMORY : falls.x, falls.yz, min(level, extreme));
    remembered = level - extreme > (was_rising ? -CHANGE : CHANGE) ? rise : fall;
}
