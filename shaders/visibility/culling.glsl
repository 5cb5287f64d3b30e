// The tests that cull_instances.comp and cull_meshlets.comp share: small-primitive culling, occlusion culling against a
// hierarchical Z-buffer (HZB), and the choice of the level of detail (LOD). Include work_lists.glsl first.
//
// Occlusion culling has two passes (Haar and Aaltonen 2015, "GPU-Driven Rendering Pipelines"), here called stages. Both
// stages run the same two shaders over the whole scene, and nothing is remembered about any object:
//
// 1. STAGE_EARLY draws what was_occluded() does not reject. That tests an object's present bounds against the HZB that
//    the view built last time, through the projection that the view had then.
// 2. build_hzb.comp builds a new HZB from the depths that the early stage drew.
// 3. STAGE_LATE calls was_occluded() again to find what the early stage skipped. It draws those objects, unless
//    is_invisible() finds them hidden in the new HZB.
//
// So the old HZB only chooses the stage, and only the new one can drop an object. A stale HZB costs time, but never
// makes anything go missing. The new HZB is not rebuilt after the late stage: it becomes the next subframe's old one.
//
// STAGE_ALL is for geometry that is drawn after both stages, and tests against the new HZB alone. A view without an
// HZB, such as a shadow map, has no occlusion culling.
//
// Depth is reversed: greater is nearer, and 0 is empty.

#include "include/shadow_flags.glsl"
#include "visibility/hzb.glsl"
#include "visibility/stale_tiles.glsl"

// A conservative bound of a box on the screen.
struct ScreenBounds {
    ivec4 pixels; // the first (xy) and the last (zw) pixel whose centre the box may cover
    float nearest_depth; // in effect infinite, and so never occluded, if the box reaches the plane of the eye
    float area; // in pixels, on and off the screen
    bool may_need_clipping;
};

// Projects a box. `box` maps the cube from -1 to 1 to relative positions. `to_clip` has a row in each column.
ScreenBounds screen_bounds(uint view, mat4 to_clip, mat4x3 box) {
    // The box's centre and its three half axes, in clip space.
    vec4 center = vec4(box[3], 1.0) * to_clip;
    mat3x4 axes = mat3x4(vec4(box[0], 0.0) * to_clip, vec4(box[1], 0.0) * to_clip, vec4(box[2], 0.0) * to_clip);

    // A bound on the rounding error that the rasteriser's own transform may add to each coordinate.
    vec4 magnitude = vec4(abs(box[0]) + abs(box[1]) + abs(box[2]) + abs(box[3]), 1.0);
    mat4 abs_to_clip = mat4(abs(to_clip[0]), abs(to_clip[1]), abs(to_clip[2]), abs(to_clip[3]));
    vec4 rounding = 1e-6 * (magnitude * abs_to_clip);

    // No point of the box is nearer than its greatest z over its least w.
    vec4 clip_extent = abs(axes[0]) + abs(axes[1]) + abs(axes[2]) + rounding;
    float min_w = center.w - clip_extent.w;
    ivec2 size = raster_views[view].size;
    ScreenBounds unbounded = ScreenBounds(ivec4(0, 0, size - 1), 3e38, 3e38, true);
    // This keeps the quotients below from overflowing.
    if (min_w <= 1e-12 * max_of(abs(center.xyz) + clip_extent.xyz) + 1e-37) return unbounded;
    float depth = (center.z + clip_extent.z) / min_w * 1.00001;

    // The extent is measured from the projected centre, which accounts for each axis's slant in perspective. It is
    // widened by one subpixel step, since snapping moves vertices.
    vec2 on_screen = center.xy / center.w;
    vec2 extent = rounding.xy + abs(on_screen) * rounding.w;
    [[unroll]] for (int i = 0; i < 3; i++) extent += abs(axes[i].xy - on_screen * axes[i].w);
    extent = extent / min_w * CLIP_UNIT + 1.0 / constants.snap_steps;
    bool clips_near = raster_views[view].flags != (VIEW_SHADOW | VIEW_ORTHOGRAPHIC);
    bool may_need_clipping = (clips_near && depth >= 1.0)
        || center.z <= clip_extent.z
        || any(greaterThan(abs(on_screen) * CLIP_UNIT + extent, vec2(size) * 0.5 + (GUARD_PIXELS - 1)));
    on_screen = on_screen * CLIP_UNIT + vec2(size - 1) * 0.5;
    bool fits_integers = is_below((abs(on_screen) + extent).xyy, 1e9);
    if (!fits_integers) return unbounded;

    // Pixel centres are at whole numbers here, so rounding inwards leaves just those that the box may cover.
    ivec2 first = max(ivec2(ceil(on_screen - extent)), 0);
    ivec2 last = min(ivec2(floor(on_screen + extent)), size - 1);
    return ScreenBounds(ivec4(first, last), depth, 4.0 * extent.x * extent.y, may_need_clipping);
}

// The HZB test: whether every texel under the bounds is nearer than the nearest point of the box.
bool is_occluded_in(uint hzb, uint view, ScreenBounds bounds) {
    // Choose the finest level at which the bounds span at most this many texels each way, or else the coarsest.
    const int MAX_TEXELS = 6;
    ivec2 size = raster_views[view].size;
    ivec4 texels = bounds.pixels;
    uint level_start = 0;
    for (uint level = 1;
        level < HZB_LEVELS && any(greaterThanEqual(texels.zw - texels.xy, ivec2(MAX_TEXELS)));
        level++) {
        level_start += uint(size.x * size.y);
        size = coarser_size(size);
        texels /= HZB_REDUCTION;
    }
    for (ivec2 texel = texels.xy; texel.y <= texels.w;) {
        uint index = level_start + uint(texel.y * size.x + texel.x);
        if (ARRAY(float_table, hzb)[index] <= bounds.nearest_depth) return false;
        texel = texel.x == texels.z ? ivec2(texels.x, texel.y + 1) : ivec2(texel.x + 1, texel.y);
    }
    return true;
}

// Whether the box is off the screen or falls between pixel centres.
bool is_empty(ScreenBounds bounds) {
    return any(greaterThan(bounds.pixels.xy, bounds.pixels.zw));
}

mat4 rows_of(vec4 rows[4]) {
    return mat4(rows[0], rows[1], rows[2], rows[3]);
}

// Whether a box is certain to change no pixel: it covers no pixel centre, its part of a shadow map is cached, or this
// subframe's HZB hides it. The early stage skips the last test, because that HZB is not built yet.
bool is_invisible(uint view, mat4x3 box) {
    ScreenBounds bounds = screen_bounds(view, rows_of(raster_views[view].to_clip), box);
    uint hzb = raster_views[view].hzb;
    // A caster also marks the blocks just before it.
    ivec2 first = max(bounds.pixels.xy - (MARKS_SHADOW_BLOCKS ? FILTER_REACH : 0), 0);
    if (is_empty(bounds) || !touches_stale_tile(view, ivec4(first, bounds.pixels.zw))) return true;
    return constants.stage != STAGE_EARLY && hzb != NONE && is_occluded_in(hzb, view, bounds);
}

// Whether the previous HZB hides the box, which defers it to the late stage. This is only a guess at what is hidden
// now. But both stages must make the same guess, or an object could be drawn by neither. So each shader calls this in
// one place only, where both stages run the very same instructions.
bool was_occluded(uint view, mat4x3 box) {
    if (raster_views[view].previous_hzb == NONE || constants.stage == STAGE_ALL) return false;
    ScreenBounds previous = screen_bounds(view, rows_of(raster_views[view].to_previous_clip), box);
    // A box that fell between pixel centres, or off the screen, is judged by the nearest pixels.
    if (is_empty(previous)) {
        ivec2 first = max(min(previous.pixels.xy, previous.pixels.zw), 0);
        ivec2 last = min(max(previous.pixels.xy, previous.pixels.zw), raster_views[view].size - 1);
        previous.pixels = ivec4(first, last);
    }
    return is_occluded_in(raster_views[view].previous_hzb, view, previous);
}

// Whether the hardware rasteriser draws a meshlet: if its triangles are large, or if it may need clipping. The two
// rasterisers clip differently, so only an edge that is not clipped can lie between them without a crack.
bool goes_to_hardware(uint view, mat4x3 box, uint triangle_count) {
    ScreenBounds bounds = screen_bounds(view, rows_of(raster_views[view].to_clip), box);
    return bounds.may_need_clipping || bounds.area >= constants.hardware_area * float(triangle_count);
}

// Cluster LOD (as in Karis, Stubbe and Wihlidal 2021, "A Deep Dive into Nanite Virtualized Geometry"): a mesh holds the
// meshlets of all its levels. One is drawn if its own error is allowed, and that of its coarser replacement is not.
//
// This is the error that a view allows, in the mesh's own units. It is a linear function of position in the mesh.
struct LodTolerance {
    vec4 at; // dotted with a point, it gives the error allowed there
    float per_radius; // how much less is allowed at the worst point of a sphere, for each unit of its radius
    LodLimit limit;
};

// The result still rises with `allowed`, which is all that a cut without cracks needs.
float limited(LodTolerance tolerance, float allowed) {
    return max(allowed < tolerance.limit.release ? min(allowed, tolerance.limit.max_error) : allowed, 0.0);
}

// The stricter of a mesh's own limit and its instance's. A shadow map needs none, since its bias covers the error.
LodLimit lod_limit_of(uint view, uint mesh, uint slot) {
    if ((raster_views[view].flags & VIEW_SHADOW) != 0) return LodLimit(0.0, 0.0);
    LodLimit own = meshes[mesh].lod_limit;
    LodLimit other = overlap_at(slot, scene.overlap_count).lod_limit;
    if (own.release == 0.0 || other.release == 0.0) return own.release == 0.0 ? other : own;
    return LodLimit(min(own.max_error, other.max_error), max(own.release, other.release));
}

LodTolerance lod_tolerance(uint view, uint mesh, uint slot, mat4x3 transform) {
    LodLimit limit = lod_limit_of(view, mesh, slot);
    // A cap fits the mesh as given.
    if ((INSTANCE_AT(slot).flags & INSTANCE_CUT) != 0) return LodTolerance(vec4(0.0), 0.0, limit);
    // An upper bound on how much the transform scales any direction, which holds under shear too.
    mat3 products = transpose(mat3(transform)) * mat3(transform);
    float max_scale = sqrt(max_of(abs(products[0]) + abs(products[1]) + abs(products[2])));
    vec4 w_row = raster_views[view].to_clip[3];
    vec4 at = (w_row.xyz * transform + vec4(0.0, 0.0, 0.0, w_row.w)) * (raster_views[view].lod_tolerance / max_scale);
    return raster_views[view].lod_tolerance > 0.0 && max_scale > 1e-18 && max_scale < 1e18
        ? LodTolerance(at, length(at.xyz), limit)
        : LodTolerance(vec4(0.0), 0.0, limit);
}

// Whether `error` is allowed everywhere in `sphere`. Meshlets that were simplified together, and those that replace
// them, all pass the same numbers and must get the same answer, or the mesh would have holes. Hence `precise`.
bool is_fine_enough(LodTolerance tolerance, vec4 sphere, float error) {
    precise float allowed = fma(-tolerance.per_radius, sphere.w, tolerance.at.w);
    allowed = fma(tolerance.at.z, sphere.z, allowed);
    allowed = fma(tolerance.at.y, sphere.y, allowed);
    allowed = fma(tolerance.at.x, sphere.x, allowed);
    return error < limited(tolerance, allowed);
}
