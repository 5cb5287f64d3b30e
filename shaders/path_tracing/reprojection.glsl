// Finds a surface in the denoiser's history.

// Returns a position's pixel in the last subframe, and its view depth there.
vec3 reproject(uint view, vec3 position) {
    if (has_flag(TRACES_POSED_CAMERA)) {
        // Such a view has a history only within one frame, in which its camera stands still.
        vec4 rows[4] = raster_views[view].to_clip;
        vec4 clip = vec4(position, 1.0) * mat4(rows[0], rows[1], rows[2], rows[3]);
        vec2 pixel = clip.xy / max(clip.w, 1e-20) * CLIP_UNIT + vec2(raster_views[view].size - 1) * 0.5;
        return vec3(clamp(pixel, -9.0, 1e6), dot(position, raster_views[view].forward));
    }
    mat4 to_previous = mat4(TRACE.to_previous[0], TRACE.to_previous[1], TRACE.to_previous[2], TRACE.to_previous[3]);
    vec4 previous = vec4(position, 1.0) * to_previous;
    vec2 pixel = previous.z > 0.0 ? clamp(previous.xy / previous.z - VIEW(view).jitter, -9.0, 1e6) : vec2(-9.0);
    return vec3(pixel, previous.w);
}

// The same for what the visibility buffer holds in a pixel, if that has not moved.
vec3 reproject_pixel(uint view, ivec2 pixel, float metres) {
    precise vec3 position = ray_origin(view, vec2(pixel)) + ray_direction(view, vec2(pixel)) * metres;
    return reproject(view, position);
}

bool is_in_view(uint view, ivec2 pixel) {
    return all(greaterThanEqual(pixel, ivec2(0))) && all(lessThan(pixel, raster_views[view].size));
}

// How much the view depth of a surface changes from one pixel to the next. `cosine` is that of the angle it is seen at.
float depth_slope(uint view, float metres, float cosine) {
    return length(VIEW(view).origin_dy + VIEW(view).direction_dy * metres) / max(cosine, 0.03);
}

// How far a history's depth may be from the expected one.
float depth_tolerance(float slope, float metres) {
    return 2.0 * slope + 1e-3 * abs(metres);
}
