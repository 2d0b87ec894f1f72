uniform sampler2D opacities;
uniform vec2 pixels;  // that the opacities cover
uniform float grey;
out vec4 light;

void main() {
    light = vec4(vec3(grey), 1.0) * texture(opacities, gl_FragCoord.xy / pixels).r;
}
