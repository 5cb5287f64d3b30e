// What the shaders of the hardware rasteriser share: finding a draw's triangles, placing their vertices, and culling them.

#ifndef LISTS
#define LISTS readonly
#endif
#include "include/common.glsl"
#include "visibility/work_lists.glsl"
#include "visibility/draw_list.glsl"
#include "visibility/coverage.glsl"
#include "visibility/triangle_setup.glsl"
#include "visibility/attachments.glsl"

SetupContext setup_of(DrawnMeshlet meshlet) {
    mat4x3 transform = mat4x3(meshlet.transform[0], meshlet.transform[1], meshlet.transform[2], meshlet.transform[3]);
    return make_setup_context(meshlet.view, meshlet.flags, transform);
}

vec4 project_vertex(SetupContext setup, DrawnMeshlet meshlet, uint vertex) {
    return project(setup, ARRAY(vec3_table, meshlet.storage)[meshlet.positions + vertex]);
}

struct PlacedVertex {
    vec4 position; // for gl_Position
    float scale; // what its clip coordinates were multiplied by
};

// A vertex that needs no clipping is divided by w and snapped here, exactly as the compute rasteriser does it, so that
// no crack opens between the two. The others keep their w, for the hardware's clipper. A triangle may mix both kinds,
// because scaling homogeneous coordinates does not move the point.
PlacedVertex place_vertex(SetupContext setup, vec4 clip) {
    precise float z = setup.clips_near ? clip.z : clip.z * SUN_DEPTH_SCALE;
    if (outcode(setup, clip) == 0 && clip.w > 0.0) {
        precise float depth = min(z / clip.w, 1.0);
        return PlacedVertex(vec4(snapped_to_viewport(snap(setup, clip)), depth, 1.0), 1.0 / clip.w);
    }
    precise vec2 center = (vec2(setup.size) + 2.0 * GUARD_PIXELS) / constants.viewport_size - 1.0;
    precise vec2 xy = fma(center, clip.ww, clip.xy * (2.0 * CLIP_UNIT / constants.viewport_size));
    return PlacedVertex(vec4(xy, z, clip.w), 1.0);
}

// Whether a triangle is certain to face the way that is culled, or to miss every pixel centre. The corners are the x, y
// and w of their positions. The pipeline's own culling is off, since one draw has one-sided, two-sided and mirrored
// instances.
bool is_culled(SetupContext setup, vec3 a, vec3 b, vec3 c) {
    // The two terms whose difference is the triangle's signed area.
    precise vec2 terms;
    if (vec3(a.z, b.z, c.z) == vec3(1.0)) {
        // Pixel centres are at whole numbers here.
        float half_size = 0.5 * constants.viewport_size;
        vec2 first = fma(min(a.xy, min(b.xy, c.xy)), vec2(half_size), vec2(half_size - 0.5));
        vec2 last = fma(max(a.xy, max(b.xy, c.xy)), vec2(half_size), vec2(half_size - 0.5));
        if (any(greaterThan(ceil(first - 1.0 / 256.0), last + 1.0 / 256.0))) return true;
        // Snapped corners have exact differences, and rounding their products never reverses the order of the two.
        terms = (b.xy - a.xy) * (c.yx - a.yx);
    } else {
        // The determinant has the same sign (Olano and Greer 1997), even with corners behind the eye.
        vec3 u = b - a;
        vec3 v = c - a;
        float rounding = 1e-6 * dot(abs(a), abs(u.yzx * v.zxy) + abs(u.zxy * v.yzx));
        float volume = dot(a, cross(u, v));
        terms = vec2(abs(volume) > rounding ? volume : 0.0, 0.0);
    }
    uint facing = terms.x < terms.y ? GROUP_CULL_FRONT : terms.x > terms.y ? GROUP_CULL_BACK : 0;
    return (setup.cull_flags & facing) != 0;
}

struct DrawnTriangle {
    DrawnMeshlet meshlet;
    uint index; // in its meshlet
    uvec3 vertices;
    bool is_culled;
};

// `index` must be under the draw's count of triangles.
DrawnTriangle find_triangle(uint draw, uint index) {
    uint first_kept = draws[draw].first_kept;
    if (first_kept != NONE) {
        KeptTriangle kept = kept_triangles[first_kept + index];
        DrawnMeshlet meshlet = draw_cache[kept.place / MESHLET_TRIANGLES];
        return DrawnTriangle(meshlet, kept.place % MESHLET_TRIANGLES, kept.vertices, false);
    }
    DrawnMeshlet meshlet = drawn_meshlet(draws[draw].first_entry + index / MESHLET_TRIANGLES);
    index %= MESHLET_TRIANGLES;
    if (index >= meshlet.triangle_count) return DrawnTriangle(meshlet, 0, uvec3(0), true);
    uvec3 vertices = ARRAY(uvec3_table, meshlet.storage)[meshlet.first_triangle + index];
    SetupContext setup = setup_of(meshlet);
    mat3 corners;
    [[unroll]] for (int i = 0; i < 3; i++) {
        corners[i] = place_vertex(setup, project_vertex(setup, meshlet, vertices[i])).position.xyw;
    }
    return DrawnTriangle(meshlet, index, vertices, is_culled(setup, corners[0], corners[1], corners[2]));
}

#ifdef ALPHA_TESTED
#include "include/opacity.glsl"
#include "visibility/texture_alpha.glsl"

// What is the same all over a meshlet: its albedo texture or NONE, that texture's sampler, the bits of the cutoff, which
// is negative if the material blends, and its view.
uvec4 cut_out_constants(DrawnMeshlet meshlet) {
    bool is_shadow = (raster_views[meshlet.view].flags & VIEW_SHADOW) != 0;
    float cutoff = is_shadow ? materials[meshlet.material].shadow_cutoff : materials[meshlet.material].cutoff;
    TextureUse use = texture_use(meshlet.material, TEXTURE_ALBEDO);
    bool is_textured = has_texture(meshlet.material, TEXTURE_ALBEDO);
    uint image = is_textured ? texture_slots[use.slot].image : NONE;
    // Nothing is drawn until the texture has been uploaded.
    if (is_textured && image == NONE) cutoff = 2.0;
    return uvec4(image, use.filtering, floatBitsToUint(signed_cutoff(meshlet.material, cutoff)), meshlet.view);
}

// The least and the greatest UV of a triangle.
vec4 cut_out_uv_box(DrawnMeshlet meshlet, uvec3 vertices) {
    TextureUse use = texture_use(meshlet.material, TEXTURE_ALBEDO);
    return uv_box_of(transformed_corners(use, uv_corners(meshes[meshlet.mesh], vertices, use.uv_set)));
}

// A vertex's transformed UV, its alpha, and 1, all times the vertex's scale. Dividing by the last after interpolation
// corrects the perspective for both kinds of vertex.
vec4 cut_out_attributes(DrawnMeshlet meshlet, uint vertex, float scale) {
    uint colors = meshes[meshlet.mesh].colors;
    float alpha = colors == NONE ? 1.0 : ARRAY(vec4_table, meshlet.storage)[colors + vertex].a;
    TextureUse use = texture_use(meshlet.material, TEXTURE_ALBEDO);
    uint uvs = meshes[meshlet.mesh].uvs[min(use.uv_set, 1)];
    vec2 uv = uvs == NONE ? vec2(0.0) : ARRAY(vec2_table, meshlet.storage)[uvs + vertex];
    uv = mat2(use.u_axis, use.v_axis) * uv + use.offset;
    return vec4(uv, alpha * materials[meshlet.material].alpha, 1.0) * scale;
}
#endif
