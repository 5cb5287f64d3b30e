#version 460
// Completes the stacking of several scenes in one set of tables. Their chunks have been copied there as they are. This
// makes each instance point to its own scene's part of the mesh and material tables, and empties the unused chunks.
#include "include/common.glsl"
layout(local_size_x = CHUNK_SIZE) in;

#pragma host begin
struct StackedScene {
    uint chunk_count;
    uint first_mesh;
    uint first_material;
};

struct StackScenesConstants {
    Table scenes;
    uint scene_count;
    uint chunks_per_scene;
    uint chunks;
};
#pragma host end
PUSH_CONSTANTS(StackScenesConstants);
#include "include/handles.glsl"

BUFFER_TABLE(readonly, StackedScene, stacked_table);
BUFFER_TABLE(readwrite, Chunk, chunk_table);
#define STACKED_CHUNK ARRAY(chunk_table, constants.chunks)[FOLDED_WORKGROUP]

void main() {
    uint copy = FOLDED_WORKGROUP / constants.chunks_per_scene;
    if (copy >= constants.scene_count) return;
    StackedScene stacked = ROW(stacked_table, constants.scenes, copy);
    if (FOLDED_WORKGROUP % constants.chunks_per_scene < stacked.chunk_count) {
        STACKED_CHUNK.instances[gl_LocalInvocationIndex].mesh += stacked.first_mesh;
        STACKED_CHUNK.instances[gl_LocalInvocationIndex].material += stacked.first_material;
    } else if (gl_LocalInvocationIndex == 0) {
        STACKED_CHUNK.layers = 0;
    }
}
