#version 460
#pragma listed_by_pass
#pragma variant UNIFORM_TABLES
#pragma variant ATOMICS_32
#pragma variant ALPHA_TESTED
#pragma variant ALPHA_TESTED ATOMICS_32
#pragma variant ALPHA_TESTED UNCUT
#pragma variant LINES
#pragma variant LINES ATOMICS_32
#pragma variant FRAGMENT_LISTS
#pragma variant ABSORPTION
#pragma variant ALPHA_TESTED UNCUT UNIFORM_TABLES
#pragma variant ALPHA_TESTED UNIFORM_TABLES
#pragma variant FRAGMENT_LISTS UNIFORM_TABLES
#pragma variant ABSORPTION UNIFORM_TABLES
#pragma user_code opacity ALPHA_TESTED FRAGMENT_LISTS ABSORPTION
// Triangle setup for the meshlets that survived culling, with a team of threads for each span, or else for each
// group, and a thread for each triangle.
//
// A thread transforms, clips and snaps its triangle, and then routes it by the size of its bounding box. It rasterises
// a small one itself. It appends a larger one to a list, for a whole workgroup to fill. If the lists are full, it
// rasterises that one itself too, which is slow but drops nothing.

#include "include/common.glsl"
#include "visibility/work_lists.glsl"
#include "visibility/coverage.glsl"
#include "visibility/triangle_setup.glsl"
#include "visibility/write_fragment.glsl"
#include "visibility/mark_shadow_blocks.glsl"
#include "include/sections.glsl"

WORKGROUP_OF_COLUMNS;

// Loading the matrices for each triangle frees a GPU's registers for its alpha test.
#if defined(HAS_ALPHA) && !defined(UNIFORM_TABLES)
#define RELOADS_MATRICES
#endif

#if defined(LINES) || defined(FRAGMENT_LISTS)
const bool CAN_CAST = false;
#else
const bool CAN_CAST = true;
#endif

// Edge functions can be stepped over this many pixels each way.
const int MAX_STEPS = 64;

// Rasterises the part of a triangle that is in a small box, by stepping its edge functions.
void rasterize_box(RasterTarget target, ScreenTriangle triangle, FragmentInputs inputs, ivec4 box) {
    Edges edges = edges_at(triangle, box.xy);
    ivec3 row = edges.value;
    ivec3 here = row;
    // This is one flat loop, so that threads with boxes of different shapes stay in step.
    for (ivec2 pixel = box.xy; pixel.y <= box.w;) {
        if (is_inside(here)) write_fragment(target, inputs, pixel);
        bool ends_row = pixel.x == box.z;
        row += ends_row ? edges.step_y : ivec3(0);
        here = ends_row ? row : here + edges.step_x;
        pixel = ends_row ? ivec2(box.x, pixel.y + 1) : ivec2(pixel.x + 1, pixel.y);
    }
}

// Appends a triangle to the list for its size. A huge one that does not fit there goes to the other list. Returns
// false if that is full too.
bool append_to_list(ScreenTriangle triangle, ivec2 extent) {
    uint index = extent.x * extent.y > HUGE_AREA ? atomicAdd(counters.huge, 1) : NONE;
    if (index < constants.huge_capacity) {
        index += constants.listed_capacity;
    } else {
        index = atomicAdd(counters.listed, 1);
        if (index >= constants.listed_capacity) return false;
    }
    triangles[index] = triangle;
    return true;
}

// Rasterises or lists a screen triangle. If a large one finds the lists full, each call rasterises one tile of it. Returns
// whether another tile is left.
bool emit(ScreenTriangle triangle, Projected source, uint tile) {
    ivec4 box = pixel_box(triangle, source.setup.size.x, source.setup.rows);
    if (tile == 0 && CAN_CAST) mark_shadow_blocks(triangle.view, box);
    ivec2 extent = box.zw - box.xy + 1;
    bool is_small = extent.x * extent.y <= constants.inline_area && max(extent.x, extent.y) <= MAX_STEPS;
    if (!is_small && tile == 0 && append_to_list(triangle, extent)) return false;
    uvec2 tiles = uvec2(extent + MAX_STEPS - 1) / MAX_STEPS;
    if (tile > 0) box.xy += ivec2(place_in_grid(tile, tiles.x)) * MAX_STEPS;
    box.zw = min(box.xy + MAX_STEPS - 1, box.zw);
    FragmentInputs inputs = make_fragment_inputs(triangle, source);
    rasterize_box(raster_target_of(triangle.view), triangle, inputs, box);
    return tile + 1 < tiles.x * tiles.y;
}

// How far a thread has got with its primitive. Nearly all are done in one step. The loops over the pieces of a clipped one,
// and over the tiles of a piece, are folded into the loop over primitives, because nested loops take many registers.
struct Progress {
    uint choices;
    uint tile;
};

// Takes one step with a triangle or a line. Returns whether it needs another.
bool draw_primitive(Projected source, inout Progress progress) {
    SetupContext setup = source.setup;
    mat3x4 piece = source.corners;
    uvec3 outcodes = uvec3(outcode(setup, piece[0]), outcode(setup, piece[1]), outcode(setup, piece[2]));
    // It is rejected if all its corners are outside the same plane. Returning here would make old Radeons spill.
    bool is_in_view = (outcodes.x & outcodes.y & outcodes.z) == 0;
    const bool has_face = !DRAWS_LINES;
    uint forks = 0;
    if (!has_face) {
        is_in_view = widen_to_quad(setup, progress.choices != 0, piece);
        forks = 1;
    } else if (is_in_view && outcodes != uvec3(0)) {
        is_in_view = clip_triangle(setup, progress.choices, piece, forks);
    }
    ScreenTriangle triangle;
    if (is_in_view && set_up_triangle(setup, has_face ? source.corners : piece, piece, 0, triangle)) {
        if ((setup.cull_flags & GROUP_NEEDS_SETUP) != 0 && has_face) {
            lift_over_coplanar(triangle, overlap_at(source.hit.slot, scene.overlap_count), setup.transform[3]);
        }
        triangle.id = first_triangle_id(source.hit.slot) + source.hit.triangle;
        triangle.slot = source.hit.slot;
        progress.tile = emit(triangle, source, progress.tile) ? progress.tile + 1 : 0;
    }
    return progress.tile != 0 || choose_next_piece(progress.choices, forks);
}

#ifdef LINES
// A point covers the four pixel centres that are nearest to it.
void draw_point(SetupContext setup, Hit hit, vec4 point) {
    if (outcode(setup, point) != 0) return;
    uvec2 key = uvec2(first_triangle_id(hit.slot) + hit.triangle, floatBitsToUint(point.z / point.w));
    ivec2 first = (snap(setup, point) - 129) >> 8;
    RasterTarget target = raster_target_of(setup.view);
    FragmentInputs unused;
    [[unroll]] for (int i = 0; i < 4; i++) {
        ivec2 pixel = first + ivec2(i & 1, i >> 1);
        bool is_in_view = pixel.x >= 0 && pixel.x < target.width && pixel.y >= target.rows.x && pixel.y < target.rows.y;
        if (is_in_view && point.z > 0.0) store_fragment(target, unused, pixel, key);
    }
}
#endif

// The triangles that one team sets up.
Span share_of_span(uint team) {
    if (teams_per_span() == 1) return spans[team];
    const uint SHARES = SPAN_TRIANGLES / TEAM_THREADS;
    Span span = spans[team / SHARES];
    uint count = span.flags & GROUP_MESHLET_BITS;
    uint skipped = min(team % SHARES * TEAM_THREADS, count);
    span.first_triangle += skipped;
    span.flags = span.flags & ~GROUP_MESHLET_BITS | min(count - skipped, TEAM_THREADS);
    return span;
}

void main() {
    uint team = FOLDED_WORKGROUP * WORKGROUP_TEAMS + (LISTS_SPANS ? gl_LocalInvocationIndex / TEAM_THREADS : 0);
    uint span_teams = LISTS_SPANS ? counters.spans * teams_per_span() : 0;
    bool is_span = team < span_teams;
    Group group;
    if (is_span) {
        Span span = share_of_span(team);
        group = Group(span.slot, span.view, span.first_triangle, span.flags);
    } else {
        team -= span_teams;
        if (team >= counters.groups) return;
        group = groups[balanced(team, counters.groups)];
    }
    if ((group.flags & GROUP_MESHLET_BITS) == 0) return;
    uint visible = is_span ? 1 : group.flags & GROUP_MESHLET_BITS;

    Instance instance = INSTANCE_AT(group.slot);
    Mesh mesh = meshes[instance.mesh];
#ifndef RELOADS_MATRICES
    SetupContext setup = make_setup_context(group.view, group.flags, instance);
#endif

    for (; visible != 0; visible &= visible - 1) {
        uint first = group.first_meshlet;
        uint end = first + (group.flags & GROUP_MESHLET_BITS);
        if (!is_span) {
            uint meshlet = group.first_meshlet + findLSB(visible);
            first = ARRAY(meshlet_table, mesh.storage)[meshlet].first_triangle;
            end = first + ARRAY(meshlet_table, mesh.storage)[meshlet].triangle_count;
        }
        Progress progress = Progress(0, 0);
        for (uint triangle = first + gl_LocalInvocationIndex % TEAM_THREADS; triangle < end;) {
#ifdef RELOADS_MATRICES
            SetupContext setup = make_setup_context(group.view, group.flags, INSTANCE_AT(group.slot));
#endif
            uvec3 vertices = ARRAY(uvec3_table, mesh.storage)[mesh.triangles + triangle] + mesh.positions;
            mat3x4 corners;
#ifdef LINES
            vec3 from = ARRAY(vec3_table, mesh.storage)[vertices.x];
            vec3 to = mesh.corners == 1 ? from : ARRAY(vec3_table, mesh.storage)[vertices.y];
            bool is_kept = (instance.flags & INSTANCE_CUT) == 0 || trim_to_sections(group.slot, from, to);
            if (mesh.corners == 1 || !is_kept) {
                if (is_kept) draw_point(setup, Hit(group.slot, triangle), project(setup, from));
                triangle += TEAM_THREADS;
                continue;
            }
            corners = mat3x4(project(setup, from), project(setup, to), project(setup, to));
#else
            [[unroll]] for (int i = 0; i < 3; i++) {
                corners[i] = project(setup, ARRAY(vec3_table, mesh.storage)[vertices[i]]);
            }
#endif
            Projected source = Projected(setup, Hit(group.slot, triangle), corners);
            if (draw_primitive(source, progress)) continue;
            progress = Progress(0, 0);
            triangle += TEAM_THREADS;
        }
    }
}
