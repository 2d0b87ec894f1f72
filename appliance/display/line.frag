#version 330 core
in vec2 offset;
flat in vec2 half_size;
flat in vec4 look;  // colour and opacity
out vec4 light;

void main() {
    vec2 inside = clamp((half_size - abs(offset)) / fwidth(offset), 0.0, 1.0);
    light = vec4(look.rgb, 1.0) * look.a * inside.x * inside.y;
}
