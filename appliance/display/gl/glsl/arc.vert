// One hoop on the floor for each instance, since a large ring's square would be mostly empty.
uniform mat3 homography;
uniform float sides;
layout(location = 0) in vec4 hoop;  // centre, radius and half width, in metres
layout(location = 1) in vec4 style;
layout(location = 2) in vec4 more;
out vec2 offset;
flat out vec2 size;
flat out vec4 look;
flat out vec4 detail;

const float MARGIN = 0.015;

void main() {
    float angle = float(gl_VertexID >> 1) / sides * TURN;
    float inner = max(hoop.z - hoop.w - MARGIN, 0.0);
    float outer = (hoop.z + hoop.w + MARGIN) / cos(TURN / sides / 2.0);
    offset = vec2(sin(angle), cos(angle)) * ((gl_VertexID & 1) == 1 ? outer : inner);
    size = hoop.zw;
    look = style;
    detail = more;
    vec3 picture = homography * vec3(hoop.xy + offset, 1.0);
    gl_Position = vec4(picture.xy, 0.0, picture.z);
}
