// What every shader includes first: the GLSL extensions, the bindless tables, the resident scene, and small helpers.

#extension GL_EXT_scalar_block_layout : require
#extension GL_EXT_nonuniform_qualifier : require
#extension GL_EXT_samplerless_texture_functions : require
#extension GL_EXT_control_flow_attributes : require

#ifdef USER_CODE
#include "user_code"
#endif

#include "include/interface.glsl"
#include "include/bindless.glsl"
#include "include/floats.glsl"
#include "include/software.glsl"
#include "include/scene.glsl"

// The host's `Shader::mode`. A shader that has modes says what they mean.
layout(constant_id = 3) const uint MODE = 0;

const float PI = 3.14159265359;

// The frame graph fills `scene` and `dispatch`. The pass's own host code fills `constants`.
#define PUSH_CONSTANTS(Type) \
    layout(push_constant, scalar) uniform Push { SceneConstants scene; DispatchConstants dispatch; Type constants; }

#define BUFFER(slot) layout(scalar, set = 0, binding = slot) restrict

BUFFER(BIND_CHUNKS) readonly buffer Chunks { Chunk chunks[]; };
BUFFER(BIND_CHUNK_STARTS) readonly buffer ChunkStarts { uint chunk_starts[]; };
BUFFER(BIND_MESHES) readonly buffer Meshes { Mesh meshes[]; };
BUFFER(BIND_MATERIALS) readonly buffer Materials { Material materials[]; };
BUFFER(BIND_OVERLAPS) readonly buffer Overlaps { Overlap overlaps[]; };
BUFFER(BIND_SCENE_STATE) readonly buffer SceneStateBlock { SceneState scene_state; };
SMALL_TABLE(BIND_RASTER_VIEWS, RasterView, raster_views, UNIFORM_VIEWS);

#include "include/lights.glsl"

BUFFER_TABLE(readonly, Meshlet, meshlet_table);
BUFFER_TABLE(readonly, uvec3, uvec3_table);
BUFFER_TABLE(readonly, vec2, vec2_table);
BUFFER_TABLE(readonly, vec3, vec3_table);
BUFFER_TABLE(readonly, vec4, vec4_table);
BUFFER_TABLE(readonly, float, float_table);
BUFFER_TABLE(readonly, uint, uint_table);
BUFFER_TABLE(readonly, uvec2, uvec2_table);

#define INSTANCE_AT(slot) chunks[(slot) / CHUNK_SIZE].instances[(slot) % CHUNK_SIZE]

// The workgroup's index in a dispatch that was folded into rows of DISPATCH_ROW.
#define FOLDED_WORKGROUP (gl_WorkGroupID.y * DISPATCH_ROW + gl_WorkGroupID.x)

// `count` is the scene's `overlap_count`.
Overlap overlap_at(uint slot, uint count) {
    Overlap overlap = Overlap(LodLimit(0.0, 0.0), 0.0, 0.0);
    if (slot < count) overlap = overlaps[slot];
    return overlap;
}

// Converts a cell and an offset to a position relative to the view. Cells are subtracted as integers, so no precision
// is lost when the two are near each other, however far they are from the world's origin.
vec3 relative_to(uint view, ivec3 cell, vec3 offset, float cell_size) {
    precise vec3 position = vec3(cell - raster_views[view].cell) * cell_size + (offset - raster_views[view].offset);
    return position;
}

// The transform from the instance's frame to positions relative to the view.
mat4x3 instance_transform(Instance instance, uint view, float cell_size) {
    vec3 origin = relative_to(view, instance.cell, instance.offset, cell_size);
    return mat4x3(instance.x_axis, instance.y_axis, instance.z_axis, origin);
}

// The triangles of a scene's instances are numbered in one sequence. This id is what the visibility buffer holds, and it also
// breaks ties between equal depths.
uint first_triangle_id(uint slot) {
    return chunk_starts[slot / CHUNK_SIZE] + chunks[slot / CHUNK_SIZE].first_triangles[slot % CHUNK_SIZE];
}

// An instance's slot, and a triangle of its mesh.
struct Hit {
    uint slot;
    uint triangle;
};

// Decodes a visibility buffer's triangle id, by binary search for its chunk and then for its instance. An empty slot or
// chunk starts where the next one does, so the last that starts at or before the id owns it.
Hit find_hit(uint view, uint id, uint chunk_count) {
    uint chunk = raster_views[view].first_chunk;
    uint in_chunk = 0;
    for (uint span = chunk_count; span > 1; span -= span / 2) {
        chunk += chunk_starts[chunk + span / 2] <= id ? span / 2 : 0;
    }
    id -= chunk_starts[chunk];
    [[unroll]] for (uint step = CHUNK_SIZE / 2; step > 0; step /= 2) {
        in_chunk += chunks[chunk].first_triangles[in_chunk + step] <= id ? step : 0;
    }
    return Hit(chunk * CHUNK_SIZE + in_chunk, id - chunks[chunk].first_triangles[in_chunk]);
}

// Lines and points need normals to be lit.
bool is_unlit(Material material, Mesh mesh) {
    return (material.flags & MATERIAL_UNLIT) != 0 || (mesh.corners != 3 && mesh.normals == NONE);
}

// Orders the keys of the visibility buffer, which have a triangle's id in x and the bits of its depth in y.
bool is_nearer(uvec2 key, uvec2 other) {
    return key.y > other.y || (key.y == other.y && key.x > other.x);
}

// The matrix that transforms normals: the inverse transpose times the determinant, which exists even if an axis is
// flat.
mat3 cofactor(mat3 m) {
    return mat3(cross(m[1], m[2]), cross(m[2], m[0]), cross(m[0], m[1]));
}

float max_of(vec3 v) {
    return max(v.x, max(v.y, v.z));
}

float luminance(vec3 color) {
    return dot(color, vec3(0.2126, 0.7152, 0.0722));
}

float fifth_power(float x) {
    float square = x * x;
    return square * square * x;
}

vec3 normalize_or(vec3 v, vec3 fallback) {
    // Scaled first, because the square of a very long or short vector leaves the range of a float.
    // Division is only defined up to 2^126.
    float largest = max_of(abs(v));
    return largest > 1e-35 && largest < 1e37 ? normalize(v * (1.0 / largest)) : fallback;
}

// Returns the index, which a compiler can then no longer tell to be the same in all threads. What is read through it goes to
// vector registers, where a Radeon would otherwise run out of scalar ones. `number` is anything that differs between threads.
uint divergent(uint index, float number) {
    return floatBitsToUint(number) == 0xFFFFFFFFu ? 0 : index;
}
