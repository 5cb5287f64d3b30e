// What instances and meshlets are both culled by: pixel centres, depth pyramids and the level of detail.

#include "visibility/hzb.glsl"

// The pixels whose centres a box may cover, and its nearest depth. That is infinite if it reaches the near plane.
struct Footprint {
    ivec4 pixels;
    float depth;
};

// `box` takes the cube from -1 to 1 to relative positions; `to_clip` has a row in each column.
Footprint footprint_of(uint view, mat4 to_clip, mat4x3 box) {
    vec4 middle = vec4(box[3], 1.0) * to_clip;
    mat3x4 axes = mat3x4(vec4(box[0], 0.0) * to_clip, vec4(box[1], 0.0) * to_clip, vec4(box[2], 0.0) * to_clip);
    // What the rasteriser's own arithmetic may add to each coordinate.
    vec4 rounding = 1e-6 * (vec4(abs(box[0]) + abs(box[1]) + abs(box[2]) + abs(box[3]), 1.0) * mat4(abs(to_clip[0]), abs(to_clip[1]), abs(to_clip[2]), abs(to_clip[3])));
    vec4 reach = abs(axes[0]) + abs(axes[1]) + abs(axes[2]) + rounding;
    float nearest = middle.w - reach.w, depth = (middle.z + reach.z) / nearest;
    ivec2 size = raster_views[view].size;
    if (!(nearest > 0.0)) return Footprint(ivec4(0, 0, size - 1), 3e38);

    // Measured from the middle's own place on the screen, each edge's slant is taken into account.
    vec2 place = middle.xy / middle.w, extent = rounding.xy + abs(place) * rounding.w;
    [[unroll]] for (int i = 0; i < 3; i++) extent += abs(axes[i].xy - place * axes[i].w);
    extent = extent / nearest * CLIP_UNIT + 1.0 / constants.snap_steps;
    place = place * CLIP_UNIT + vec2(size - 1) * 0.5;
    if (!all(lessThan(abs(place) + extent, vec2(1e9)))) return Footprint(ivec4(0, 0, size - 1), 3e38);
    return Footprint(ivec4(max(ivec2(ceil(place - extent)), 0), min(ivec2(floor(place + extent)), size - 1)), depth * 1.00001);
}

bool is_hidden_in(uint hzb, uint view, Footprint footprint) {
    const int MOST_TEXELS = 6;
    ivec2 size = raster_views[view].size;
    ivec4 texels = footprint.pixels;
    uint first = 0;
    for (uint level = 1; level < HZB_LEVELS && any(greaterThanEqual(texels.zw - texels.xy, ivec2(MOST_TEXELS))); level++) {
        first += uint(size.x * size.y);
        size = coarser_size(size);
        texels /= HZB_REDUCTION;
    }
    for (ivec2 texel = texels.xy; texel.y <= texels.w;) {
        if (!(float_table[nonuniformEXT(hzb)].at[first + uint(texel.y * size.x + texel.x)] > footprint.depth)) return false;
        texel = texel.x == texels.z ? ivec2(texels.x, texel.y + 1) : ivec2(texel.x + 1, texel.y);
    }
    return true;
}

bool is_empty(Footprint footprint) {
    return any(greaterThan(footprint.pixels.xy, footprint.pixels.zw));
}

mat4 rows_of(vec4 rows[4]) {
    return mat4(rows[0], rows[1], rows[2], rows[3]);
}

// Whether a box is certain to show in no pixel, by what this stage knows.
bool is_unseen(uint view, mat4x3 box) {
    Footprint now = footprint_of(view, rows_of(raster_views[view].to_clip), box);
    uint hzb = raster_views[view].hzb;
    return is_empty(now) || (constants.stage != STAGE_EARLY && hzb != NONE && is_hidden_in(hzb, view, now));
}

// Whether the last picture had something in front of it. This is only a guess, but the early and the late stage
// must make the same one, so each shader calls it in one place.
bool was_hidden(uint view, mat4x3 box) {
    if (raster_views[view].previous_hzb == NONE || constants.stage == STAGE_ALL) return false;
    Footprint then = footprint_of(view, rows_of(raster_views[view].to_previous_clip), box);
    // Something that fell between the pixels' centres is judged by those around it.
    if (is_empty(then)) then.pixels = ivec4(max(min(then.pixels.xy, then.pixels.zw), 0), min(max(then.pixels.xy, then.pixels.zw), raster_views[view].size - 1));
    return is_hidden_in(raster_views[view].previous_hzb, view, then);
}

// What error, in a mesh's own units, a view allows at each of its points.
struct Tolerance {
    vec4 at; // dotted with a point
    float per_radius;
};

Tolerance tolerance_of(uint view, mat4x3 place) {
    // No direction is stretched more than this, under shear too.
    mat3 products = transpose(mat3(place)) * mat3(place);
    float stretch = sqrt(max_of(abs(products[0]) + abs(products[1]) + abs(products[2])));
    vec4 depth = raster_views[view].to_clip[3];
    vec4 at = (depth.xyz * place + vec4(0.0, 0.0, 0.0, depth.w)) * (raster_views[view].detail / stretch);
    return raster_views[view].detail > 0.0 && stretch > 1e-18 && stretch < 1e18 ? Tolerance(at, length(at.xyz)) : Tolerance(vec4(0.0), 0.0);
}

// A group's meshlets and those that replace them all ask this of the same numbers, and must get the same answer.
bool is_fine_enough(Tolerance tolerance, vec4 sphere, float error) {
    precise float allowed = fma(tolerance.at.x, sphere.x, fma(tolerance.at.y, sphere.y, fma(tolerance.at.z, sphere.z, fma(-tolerance.per_radius, sphere.w, tolerance.at.w))));
    return error < max(allowed, 0.0);
}
