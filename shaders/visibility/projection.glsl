// Takes a mesh's vertices to clip space, and finds a triangle's depths.
//
// Both rasterisers take their vertices and their final depths from here, and the arithmetic is `precise`. So two
// triangles agree on their shared edge, whichever rasteriser fills each.

// What setup needs to know about one instance in one view.
struct SetupContext {
    mat4x3 transform; // from the mesh's frame to relative positions
    mat4 to_clip; // a row in each column
    vec2 guard_band; // the guard band's half size in clip units
    ivec2 size;
    ivec2 rows;
    uint view;
    uint cull_flags; // GROUP_CULL_FRONT and GROUP_CULL_BACK are read from this
    bool clips_near;
};

SetupContext make_setup_context(uint view, uint cull_flags, mat4x3 transform) {
    SetupContext setup;
    setup.transform = transform;
    [[unroll]] for (int row = 0; row < 4; row++) setup.to_clip[row] = raster_views[view].to_clip[row];
    setup.size = raster_views[view].size;
    setup.rows = ivec2(raster_views[view].first_row, raster_views[view].end_row);
    setup.guard_band = vec2(setup.size + 2 * GUARD_PIXELS) * (0.5 / CLIP_UNIT);
    setup.view = view;
    setup.cull_flags = cull_flags;
    // A sun's shadow map has no near plane: a caster counts however far towards the sun it is.
    setup.clips_near = raster_views[view].flags != (VIEW_SHADOW | VIEW_ORTHOGRAPHIC);
    return setup;
}

SetupContext make_setup_context(uint view, uint cull_flags, Instance instance) {
    return make_setup_context(view, cull_flags, instance_transform(instance, view, scene.cell_size));
}

// From the mesh's frame to clip space. The explicit fma() calls fix the order of the operations in every shader.
vec4 project(SetupContext setup, vec3 p) {
    mat4x3 m = setup.transform;
    precise vec3 q = fma(m[0], p.xxx, fma(m[1], p.yyy, fma(m[2], p.zzz, m[3])));
    mat4 c = transpose(setup.to_clip);
    precise vec4 clip = fma(c[0], q.xxxx, fma(c[1], q.yyyy, fma(c[2], q.zzzz, c[3])));
    return clip;
}

// The signed distance to a clip plane, negative outside. Plane 0 is the near plane, and 1 to 4 are the guard band's
// sides.
float plane_distance(SetupContext setup, vec4 p, int plane) {
    precise vec2 edge = setup.guard_band * p.w;
    precise vec4 sides = vec4(edge - p.xy, edge + p.xy);
    precise float near = setup.clips_near ? p.w - p.z : 1.0;
    return plane == 0 ? near : plane == 1 ? sides.x : plane == 2 ? sides.y : plane == 3 ? sides.z : sides.w;
}

// A bit for each clip plane that the point is outside.
uint outcode(SetupContext setup, vec4 p) {
    uint code = 0;
    [[unroll]] for (int plane = 0; plane < 5; plane++) {
        code |= plane_distance(setup, p, plane) >= 0.0 ? 0u : 1u << plane;
    }
    return code;
}

vec3 precise_cross(vec3 a, vec3 b) {
    precise vec3 product = a.yzx * b.zxy - a.zxy * b.yzx;
    return product;
}

// Depth as a linear function of the pixel's offset from the view's centre. It is taken from the triangle before
// clipping and snapping, so that neither tilts it. No corner is divided by its w, so corners may lie behind the eye.
vec3 depth_plane_of(mat3x4 corners) {
    precise vec4 start = corners[0];
    precise vec4 u = corners[1] - start;
    precise vec4 v = corners[2] - start;
    precise vec3 normal = precise_cross(u.xyw, v.xyw);
    precise vec3 terms = normal * start.xyw;
    precise vec3 sum = start.z * normal
        + u.z * precise_cross(v.xyw, start.xyw)
        + v.z * precise_cross(start.xyw, u.xyw);
    precise float volume = terms.x + terms.y + terms.z;
    // A triangle seen exactly edge on has no such plane. Clamping to its depth range then gives the depth.
    if (!can_divide(max_of(abs(sum)), volume)) return vec3(0.0);
    precise vec3 plane = sum / volume * vec3(1.0 / CLIP_UNIT, 1.0 / CLIP_UNIT, 1.0);
    return plane;
}

// The least and the greatest depth of a triangle that lies in front of the eye.
vec2 depth_range_of(mat3x4 corners) {
    precise vec3 depths =
        vec3(corners[0].z, corners[1].z, corners[2].z) / vec3(corners[0].w, corners[1].w, corners[2].w);
    return vec2(-max_of(-depths), max_of(depths));
}

// `at` is the pixel's offset from the view's centre.
float depth_at(vec3 plane, vec2 range, vec2 at) {
    precise float depth = fma(plane.x, at.x, fma(plane.y, at.y, plane.z));
    return clamp(depth, range.x, range.y);
}

// A triangle of an instance in clip space.
struct Projected {
    SetupContext setup;
    Hit hit;
    mat3x4 corners;
};

Projected project_triangle(uint view, Hit hit) {
    Instance instance = INSTANCE_AT(hit.slot);
    Mesh mesh = meshes[instance.mesh];
    SetupContext setup = make_setup_context(view, 0, instance);
    uvec3 vertices = ARRAY(uvec3_table, mesh.storage)[mesh.triangles + hit.triangle] + mesh.positions;
    mat3x4 corners;
    [[unroll]] for (int i = 0; i < 3; i++) corners[i] = project(setup, ARRAY(vec3_table, mesh.storage)[vertices[i]]);
    return Projected(setup, hit, corners);
}

// The depth of a pixel of a triangle, without any bias, and without the error of interpolating between snapped corners.
// It is `approximate` for a line or a point.
float exact_depth(uint view, ivec2 pixel, Hit hit, float approximate) {
    if (meshes[INSTANCE_AT(hit.slot).mesh].corners != 3) return approximate;
    Projected triangle = project_triangle(view, hit);
    SetupContext setup = triangle.setup;
    mat3x4 corners = triangle.corners;
    bool crosses_near = false;
    [[unroll]] for (int i = 0; i < 3; i++) crosses_near = crosses_near || plane_distance(setup, corners[i], 0) < 0.0;
    vec2 range = crosses_near ? vec2(0.0, 1.0) : depth_range_of(corners);
    float depth = depth_at(depth_plane_of(corners), range, vec2(pixel) - vec2(setup.size - 1) * 0.5);
    return depth > 0.0 ? depth : approximate;
}
