// One cell of the picture. After three falls within a second, it may not brighten again yet.
uniform sampler2D wanted;
uniform sampler2D history;
uniform float elapsed;  // since the last picture, in the history's unit of time
// The brightest colour that the cell may show, and whether that is close to holding light back.
layout(location = 0) out vec4 ceiling;
// The time left on the last three falls, newest first, and the extreme of the present rise or
// fall. During a rise the newest is RISING, since the fall to come is sure to count.
layout(location = 1) out vec4 remembered;

const float RISING = 1.0;
const float MEMORY = 254.0 / 255.0;
// WCAG counts a change of 0.1. The margins cover rounding, and the cell's other pixels.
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
    float blue = min(colour.b + 0.02, 0.62 * level / WEIGHTS.b);
    vec2 rest = colour.rg + vec2(0.001, 0.003);
    return vec3(rest * (level - blue * WEIGHTS.b) / dot(rest, WEIGHTS.rg), blue);
}

void main() {
    vec3 colour = linear(texelFetch(wanted, ivec2(gl_FragCoord.xy), 0).rgb);
    vec4 past = texelFetch(history, ivec2(gl_FragCoord.xy), 0);
    bool was_rising = past.x > (RISING + MEMORY) / 2.0;
    vec3 falls = past.xyz - elapsed;
    float extreme = past.w, level = dot(colour, WEIGHTS);

    ceiling = vec4(1.0, 1.0, 1.0, 0.0);
    // The tagger runs where others have just been, so the third flash is kept for its orange.
    bool is_tagger = colour.g < 0.55 * colour.r && colour.b < colour.g;
    if (!was_rising && (is_tagger ? falls.z : falls.y) > 0.001) {
        float most = extreme + HEADROOM;
        ceiling = vec4(encoded(dimmed(colour, most)), level > extreme + 0.02);
        level = min(level, most);
    }

    vec4 rise = vec4(RISING, was_rising ? falls.yz : falls.xy, max(level, extreme));
    vec4 fall = vec4(level < extreme - 0.002 ? MEMORY : falls.x, falls.yz, min(level, extreme));
    remembered = level - extreme > (was_rising ? -CHANGE : CHANGE) ? rise : fall;
}
