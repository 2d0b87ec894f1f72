uniform sampler2D allowed;
uniform int cell;
out vec4 light;

void main() {
    ivec2 place = ivec2(gl_FragCoord.xy / float(cell));
    light = texelFetch(allowed, min(place, textureSize(allowed, 0) - 1), 0);
    if (light.a == 0.0) discard;
}
