#version 460
#pragma listed_by_pass
// Finds each label's box and area from a group's pictures of ids. A thread takes a short run of pixels in one row, so that
// few atomics are needed.
#include "include/common.glsl"
#include "worlds/interface.glsl"

#pragma host begin
const uint BOX_RUN = 16;

// All start as 0.
struct BoxTally {
    uvec2 inverted_first; // the complement of its first column and row
    uvec2 last;
    uint visible_pixels;
    uint pixels_alone; // when nothing else is drawn
};

struct CountBoxesConstants {
    uint worlds;
    uint tallies;
    uvec2 size;
    uint pictures;
    uint is_alone;
};
#pragma host end
PUSH_CONSTANTS(CountBoxesConstants);
#include "worlds/tables.glsl"
layout(local_size_x = WORLD_THREADS) in;

BUFFER_TABLE(readwrite, BoxTally, tally_table);
#define TALLY ARRAY(tally_table, constants.tallies)[picture * WORLD.label_count + label]

void tally(uint picture, uint id, uint first, uint end, uint row) {
    uint label = 0;
    for (uint span = WORLD.label_count; span > 1; span -= span / 2) {
        if (ARRAY(rig_label_table, WORLD.labels)[label + span / 2].id <= id) label += span / 2;
    }
    if (ARRAY(rig_label_table, WORLD.labels)[label].id != id) return;
    if (constants.is_alone != 0) {
        atomicAdd(TALLY.pixels_alone, end - first);
        return;
    }
    atomicAdd(TALLY.visible_pixels, end - first);
    atomicMax(TALLY.inverted_first.x, ~first);
    atomicMax(TALLY.inverted_first.y, ~row);
    atomicMax(TALLY.last.x, end - 1);
    atomicMax(TALLY.last.y, row);
}

void main() {
    uint runs = (constants.size.x + BOX_RUN - 1) / BOX_RUN;
    uint line = WORLD_THREAD / runs;
    uint picture = line / constants.size.y;
    if (picture >= constants.pictures) return;
    uint x = WORLD_THREAD % runs * BOX_RUN;
    uint end = min(x + BOX_RUN, constants.size.x);
#define ID_AT(x) ARRAY(uint_table, WORLD.outputs[PLANE_IDS])[line * constants.size.x + (x)]
    while (x < end) {
        uint first = x;
        uint id = ID_AT(x);
        do x++; while (x < end && ID_AT(x) == id);
        if (id != 0) tally(picture, id, first, x, line % constants.size.y);
    }
}
