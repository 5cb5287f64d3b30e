#version 460
// Shares the pool of fragments out among the pixels once it has run out; see fragment_lists.glsl.

#include "include/common.glsl"
#include "visibility/counters.glsl"
#include "translucency/interface.glsl"

#pragma host begin
struct PlanListsConstants {
    ViewBuffer pixels;
    FragmentPool pool;
    uint step;
    uint exact_turns;
};
#pragma host end
PUSH_CONSTANTS(PlanListsConstants);

#include "include/handles.glsl"
#include "include/pixels.glsl"
#include "translucency/fragment_lists.glsl"

layout(local_size_x = TILE, local_size_y = TILE) in;

BUFFER(BIND_COUNTERS) buffer CounterBlock { Counters counters; };

const uint MAX_KEPT = 64;

shared uint tile_fragments;

void count(Table place) {
    uint fragments = LIST(place).count;
    for (uint index = LIST(place).head; index != 0; index = FRAGMENT(index).next) fragments++;
    LIST(place) = PixelList(0, fragments, fragments > 0 ? LIST_WAITING : LIST_SHADED, 0);
    if (fragments == 0) return;
    atomicAdd(tile_fragments, fragments);
    atomicAdd(counters.waiting_pixels, 1);
    atomicMax(counters.longest_list, fragments);
}

// Which pixels get into a turn depends on timing. So the exact turns are used only if they are sure to serve all pixels,
// and the picture does not.
void admit(Table place) {
    uint capacity = constants.pool.capacity;
    uint sure_to_fit = (capacity - min(counters.longest_list, capacity)) / FRAGMENT_COUNT_UNIT * constants.exact_turns;
    if (counters.waiting_fragments > sure_to_fit) return;
    uint fragments = LIST(place).count;
    if (atomicAdd(counters.reserved, fragments) + fragments <= capacity) LIST(place) = PixelList(0, 0, LIST_OPEN, 0);
}

void reserve(Table place) {
    uint kept = min(constants.pool.capacity / counters.waiting_pixels, MAX_KEPT);
    uint first = atomicAdd(counters.reserved, kept);
    if (LIST(place).count <= kept) return;
    for (uint index = 0; index < kept; index++) POOL_WORD(first + index) = 0;
    LIST(place) = PixelList(first, 0, LIST_COLLECTING, kept);
}

void main() {
    if (gl_LocalInvocationIndex == 0) tile_fragments = 0;
    barrier();
    uint view;
    ivec2 pixel;
    if (find_pixel(view, pixel)) {
        Table place = locate_pixel(constants.pixels, view, pixel);
        PixelList list = LIST(place);
        if (constants.step == PLAN_COUNT) {
            count(place);
        } else if (list.state == LIST_COLLECTING) {
            LIST(place) = PixelList(0, 0, POOL_WORD(list.head + list.extra - 1), 0);
        } else if (list.state == LIST_WAITING) {
            if (constants.step == PLAN_ADMIT) admit(place);
            else if (constants.step == PLAN_RESERVE) reserve(place);
            else LIST(place) = PixelList(0, 0, LIST_OPEN, 0);
        }
    }
    barrier();
    if (gl_LocalInvocationIndex == 0 && tile_fragments > 0) {
        atomicAdd(counters.waiting_fragments, (tile_fragments + FRAGMENT_COUNT_UNIT - 1) / FRAGMENT_COUNT_UNIT);
    }
}
