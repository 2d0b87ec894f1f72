flat in vec4 look;
out vec4 light;

void main() {
    light = look;
}
