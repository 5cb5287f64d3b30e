// The lists that carry work from culling to rasterising, and the push constants of all those shaders. In order:
//
// 1. cull_instances.comp appends a Group for every few meshlets of each instance that may be visible.
// 2. cull_meshlets.comp clears the bits of the meshlets that are not, and gives each of the others to one rasteriser.
//    It moves the compute rasteriser's to a list of Spans, as far as they fit.
// 3. triangle_setup.comp rasterises the small triangles of the compute rasteriser's meshlets, and lists the others as
//    ScreenTriangles.
// 4. software_raster.comp rasterises the listed ones, or for translucent surfaces listed_triangles.vert may.
//
// draw_list.glsl continues from step 2 for the hardware rasteriser's meshlets. indirect_args.comp sizes each step from
// the one before. A shader stage that may not write to buffers defines LISTS as `readonly`.

#ifndef LISTS
#define LISTS
#endif

#include "visibility/counters.glsl"
#include "translucency/interface.glsl"

#pragma host begin

const uint GROUP_CULL_FRONT = 0x100;
const uint GROUP_CULL_BACK = 0x200;
// The previous HZB hides the group's whole instance, so all its meshlets belong to the late stage.
const uint GROUP_IS_LATE = 0x400;
// The mesh is a single meshlet. Its instance has been tested already, so meshlet culling skips it.
const uint GROUP_IS_WHOLE_MESH = 0x800;
// Only triangle setup can widen lines and points, find the depths of coplanar surfaces exactly enough, or test fragments against
// section planes and users' shaders.
const uint GROUP_NEEDS_SETUP = 0x1000;
// From this bit on, there is one for each meshlet that the hardware rasteriser draws.
const int GROUP_HARDWARE_SHIFT = 16;

// Up to GROUP_MESHLETS consecutive meshlets of one instance in one view.
struct Group {
    uint slot; // of the instance
    uint view;
    uint first_meshlet;
    uint flags; // a bit for each meshlet that the compute rasteriser draws, then GROUP_*
};

// Up to SPAN_TRIANGLES consecutive triangles of one instance in one view.
struct Span {
    uint slot;
    uint view;
    uint first_triangle;
    uint flags; // its group's GROUP_*, and in the bits below those the number of its triangles
};

// A triangle ready to fill: clipped, snapped and wound clockwise on the screen.
struct ScreenTriangle {
    ivec2 a; // in 256ths of a pixel
    ivec2 b;
    ivec2 c;
    vec3 depth_plane; // depth as a linear function of the pixel's offset from the view's centre
    vec2 depth_range; // the least and the greatest depth of its corners
    uint id;
    uint view;
    uint slot; // of its instance
};

// Without 64-bit atomics, compute shaders rasterise cameras twice: for depth, and then for the ids at that depth.
const uint PHASE_DEPTH = 0;
const uint PHASE_IDS = 1;
// Translucent fragments are appended to lists, or only their depths are collected; see translucency/fragment_lists.glsl.
const uint PHASE_APPEND = 2;
const uint PHASE_NEAREST = 3;

// The stages of two-pass occlusion culling; see culling.glsl. The early stage draws what the previous HZB does not
// hide. The late stage draws those of the rest that the new HZB does not hide. STAGE_ALL tests everything against the
// new HZB.
const uint STAGE_EARLY = 0;
const uint STAGE_LATE = 1;
const uint STAGE_ALL = 2;

// The value of `hardware_area` that leaves every meshlet to the compute rasteriser.
const float NO_HARDWARE = 3e38;

// The late stage may take part of an instance, and not only whole ones.
const uint RASTER_DEFERS_MESHLETS = 1;
// software_raster.comp takes the list of huge triangles.
const uint RASTER_FILLS_HUGE = 2;
// It is drawn only if some pixel has reserved room for its translucent fragments.
const uint RASTER_IS_RETRY = 4;

struct RasterConstants {
    uint stage;
    uint flags; // RASTER_*
    uint first_view;
    uint view_count;
    uint first_chunk;
    uint chunk_count;
    float hardware_area; // the hardware draws the meshlets whose box has this many pixels for each triangle
    uint draws_per_view;
    uint first_draw; // of the attachments that are being drawn into
    uint cache_capacity; // of the draw list's cache
    uint kept_capacity; // of the list of its triangles
    float snap_steps; // subpixel steps in a pixel, from the device's subPixelPrecisionBits
    uint phase;
    int inline_area; // boxes of up to this many pixels are filled by the thread that sets them up
    uint span_capacity;
    uint listed_capacity;
    uint huge_capacity;
    float viewport_size; // the side of the graphics pipeline's square viewport, which is a power of two
    uint coverage; // the one kind that is drawn
    ViewBuffer pixels; // a key for each pixel with COVERAGE_LINES, and a PixelList with COVERAGE_TRANSLUCENT
    FragmentPool pool;
};

#pragma host end
PUSH_CONSTANTS(RasterConstants);

#include "include/handles.glsl"

bool has_flag(uint flag) {
    return (constants.flags & flag) != 0;
}

BUFFER(BIND_COUNTERS) LISTS buffer CounterBlock { Counters counters; };
BUFFER(BIND_GROUPS) LISTS buffer Groups { Group groups[]; };
BUFFER(BIND_SPANS) LISTS buffer Spans { Span spans[]; };
// The listed triangles, then the huge ones.
BUFFER(BIND_TRIANGLES) LISTS buffer Triangles { ScreenTriangle triangles[]; };

const uint GROUP_MESHLET_BITS = (1u << GROUP_MESHLETS) - 1u;
const uint SPAN_TRIANGLES = 64;
// The threads that set up one span or group together, and how many such teams a workgroup has.
const uint TEAM_THREADS = LISTS_SPANS ? 16 : TILE;
const uint WORKGROUP_TEAMS = LISTS_SPANS ? TILE * TILE / TEAM_THREADS : 1;

// A few spans cannot fill a GPU, and their time is that of the slowest thread. Each thread then takes only one triangle.
uint teams_per_span() {
    return counters.spans <= 8192 ? SPAN_TRIANGLES / TEAM_THREADS : 1;
}

// Whether triangle setup has to look through the groups too.
bool has_unlisted_meshlets() {
    return !LISTS_SPANS || counters.offered_spans > counters.spans;
}

Hit hit_of(ScreenTriangle triangle) {
    return Hit(triangle.slot, triangle.id - first_triangle_id(triangle.slot));
}

// A triangle whose bounding box has more pixels than this goes to the list of huge ones.
const int HUGE_AREA = 128 * 128;
// This many workgroups share a huge triangle.
const uint HUGE_SPLIT = 64;
