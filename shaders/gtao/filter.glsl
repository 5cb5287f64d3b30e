// Reads a view's GTAO and its environment's shadows through a depth-aware (bilateral) 4x4 filter. The pattern of samples repeats every four pixels,
// so any 4x4 block holds all of it. The pass declares `Gtao gtao` and `ViewBuffer environment_shadows` in its constants.

float filtered_occlusion(uint view, ivec2 pixel, Surface s, Table occlusion) {
    vec3 direction = ray_direction(view, vec2(pixel));
    vec3 dx = VIEW(view).origin_dx + VIEW(view).direction_dx * s.view_depth;
    vec3 dy = VIEW(view).origin_dy + VIEW(view).direction_dy * s.view_depth;
    // A neighbour's weight falls with its distance from the plane of this pixel's triangle.
    vec2 slope = vec2(dot(dx, s.face_normal), dot(dy, s.face_normal)) / max(-dot(direction, s.face_normal), 0.02);
    float strictness = 1.0 / (4.0 * length(dy) + abs(slope.x) + abs(slope.y) + 2e-4 * abs(s.view_depth));
    ivec2 min_pixel = ivec2(0, raster_views[view].first_row);
    ivec2 max_pixel = ivec2(raster_views[view].size.x, raster_views[view].end_row) - 1;
    ivec2 corner = pixel - 1 - ivec2(VIEW(view).noise >> 30 & 1u);

    vec2 sum = vec2(0.0);
    [[unroll]] for (int i = 0; i < 16; i++) {
        ivec2 other = clamp(corner + ivec2(i & 3, i >> 2), min_pixel, max_pixel);
        uint word = ROW(uint_table, occlusion, (other.y - min_pixel.y) * (max_pixel.x + 1) + other.x);
        float gap = uintBitsToFloat(word & ~255u) - s.view_depth - dot(slope, vec2(other - pixel));
        sum += vec2(float(int(word & 255u)), 1.0) * (other == pixel ? 1.0 : clamp(1.5 - abs(gap) * strictness, 0.0, 1.0));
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
            occluded = filtered_occlusion(view, pixel, s, occlusion);
            if (i == 0) occluded *= ROW(gtao_settings_table, constants.gtao.settings, view).strength;
        }
        visible = vec2(visible.y, 1.0 - occluded);
    }
    return visible;
}
