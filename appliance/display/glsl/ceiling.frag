uniform sampler2D ceilings;
uniform int cell;
out vec4 ceiling;

void main() {
    ivec2 place = ivec2(gl_FragCoord.xy / float(cell));
    ceiling = vec4(texelFetch(ceilings, min(place, textureSize(ceilings, 0) - 1), 0).rgb, 1.0);
}
