flat in vec4 look;  // colour and opacity
out vec4 light;

void main() {
    light = vec4(look.rgb, 1.0) * look.a;
}
