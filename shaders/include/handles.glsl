// Resolves the handles that a pass gets in its push constants. Include it right after PUSH_CONSTANTS.

BUFFER_TABLE(readonly, PixelRegion, region_table);

// The row of a per-view table whose buffer is declared as `name`.
#define ROW(name, table, view) ARRAY(name, (table).storage)[(table).first + (view)]

// For a view that lacks the resource, each of these three gives NONE, which a buffer has as its `storage`.

// An index into the bindless table of storage images.
uint view_image(ViewImage handle, uint view) {
    return handle.indices.first == NONE ? NONE : ROW(uvec2_table, handle.indices, view).x;
}

// An index into the bindless table of sampled images.
uint view_texture(ViewImage handle, uint view) {
    return handle.indices.first == NONE ? NONE : ROW(uvec2_table, handle.indices, view).y;
}

Table view_buffer(ViewBuffer handle, uint view) {
    uvec2 range = handle.ranges.first == NONE ? uvec2(NONE, 0) : ROW(uvec2_table, handle.ranges, view);
    return Table(range.x, range.y);
}

// Returns 0, in a way that keeps the compiler from removing the read of `word`.
int opaque_zero(uint word) {
    return int(word & dispatch.view >> 31);
}

PixelRegion region_of(uint view) {
    return ROW(region_table, dispatch.regions, view);
}

uint first_column_of(PixelRegion region) {
    return CROPS_SUBFRAMES ? region.first_column : 0;
}

uint tile_columns_of(PixelRegion region) {
    return (uint(region.width) - first_column_of(region) + TILE - 1) / TILE;
}

// Returns false for the part of a tile that hangs over the region's edge. `tile` counts from the region's first.
bool pixel_in_tile(PixelRegion region, uint tile, uvec2 in_tile, out ivec2 pixel) {
    pixel = ivec2(place_in_grid(tile, tile_columns_of(region)) * TILE + in_tile);
    pixel += ivec2(first_column_of(region), region.rows.x);
    return pixel.x < region.width && pixel.y < region.rows.y;
}
