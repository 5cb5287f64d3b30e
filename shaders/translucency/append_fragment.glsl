// The rasteriser's part in the per-pixel lists; see fragment_lists.glsl.

#include "translucency/fragment_lists.glsl"

// Inserts a depth into a pixel's nearest ones, which stay in order (Liu et al. 2010, "FreePipe").
void collect_depth(PixelList list, uint depth) {
    if (depth < POOL_WORD(list.head + list.extra - 1)) return;
    for (uint index = 0; index < list.extra && depth != 0; index++) {
        depth = min(atomicMax(POOL_WORD(list.head + index), depth), depth);
    }
}

void store_fragment(RasterTarget target, FragmentInputs inputs, ivec2 pixel, uvec2 key) {
    // A few units in the last place show a surface that lies in the opaque one, before that has been noticed on the host.
    if (key.y + 16 < ARRAY(word_table, target.storage)[(target.origin + pixel.y * target.pitch + pixel.x) * 2 + 1]) return;
    ivec2 rows = region_of(target.view).rows;
    if (pixel.y < rows.x || pixel.y >= rows.y) return;
    Table place = locate_pixel(constants.pixels, target.view, pixel);
    uint state = has_flag(RASTER_IS_RETRY) ? LIST(place).state : LIST_OPEN;
    bool collects = constants.phase == PHASE_NEAREST;
    if (collects ? state != LIST_COLLECTING : !takes_fragments(state)) return;

    mat3x2 barycentrics = barycentrics_at(inputs.alpha_test, vec2(pixel) - target.center);
    float opacity = opacity_at(inputs.alpha_test, target.view, inputs.hit, barycentrics, pixel);
    if (opacity < 0.0) return;
    if (collects) {
        collect_depth(LIST(place), key.y);
    } else if (key.y <= state) {
        // Beyond this sum no light gets through, and stopping there keeps it from wrapping.
        if (LIST(place).count < 1u << 28) atomicAdd(LIST(place).count, weight_of(opacity));
        atomicMax(LIST(place).extra, scramble(key.x, pixel));
    } else {
        uint index = atomicAdd(counters.fragments, 1) + 1;
        if (index <= constants.pool.capacity) {
            FRAGMENT(index) = Fragment(key.x, key.y, atomicExchange(LIST(place).head, index), weight_of(opacity));
        } else {
            // Setting the counter back keeps it from wrapping.
            if (index > 1u << 31) atomicMin(counters.fragments, constants.pool.capacity);
            atomicAdd(LIST(place).count, 1);
            counters.has_overflowed = 1;
        }
    }
}
