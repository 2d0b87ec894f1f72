// One hexagon on the floor for each instance. Its edge is not smoothed, since tiles can fill the
// whole picture, and so their pixels must be cheap.
uniform mat3 homography;
layout(location = 0) in vec4 hexagon;  // centre and half width, in metres
layout(location = 1) in vec4 style;
flat out vec4 look;

const float TIP = 1.1547;
const vec2 STRIP[6] = vec2[](
    vec2(0.0, -TIP), vec2(-1.0, -TIP / 2.0), vec2(1.0, -TIP / 2.0),
    vec2(-1.0, TIP / 2.0), vec2(1.0, TIP / 2.0), vec2(0.0, TIP)
);

void main() {
    look = vec4(style.rgb, 1.0) * style.a;
    vec3 picture = homography * vec3(hexagon.xy + STRIP[gl_VertexID] * hexagon.z, 1.0);
    gl_Position = vec4(picture.xy, 0.0, picture.z);
}
