// Finds where a surface point was a frame ago, for motion vectors and reprojection. Include surface.glsl first.

BUFFER(BIND_PREVIOUS_CHUNKS) readonly buffer PreviousChunks { Chunk previous_chunks[]; };

vec3 point_of(Mesh mesh, uint positions, uint triangle, vec3 barycentrics) {
    uvec3 vertices = ARRAY(uvec3_table, mesh.storage)[mesh.triangles + triangle] + positions;
    vec3 point = vec3(0.0);
    [[unroll]] for (int i = 0; i < 3; i++) {
        point += ARRAY(vec3_table, mesh.storage)[vertices[i]] * barycentrics[i];
    }
    return point;
}

// Only the displacement is computed through the mesh. It is exactly 0 for a still object, which therefore has exactly
// the camera's motion.
vec3 previous_position(Hit hit, Surface s) {
    Instance now = INSTANCE_AT(hit.slot);
    Instance before = previous_chunks[hit.slot / CHUNK_SIZE].instances[hit.slot % CHUNK_SIZE];
    if (before.id != now.id) return s.position;
    Mesh mesh = meshes[now.mesh];
    vec3 point = point_of(mesh, mesh.positions, hit.triangle, s.barycentrics);
    vec3 deformation = mesh.previous_positions == mesh.positions
        ? vec3(0.0)
        : point_of(mesh, mesh.previous_positions, hit.triangle, s.barycentrics) - point;
    mat3 previous_axes = mat3(before.x_axis, before.y_axis, before.z_axis);
    mat3 axes_change = previous_axes - mat3(now.x_axis, now.y_axis, now.z_axis);
    vec3 translation = vec3(before.cell - now.cell) * scene.cell_size + (before.offset - now.offset);
    return s.position + (translation + axes_change * point + previous_axes * deformation);
}
