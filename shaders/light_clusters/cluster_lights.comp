#version 460
// Builds the light lists for clustered shading; clusters.glsl has their layout. A workgroup takes one tile of one view.
// It finds the tile's range of depths, and lists the local lights that reach into that, in the order of their slots.

#include "include/common.glsl"

#pragma host begin
struct ClusterConstants {
    ViewBuffer visibility;
    ViewBuffer clusters;
    uint has_translucency;
};
#pragma host end
PUSH_CONSTANTS(ClusterConstants);

#include "include/handles.glsl"
#include "include/views.glsl"
#include "light_clusters/clusters.glsl"

const uint THREADS = 64;
const uint CAPACITY = CLUSTER_WORDS - CLUSTER_HEADER;

layout(local_size_x = THREADS) in;

BUFFER_TABLE(writeonly, uint, cluster_table);

// The bits of the tile's depths.
shared uint farthest;
shared uint nearest;
// A bit for each of the lights that are tested in one round.
shared uint found[THREADS];

// A cone around the tile's central ray, cut to its range of view depths, which holds all that the tile can see.
struct TileCone {
    vec3 origin;
    vec3 direction;
    vec2 depths;
    vec2 width; // its radius at depth 0, and the growth of that for each metre
};

// The minimum and maximum view depth at which a light can reach the cone. The minimum is the greater if it cannot.
vec2 lit_depths(uint view, TileCone cone, uint light_index) {
    // It has no early return, so that its reads overlap.
    bool is_on_layers = (local_lights[light_index].layers & raster_views[view].layers) != 0;
    float radius = local_lights[light_index].reach;
    bool is_unbounded = radius > 1e18;
    vec3 center = relative_to(view, local_lights[light_index].cell, local_lights[light_index].middle, scene.cell_size)
        - cone.origin;
    radius += 1e-5 * (max_of(abs(center)) + max_of(abs(cone.origin)));
    float deepest = min(cone.depths.y, dot(center, raster_views[view].forward) + radius);
    radius += cone.width.x + cone.width.y * max(deepest, 0.0);
    float scale = 1.0 / dot(cone.direction, cone.direction);
    float closest = dot(center, cone.direction) * scale;
    vec3 aside = center - cone.direction * closest;
    float chord_squared = (radius * radius - dot(aside, aside)) * scale;
    float chord = sqrt(max(chord_squared, 0.0));
    vec2 depths = vec2(max(closest - chord, cone.depths.x), min(closest + chord, deepest));
    // Farther off, the square of a light's distance would overflow.
    bool reaches = is_below(aside, 1e19) && chord_squared >= 0.0;
    return !is_on_layers ? vec2(1.0, -1.0) : is_unbounded ? cone.depths : reaches ? depths : vec2(1.0, -1.0);
}

uint depth_bits_at(uint view, float metres) {
    vec2 scale = VIEW(view).depth_to_metres;
    return floatBitsToUint(max(is_orthographic(view) ? (metres - scale.x) / scale.y : scale.x / metres, 1e-35));
}

void find_depths(uint view, ivec2 corner) {
    int width = raster_views[view].size.x;
    uvec2 bounds = uvec2(NONE, 0);
    for (uint i = gl_LocalInvocationIndex; i < CLUSTER_TILE * CLUSTER_TILE; i += THREADS) {
        ivec2 pixel = min(corner + ivec2(i % CLUSTER_TILE, i / CLUSTER_TILE), ivec2(width, VIEW(view).rows.y) - 1);
        uint depth = read_visibility(view, pixel).y;
        if (constants.has_translucency != 0) {
            // A translucent surface may be anywhere in front of the opaque one.
            bounds = uvec2(min(bounds.x, max(depth, floatBitsToUint(1e-12))), floatBitsToUint(1.0));
        } else if (depth != 0) {
            bounds = uvec2(min(bounds.x, depth), max(bounds.y, depth));
        }
    }
    atomicMin(farthest, bounds.x);
    atomicMax(nearest, bounds.y);
}

void main() {
    uint view = gl_WorkGroupID.y;
    uint tile = gl_WorkGroupID.x;
    uint thread = gl_LocalInvocationIndex;
    ivec2 corner = ivec2(uvec2(tile % cluster_columns(view), tile / cluster_columns(view)) * CLUSTER_TILE);
    corner.y += VIEW(view).rows.x;
    if (corner.y >= VIEW(view).rows.y) return;
    if (thread == 0) {
        farthest = NONE;
        nearest = 0;
    }
    barrier();
    find_depths(view, corner);
    barrier();
    if (nearest == 0) return;

    vec2 center = vec2(corner) + 0.5 * float(CLUSTER_TILE - 1);
    vec2 depths = vec2(metres_at(view, uintBitsToFloat(nearest)), metres_at(view, uintBitsToFloat(farthest)));
    float rounding = 1e-4 * abs(VIEW(view).depth_to_metres.y);
    float origin_diagonal = length(VIEW(view).origin_dx + VIEW(view).origin_dy);
    float direction_diagonal = length(VIEW(view).direction_dx + VIEW(view).direction_dy);
    vec2 diagonals = vec2(origin_diagonal, direction_diagonal);
    depths += vec2(-1.0, 1.0) * (abs(depths) * 1e-4 + rounding);
    TileCone cone = TileCone(ray_origin(view, center), ray_direction(view, center), depths,
        diagonals * (0.5 * float(CLUSTER_TILE)));
    float scale = float(CLUSTER_SLICES) / float(nearest - farthest + 1);

    Table clusters = view_buffer(constants.clusters, view);
    #define WORD(index) ARRAY(cluster_table, clusters.storage)[clusters.first + tile * CLUSTER_WORDS + (index)]
    uint listed = 0;
    uint first_light = raster_views[view].first_light;
    for (uint first = 0; first < scene.local_light_count && listed <= CAPACITY; first += THREADS * 32) {
        found[thread] = 0;
        barrier();
        for (uint i = thread; i < min(THREADS * 32, scene.local_light_count - first); i += THREADS) {
            vec2 lit = lit_depths(view, cone, first_light + first + i);
            if (lit.x <= lit.y) atomicOr(found[i / 32], 1u << (i % 32));
        }
        barrier();
        // A prefix sum of the bits gives each thread the position of its lights in the list, which keeps them in order.
        uint position = listed;
        for (uint word = 0; word < min(THREADS, (scene.local_light_count - first + 31) / 32); word++) {
            listed += bitCount(found[word]);
            if (word < thread) position = listed;
        }
        for (uint bits = found[thread]; bits != 0 && position <= CAPACITY; bits &= bits - 1, position++) {
            uint light_index = first_light + first + thread * 32 + findLSB(bits);
            vec2 lit = lit_depths(view, cone, light_index);
            uint from = slice_of(depth_bits_at(view, lit.y), farthest, scale);
            uint to = slice_of(depth_bits_at(view, lit.x), farthest, scale);
            if (position == CAPACITY) WORD(CLUSTER_UNLISTED) = light_index;
            else WORD(CLUSTER_HEADER + position) = (light_index << SLICE_BITS | from) << SLICE_BITS | to;
        }
        barrier();
    }
    if (thread == 0) {
        WORD(CLUSTER_FARTHEST) = farthest;
        WORD(CLUSTER_SCALE) = floatBitsToUint(scale);
        WORD(CLUSTER_COUNT) = min(listed, CAPACITY);
        if (listed <= CAPACITY) WORD(CLUSTER_UNLISTED) = first_light + scene.local_light_count;
    }
}
