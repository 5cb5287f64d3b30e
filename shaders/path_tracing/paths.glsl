// The state of the paths in flight, and the push constants of the path tracer's shaders. A view is traced in waves of
// tiles, with one path for each pixel of a wave.

#include "path_tracing/interface.glsl"

PUSH_CONSTANTS(PathConstants);

#include "include/handles.glsl"
#include "include/views.glsl"
#include "include/exposure.glsl"

BUFFER_TABLE(readonly, Trace, trace_table);
ALIGNED_BUFFER_TABLE(readwrite, uvec4, plane_table);
BUFFER_TABLE(readwrite, uint, queue_table);

#define TRACE ROW(trace_table, constants.trace, 0)

// The planes of a path's state. Each comment gives xyz, and then w. Positions are relative to the view, and light is
// pre-exposed.
const uint PATH_ORIGIN = 0; // of the next ray; the width of its ray cone there
const uint PATH_DIRECTION = 1; // of the next ray; its pdf, or 0 if no light was sampled along with it
const uint PATH_THROUGHPUT = 2; // the throughput; the distance travelled since lights were last sampled
const uint PATH_SPLIT = 3; // the weights of its light as diffuse and as glossy, and the cone's spread; PATH_IS_* flags
const uint PATH_BULGE = 4; // the offset of the shadow rays' origin against the shadow terminator problem
const uint PATH_DIFFUSE = 5; // the diffuse light gathered; the pixel's coverage
const uint PATH_GLOSSY = 6; // the glossy light gathered; the length of a glossy first ray, or -1
const uint PATH_SHADOW_ORIGIN = 7; // the shadow rays' origin; a bit for each ray to trace
const uint PATH_SHADOWS = 8;
// These two reuse the planes of the first sharp light's ray, once that has been traced.
const uint PATH_SHARP = BASE_PATH_PLANES; // the light that bypasses the denoiser
const uint PATH_HIT = BASE_PATH_PLANES + 1; // all four words: the slot, the triangle, and the barycentrics of corners 1 and 2

// Each shadow ray has two planes: its direction and t_max, and then its light and SHADOW_* bits. Those of the sharp lights
// come last, because a scene with few lights has fewer of them.
uint shadow_plane(uint ray) {
    return ray < SHARP_LIGHTS ? BASE_PATH_PLANES + 2 * ray : PATH_SHADOWS + 2 * (ray - SHARP_LIGHTS);
}

// The bit of the continuation ray, after those of the shadow rays.
const uint PATH_CONTINUES = 1u << SHADOW_RAYS;

const uint PATH_IS_GLOSSY = 1; // its first bounce sampled a glossy lobe
const uint PATH_IS_STRAIGHT = 2; // it comes from the camera, through nothing but glass
const uint PATH_IS_DIFFUSED = 4; // it has bounced off a wide lobe
const uint PATH_IS_CAUGHT = 8; // it starts on a shadow catcher, and gathers the light that is blocked; see catch_shadows.glsl

// A shadow ray's bits, from the lowest: 16 for the fraction of its light that is glossy, 8 for how much of PATH_BULGE
// is added to its origin, and then its TLAS mask.
const uint SHADOW_MASK_SHIFT = 24;
const uint SHADOW_IS_CAUGHT = 1u << 30; // the part of its light that is blocked counts
const uint SHADOW_IS_SHARP = 1u << 31; // its light bypasses the denoiser

const float T_INFINITE = 1e30;

#define PLANE(plane, path) ARRAY(plane_table, constants.paths)[(plane) * TRACE.capacity + (path)]

vec4 read_plane(uint plane, uint path) {
    return uintBitsToFloat(PLANE(plane, path));
}

void write_plane(uint plane, uint path, vec3 value, uint bits) {
    PLANE(plane, path) = uvec4(floatBitsToUint(value), bits);
}

void write_plane(uint plane, uint path, vec3 value, float last) {
    write_plane(plane, path, value, floatBitsToUint(last));
}

// The queue buffer has two lists of paths, which are used in turn, and then a PathCount for each bounce. A list has the continuing
// paths at its front, so that the next bounce has no idle threads, and the ending ones at its back.
#define QUEUED(step, index) ARRAY(queue_table, constants.queues)[(step) % 2 * TRACE.capacity + (index)]
#define PATH_COUNT_WORD(step, word) ARRAY(queue_table, constants.queues)[2 * TRACE.capacity + (step) * 8 + (word)]
#define QUEUE_LENGTH(step) PATH_COUNT_WORD(step, 0)
#define QUEUE_WORKGROUPS(step) PATH_COUNT_WORD(step, 3)
#define CONTINUING_PATHS(step) PATH_COUNT_WORD(step, 6)
#define ENDING_PATHS(step) PATH_COUNT_WORD(step, 7)

// `index` is below the queue's length.
uint queued_path(uint step, uint index) {
    uint continuing = CONTINUING_PATHS(step);
    return QUEUED(step, index < continuing ? index : TRACE.capacity - 1 - (index - continuing));
}

bool has_flag(uint flag) {
    return (TRACE.flags & flag) != 0;
}

#define SCHEDULE(index) ARRAY(queue_table, TRACE.schedule)[index]

// Whether a path takes no new sample of the light that is denoised.
bool is_resting(uint path) {
    return has_flag(TRACES_ADAPTIVELY) && constants.wave + path / (TILE * TILE) >= SCHEDULE(0);
}

// A pixel's index in a buffer that has an element for each shaded pixel.
uint shaded_index(ivec2 pixel) {
    PixelRegion region = region_of(dispatch.view);
    return uint((pixel.y - region.rows.x) * region.width + pixel.x);
}

// Returns false for the part of a tile that hangs over the view's edge.
bool pixel_of_path(uint path, out ivec2 pixel) {
    PixelRegion region = region_of(dispatch.view);
    uint tile = constants.wave + path / (TILE * TILE);
    if (has_flag(TRACES_ADAPTIVELY)) tile = SCHEDULE(SCHEDULE_HEADER + tile);
    return pixel_in_tile(region, tile, uvec2(path, path / TILE) % TILE, pixel);
}
