// Reads a whole instance, mesh or material. A software driver's UNIFORM_TABLES variants read each in a loop over rows of 16
// bytes, which is one read to compile instead of one for each field; see software.glsl. The rows follow scene.glsl's structs.

#ifdef UNIFORM_TABLES
BUFFER(BIND_CHUNKS) readonly buffer ChunkRows { uvec4 chunk_rows[]; };
BUFFER(BIND_MESHES) readonly buffer MeshRows { uvec4 mesh_rows[]; };
BUFFER(BIND_MATERIALS) readonly buffer MaterialRows { uvec4 material_rows[]; };

const uint INSTANCE_ROWS = 5;
const uint CHUNK_HEADER_ROWS = 3 + CHUNK_SIZE / 4;
const uint CHUNK_ROWS = CHUNK_HEADER_ROWS + CHUNK_SIZE * INSTANCE_ROWS;
const uint MESH_ROWS = 6;
const uint MATERIAL_ROWS = 4;

// Each row is shifted in from the end, since indexing `rows` by a variable is slow.
#define READ_ROWS(rows, table, first) \
    [[dont_unroll]] for (uint row = 0; row < rows.length(); row++) { \
        [[unroll]] for (int i = 1; i < rows.length(); i++) rows[i - 1] = rows[i]; \
        rows[rows.length() - 1] = table[(first) + row]; \
    }

Instance read_instance(uint slot) {
    uvec4 r[INSTANCE_ROWS];
    READ_ROWS(r, chunk_rows, slot / CHUNK_SIZE * CHUNK_ROWS + CHUNK_HEADER_ROWS + slot % CHUNK_SIZE * INSTANCE_ROWS);
    return Instance(
        uintBitsToFloat(r[0].xyz), r[0].w,
        uintBitsToFloat(r[1].xyz), r[1].w,
        uintBitsToFloat(r[2].xyz), r[2].w,
        uintBitsToFloat(r[3].xyz), r[3].w,
        ivec3(r[4].xyz), r[4].w);
}

// The fields after the third row are read only where they are used.
Mesh read_mesh(uint slot) {
    uvec4 r[3];
    READ_ROWS(r, mesh_rows, slot * MESH_ROWS);
    Mesh rest = meshes[slot];
    return Mesh(
        r[0].x, r[0].y, r[0].z, r[0].w,
        r[1].x, r[1].y, uint[](r[1].z, r[1].w),
        r[2].x, r[2].y, r[2].z, r[2].w,
        rest.center, rest.meshlet_count, rest.half_size, rest.lod_radius, rest.lod_limit, rest.is_closed, rest.is_solid);
}

Material read_material(uint slot) {
    uvec4 r[MATERIAL_ROWS];
    READ_ROWS(r, material_rows, slot * MATERIAL_ROWS);
    return Material(
        uintBitsToFloat(r[0].xyz), uintBitsToFloat(r[0].w),
        uintBitsToFloat(r[1].xyz), uintBitsToFloat(r[1].w),
        r[2].x, r[2].y, r[2].z, r[2].w,
        uintBitsToFloat(r[3].x), uintBitsToFloat(r[3].y), uintBitsToFloat(r[3].z), r[3].w);
}
#else
#define read_instance(slot) INSTANCE_AT(slot)
#define read_mesh(slot) meshes[slot]
#define read_material(slot) materials[slot]
#endif
