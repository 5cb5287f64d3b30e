// The rasteriser's part in the per-pixel lists; see fragment_lists.glsl.

#include "translucency/fragment_lists.glsl"

// Inserts a depth into a pixel's nearest ones, which stay in order (Liu et al. 2010, "FreePipe").
void collect_depth(PixelList list, uint depth) {
    if (depth < POOL_WORD(list.head + list.extra - 1)) return;
    for (uint index = 0; index < list.extra && depth != 0; index++) {
        depth = min(atomicMax(POOL_WORD(list.head + index), depth), depth);
    }
}

// See tile_index().
void mark_tile(RasterTarget target, ivec2 pixel, uint flags) {
    uvec2 size = uvec2(target.width, target.listed_rows.y - target.listed_rows.x);
    Table tile = Table(target.lists.storage, target.lists.first + tile_index(size, uvec2(pixel.x, pixel.y - target.listed_rows.x)));
    if ((LIST(tile).head & flags) != flags) atomicOr(LIST(tile).head, flags);
}

void store_fragment(RasterTarget target, FragmentInputs inputs, ivec2 pixel, uvec2 key) {
    // A few units in the last place show a surface that lies in the opaque one, before that has been noticed on the host.
    if (key.y + 16 < ARRAY(word_table, target.storage)[(target.origin + pixel.y * target.pitch + pixel.x) * 2 + 1]) return;
    if (pixel.y < target.listed_rows.x || pixel.y >= target.listed_rows.y) return;
    Table place = Table(target.lists.storage, target.lists.first + uint((pixel.y - target.listed_rows.x) * target.width + pixel.x));
    uint state = has_flag(RASTER_IS_RETRY) ? LIST(place).state : LIST_OPEN;
    bool collects = constants.phase == PHASE_NEAREST;
    if (collects ? state != LIST_COLLECTING : !takes_fragments(state)) return;

    mat3x2 barycentrics = barycentrics_at(inputs.alpha_test, vec2(pixel) - target.center);
    float opacity = opacity_at(inputs.alpha_test, target.view, inputs.hit, barycentrics, pixel);
    if (opacity < 0.0) return;
    if (collects) {
        collect_depth(LIST(place), key.y);
        return;
    }
    bool is_alone = false;
    if (key.y <= state) {
        // Beyond this sum no light gets through, and stopping there keeps it from wrapping.
        if (LIST(place).count < 1u << 28) atomicAdd(LIST(place).count, weight_of(opacity));
        atomicMax(LIST(place).extra, scramble(key.x, pixel));
    } else {
        uint index = atomicAdd(counters.fragments, 1) + 1;
        if (index <= constants.pool.capacity) {
            uint next = atomicExchange(LIST(place).head, index);
            is_alone = next == 0;
            FRAGMENT(index) = Fragment(key.x, key.y, next, weight_of(opacity));
        } else {
            // Setting the counter back keeps it from wrapping.
            if (index > 1u << 31) atomicMin(counters.fragments, constants.pool.capacity);
            atomicAdd(LIST(place).count, 1);
            counters.has_overflowed = 1;
        }
    }
    mark_tile(target, pixel, is_alone ? TILE_HAS_FRAGMENTS : TILE_HAS_FRAGMENTS | TILE_NEEDS_SORTING);
}
