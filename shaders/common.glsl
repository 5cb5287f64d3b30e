// Extensions, the bindless tables and the scene, for every shader.

#extension GL_EXT_scalar_block_layout : require
#extension GL_EXT_nonuniform_qualifier : require
#extension GL_EXT_samplerless_texture_functions : require
#extension GL_EXT_control_flow_attributes : require

#include "shared.glsl"
#include "shared_shading.glsl"

// A software driver runs a workgroup eight threads at a time, and reads memory thread by thread unless the address
// comes from constants. So there, workgroups are small and share their reads, and each view has its own dispatch.
layout(constant_id = 0) const bool IS_SOFTWARE = false;

const float PI = 3.14159265359;

#define BUFFER(slot) layout(scalar, set = 0, binding = slot) restrict
// UNIFORM variants are for a software driver, whose time to compile grows with each read that is written out.
#ifdef UNIFORM
#define UNROLL_READS [[dont_unroll]]
#define SMALL_TABLE(slot, Type, name, count) layout(scalar, set = 0, binding = BINDING_COUNT + slot) uniform Type##Block { Type name[count]; }
#else
#define UNROLL_READS [[unroll]]
#define SMALL_TABLE(slot, Type, name, count) BUFFER(slot) readonly buffer Type##Block { Type name[]; }
#endif
#define STORAGE_TABLE layout(scalar, set = 1, binding = 0)
layout(set = 2, binding = 0) uniform texture2D textures[];
layout(set = 3, binding = 0) uniform sampler samplers[];
#define IMAGE_TABLE(format) layout(format, set = 4, binding = 0) uniform

BUFFER(BIND_CHUNKS) readonly buffer Chunks { Chunk chunks[]; };
BUFFER(BIND_CHUNK_STARTS) readonly buffer ChunkStarts { uint chunk_starts[]; };
BUFFER(BIND_MESHES) readonly buffer Meshes { Mesh meshes[]; };
BUFFER(BIND_MATERIALS) readonly buffer Materials { Material materials[]; };
SMALL_TABLE(BIND_RASTER_VIEWS, RasterView, raster_views, UNIFORM_VIEWS);

STORAGE_TABLE readonly buffer MeshletTable { Meshlet at[]; } meshlet_table[];
STORAGE_TABLE readonly buffer Uvec3Table { uvec3 at[]; } uvec3_table[];
STORAGE_TABLE readonly buffer Vec2Table { vec2 at[]; } vec2_table[];
STORAGE_TABLE readonly buffer Vec3Table { vec3 at[]; } vec3_table[];
STORAGE_TABLE readonly buffer Vec4Table { vec4 at[]; } vec4_table[];
STORAGE_TABLE readonly buffer UintTable { uint at[]; } uint_table[];
STORAGE_TABLE readonly buffer Uvec2Table { uvec2 at[]; } uvec2_table[];

#define INSTANCE_AT(slot) chunks[(slot) / CHUNK_SIZE].instances[(slot) % CHUNK_SIZE]
#define FOLDED_WORKGROUP (gl_WorkGroupID.y * DISPATCH_ROW + gl_WorkGroupID.x)

// Cells are subtracted as integers, so the result is exact wherever the two are near each other.
vec3 relative_to(uint view, ivec3 cell, vec3 offset, float cell_size) {
    precise vec3 position = vec3(cell - raster_views[view].cell) * cell_size + (offset - raster_views[view].offset);
    return position;
}

// From the instance's frame to positions relative to the view.
mat4x3 placement(Instance instance, uint view, float cell_size) {
    vec3 origin = relative_to(view, instance.cell, instance.offset, cell_size);
    return mat4x3(instance.x_axis, instance.y_axis, instance.z_axis, origin);
}

struct Hit {
    uint slot;
    uint triangle;
};

// Empty slots and chunks start where the next one does, so the last that starts at or before the id owns it.
Hit find_hit(uint id, uint chunk_count) {
    uint chunk = 0, in_chunk = 0;
    for (uint span = chunk_count; span > 1; span -= span / 2) {
        chunk += chunk_starts[chunk + span / 2] <= id ? span / 2 : 0;
    }
    id -= chunk_starts[chunk];
    UNROLL_READS for (uint step = CHUNK_SIZE / 2; step > 0; step /= 2) {
        in_chunk += chunks[chunk].first_triangles[in_chunk + step] <= id ? step : 0;
    }
    return Hit(chunk * CHUNK_SIZE + in_chunk, id - chunks[chunk].first_triangles[in_chunk]);
}

// Turns normals: the inverse transpose, times the determinant so that it survives a flattened axis.
mat3 cofactor(mat3 m) {
    return mat3(cross(m[1], m[2]), cross(m[2], m[0]), cross(m[0], m[1]));
}

// A software driver divides integers, and turns floats into them, one thread at a time. These two avoid both.
// For whole numbers from 0 to 2^23.
uvec2 whole_to_uint(vec2 whole) {
    return IS_SOFTWARE ? floatBitsToUint(whole + 8388608.0) & 0x7FFFFFu : uvec2(whole);
}

// The column and row of a numbered cell, in a grid of up to 2048 by 2048.
uvec2 place_in_grid(uint cell, uint columns) {
    uint row = IS_SOFTWARE ? whole_to_uint(vec2(floor((float(int(cell)) + 0.5) / float(int(columns))))).x : cell / columns;
    return uvec2(cell - row * columns, row);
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

// Brings radiance into the range of half floats.
vec3 storable(vec3 radiance) {
    return mix(clamp(radiance, 0.0, 65504.0), vec3(0.0), isnan(radiance));
}

// The same, to the nearest half float. A device may round down as it stores one, which would darken a running mean.
vec3 rounded_to_half(vec3 radiance) {
    return uintBitsToFloat(floatBitsToUint(storable(radiance)) + 0x1000u & ~0x1FFFu);
}

vec3 normalize_or(vec3 v, vec3 fallback) {
    // Scaled first, because the square of a very long or short vector leaves the range of a float.
    // Division is only defined up to 2^126.
    float largest = max_of(abs(v));
    return largest > 1e-35 && largest < 1e37 ? normalize(v / largest) : fallback;
}
