// Fits a sun's cascades to a posed camera. With a shadow distance, the texels are those that
// engine/render/passes/lights/cascades.rs would choose. Without one, the cascades end where the last shadow does, and each
// covers only the casters, which makes the most of a small map.

const float CASCADE_BORDER = 4.0;
const float MAX_TEXEL_ASPECT = 16.0;

struct Box {
    vec3 low;
    vec3 high;
};
const Box NO_BOX = Box(vec3(3e37), vec3(-3e37));

bool is_empty(Box box) {
    return any(greaterThan(box.low, box.high));
}

Box including(Box box, vec3 point) {
    return Box(min(box.low, point), max(box.high, point));
}

Box intersection(Box a, Box b) {
    return Box(max(a.low, b.low), min(a.high, b.high));
}

// The box around it along other axes.
Box along(Box box, mat3 axes) {
    if (is_empty(box)) return NO_BOX;
    vec3 center = (box.low + box.high) * 0.5 * axes;
    vec3 half_size = (box.high - box.low) * 0.5 * mat3(abs(axes[0]), abs(axes[1]), abs(axes[2]));
    return Box(center - half_size, center + half_size);
}

// What a view's cascades are fitted to, relative to its camera.
struct Surroundings {
    Box surfaces;
    Box casters;
    vec3 anchor;
    bool stands_on_ground; // whether nothing under the ground can be seen
};

vec3 view_corner(uint view, uint corner, float depth) {
    vec2 pixel = vec2(corner & 1, corner >> 1) * vec2(raster_views[view].size) - 0.5 - views[view].jitter;
    return ray_origin(view, pixel) + ray_direction(view, pixel) * depth;
}

Surroundings survey(uint view, WorldView own) {
    Surroundings around = Surroundings(NO_BOX, NO_BOX, vec3(0.0), false);
    vec3 origin = relative_to(view, WORLD.anchor_cell, vec3(0.0), scene.cell_size);
    for (uint chunk = 0; chunk < scene.chunk_count; chunk++) {
        ChunkBounds bounds = ARRAY(chunk_bounds_table, WORLD.bounds)[raster_views[view].first_chunk + chunk];
        around.surfaces = Box(min(around.surfaces.low, bounds.low + origin), max(around.surfaces.high, bounds.high + origin));
        around.casters = Box(
            min(around.casters.low, bounds.casters_low + origin), max(around.casters.high, bounds.casters_high + origin));
    }
    around.anchor = origin + WORLD.anchor_offset;

    vec3 slack = vec3(1e-5 * max_of(WORLD.ground_high - WORLD.ground_low));
    Box ground = Box(WORLD.ground_low + origin - slack, WORLD.ground_high + origin + slack);
    Box reach = around.surfaces;
    bool is_above = true;
    [[unroll]] for (uint corner = 0; corner < 4; corner++) {
        vec3 point = view_corner(view, corner, own.near);
        reach = including(reach, point);
        is_above = is_above && point.y > WORLD.ground_high.y + origin.y;
    }
    bool is_over = all(greaterThanEqual(reach.low.xz, ground.low.xz)) && all(lessThanEqual(reach.high.xz, ground.high.xz));
    around.stands_on_ground = WORLD.ground_slot != NONE && own.has_fog == 0 && is_above && is_over;
    return around;
}

// The view depth at which the last cascade has to end.
float shadow_reach(uint view, WorldView own, Surroundings around, Box casters, vec3 to_light) {
    if (is_empty(casters)) return 0.0;
    float drop = (casters.high.y - around.surfaces.low.y) / max(to_light.y, 1e-4);
    vec3 thrown = -to_light * (to_light.y > 0.0 ? drop : length(around.surfaces.high - around.surfaces.low));
    Box shadows = intersection(Box(casters.low + min(thrown, 0.0), casters.high + max(thrown, 0.0)), around.surfaces);
    vec3 forward = raster_views[view].forward;
    float farthest = max(dot(mix(shadows.low, shadows.high, step(0.0, forward)), forward), 0.0);
    if (own.has_fog != 0) farthest += length(around.surfaces.high - around.surfaces.low);
    return min(farthest, own.far) / (1.0 - CASCADE_BLEND);
}

// The radius of the smallest sphere around a slice of the view that is centred on the line through its two faces.
float enclosing_radius(uint view, vec2 depths) {
    vec3 near_center = (view_corner(view, 0, depths.x) + view_corner(view, 3, depths.x)) * 0.5;
    vec3 far_center = (view_corner(view, 0, depths.y) + view_corner(view, 3, depths.y)) * 0.5;
    float near_radius = distance(view_corner(view, 0, depths.x), near_center);
    float far_radius = distance(view_corner(view, 0, depths.y), far_center);
    float spacing = max(distance(near_center, far_center), 1e-15);
    float widening = (far_radius - near_radius) / spacing * ((far_radius + near_radius) / spacing);
    vec3 center = mix(near_center, far_center, min(0.5 + widening * 0.5, 1.0));
    float radius = 0.0;
    for (uint i = 0; i < 8; i++) radius = max(radius, distance(view_corner(view, i & 3, i < 4 ? depths.x : depths.y), center));
    return radius;
}

// Returns false if nothing in this range of view depths can be in shadow.
bool fit_cascade(uint map, uint view, WorldView own, Surroundings around, Box casters, mat3 axes, vec2 depths) {
    float size = float(raster_views[map].size.x);
    float usable_texels = size - 2.0 * CASCADE_BORDER - 2.0;
    float width = 2.0 * enclosing_radius(view, depths) / usable_texels;

    Box slice = NO_BOX;
    Box receivers = NO_BOX;
    for (uint i = 0; i < 8; i++) {
        vec3 corner = view_corner(view, i & 3, i < 4 ? depths.x : depths.y);
        slice = including(slice, corner);
        receivers = including(receivers, corner * axes);
    }
    Box surfaces = Box(around.surfaces.low - width, around.surfaces.high + width);
    Box lit = along(own.has_fog != 0 ? surfaces : intersection(slice, surfaces), axes);
    if (own.has_fog != 0) lit.low.z = -3e37;
    receivers = intersection(receivers, lit);
    if (WORLD.fits_shadow_distance != 0) {
        Box footprint = along(casters, axes);
        footprint.low.z = -3e37;
        receivers = intersection(receivers, footprint);
        vec2 extent = receivers.high.xy - receivers.low.xy;
        width = clamp(max(extent.x, extent.y) / usable_texels, width * 1e-4, width);
    }
    if (depths.x >= depths.y || is_empty(receivers) || !can_divide(1e6, width)) return false;

    float stretch = 1.0 / max(abs(dot(axes[2], WORLD.ground_normal)), 1e-3);
    float room = usable_texels * width / max(receivers.high.y - receivers.low.y, width);
    float aspect = exp2(floor(log2(clamp(min(stretch, room), 1.0, MAX_TEXEL_ASPECT))));
    vec2 texel = vec2(width, width / aspect);
    vec2 from_anchor = (-around.anchor * axes).xy / texel;
    vec2 phase = fract(from_anchor);
    vec2 first = floor(receivers.low.xy / texel + phase) - CASCADE_BORDER;
    float last_row = ceil(receivers.high.y / texel.y + phase.y) + CASCADE_BORDER;
    // A receiver's offset along its normal is in widths of a texel.
    first.y -= max(floor(min((aspect - 1.0) * CASCADE_BORDER, (size - (last_row - first.y)) * 0.5)), 0.0);

    vec2 shift = phase - first - size * 0.5;
    vec4 depth = vec4(axes[2], width * CASCADE_BORDER - receivers.low.z);
    mat4 to_pixels = mat4(vec4(axes[0] / texel.x, shift.x), vec4(axes[1] / texel.y, shift.y), depth, vec4(0.0, 0.0, 0.0, 1.0));
    aim(map, raster_views[view].cell, raster_views[view].offset, to_pixels, depth, -axes[2], own.shadow_detail_error);
    raster_views[map].noise_origin = ivec2(clamp(floor(from_anchor) + first, -1e9, 1e9));
    return true;
}

// Nothing is then drawn into the map, and every point lies outside it.
void put_aside(uint map) {
    raster_views[map].layers = 0;
    raster_views[map].texel = vec2(1e15);
    raster_views[map].to_clip[0].w = 1e6;
}

void fit_cascades(inout Sun sun, uint view, WorldView own, Surroundings around) {
    mat3 axes = frame_around(sun.to_light, WORLD.ground_normal);
    sun.right = axes[0];
    sun.up = axes[1];
    bool skips_ground = around.stands_on_ground && sun.to_light.y > 0.0;
    Box casters = skips_ground || WORLD.ground_slot == NONE ? around.casters : around.surfaces;
    if (WORLD.fits_shadow_distance != 0) {
        float reach = max(shadow_reach(view, own, around, casters, sun.to_light), 1e-6);
        sun.first_cascade_end = reach / pow(CASCADE_GROWTH, float(sun.cascade_count - 1));
    }

    bool shines = sun.illuminance != vec3(0.0) && raster_views[view].layers != 0;
    vec2 depths = vec2(own.near, sun.first_cascade_end);
    for (uint map = sun.first_map; map < sun.first_map + sun.cascade_count; map++) {
        raster_views[map].layers = own.layers;
        if (!shines || !fit_cascade(map, view, own, around, casters, axes, depths)) put_aside(map);
        raster_views[map].skipped_slot = skips_ground ? WORLD.ground_slot : NONE;
        depths = vec2(max(depths.x, depths.y * (1.0 - CASCADE_BLEND)), depths.y * CASCADE_GROWTH);
    }
}
