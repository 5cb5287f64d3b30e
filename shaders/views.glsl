// For passes over the pixels of views. The tiles of all views are numbered in one sequence, so one dispatch serves all.

layout(push_constant, scalar) uniform Push { ViewConstants constants; };

BUFFER(BIND_VIEWS) readonly buffer Views { View views[]; };

uint view_of_tile(uint tile) {
    uint view = 0;
    for (uint span = constants.view_count; span > 1; span -= span / 2) {
        if (views[view + span / 2].first_tile <= tile) view += span / 2;
    }
    return view;
}

// False for the part of a tile that hangs over the view's edge.
bool pixel_in_tile(uint view, uint tile_in_view, uvec2 in_tile, out ivec2 pixel) {
    uint raster = views[view].raster_view;
    int width = raster_views[raster].size.x;
    uint columns = (uint(width) + TILE - 1) / TILE;
    pixel = ivec2(uvec2(tile_in_view % columns, tile_in_view / columns) * TILE + in_tile);
    pixel.y += raster_views[raster].first_row;
    return pixel.x < width && pixel.y < raster_views[raster].end_row;
}

uint texel_of(uint view, ivec2 pixel) {
    uint raster = views[view].raster_view;
    return uint((pixel.y - raster_views[raster].first_row) * raster_views[raster].size.x + pixel.x);
}

// The triangle's id and the depth's bits; the depth is 0 where nothing was drawn.
uvec2 read_visibility(uint view, ivec2 pixel) {
    uint raster = views[view].raster_view;
    return uvec2_table[raster_views[raster].storage].at[raster_views[raster].first_texel + texel_of(view, pixel)];
}
