// The list of the meshlets that the hardware rasteriser draws. Include work_lists.glsl first.
//
// With a greater-or-equal depth test, the last of two fragments at one depth wins. So that this never depends on the
// order in which threads ran, each view's part of the list is sorted by instance and meshlet. It takes no real sort:
//
// 1. cull_instances.comp keeps the groups of one chunk in one view together and in order. They are a Run.
// 2. cull_meshlets.comp counts each run's meshlets.
// 3. scan_runs.comp turns a view's counts into places in the list, and writes the view's indirect draws.
// 4. write_draw_list.comp writes each run's meshlets there.

#pragma host begin

// Every device can launch this many mesh shader workgroups in one draw.
const uint MAX_DRAW_MESHLETS = 4194304;

struct Run {
    uint first_group;
    uint group_count;
    uint meshlets; // their count, and after the scan the index of the first in the draw list
};

// Consecutive entries of the draw list, all of one view.
struct MeshletDraw {
    uvec3 workgroups; // a VkDrawMeshTasksIndirectCommandEXT
    uint vertices[4]; // a VkDrawIndirectCommand, with an instance for each entry
    uint first_entry;
    uint entry_count;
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
    uint first_word;
    uint vertex_count;
    uint first_triangle; // in its mesh's buffer
    uint triangle_count;
    uint first_id;
};

#pragma host end

BUFFER(BIND_RUNS) LISTS buffer Runs { Run runs[]; };
BUFFER(BIND_DRAWS) LISTS buffer Draws { MeshletDraw draws[]; };
// An entry is its group's index times GROUP_MESHLETS, plus its place in the group.
BUFFER(BIND_DRAW_LIST) LISTS buffer DrawList { uint draw_list[]; };
BUFFER(BIND_DRAW_CACHE) LISTS buffer DrawCache { DrawnMeshlet draw_cache[]; };

uint run_index(uint view, uint chunk) {
    return (view - constants.first_view) * constants.chunk_count + chunk - constants.first_chunk;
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
        meshlet.first_word,
        meshlet.vertex_count,
        mesh.triangles + meshlet.first_triangle,
        meshlet.triangle_count,
        first_triangle_id(group.slot) + meshlet.first_triangle);
}

DrawnMeshlet drawn_meshlet(uint index) {
    if (index < constants.cache_capacity) return draw_cache[index];
    return describe_entry(draw_list[index]);
}
