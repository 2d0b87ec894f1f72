// One rectangle on the floor for each instance.
uniform mat3 homography;
uniform bool is_round;  // then its dark corners are cut off, and it takes eight vertices
layout(location = 0) in vec4 rectangle;  // centre and half size, in metres
layout(location = 1) in vec4 style;
layout(location = 2) in vec4 more;  // its angle, and three numbers for the fragment shader
out vec2 offset;  // metres from the centre, along its own sides
flat out vec2 half_size;
flat out vec4 look;
flat out vec3 detail;

const float CUT = 0.4143;
const vec2 OCTAGON[4] = vec2[](vec2(CUT, -1.0), vec2(1.0, -CUT), vec2(1.0, CUT), vec2(CUT, 1.0));

void main() {
    vec2 corner = vec2(gl_VertexID & 1, gl_VertexID >> 1) * 2.0 - 1.0;
    if (is_round) corner = OCTAGON[gl_VertexID >> 1] * vec2(corner.x, 1.0);
    offset = corner * rectangle.zw;
    half_size = rectangle.zw;
    look = style;
    detail = more.yzw;
    vec2 turned = mat2(cos(more.x), sin(more.x), -sin(more.x), cos(more.x)) * offset;
    // Passing w on makes the rasteriser undo the keystone inside the shape too.
    vec3 picture = homography * vec3(rectangle.xy + turned, 1.0);
    gl_Position = vec4(picture.xy, 0.0, picture.z);
}
