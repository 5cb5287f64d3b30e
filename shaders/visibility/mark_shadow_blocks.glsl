// Notes which blocks of a shadow map have a caster nearby; see include/shadow_flags.glsl.

#include "include/shadow_flags.glsl"

BUFFER_TABLE(readwrite, uint, block_table);

// `texels` has the first (xy) and the last (zw) of a box that a caster may write to.
void mark_shadow_blocks(uint view, ivec4 texels) {
    if (!MARKS_SHADOW_BLOCKS || (raster_views[view].flags & VIEW_SHADOW) == 0) return;
    Table plane = Table(raster_views[view].storage, raster_views[view].first_texel);
    int pitch = raster_views[view].pitch;
    ivec2 first = max(texels.xy - FILTER_REACH, 0) & -SHADOW_BLOCK;
    for (ivec2 block = first; block.y <= texels.w;) {
        uint texel = uint(block.y * pitch + block.x);
        if (ROW(block_table, plane, texel) == 0) atomicMax(ROW(block_table, plane, texel), IS_NEAR_CASTER);
        block.x += SHADOW_BLOCK;
        if (block.x > texels.z) block = ivec2(first.x, block.y + SHADOW_BLOCK);
    }
}
