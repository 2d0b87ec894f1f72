// A square point over each tile of cells with a lit and restless one. Most tiles have none.
uniform sampler2D allowed;
uniform ivec2 tiles;
uniform int tile;  // its side, in cells
uniform int cell;  // its side, in pixels

void main() {
    ivec2 place = ivec2(gl_VertexID % tiles.x, gl_VertexID / tiles.x);
    ivec2 first = place * tile, last = textureSize(allowed, 0) - 1;
    float most = 0.0;
    for (int row = 0; row < tile; row++)
        for (int column = 0; column < tile; column++)
            most = max(most, texelFetch(allowed, min(first + ivec2(column, row), last), 0).a);
    vec2 centre = (vec2(place) + 0.5) / vec2(tiles) * 2.0 - 1.0;
    gl_Position = vec4(centre, most > 0.75 ? 0.0 : 2.0, 1.0);  // beyond 1 it is clipped away
    gl_PointSize = float(tile * cell);
}
