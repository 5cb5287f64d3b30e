// A cached shadow map is drawn again only in its stale tiles. A tile is 2 to the power of `tile_shift` texels wide, and the
// view's table has a word for each row of them, with a bit for each tile.
//
// An opaque caster that touches a stale tile is drawn whole. In the other tiles it writes the depths that they hold already.

// `texels` has the first (xy) and the last (zw) of a box that is not empty, and lies within the view.
bool touches_stale_tile(uint view, ivec4 texels) {
    Table rows = raster_views[view].stale_tiles;
    if (rows.first == NONE) return true;
    uvec4 tiles = uvec4(texels) >> raster_views[view].tile_shift;
    uint stale = 0;
    for (uint row = tiles.y; row <= tiles.w; row++) stale |= ARRAY(uint_table, rows.storage)[rows.first + row];
    return (stale & ((2u << tiles.z) - (1u << tiles.x))) != 0;
}
