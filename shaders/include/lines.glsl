// Decides whether a line or a point lies in a face, and so is drawn over it. Comparing depths cannot tell: at a pixel's
// centre the face is up to a pixel away from the line, where it may be much nearer. Include surface.glsl first.

// How far behind a face's plane a line may be, in pixels. It allows for a curved surface that bends away under it.
const float MAX_LINE_BURIAL = 0.5;
// How far behind a face that is seen nearly edge on it may be along the ray, in pixels.
const float MAX_LINE_LAG = 64.0;

Primitive primitive_of(uint view, uint id) {
    Hit hit = find_hit(view, id, scene.chunk_count);
    return load_primitive(view, hit, INSTANCE_AT(hit.slot));
}

// The point of a line that is nearest to a pixel's ray.
vec3 point_on_line(uint view, ivec2 pixel, Primitive line) {
    vec3 start = line.transform * vec4(line.corners[0], 1.0);
    vec3 along = mat3(line.transform) * (line.corners[1] - line.corners[0]);
    vec3 direction = normalize(ray_direction(view, vec2(pixel)));
    vec3 across = along - direction * dot(along, direction);
    float reach = dot(ray_origin(view, vec2(pixel)) - start, across);
    return start + along * (can_divide(reach, dot(across, across)) ? clamp(reach / dot(across, across), 0.0, 1.0) : 0.0);
}

// `face_key` is as in a visibility buffer.
bool lies_in_face(uint view, ivec2 pixel, vec3 point, uvec2 face_key) {
    Primitive face = primitive_of(view, face_key.x);
    vec3 direction = ray_direction(view, vec2(pixel));
    Triangle t = make_triangle(face.transform, face.corners, true, direction);
    float metres = dot(point, raster_views[view].forward);
    float pixel_width = length(VIEW(view).origin_dy + VIEW(view).direction_dy * metres);
    float detail_error = face.is_simplified ? raster_views[view].lod_tolerance * (is_orthographic(view) ? 1.0 : metres) : 0.0;
    float burial = dot(point - t.start, dot(direction, t.normal) > 0.0 ? t.normal : -t.normal);
    float lag = metres - metres_at(view, uintBitsToFloat(face_key.y));
    return burial <= MAX_LINE_BURIAL * pixel_width + detail_error && lag <= MAX_LINE_LAG * pixel_width;
}
