// The lists that carry work from culling to rasterising, and the push constants of all those shaders. In order:
//
// 1. cull_instances.comp appends a Group for every few meshlets of each instance that may be visible.
// 2. cull_meshlets.comp clears the bits of the meshlets that are not.
// 3. triangle_setup.comp rasterises their small triangles, and lists the others as ScreenTriangles.
// 4. software_raster.comp or hardware_raster.vert rasterises the listed ones.
//
// indirect_args.comp sizes each step from the one before. A shader stage that may not write to buffers defines LISTS as
// `readonly`.

#ifndef LISTS
#define LISTS
#endif

#include "visibility/counters.glsl"

#pragma host begin

const uint GROUP_CULL_FRONT = 0x100;
const uint GROUP_CULL_BACK = 0x200;
// The previous HZB hides the group's whole instance, so all its meshlets belong to the late stage.
const uint GROUP_IS_LATE = 0x400;
// The mesh is a single meshlet. Its instance has been tested already, so meshlet culling skips it.
const uint GROUP_IS_WHOLE_MESH = 0x800;

// Up to GROUP_MESHLETS consecutive meshlets of one instance in one view. The first four words are a
// VkDrawIndirectCommand that draws the group, and has no instances unless its triangles spilled from a full list.
struct Group {
    uint vertex_count;
    uint overflow_fan; // the instance count: the most pieces that one of its spilled triangles was clipped into
    uint first_vertex;
    uint first_instance;
    uint slot; // of the instance
    uint view;
    uint first_meshlet;
    uint flags; // a bit for each visible meshlet, then GROUP_*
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
};

// Without 64-bit atomics, cameras are rasterised twice: for depth, and then for the ids at that depth.
const uint PHASE_DEPTH = 0;
const uint PHASE_IDS = 1;

// The stages of two-pass occlusion culling; see culling.glsl. The early stage draws what the previous HZB does not
// hide. The late stage draws those of the rest that the new HZB does not hide. STAGE_ALL tests everything against the
// new HZB.
const uint STAGE_EARLY = 0;
const uint STAGE_LATE = 1;
const uint STAGE_ALL = 2;

struct RasterConstants {
    uint stage;
    uint first_view;
    uint first_chunk;
    float snap_steps; // subpixel steps in a pixel, from the device's subPixelPrecisionBits
    uint phase;
    int inline_area; // boxes of up to this many pixels are filled by the thread that sets them up
    int huge_area; // larger boxes than this go to the list of huge triangles
    uint listed_capacity;
    uint huge_capacity;
    uint fills_huge; // whether software_raster.comp takes the list of huge triangles
    float viewport_size; // of the hardware rasteriser
    uint coverage; // the one kind that is drawn
    uint peel; // with COVERAGE_TRANSLUCENT, how many nearer surfaces have been peeled off
    ViewBuffer peels; // with COVERAGE_TRANSLUCENT, the Peel of each pixel
};

#pragma host end
PUSH_CONSTANTS(RasterConstants);

#include "include/handles.glsl"

BUFFER(BIND_COUNTERS) LISTS buffer CounterBlock { Counters counters; };
BUFFER(BIND_GROUPS) LISTS buffer Groups { Group groups[]; };
// The listed triangles, then the huge ones.
BUFFER(BIND_TRIANGLES) LISTS buffer Triangles { ScreenTriangle triangles[]; };

// Clipping to five planes cuts a triangle into at most six; a group's draw reserves this many instances.
const uint FAN_STRIDE = 8;
// This many workgroups share a huge triangle.
const uint HUGE_SPLIT = 64;
