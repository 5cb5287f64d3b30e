#version 460
#pragma listed_by_pass
// Fills the stacked tables with each copy's instances, and with the materials that a copy has for itself. There is a
// workgroup for each chunk of each copy. The scene that is bound is the one that the copies are made from.
#include "include/common.glsl"
#include "worlds/interface.glsl"

#pragma host begin
struct PoseObjectsConstants {
    uint worlds;
    WorldGroup group;
    uint detail_words; // the size of a MaterialDetail, which takes too many registers to be copied whole
    uint only_id; // leaves out the objects with another id, unless it is 0
};
#pragma host end
PUSH_CONSTANTS(PoseObjectsConstants);
#include "worlds/tables.glsl"
layout(local_size_x = CHUNK_SIZE) in;

BUFFER(BIND_MATERIAL_DETAILS) readonly buffer MaterialDetails { uint detail_words[]; };
BUFFER_TABLE(writeonly, Chunk, chunk_table);
BUFFER_TABLE(writeonly, Overlap, overlap_table);
BUFFER_TABLE(writeonly, Material, material_table);

#define STACKED_CHUNK(storage) ARRAY(chunk_table, storage)[FOLDED_WORKGROUP]

const ChunkBounds NO_BOUNDS = ChunkBounds(vec3(3e37), vec3(-3e37), vec3(3e37), vec3(-3e37));
shared ChunkBounds bounds[CHUNK_SIZE];
shared uint layers[CHUNK_SIZE];

// The slot that a world has chosen from one of the batch's lists, or NONE.
uint chosen_slot(uint kind, uint row, uint first, uint count) {
    float choice = own_value(kind, row, -1.0);
    return choice >= 0.0 && choice < float(count) ? ARRAY(uint_table, WORLD.choices)[first + uint(choice)] : NONE;
}

uint material_of(RigObject rig, uint material, uint copy, uint row) {
    uint chosen = chosen_slot(VALUE_MATERIAL, row, WORLD.mesh_choices, WORLD.material_choices);
    if (chosen != NONE) material = chosen;
    if (WORLD.values[VALUE_COLOR] == NONE && WORLD.values[VALUE_ROUGHNESS] == NONE) return material;

    uint own_slot = WORLD.scene_materials + copy * WORLD.materials_per_copy + rig.own_material;
    Material own = materials[material];
    own.albedo = own_vec3(VALUE_COLOR, row, own.albedo);
    own.roughness = own_value(VALUE_ROUGHNESS, row, own.roughness);
    ARRAY(material_table, WORLD.materials)[own_slot] = own;
    uint words = material < WORLD.scene_details ? constants.detail_words : 0;
    for (uint i = 0; i < words; i++) {
        ARRAY(plane_table, WORLD.material_details)[own_slot * words + i] = detail_words[material * words + i];
    }
    return own_slot;
}

Instance moved(Instance instance, Mount mount, BodyPose body) {
    Placement placement = carried(mount, body);
    mat3 turn = body.placement.axes;
    mat3 axes = mat3(turn[0] * body.stretch.x, turn[1] * body.stretch.y, turn[2] * body.stretch.z) * mount.placement.axes;
    instance.cell = placement.cell;
    instance.offset = placement.offset;
    instance.x_axis = axes[0];
    instance.y_axis = axes[1];
    instance.z_axis = axes[2];
    vec3 signs = sign(body.stretch);
    if (signs.x * signs.y * signs.z < 0.0) instance.flags ^= INSTANCE_MIRRORED;
    return instance;
}

// Returns false if it is not drawn in this copy.
bool pose_instance(RigObject rig, uint copy, inout Instance instance, out Instance before) {
    before = instance;
    if (copy >= constants.group.count || instance.flags == 0) return false;
    if (constants.only_id != 0 && instance.id != constants.only_id) return false;
    if (rig.mount.body == NONE) return true;

    uint row = world_of(constants.group, copy) * WORLD.body_count + rig.mount.body;
    uint mesh = chosen_slot(VALUE_MESH, row, 0, WORLD.mesh_choices);
    PosedBody body = POSED_BODY(copy, rig.mount.body);
    if (body.now.state != POSE_SHOWN || (mesh != NONE && rig.is_first_of_body == 0)) return false;
    if (mesh != NONE) instance.mesh = mesh;
    instance.material = material_of(rig, instance.material, copy, row);
    before = moved(instance, rig.mount, body.before);
    instance = moved(instance, rig.mount, body.now);
    vec3 extent = abs(instance.x_axis) + abs(instance.y_axis) + abs(instance.z_axis);
    return meshes[instance.mesh].meshlet_count > 0 && extent != vec3(0.0) && is_below(extent, 1e18);
}

ChunkBounds bounds_of(Instance instance, uint slot) {
    mat3 axes = mat3(instance.x_axis, instance.y_axis, instance.z_axis);
    vec3 origin = vec3(instance.cell - WORLD.anchor_cell) * scene.cell_size + instance.offset;
    vec3 center = origin + axes * meshes[instance.mesh].center;
    vec3 half_size = mat3(abs(axes[0]), abs(axes[1]), abs(axes[2])) * meshes[instance.mesh].half_size;
    ChunkBounds own = NO_BOUNDS;
    own.low = center - half_size;
    own.high = center + half_size;
    if ((instance.flags & INSTANCE_CASTS) != 0 && slot != WORLD.ground_slot) {
        own.casters_low = own.low;
        own.casters_high = own.high;
    }
    return own;
}

void finish_chunk() {
    ChunkBounds all = NO_BOUNDS;
    uint all_layers = 0;
    for (uint i = 0; i < CHUNK_SIZE; i++) {
        ChunkBounds own = bounds[i];
        all = ChunkBounds(
            min(all.low, own.low), max(all.high, own.high),
            min(all.casters_low, own.casters_low), max(all.casters_high, own.casters_high));
        all_layers |= layers[i];
    }
    ARRAY(chunk_bounds_table, WORLD.bounds)[FOLDED_WORKGROUP] = all;
    bool is_empty = all_layers == 0;
    vec3 rounding = 4e-6 * (max(abs(all.low), abs(all.high)) + scene.cell_size);
    STACKED_CHUNK(WORLD.chunks).layers = all_layers;
    STACKED_CHUNK(WORLD.chunks).cell = WORLD.anchor_cell;
    STACKED_CHUNK(WORLD.chunks).offset = is_empty ? vec3(0.0) : (all.low + all.high) * 0.5;
    STACKED_CHUNK(WORLD.chunks).half_size = is_empty ? vec3(0.0) : (all.high - all.low) * 0.5 + rounding;
}

void main() {
    uint copy = FOLDED_WORKGROUP / scene.chunk_count;
    if (copy >= constants.group.copies) return;
    uint thread = gl_LocalInvocationIndex;
    uint slot = FOLDED_WORKGROUP % scene.chunk_count * CHUNK_SIZE + thread;
    RigObject rig = ARRAY(rig_object_table, WORLD.objects)[slot];

    Instance instance = INSTANCE_AT(slot);
    Instance before;
    bounds[thread] = NO_BOUNDS;
    if (pose_instance(rig, copy, instance, before)) {
        bounds[thread] = bounds_of(instance, slot);
    } else {
        instance.flags = 0;
        instance.layers = 0;
    }
    layers[thread] = instance.layers;

    uint chunk_start = ARRAY(rig_object_table, WORLD.objects)[slot - thread].first_triangle;
    STACKED_CHUNK(WORLD.chunks).instances[thread] = instance;
    STACKED_CHUNK(WORLD.chunks).first_triangles[thread] = rig.first_triangle - chunk_start;
    if (WORLD.previous_chunks != NONE) STACKED_CHUNK(WORLD.previous_chunks).instances[thread] = before;
    if (scene.overlap_count > 0) {
        ARRAY(overlap_table, WORLD.overlaps)[FOLDED_WORKGROUP * CHUNK_SIZE + thread] = overlap_at(slot, scene.overlap_count);
    }
    barrier();
    if (thread > 0) return;
    ARRAY(plane_table, WORLD.chunk_starts)[FOLDED_WORKGROUP] = chunk_start;
    finish_chunk();
}
