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

// The first pixel of the workgroup's tile. Unlike one that is found from a thread's pixel, a compiler can see that it is the
// same for all threads.
ivec2 tile_corner(uint view, uint tile) {
    ivec2 corner;
    pixel_in_tile(region_of(view), tile - region_of(view).first_tile, uvec2(0), corner);
    return corner;
}
