// Aims a raster view. It does for a posed camera or light what engine/render/passes/raster_view.rs does on the host.

vec4 normalized_plane(vec4 plane) {
    float size = length(plane.xyz);
    return can_divide(1.0, size) ? plane / size : vec4(0.0, 0.0, 0.0, 1.0);
}

// The greatest projected length of one metre at w = 1, in pixels.
float pixels_per_metre(mat4 to_pixels, vec2 half_size) {
    vec3 w = to_pixels[3].xyz;
    vec2 shift = vec2(dot(to_pixels[0].xyz, w), dot(to_pixels[1].xyz, w));
    vec2 focal = vec2(length(to_pixels[0].xyz - w * shift.x), length(to_pixels[1].xyz - w * shift.y));
    vec2 slope = (half_size + abs(shift)) / focal * length(w);
    return max(focal.x, focal.y) * length(vec3(slope, 1.0));
}

// `to_pixels` has a row in each column. After the divide by w, x and y are in pixels from the view's centre.
void aim(uint view, ivec3 cell, vec3 offset, mat4 to_pixels, vec4 far_plane, vec3 forward, float detail_error) {
    vec4 x = to_pixels[0];
    vec4 y = to_pixels[1];
    vec4 w = to_pixels[3];
    vec2 half_size = vec2(raster_views[view].size) * 0.5;
    float top = float(raster_views[view].first_row) - half_size.y - 1.0;
    float bottom = float(raster_views[view].end_row) - half_size.y + 1.0;
    bool clips_near = raster_views[view].flags != (VIEW_SHADOW | VIEW_ORTHOGRAPHIC);
    raster_views[view].planes = vec4[](
        normalized_plane(w * (half_size.x + 1.0) + x),
        normalized_plane(w * (half_size.x + 1.0) - x),
        normalized_plane(y - w * top),
        normalized_plane(w * bottom - y),
        normalized_plane(clips_near ? w - to_pixels[2] : vec4(0.0)),
        normalized_plane(far_plane));
    raster_views[view].to_clip = vec4[](x / CLIP_UNIT, y / CLIP_UNIT, to_pixels[2], w);
    raster_views[view].cell = cell;
    raster_views[view].offset = offset;
    raster_views[view].forward = forward;
    raster_views[view].lod_tolerance = detail_error / pixels_per_metre(to_pixels, half_size);
    raster_views[view].texel = 1.0 / vec2(length(x.xyz), length(y.xyz));
    raster_views[view].noise_origin = ivec2(0);
}

// A frame whose third axis is `back`, and whose second leans towards `up`.
mat3 frame_around(vec3 back, vec3 up) {
    vec3 right = cross(up, back);
    if (dot(right, right) < 1e-10) right = cross(abs(back.z) < 0.9 ? vec3(0.0, 0.0, -1.0) : vec3(0.0, 1.0, 0.0), back);
    right = normalize(right);
    return mat3(right, cross(back, right), back);
}
