// Reconstructs the surface at a pixel or at a ray's hit, as a visibility-buffer renderer must: it loads the triangle,
// intersects the ray with its plane for the barycentrics, interpolates the attributes and evaluates the material.
// Texture gradients come from ray differentials (Igehy 1999, "Tracing Ray Differentials").
//
// Include views.glsl first.

#include "include/material.glsl"

Primitive load_primitive(uint view, Hit hit, Instance instance) {
    return load_primitive(hit, instance, instance_transform(instance, view, scene.cell_size));
}

// The triangle that a thread loaded last. One that walks down a column often meets it again, or another of the same instance.
struct PrimitiveCache {
    Primitive primitive;
    uint id;
    uint first_id; // of its instance
};

PrimitiveCache empty_primitive_cache() {
    PrimitiveCache cache;
    cache.id = NONE;
    cache.first_id = 0;
    cache.primitive.mesh.all_triangles = 0;
    return cache;
}

// `id` is as in the view's visibility buffer.
void load_into_cache(uint view, uint id, inout PrimitiveCache cache) {
    if (THREADS_WALK_COLUMNS && id == cache.id) return;
    cache.id = id;
    if (!THREADS_WALK_COLUMNS || id - cache.first_id >= cache.primitive.mesh.all_triangles) {
        Hit hit = find_hit(view, id, scene.chunk_count);
        Instance instance = INSTANCE_AT(hit.slot);
        load_object(hit.slot, instance, instance_transform(instance, view, scene.cell_size), cache.primitive);
        cache.first_id = id - hit.triangle;
    }
    load_triangle(id - cache.first_id, cache.primitive);
}

// A ray, and how the rays of the next pixel in x and in y differ from it in origin and in direction.
struct RayDifferential {
    vec3 origin;
    vec3 direction;
    mat2x3 origin_derivatives;
    mat2x3 direction_derivatives;
};

RayDifferential camera_ray(uint view, ivec2 pixel) {
    mat2x3 origin_derivatives = mat2x3(VIEW(view).origin_dx, VIEW(view).origin_dy);
    mat2x3 direction_derivatives = mat2x3(VIEW(view).direction_dx, VIEW(view).direction_dy);
    vec3 origin = ray_origin(view, vec2(pixel));
    vec3 direction = ray_direction(view, vec2(pixel));
    return RayDifferential(origin, direction, origin_derivatives, direction_derivatives);
}

// The surface where a ray meets the plane of a primitive.
Surface surface_along(uint view, RayDifferential ray, Primitive primitive) {
    vec3 origin = ray.origin;
    vec3 direction = ray.direction;
    Triangle t = make_triangle(primitive.transform, primitive.corners, primitive.mesh.corners == 3, direction);
    float approach = dot(direction, t.normal);
    approach = abs(approach) < 1e-12 ? -1e-12 : approach;

    Surface s;
    s.view_depth = dot(t.start - origin, t.normal) / approach;
    s.position = origin + direction * s.view_depth;
    vec2 exact = barycentrics_of(t, s.position - t.start);
    // A triangle without area has no barycentrics of its own.
    if (!is_below(exact.xyy, 1e30)) exact = vec2(1.0);
    vec3 barycentrics = vec3(1.0 - exact.x - exact.y, exact);
    if (any(lessThanEqual(barycentrics, vec3(-0.05)))) {
        // Snapping can give a sliver a pixel whose ray passes far outside it.
        barycentrics = clamp(barycentrics, 1e-6, 1.0);
        barycentrics /= barycentrics.x + barycentrics.y + barycentrics.z;
        s.position = t.start + t.u * barycentrics.y + t.v * barycentrics.z;
        s.view_depth = dot(s.position, raster_views[view].forward);
    }
    s.barycentrics = barycentrics;
    float tolerance = primitive.is_simplified ? raster_views[view].lod_tolerance : 0.0;
    s.detail_error = tolerance * (is_orthographic(view) ? 1.0 : s.view_depth);
    s.to_eye = -normalize(direction);

    // Transfer the differentials: slide each neighbouring ray along itself onto the triangle's plane.
    vec3 dx = ray.origin_derivatives[0] + ray.direction_derivatives[0] * s.view_depth;
    vec3 dy = ray.origin_derivatives[1] + ray.direction_derivatives[1] * s.view_depth;
    dx -= direction * (dot(dx, t.normal) / approach);
    dy -= direction * (dot(dy, t.normal) / approach);
    float footprint = VIEW(view).footprint;
    mip_dither = VIEW(view).mip_dither;
    evaluate_material(primitive, t, mat2(barycentrics_of(t, dx * footprint), barycentrics_of(t, dy * footprint)), s);
    return s;
}

Surface surface_at(uint view, ivec2 pixel, Primitive primitive) {
    return surface_along(view, camera_ray(view, pixel), primitive);
}
