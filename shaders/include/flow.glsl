// How far things have moved on the screen since a view's last frame. The pass declares `Table projections` in its constants.

#pragma host begin
// Rows, from a relative position to a pixel's x and y, and their divisor. They are 0 for a view without a last frame.
struct FlowProjections {
    vec4 now[3];
    vec4 before[3];
};
#pragma host end

BUFFER_TABLE(readonly, FlowProjections, projection_table);

// Of a relative position, or of a direction if w is 0. It is 0 for one that was behind the camera.
vec2 flow_of(uint view, vec4 point, vec4 previous_point) {
    FlowProjections to_pixels = ROW(projection_table, constants.projections, view);
    vec3 now = point * mat3x4(to_pixels.now[0], to_pixels.now[1], to_pixels.now[2]);
    vec3 before = previous_point * mat3x4(to_pixels.before[0], to_pixels.before[1], to_pixels.before[2]);
    return min(now.z, before.z) > 1e-12 ? now.xy / now.z - before.xy / before.z : vec2(0.0);
}
