// Finds the view and the pixel that a thread of `Pass::dispatch_pixels` works on.

// The view that a tile belongs to, by binary search. A view without pixels has the same first tile as the next one,
// so the last view that starts at or before the tile owns it.
uint search_view(uint tile) {
    // Thousands of views are nearly always of one size, so a guess spares most of them the search.
    if (dispatch.view_count > 4) {
        uint guess = min(tile / max(dispatch.tile_count / dispatch.view_count, 1), dispatch.view_count - 2);
        if (region_of(guess).first_tile <= tile && tile < region_of(guess + 1).first_tile) return guess;
    }
    uint view = 0;
    for (uint span = dispatch.view_count; span > 1; span -= span / 2) {
        if (region_of(view + span / 2).first_tile <= tile) view += span / 2;
    }
    return view;
}

// A shader that reads far from its pixel, or from textures, defines WALKS_IN_STRIPS. A software driver's core then goes down a
// narrow strip of tiles, and still has in its cache what the row above read.
uint tile_in_order(uint index, uint columns, uint rows) {
#ifdef WALKS_IN_STRIPS
    const uint STRIP_TILES = 6;
    if (index >= columns * rows) return index;
    uvec2 in_strips = place_in_grid(index, STRIP_TILES * rows);
    uint first_column = in_strips.y * STRIP_TILES;
    uvec2 place = place_in_grid(in_strips.x, min(STRIP_TILES, columns - first_column));
    return place.y * columns + first_column + place.x;
#else
    return index;
#endif
}

// This workgroup's tile, in the sequence of all the views' tiles.
uint workgroup_tile() {
    if (!HAS_DISPATCH_PER_VIEW) return FOLDED_WORKGROUP;
    PixelRegion region = region_of(dispatch.view);
    uint columns = tile_columns_of(region);
    uint rows = (uint(region.rows.y - region.rows.x) + TILE - 1) / TILE;
    uint index = gl_WorkGroupID.y * gl_NumWorkGroups.x + gl_WorkGroupID.x;
#ifdef CLAIMS_TILES
    uint count = (columns * rows + MAX_RUN_TILES - 1) / MAX_RUN_TILES * MAX_RUN_TILES;
    if (OFFERS_TILES_TWICE && index >= count && index < 2 * count) index = 2 * count - 1 - index;
#endif
    return region.first_tile + tile_in_order(balanced(index, columns * rows), columns, rows);
}

#ifdef CLAIMS_TILES
BUFFER_TABLE(readwrite, uint, claim_table);

// Whether this thread's column of a tile is its own to work on; see OFFERS_TILES_TWICE. Call it once, if the thread has a pixel.
// The second thread to ask clears the bit again, so a recorded pass can be replayed.
bool claim_column(Table claims, uint tile) {
    uint bit = 1u << gl_LocalInvocationID.x;
    return !OFFERS_TILES_TWICE || (atomicXor(ROW(claim_table, claims, tile), bit) & bit) == 0;
}
#endif

uint workgroup_view() {
    return HAS_DISPATCH_PER_VIEW ? dispatch.view : search_view(FOLDED_WORKGROUP);
}

// Returns false for a thread that has no pixel, because its tile hangs over the view's edge.
bool find_pixel(out uint view, out ivec2 pixel) {
    view = workgroup_view();
    PixelRegion region = region_of(view);
    return pixel_in_tile(region, workgroup_tile() - region.first_tile, gl_LocalInvocationID.xy, pixel);
}

// A shader with a WORKGROUP_OF_COLUMNS calls this after each pixel. It returns false if the thread has no other.
bool find_next_pixel(uint view, inout ivec2 pixel) {
    if (!THREADS_WALK_COLUMNS) return false;
    ivec2 rows = region_of(view).rows;
    pixel.y++;
    return pixel.y < rows.y && uint(pixel.y - rows.x) % TILE != 0;
}

// A core that walks down a tile would miss its cache in every row, one row after another. So before the walk, each thread reads
// `word` with `at` in a row of its own, and those misses overlap. `pixel` is the thread's first.
#define PREFETCH(view, pixel, word) PREFETCH_LINES(1, view, pixel, word)
// The same for elements of which a tile's row fills `lines` cache lines: one, or two for elements of 16 bytes.
#define PREFETCH_LINES(lines, view, pixel, word) \
    if (THREADS_WALK_COLUMNS) { \
        PixelRegion whole = region_of(view); \
        uint words = 0; \
        [[unroll]] for (uint flip = 0; flip < TILE; flip += TILE / (lines)) { \
            ivec2 at = min(pixel + ivec2(0, gl_LocalInvocationID.x ^ flip), ivec2(whole.width, whole.rows.y) - 1); \
            words |= (word); \
        } \
        pixel.x += opaque_zero(words); \
    }

// Where a thread of `Pass::dispatch_pixel_runs` is. It visits WALK_STEPS pixels of one view: down a column of its tile
// if THREADS_WALK_COLUMNS, and otherwise the same place in each of a run of tiles.
struct PixelWalk {
    uint view;
    uint tile; // in the sequence of all the views' tiles
    ivec2 corner; // of that tile; unlike one that is found from `pixel`, a compiler can see that all threads share it
    ivec2 pixel;
    ivec2 end; // the view's width, and the end of its rows
};
const uint WALK_STEPS = THREADS_WALK_COLUMNS ? TILE : RUN_TILES;

PixelWalk begin_walk() {
    PixelWalk walk;
    walk.tile = HAS_DISPATCH_PER_VIEW ? workgroup_tile() : FOLDED_WORKGROUP * RUN_TILES;
    walk.view = HAS_DISPATCH_PER_VIEW ? dispatch.view : search_view(walk.tile);
    PixelRegion region = region_of(walk.view);
    pixel_in_tile(region, walk.tile - region.first_tile, uvec2(0), walk.corner);
    walk.pixel = walk.corner + ivec2(gl_LocalInvocationID.xy);
    walk.end = ivec2(region.width, region.rows.y);
    return walk;
}

// It is false where a tile hangs over the view's edge.
bool has_pixel(PixelWalk walk) {
    return all(lessThan(walk.pixel, walk.end));
}

void advance(inout PixelWalk walk) {
    if (THREADS_WALK_COLUMNS) {
        walk.pixel.y++;
        return;
    }
    walk.tile++;
    walk.corner.x += int(TILE);
    if (walk.corner.x >= walk.end.x) walk.corner = ivec2(0, walk.corner.y + int(TILE));
    walk.pixel = walk.corner + ivec2(gl_LocalInvocationID.xy);
}
