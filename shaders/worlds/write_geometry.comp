#version 460
#pragma listed_by_pass
#pragma variant TEXTURED
#pragma variant UNIFORM_TABLES
#pragma variant TEXTURED UNIFORM_TABLES
#pragma user_code surface TEXTURED
// Writes the depths, ids and classes of a group of worlds into its outputs. TEXTURED also writes normals and flow, and
// serves lenses and lidars.
//
// Those have a ray of their own for each pixel, which falls between the pixels of one face. The ray is intersected with the
// triangles of the four pixels around it, so its depth is exact wherever one of them is the surface that it hits.
#include "include/common.glsl"
#include "worlds/interface.glsl"

#pragma host begin
struct WriteGeometryConstants {
    uint worlds;
    Table views;
    ViewBuffer visibility;
    uint writes_only_ids;
};
#pragma host end
PUSH_CONSTANTS(WriteGeometryConstants);
#include "include/handles.glsl"
#include "include/pixels.glsl"
#include "include/views.glsl"
#include "outputs/depth.glsl"
#include "worlds/tables.glsl"
WORKGROUP_OF_COLUMNS;

#define OWN ROW(world_view_table, constants.views, view)

#ifdef TEXTURED
#include "include/surface.glsl"
#include "include/previous_position.glsl"
#include "worlds/lens.glsl"

// A triangle that is narrower than this many pixels says little about what lies between the pixels.
const float SMALL_TRIANGLE = 2.0;

// Finds the key of the triangle that a ray hits, with the bits of the metres along the face's axis in place of its depth.
uvec2 cast_ray(uint view, vec2 at) {
    vec3 direction = ray_direction(view, at);
    ivec2 first = ivec2(0, raster_views[view].first_row);
    ivec2 last = ivec2(raster_views[view].size.x, raster_views[view].end_row) - 1;
    ivec2 nearest = clamp(ivec2(floor(at + 0.5)), first, last);
    uvec2 best = uvec2(0, INFINITY_BITS);
    uvec2 fallback = best;
    [[dont_unroll]] for (int i = 0; i < 4; i++) {
        ivec2 pixel = clamp(ivec2(floor(at)) + ivec2(i & 1, i >> 1), first, last);
        uvec2 key = read_visibility(view, pixel);
        if (key.y == 0) continue;
        Hit hit = find_hit(view, key.x, scene.chunk_count);
        Primitive primitive = load_primitive(view, hit, INSTANCE_AT(hit.slot));
        Triangle t = make_triangle(primitive.transform, primitive.corners, primitive.mesh.corners == 3, direction);
        float drawn = metres_at(view, uintBitsToFloat(key.y));
        float approach = dot(direction, t.normal);
        float metres = can_divide(dot(t.start, t.normal), approach) ? dot(t.start, t.normal) / approach : drawn;
        vec2 weights = barycentrics_of(t, direction * metres - t.start);
        bool is_inside = primitive.mesh.corners == 3 && min(weights.x, weights.y) > -1e-5 && weights.x + weights.y < 1.00001;
        if (pixel == nearest) {
            float pixel_width = length(VIEW(view).direction_dx) * drawn;
            if (!is_inside) metres = clamp(metres, drawn - 4.0 * pixel_width, drawn + 4.0 * pixel_width);
            fallback = uvec2(key.x, floatBitsToUint(max(metres, OWN.near)));
            is_inside = is_inside || primitive.mesh.corners != 3 || max(length(t.u), length(t.v)) < SMALL_TRIANGLE * pixel_width;
        }
        if (is_inside && metres >= OWN.near && floatBitsToUint(metres) < best.y) best = uvec2(key.x, floatBitsToUint(metres));
    }
    return best.y == INFINITY_BITS ? fallback : best;
}

// It is 0 for a point that the camera could not project in the last step.
vec2 flow_of(uint view, Hit hit, Surface s) {
    PosedCamera camera = POSED_CAMERA(OWN.copy, OWN.camera);
    vec3 earlier_position = previous_position(hit, s) + between(camera.before.placement, camera.now.placement);
    vec2 now;
    vec2 before;
    bool is_seen = pixel_through_lens(OWN.camera, camera.now, s.position, now);
    bool was_seen = pixel_through_lens(OWN.camera, camera.before, earlier_position, before);
    return is_seen && was_seen ? now - before : vec2(0.0);
}

void write_surface(uint view, vec2 at, uint index, bool is_hit, Hit hit) {
    vec3 normal = vec3(0.0);
    vec2 flow = vec2(0.0);
    if (is_hit) {
        RayDifferential ray = camera_ray(view, ivec2(0));
        ray.origin = ray_origin(view, at);
        ray.direction = ray_direction(view, at);
        Surface s = surface_along(view, ray, load_primitive(view, hit, INSTANCE_AT(hit.slot)));
        normal = s.normal;
        if (has_plane(PLANE_FLOW)) flow = flow_of(view, hit, s);
    }
    [[unroll]] for (uint i = 0; i < 3; i++) {
        if (has_plane(PLANE_NORMALS)) PLANE_WORD(PLANE_NORMALS, index * 3 + i) = floatBitsToUint(normal[i]);
        if (has_plane(PLANE_FLOW) && i < 2) PLANE_WORD(PLANE_FLOW, index * 2 + i) = floatBitsToUint(flow[i % 2]);
    }
}
#endif

void write_pixel(uint view, ivec2 pixel) {

    uint in_view = uint(pixel.y) * OWN.output_size.x + uint(pixel.x);
    uint index = OWN.first_output + in_view;
    vec2 at = vec2(pixel);
    uvec2 key = uvec2(0, INFINITY_BITS);
    if (OWN.rays.first == NONE) {
        key = read_visibility(view, pixel);
        key.y = measured_depth(view, pixel, key.x, min(uintBitsToFloat(key.y), 1.0));
    }
#ifdef TEXTURED
    else {
        SensorRay ray = ROW(sensor_ray_table, OWN.rays, in_view);
        at = ray.at;
        // A view that is drawn in bands comes here once for each.
        int row = clamp(int(floor(at.y + 0.5)), 0, raster_views[view].size.y - 1);
        if (ray.face != OWN.face || row < VIEW(view).rows.x || row >= VIEW(view).rows.y) return;
        if (at.x != NO_RAY) key = cast_ray(view, at);
        if (key.y != INFINITY_BITS) key.y = floatBitsToUint(uintBitsToFloat(key.y) * ray.scale);
        if (OWN.is_lidar != 0) {
            PLANE_WORD(PLANE_RANGES, index) = key.y <= floatBitsToUint(OWN.far) ? key.y : INFINITY_BITS;
            return;
        }
    }
#endif

    bool writes_all = constants.writes_only_ids == 0;
    bool is_hit = key.y != INFINITY_BITS;
    if (writes_all && has_plane(PLANE_DEPTH)) PLANE_WORD(PLANE_DEPTH, index) = key.y;
    bool has_surface = writes_all && (has_plane(PLANE_NORMALS) || has_plane(PLANE_FLOW));
    if (!has_surface && !has_plane(PLANE_IDS) && !has_plane(PLANE_CLASSES)) return;

    Hit hit = is_hit ? find_hit(view, key.x, scene.chunk_count) : Hit(0, 0);
    if (has_plane(PLANE_IDS)) PLANE_WORD(PLANE_IDS, index) = is_hit ? INSTANCE_AT(hit.slot).id : 0;
    if (writes_all && has_plane(PLANE_CLASSES)) {
        uint in_scene = hit.slot - raster_views[view].first_chunk * CHUNK_SIZE;
        PLANE_WORD(PLANE_CLASSES, index) = is_hit ? ARRAY(rig_object_table, WORLD.objects)[in_scene].class_id : 0;
    }
#ifdef TEXTURED
    if (has_surface) write_surface(view, at, index, is_hit, hit);
#endif
}

// Nearly all the time of `write_pixel` goes into looking up tables, which this does once for all of a thread's pixels.
void write_only_depths(PixelWalk walk) {
    uint view = walk.view;
    Table keys = view_buffer(constants.visibility, view);
    Table depths = Table(WORLD.outputs[PLANE_DEPTH], OWN.first_output);
    keys.first += texel_of(view, ivec2(0));
    vec2 scale = VIEW(view).depth_to_metres;
    [[dont_unroll]] for (uint i = 0; i < WALK_STEPS; i++, advance(walk)) {
        if (!has_pixel(walk)) continue;
        uint in_view = uint(walk.pixel.y * walk.end.x + walk.pixel.x);
        float depth = min(uintBitsToFloat(ROW(uvec2_table, keys, in_view).y), 1.0);
        ROW(plane_table, depths, in_view) = depth == 0.0 ? INFINITY_BITS : floatBitsToUint(scale.x / depth);
    }
}

void main() {
    PixelWalk walk = begin_walk();
#ifndef TEXTURED
    bool has_labels = has_plane(PLANE_IDS) || has_plane(PLANE_CLASSES);
    bool is_only_depth = has_plane(PLANE_DEPTH) && !has_labels && constants.writes_only_ids == 0;
    if (is_only_depth && scene.overlap_count == 0 && !is_orthographic(walk.view)) {
        write_only_depths(walk);
        return;
    }
#endif
    [[dont_unroll]] for (uint i = 0; i < WALK_STEPS; i++, advance(walk)) {
        if (has_pixel(walk)) write_pixel(walk.view, walk.pixel);
    }
}
