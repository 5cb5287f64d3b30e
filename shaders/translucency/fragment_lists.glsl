// Order-independent transparency (OIT) by per-pixel linked lists (Yang et al. 2010, "Real-Time Concurrent Linked List
// Construction on the GPU"). The pass declares `ViewBuffer pixels` and `FragmentPool pool` in its constants.
//
// The rasteriser appends each translucent fragment to its pixel's list, taking it from a pool. sort_lists.comp puts the lists
// in order, and shade_lists.comp blends them. That is all, unless the pool runs out. The host cannot know whether it will, so
// it also records more *turns*, which the GPU skips if it has not:
//
// 1. PLAN_COUNT empties the lists, and counts how many fragments each pixel has.
// 2. In each *exact* turn, PLAN_ADMIT opens the lists of as many pixels as fit the pool. They are rasterised and shaded.
// 3. The pixels that are still waiting share the pool in a *merging* turn. Each gets room for K fragments. PLAN_RESERVE lends
//    it K words, in which PHASE_NEAREST collects its K nearest depths. PLAN_THRESHOLD takes the last of those. The fragments in
//    front of it are then listed, and all the others are merged into one, which has their total opacity.

// The states of a PixelList. Any other value is the threshold of a merging turn; `count` and `extra` then hold the sum of the
// merged fragments' weights and the greatest of their scrambled ids.
const uint LIST_OPEN = 0; // `count` is the number of fragments that did not fit the pool
const uint LIST_WAITING = 0xFFFFFFFF; // `count` is the number of its fragments
const uint LIST_COLLECTING = 0xFFFFFFFE; // `head` is its first word in the pool, and `extra` is K
const uint LIST_SHADED = 0xFFFFFFFD; // `extra` is the tint that it gives the background; see pack_tint()
const uint LIST_REFRACTS = 0xFFFFFFFC; // the same, and the pixel has a Refraction

// It stands for several fragments, and has their opacity instead of its own.
const uint FRAGMENT_IS_MERGED = 1u << 31;
const float WEIGHT_STEPS = 16384.0;

BUFFER_TABLE(readwrite, PixelList, list_table);
BUFFER_TABLE(readwrite, Fragment, fragment_table);
BUFFER_TABLE(readwrite, uint, pool_word_table);

#define FRAGMENT(index) ARRAY(fragment_table, constants.pool.storage)[index]
#define POOL_WORD(index) ARRAY(pool_word_table, constants.pool.storage)[index]

// Where a pixel's element is in a buffer that has one for each shaded pixel.
Table locate_pixel(ViewBuffer handle, uint view, ivec2 pixel) {
    PixelRegion region = region_of(view);
    Table range = view_buffer(handle, view);
    return Table(range.storage, range.first + uint((pixel.y - region.rows.x) * region.width + pixel.x));
}

#define LIST(place) ARRAY(list_table, place.storage)[place.first]

// Reads a pixel's first two fragments, for PREFETCH_LINES. Fragment 0, which an empty list leads to, may hold anything.
uint prefetch_list(uint view, ivec2 pixel) {
    Table place = locate_pixel(constants.pixels, view, pixel);
    uint second = FRAGMENT(min(LIST(place).head, constants.pool.capacity)).next;
    return FRAGMENT(min(second, constants.pool.capacity)).next;
}

// After a view's lists comes one more element for each tile. Its `head` has these flags.
const uint TILE_HAS_FRAGMENTS = 1;
const uint TILE_NEEDS_SORTING = 2;

uint tile_index(uvec2 size, uvec2 pixel) {
    return size.x * size.y + pixel.y / TILE * ((size.x + TILE - 1) / TILE) + pixel.x / TILE;
}

bool tile_has_flag(uint view, ivec2 pixel, uint flag) {
    PixelRegion region = region_of(view);
    Table tile = view_buffer(constants.pixels, view);
    tile.first += tile_index(uvec2(region.width, region.rows.y - region.rows.x), uvec2(pixel.x, pixel.y - region.rows.x));
    return (LIST(tile).head & flag) != 0;
}

bool takes_fragments(uint state) {
    return state < LIST_REFRACTS;
}

uvec2 key_of(uint fragment) {
    return uvec2(FRAGMENT(fragment).id, FRAGMENT(fragment).depth);
}

uint weight_of(float alpha) {
    return whole_to_uint(floor(-log(max(1.0 - alpha, 1e-4)) * WEIGHT_STEPS + 0.5)) + 1;
}

// Merged fragments take the colour of the one whose scrambled id is greatest. That is a different one in each pixel, so each
// gets its share of the picture. The second factor is the inverse of the first.
uint scramble_offset(ivec2 pixel) {
    return uint(pixel.x) * 0xC13FA9A9u + uint(pixel.y) * 0x91E10DA5u;
}

uint scramble(uint id, ivec2 pixel) {
    return id * 0x9E3779B9u + scramble_offset(pixel);
}

uint unscramble(uint scrambled, ivec2 pixel) {
    return (scrambled - scramble_offset(pixel)) * 0x144CBC89u;
}

uvec2 pack_color(vec3 color) {
    vec3 rounded = rounded_to_half(color);
    return uvec2(packHalf2x16(rounded.rg), packHalf2x16(vec2(rounded.b, 0.0)));
}

vec3 unpack_color(uvec2 packed) {
    return vec3(unpackHalf2x16(packed.x), unpackHalf2x16(packed.y).x);
}

float mean_of(vec3 color) {
    return (color.r + color.g + color.b) / 3.0;
}

// A transmittance divided by its mean. White is packed as 0.
uint pack_tint(vec3 transmittance) {
    float mean = mean_of(transmittance);
    return mean > 1e-6 ? packSnorm2x16((transmittance.rg / mean - 1.0) * 0.5) : 0;
}

vec3 unpack_tint(uint packed) {
    vec2 red_green = unpackSnorm2x16(packed) * 2.0 + 1.0;
    return max(vec3(red_green, 3.0 - red_green.x - red_green.y), 0.0);
}
