// For passes over the pixels of views. The tiles of all views are numbered in one sequence, so one dispatch serves all.

layout(push_constant, scalar) uniform Push { ViewConstants constants; };

SMALL_TABLE(BIND_VIEWS, View, views, UNIFORM_VIEWS);
SMALL_TABLE(BIND_SUNS, Sun, suns, UNIFORM_LIGHTS);

uint view_of_tile(uint tile) {
    uint view = 0;
    for (uint span = constants.view_count; span > 1; span -= span / 2) {
        if (views[view + span / 2].first_tile <= tile) view += span / 2;
    }
    return view;
}

// False for the part of a tile that hangs over the view's edge.
bool pixel_in_tile(uint view, uint tile_in_view, uvec2 in_tile, out ivec2 pixel) {
    int width = raster_views[view].size.x;
    uint columns = (uint(width) + TILE - 1) / TILE;
    pixel = ivec2(place_in_grid(tile_in_view, columns) * TILE + in_tile);
    pixel.y += views[view].rows.x;
    return pixel.x < width && pixel.y < views[view].rows.y;
}

// For a dispatch of all tiles. False if the thread has no pixel.
bool find_pixel(uint tile, uvec2 in_tile, out uint view, out ivec2 pixel) {
    view = view_of_tile(tile);
    return pixel_in_tile(view, tile - views[view].first_tile, in_tile, pixel) && tile < constants.tile_count;
}

vec3 ray_origin(uint view, vec2 pixel) {
    return views[view].origin + views[view].origin_dx * pixel.x + views[view].origin_dy * pixel.y;
}

vec3 ray_direction(uint view, vec2 pixel) {
    return views[view].direction + views[view].direction_dx * pixel.x + views[view].direction_dy * pixel.y;
}

bool is_parallel(uint view) {
    return (raster_views[view].flags & VIEW_ORTHOGRAPHIC) != 0;
}

// Along the view's axis, from a depth as it is rasterised.
float metres_at(uint view, float depth) {
    vec2 scale = views[view].depth_to_metres;
    return is_parallel(view) ? scale.x + scale.y * depth : scale.x / depth;
}

// What nits are multiplied by before they are stored.
float exposure_of(uint view) {
    return views[view].meter == NONE ? views[view].exposure : uintBitsToFloat(uint_table[views[view].meter].at[0]);
}

uint texel_of(uint view, ivec2 pixel) {
    return uint((pixel.y - raster_views[view].first_row) * raster_views[view].size.x + pixel.x);
}

// The triangle's id and the depth's bits; the depth is 0 where nothing was drawn.
uvec2 read_visibility(uint view, ivec2 pixel) {
    return uvec2_table[raster_views[view].storage].at[raster_views[view].first_texel + texel_of(view, pixel)];
}
