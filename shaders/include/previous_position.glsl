// Where a surface was a frame ago.

BUFFER(BIND_PREVIOUS_CHUNKS) readonly buffer PreviousChunks { Chunk previous_chunks[]; };

vec3 point_of(Mesh mesh, uint positions, uint triangle, vec3 weights) {
    uvec3 vertices = uvec3_table[nonuniformEXT(mesh.storage)].at[mesh.triangles + triangle] + positions;
    vec3 point = vec3(0.0);
    [[unroll]] for (int i = 0; i < 3; i++) point += vec3_table[nonuniformEXT(mesh.storage)].at[vertices[i]] * weights[i];
    return point;
}

// Only the change is worked out through the mesh, so that what stood still has exactly the camera's motion.
vec3 previous_position(Hit hit, Surface s) {
    Instance now = INSTANCE_AT(hit.slot), before = previous_chunks[hit.slot / CHUNK_SIZE].instances[hit.slot % CHUNK_SIZE];
    if (before.id != now.id) return s.position;
    Mesh mesh = meshes[now.mesh];
    vec3 point = point_of(mesh, mesh.positions, hit.triangle, s.weights);
    vec3 slide = mesh.previous_positions == mesh.positions ? vec3(0.0) : point_of(mesh, mesh.previous_positions, hit.triangle, s.weights) - point;
    mat3 was = mat3(before.x_axis, before.y_axis, before.z_axis), turn = was - mat3(now.x_axis, now.y_axis, now.z_axis);
    return s.position + (vec3(before.cell - now.cell) * scene.cell_size + (before.offset - now.offset) + turn * point + was * slide);
}
