#version 460
// Writes the step from each pixel to where its surface was in the view's last frame, and its depth.

#include "common.glsl"
#include "views.glsl"
#include "surface.glsl"

layout(local_size_x = TILE, local_size_y = TILE) in;

BUFFER(BIND_PREVIOUS_CHUNKS) readonly buffer PreviousChunks { Chunk previous_chunks[]; };
IMAGE_TABLE(rgba16f) writeonly image2D motion_images[];

// Leads out of any picture.
const float UNSEEN = 60000.0;

vec3 point_of(Mesh mesh, uint positions, uint triangle, vec3 weights) {
    uvec3 vertices = uvec3_table[nonuniformEXT(mesh.storage)].at[mesh.triangles + triangle] + positions;
    vec3 point = vec3(0.0);
    [[unroll]] for (int i = 0; i < 3; i++) point += vec3_table[nonuniformEXT(mesh.storage)].at[vertices[i]] * weights[i];
    return point;
}

// Only the change is worked out through the mesh, so that what stood still has exactly the camera's motion.
vec3 previous_position(uint view, ivec2 pixel, uint id) {
    Hit hit = find_hit(id, constants.chunk_count);
    Instance now = INSTANCE_AT(hit.slot), before = previous_chunks[hit.slot / CHUNK_SIZE].instances[hit.slot % CHUNK_SIZE];
    Surface s = surface_at(view, pixel, facet_of(view, hit, now));
    if (before.id != now.id) return s.position;
    Mesh mesh = meshes[now.mesh];
    vec3 point = point_of(mesh, mesh.positions, hit.triangle, s.weights);
    vec3 slide = mesh.previous_positions == mesh.positions ? vec3(0.0) : point_of(mesh, mesh.previous_positions, hit.triangle, s.weights) - point;
    mat3 was = mat3(before.x_axis, before.y_axis, before.z_axis), turn = was - mat3(now.x_axis, now.y_axis, now.z_axis);
    return s.position + (vec3(before.cell - now.cell) * constants.cell_size + (before.offset - now.offset) + turn * point + was * slide);
}

void main() {
    uint view;
    ivec2 pixel;
    if (!find_pixel(FOLDED_WORKGROUP, gl_LocalInvocationID.xy, view, pixel) || views[view].motion_image == NONE) return;
    uvec2 visibility = read_visibility(view, pixel);
    vec4 was = is_parallel(view) ? vec4(ray_origin(view, vec2(pixel)), 1.0) : vec4(ray_direction(view, vec2(pixel)), 0.0);
    if (visibility.y != 0) was = vec4(previous_position(view, pixel, visibility.x), 1.0);

    vec3 seen = was * mat3x4(views[view].to_previous[0], views[view].to_previous[1], views[view].to_previous[2]);
    vec2 motion = seen.xy / seen.z - (vec2(pixel) + views[view].jitter);
    bool was_in_front = seen.z > 0.0 && all(lessThan(abs(motion), vec2(UNSEEN)));
    // The root keeps far depths apart in half floats.
    float depth = sqrt(uintBitsToFloat(visibility.y));
    imageStore(motion_images[views[view].motion_image], pixel, vec4(was_in_front ? motion : vec2(UNSEEN), depth, 0.0));
}
