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

// This workgroup's tile, in the sequence of all the views' tiles.
uint workgroup_tile() {
    return FOLDED_WORKGROUP + (HAS_DISPATCH_PER_VIEW ? region_of(dispatch.view).first_tile : 0);
}

uint workgroup_view() {
    return HAS_DISPATCH_PER_VIEW ? dispatch.view : search_view(FOLDED_WORKGROUP);
}

// Returns false for a thread that has no pixel, because its tile hangs over the view's edge.
bool find_pixel(out uint view, out ivec2 pixel) {
    view = workgroup_view();
    PixelRegion region = region_of(view);
    return pixel_in_tile(region, workgroup_tile() - region.first_tile, gl_LocalInvocationID.xy, pixel);
}

// The same for an indirect dispatch, which covers all the views on every device.
bool find_pixel_indirect(out uint view, out ivec2 pixel) {
    view = search_view(FOLDED_WORKGROUP);
    PixelRegion region = region_of(view);
    return pixel_in_tile(region, FOLDED_WORKGROUP - region.first_tile, gl_LocalInvocationID.xy, pixel);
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
    walk.tile = FOLDED_WORKGROUP * RUN_TILES + (HAS_DISPATCH_PER_VIEW ? region_of(dispatch.view).first_tile : 0);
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
