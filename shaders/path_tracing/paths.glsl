// The paths that a view traces, one for each pixel of a wave of its tiles.

#include "path_tracing/interface.glsl"

PUSH_CONSTANTS(PathConstants);

#include "include/handles.glsl"
#include "include/views.glsl"
#include "include/exposure.glsl"

STORAGE_TABLE readonly buffer TraceTable { Trace at[]; } trace_table[];
layout(std430, set = 1, binding = 0) buffer PlaneTable { uvec4 at[]; } plane_table[];
STORAGE_TABLE buffer QueueTable { uint at[]; } queue_table[];

#define TRACE ROW(trace_table, constants.trace, 0)

// Positions are relative to the view, and light is pre-exposed.
const uint PATH_ORIGIN = 0; // of its next ray; and the width of its beam there
const uint PATH_DIRECTION = 1; // and the density with which it was chosen, or 0 if no light was sampled beside it
const uint PATH_THROUGHPUT = 2; // and how far it has come since lights were sampled
const uint PATH_SPLIT = 3; // what its light counts for as diffuse and as glossy; its beam's spread; and PATH_IS_*
const uint PATH_HIT = 4; // slot, triangle, and the weights of corners 1 and 2
const uint PATH_DIFFUSE = 5; // the light gathered; and the pixel's coverage
const uint PATH_GLOSSY = 6; // and how far a glossy first ray went, or -1
const uint PATH_SHADOW_ORIGIN = 7; // and a bit for each ray to trace
const uint PATH_BULGE = 8;
// Two for each shadow ray: direction and reach, then its light and SHADOW_* bits.
const uint PATH_SHADOWS = 9;
// Once the first step's rays are traced, the light of the sharp ones is here.
const uint PATH_SHARP = PATH_SHADOWS;

const uint PATH_GOES_ON = 1u << SHADOW_RAYS;

const uint PATH_IS_GLOSSY = 1;
const uint PATH_IS_STRAIGHT = 2; // from the camera, through glass at most
const uint PATH_IS_DIFFUSED = 4;

// Under these are 16 bits for the share that is glossy, and 8 for how much of the bulge its origin takes.
const uint SHADOW_MASK_SHIFT = 24;
const uint SHADOW_IS_SHARP = 1u << 31; // its light goes past the denoiser

const float NO_END = 1e30;

#define PLANE(plane, path) plane_table[constants.paths].at[(plane) * TRACE.capacity + (path)]

vec4 read_plane(uint plane, uint path) {
    return uintBitsToFloat(PLANE(plane, path));
}

void write_plane(uint plane, uint path, vec3 value, uint bits) {
    PLANE(plane, path) = uvec4(floatBitsToUint(value), bits);
}

void write_plane(uint plane, uint path, vec3 value, float last) {
    write_plane(plane, path, value, floatBitsToUint(last));
}

// The queues' buffer has two lists of paths, used in turn, and then a PathCount for each step.
#define QUEUED(step, index) queue_table[constants.queues].at[(step) % 2 * TRACE.capacity + (index)]
#define QUEUE_LENGTH(step) queue_table[constants.queues].at[2 * TRACE.capacity + (step) * 6]
#define QUEUE_WORKGROUPS(step) queue_table[constants.queues].at[2 * TRACE.capacity + (step) * 6 + 3]

bool traces(uint flag) {
    return (TRACE.flags & flag) != 0;
}

// False for the part of a tile that hangs over the view's edge.
bool pixel_of_path(uint path, out ivec2 pixel) {
    return pixel_in_tile(region_of(dispatch.view), constants.wave + path / (TILE * TILE), uvec2(path, path / TILE) % TILE, pixel);
}
