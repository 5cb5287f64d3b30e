// Reads a view's GTAO and its environment's shadows through a depth-aware (bilateral) 4x4 filter. The pattern of samples repeats every four pixels,
// so any 4x4 block holds all of it. The pass declares `Gtao gtao` and `ViewBuffer environment_shadows` in its constants.

// If `is_checkered`, only the pixels for which has_own_search() is true hold a result.
float filtered_occlusion(uint view, ivec2 pixel, Surface s, Table occlusion, bool is_checkered) {
    vec3 direction = ray_direction(view, vec2(pixel));
    vec3 dx = VIEW(view).origin_dx + VIEW(view).direction_dx * s.view_depth;
    vec3 dy = VIEW(view).origin_dy + VIEW(view).direction_dy * s.view_depth;
    // A neighbour's weight falls with its distance from the plane of this pixel's triangle.
    vec2 slope = vec2(dot(dx, s.face_normal), dot(dy, s.face_normal)) / max(-dot(direction, s.face_normal), 0.02);
    float strictness = 1.0 / (4.0 * length(dy) + abs(slope.x) + abs(slope.y) + 2e-4 * abs(s.view_depth));

    // At the view's edge the block moves inwards, so that it still holds the whole pattern.
    int first_row = raster_views[view].first_row;
    ivec2 end = ivec2(raster_views[view].size.x, raster_views[view].end_row);
    uint noise = VIEW(view).noise;
    ivec2 corner = max(min(pixel - 1 - ivec2(noise >> 30 & 1u), end - 4), ivec2(0, first_row));
    int first_texel = (corner.y - first_row) * end.x + corner.x;
    // A view may be smaller than the block.
    ivec2 last_tap = end - 1 - corner;
    ivec2 own_tap = pixel - corner;
    float corner_depth = s.view_depth - dot(slope, vec2(own_tap));
    int phase = CHECKERS_OCCLUSION ? int(!has_own_search(corner, noise)) : 0;

    // A pixel without a result, and without a neighbour on its surface, counts as unoccluded.
    vec2 sum = vec2(0.0, 1e-4);
    [[unroll]] for (int color = 0; color < 2; color++) {
        if (color == 1 && is_checkered) continue;
        [[unroll]] for (int i = 0; i < 8; i++) {
            int row = i >> 1;
            ivec2 tap = min(ivec2(2 * (i & 1) + (phase + color + row & 1), row), last_tap);
            uint word = ROW(uint_table, occlusion, first_texel + tap.y * end.x + tap.x);
            float gap = uintBitsToFloat(word & ~255u) - corner_depth - dot(slope, vec2(tap));
            float weight = tap == own_tap ? 1.0 : clamp(1.5 - abs(gap) * strictness, 0.0, 1.0);
            sum += vec2(float(int(word & 255u)), 1.0) * weight;
        }
    }
    return min(sum.x / (sum.y * GTAO_STEPS), 1.0);
}

// For PREFETCH.
uint occlusion_word_at(uint view, ivec2 pixel) {
    Table occlusion = view_buffer(constants.gtao.occlusion, view);
    return omits(OMITS_OCCLUSION) || occlusion.storage == NONE ? 0 : ROW(uint_table, occlusion, texel_of(view, pixel));
}

// The share of the hemisphere that nothing nearby hides, and the share of the environment's light that casters let pass.
vec2 ambient_visibility(uint view, ivec2 pixel, Surface s) {
    vec2 visible = vec2(1.0);
    // One loop serves both, since a software driver is slow to compile the filter.
    [[dont_unroll]] for (int i = 0; i < 2; i++) {
        Table occlusion = view_buffer(constants.gtao.occlusion, view);
        if (i == 1) occlusion = view_buffer(constants.environment_shadows, view);
        float occluded = 0.0;
        if (occlusion.storage != NONE) {
            bool is_checkered =
                CHECKERS_OCCLUSION && i == 0 && ROW(gtao_settings_table, constants.gtao.settings, view).is_checkered != 0;
            occluded = filtered_occlusion(view, pixel, s, occlusion, is_checkered);
            if (i == 0) occluded *= ROW(gtao_settings_table, constants.gtao.settings, view).strength;
        }
        visible = vec2(visible.y, 1.0 - occluded);
    }
    return visible;
}
