// The list of the meshlets that the hardware rasteriser draws. Include work_lists.glsl first.
//
// With a greater-or-equal depth test, the last of two fragments at one depth wins. So that this never depends on the
// order in which threads ran, each view's part of the list is sorted by instance and meshlet. It takes no real sort:
//
// 1. cull_instances.comp keeps the groups of one chunk in one view together and in order. They are a Run.
// 2. cull_meshlets.comp counts each run's meshlets.
// 3. scan_runs.comp turns a view's counts into places in the list, and writes the view's indirect draws.
// 4. write_draw_list.comp writes each run's meshlets there.
//
// Most of their triangles face away or cover no pixel centre, and a graphics pipeline is slow to find that out. So those are
// left out first, still in order (Wihlidal 2016, "Optimizing the Graphics Pipeline with Compute"):
//
// 5. cull_triangles.comp marks the triangles of each entry that are kept.
// 6. scan_triangles.comp adds their counts up, and points the draws at them.
// 7. write_triangles.comp lists them.
//
// If either list is too short for that, the draws stay as step 3 wrote them, and take every triangle of every entry.

#pragma host begin

// Every device can launch the mesh shader workgroups for this many meshlets in one draw.
const uint MAX_DRAW_MESHLETS = 1048576;
const uint WORKGROUP_TRIANGLES = 32;
// Counts of triangles are added up within blocks of this many entries, and then over the blocks.
const uint BLOCK_ENTRIES = 128;

struct Run {
    uint first_group;
    uint group_count;
    uint meshlets; // their count, and after the scan the index of the first in the draw list
};

// Consecutive entries of the draw list, all of one view.
struct MeshletDraw {
    uvec3 workgroups; // a VkDrawMeshTasksIndirectCommandEXT
    uint vertices[4]; // a VkDrawIndirectCommand
    uint first_entry;
    uint entry_count;
    uint first_kept; // its first among the kept triangles, or NONE if it takes all of its entries' triangles
    uint triangle_count; // which in that case is MESHLET_TRIANGLES for each entry
};

struct KeptTriangle {
    uint place; // its entry's index times MESHLET_TRIANGLES, plus its own in that meshlet
    uvec3 vertices;
};

// All that drawing one meshlet needs. Finding it from an entry takes five reads that each wait for the last, so
// write_draw_list.comp does that ahead for as many entries as fit a cache.
struct DrawnMeshlet {
    vec3 transform[4];
    uint view;
    uint flags; // its group's
    uint mesh;
    uint material;
    uint storage;
    uint positions;
    uint first_triangle; // in its mesh's buffer
    uint triangle_count;
    uint first_id;
    uint first_kept; // how many triangles the earlier entries of its block keep
    uvec2 kept_low; // a bit for each of its triangles
    uvec2 kept_high;
};

#pragma host end

BUFFER(BIND_RUNS) LISTS buffer Runs { Run runs[]; };
BUFFER(BIND_DRAWS) LISTS buffer Draws { MeshletDraw draws[]; };
// An entry is its group's index times GROUP_MESHLETS, plus its place in the group.
BUFFER(BIND_DRAW_LIST) LISTS buffer DrawList { uint draw_list[]; };
BUFFER(BIND_DRAW_CACHE) LISTS buffer DrawCache { DrawnMeshlet draw_cache[]; };
BUFFER(BIND_KEPT_TRIANGLES) LISTS buffer KeptTriangles { KeptTriangle kept_triangles[]; };
BUFFER(BIND_BLOCK_STARTS) coherent LISTS buffer BlockStarts { uint block_starts[]; };

MeshletDraw make_draw(uint first_entry, uint entry_count, uint first_kept, uint triangle_count) {
    // Rows of equal length, so that hardly any workgroup is launched in vain.
    uint count = (triangle_count + WORKGROUP_TRIANGLES - 1) / WORKGROUP_TRIANGLES;
    uint rows = max((count + DISPATCH_ROW - 1) / DISPATCH_ROW, 1);
    uvec3 workgroups = uvec3((count + rows - 1) / rows, rows, 1);
    return MeshletDraw(workgroups, uint[](triangle_count * 3, 1, 0, 0), first_entry, entry_count, first_kept, triangle_count);
}

uvec4 kept_bits(uint entry) {
    return uvec4(draw_cache[entry].kept_low, draw_cache[entry].kept_high);
}

uint count_bits(uvec4 bits) {
    ivec4 counts = bitCount(bits);
    return uint(counts.x + counts.y + counts.z + counts.w);
}

uint run_index(uint view, uint chunk) {
    uint in_round = chunk - raster_views[view].first_chunk - constants.first_chunk;
    return (view - constants.first_view) * constants.chunk_count + in_round;
}

DrawnMeshlet describe_entry(uint entry) {
    Group group = groups[entry / GROUP_MESHLETS];
    Instance instance = INSTANCE_AT(group.slot);
    Mesh mesh = meshes[instance.mesh];
    Meshlet meshlet = ARRAY(meshlet_table, mesh.storage)[group.first_meshlet + entry % GROUP_MESHLETS];
    mat4x3 transform = instance_transform(instance, group.view, scene.cell_size);
    return DrawnMeshlet(
        vec3[](transform[0], transform[1], transform[2], transform[3]),
        group.view,
        group.flags,
        instance.mesh,
        instance.material,
        mesh.storage,
        mesh.positions,
        mesh.triangles + meshlet.first_triangle,
        meshlet.triangle_count,
        first_triangle_id(group.slot) + meshlet.first_triangle,
        0,
        uvec2(0),
        uvec2(0));
}

DrawnMeshlet drawn_meshlet(uint index) {
    if (index < constants.cache_capacity) return draw_cache[index];
    return describe_entry(draw_list[index]);
}
