#version 460
#pragma variant UNIFORM_TABLES
// Sorts each pixel's list of translucent fragments, nearest first; see fragment_lists.glsl.

#include "include/common.glsl"
#include "visibility/counters.glsl"
#include "translucency/interface.glsl"

#pragma host begin
struct SortListsConstants {
    ViewBuffer visibility;
    ViewBuffer pixels;
    FragmentPool pool;
    uint has_lines;
};
#pragma host end
PUSH_CONSTANTS(SortListsConstants);

#include "include/handles.glsl"
#include "include/pixels.glsl"
#include "include/views.glsl"
#include "include/surface.glsl"
#include "include/lines.glsl"
#include "translucency/fragment_lists.glsl"

WORKGROUP_OF_COLUMNS;

BUFFER(BIND_COUNTERS) buffer CounterBlock { Counters counters; };

// So that no pixel takes too long to shade, the fragments behind this many are merged into a few more.
const uint EXACT_LAYERS = 192;
const uint MERGED_LAYERS = 64;

// Sorts a list of one fragment or two, as most are. Returns false for a longer one, and leaves that as it is.
bool sort_few(inout uint head) {
    uint second = FRAGMENT(head).next;
    if (second == 0) return true;
    if (FRAGMENT(second).next != 0) return false;
    if (is_nearer(key_of(head), key_of(second))) return true;
    FRAGMENT(second).next = head;
    FRAGMENT(head).next = 0;
    head = second;
    return true;
}

// A bottom-up merge sort, in place. Returns the new head, and the list's length.
uint sort(uint head, out uint count) {
    for (uint run = 1;; run *= 2) {
        uint right = head;
        uint tail = 0;
        count = 0;
        while (right != 0) {
            uint left = right;
            uint left_count = 0;
            for (; left_count < run && right != 0; left_count++) right = FRAGMENT(right).next;
            for (uint right_count = run; left_count > 0 || (right_count > 0 && right != 0); count++) {
                bool takes_left = right_count == 0 || right == 0;
                if (!takes_left && left_count > 0) takes_left = is_nearer(key_of(left), key_of(right));
                uint taken = takes_left ? left : right;
                uint following = FRAGMENT(taken).next;
                left = takes_left ? following : left;
                right = takes_left ? right : following;
                left_count -= uint(takes_left);
                right_count -= uint(!takes_left);
                if (tail == 0) head = taken;
                else FRAGMENT(tail).next = taken;
                tail = taken;
            }
        }
        FRAGMENT(tail).next = 0;
        if (2 * run >= count) break;
    }
    return head;
}

// Each run of far fragments becomes one, with their total opacity and the colour of the most opaque.
void merge_far_fragments(uint index, uint count) {
    for (uint layer = 0; layer < EXACT_LAYERS; layer++) index = FRAGMENT(index).next;
    uint run = (count - EXACT_LAYERS + MERGED_LAYERS - 1) / MERGED_LAYERS;
    while (index != 0) {
        Fragment strongest = FRAGMENT(index);
        uint total = 0;
        uint next = index;
        for (uint taken = 0; taken < run && next != 0; taken++) {
            Fragment fragment = FRAGMENT(next);
            if (fragment.weight > strongest.weight) strongest = fragment;
            total = min(total + (fragment.weight & ~FRAGMENT_IS_MERGED), 1u << 28);
            next = fragment.next;
        }
        FRAGMENT(index) = Fragment(strongest.id, strongest.depth, next, total | FRAGMENT_IS_MERGED);
        index = next;
    }
}

// A line or a point is drawn over a translucent face that it lies in, so the list ends before that. Returns the new head.
uint end_at_line(uint view, ivec2 pixel, uint head) {
    uvec2 opaque = read_visibility(view, pixel);
    if (opaque.y == 0) return head;
    Primitive line = primitive_of(view, opaque.x);
    if (line.mesh.corners == 3) return head;
    vec3 point = point_on_line(view, pixel, line);
    uint previous = 0;
    uint index = head;
    for (; index != 0 && !lies_in_face(view, pixel, point, key_of(index)); index = FRAGMENT(index).next) previous = index;
    if (previous == 0) return 0;
    FRAGMENT(previous).next = 0;
    return head;
}

void sort_pixel(uint view, ivec2 pixel) {
    Table place = locate_pixel(constants.pixels, view, pixel);
    PixelList list = LIST(place);
    if (!takes_fragments(list.state)) return;
    if (list.state != LIST_OPEN) {
        uint merged = atomicAdd(counters.fragments, 1) + 1;
        FRAGMENT(merged) = Fragment(unscramble(list.extra, pixel), list.state, list.head, list.count | FRAGMENT_IS_MERGED);
        list.head = merged;
    }
    if (list.head == 0) return;
    uint head = list.head;
    if (!sort_few(head)) {
        uint count;
        head = sort(head, count);
        if (count > EXACT_LAYERS + MERGED_LAYERS) merge_far_fragments(head, count);
    }
    if (constants.has_lines != 0) head = end_at_line(view, pixel, head);
    if (head != list.head || list.state != LIST_OPEN) LIST(place) = PixelList(head, 0, LIST_OPEN, 0);
}

void main() {
    uint view;
    ivec2 pixel;
    if (!find_pixel(view, pixel)) return;
    if (!tile_has_flag(view, pixel, constants.has_lines != 0 ? TILE_HAS_FRAGMENTS : TILE_NEEDS_SORTING)) return;
    PREFETCH_LINES(2, view, pixel, prefetch_list(view, at))
    do sort_pixel(view, pixel); while (find_next_pixel(view, pixel));
}
