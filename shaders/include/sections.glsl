// Tests points of an instance against its view's section planes; see engine/snapshot/sections/mod.rs.

#ifndef SECTIONS_GLSL
#define SECTIONS_GLSL

bool is_cut(uint slot) {
    return (INSTANCE_AT(slot).flags & INSTANCE_CUT) != 0;
}

// The metres that a point in an instance's frame lies on the side that a plane removes. It is negative if the plane does not
// cut that instance.
float height_over_section(uint section, uint slot, vec3 point) {
    vec3 cells = vec3(INSTANCE_AT(slot).cell - scene_state.sections[section].cell);
    vec3 origin = cells * scene_state.cell_size + (INSTANCE_AT(slot).offset - scene_state.sections[section].offset);
    vec3 turned = mat3(INSTANCE_AT(slot).x_axis, INSTANCE_AT(slot).y_axis, INSTANCE_AT(slot).z_axis) * point;
    vec3 normal = scene_state.sections[section].normal;
    // A face that lies in the plane is kept whole.
    float height = dot(normal, origin + turned) - 1e-6 * (dot(abs(normal), abs(origin) + abs(turned)) + scene_state.cell_size);
    return (scene_state.sections[section].layers & INSTANCE_AT(slot).layers) != 0 ? height : -1.0;
}

bool is_cut_away(uint slot, vec3 point) {
    float height = -1.0;
    [[dont_unroll]] for (uint section = 0; section < scene_state.section_count; section++) {
        height = max(height, height_over_section(divergent(section, point.x), slot, point));
    }
    return height > 0.0;
}

// The same at the barycentrics of a triangle's corners 1 and 2.
bool is_cut_away(Hit hit, vec2 barycentrics) {
    hit.slot = divergent(hit.slot, barycentrics.x);
    uint mesh = INSTANCE_AT(hit.slot).mesh;
    uint storage = meshes[mesh].storage;
    uvec3 vertices = ARRAY(uvec3_table, storage)[meshes[mesh].triangles + hit.triangle] + meshes[mesh].positions;
    vec3 weights = vec3(1.0 - barycentrics.x - barycentrics.y, barycentrics);
    vec3 point = vec3(0.0);
    [[dont_unroll]] for (int i = 0; i < 3; i++, vertices = vertices.yzx, weights = weights.yzx) {
        point += ARRAY(vec3_table, storage)[vertices.x] * weights.x;
    }
    return is_cut_away(hit.slot, point);
}

// Shortens a line in an instance's frame to the part that is kept. Returns false if there is none.
bool trim_to_sections(uint slot, inout vec3 from, inout vec3 to) {
    [[dont_unroll]] for (uint section = 0; section < scene_state.section_count; section++) {
        vec2 heights = vec2(height_over_section(section, slot, from), height_over_section(section, slot, to));
        if (min(heights.x, heights.y) > 0.0) return false;
        if (heights.x > 0.0) from = mix(from, to, heights.x / (heights.x - heights.y));
        if (heights.y > 0.0) to = mix(to, from, heights.y / (heights.y - heights.x));
    }
    return true;
}

#endif
