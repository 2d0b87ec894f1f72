// A square point over each tile of cells that holds light back. Most tiles have none to hold.
uniform sampler2D ceilings;
uniform ivec2 tiles;
uniform int tile;  // its side, in cells
uniform int cell;  // its side, in pixels

void main() {
    ivec2 place = ivec2(gl_VertexID % tiles.x, gl_VertexID / tiles.x);
    ivec2 last = textureSize(ceilings, 0) - 1;
    float holding = 0.0;
    for (int row = 0; row < tile; row++)
        for (int column = 0; column < tile; column++)
            holding += texelFetch(ceilings, min(place * tile + ivec2(column, row), last), 0).a;
    vec2 centre = (vec2(place) + 0.5) / vec2(tiles) * 2.0 - 1.0;
    gl_Position = vec4(centre, holding > 0.0 ? 0.0 : 2.0, 1.0);  // beyond 1 it is clipped away
    gl_PointSize = float(tile * cell);
}
