// The alpha of the fragments of a triangle that went through triangle setup. It finds perspective-correct barycentrics from
// the unclipped triangle (Olano and Greer 1997, "Triangle Scan Conversion using 2D Homogeneous Coordinates"), so no
// attribute has to be clipped or passed between stages.

#include "include/opacity.glsl"
#include "visibility/texture_alpha.glsl"

struct AlphaTest {
    // Three linear functions of the pixel's offset from the view's centre. The first two, divided by the third, are the
    // barycentrics of corners 1 and 2.
    mat3 planes;
    vec3 alphas; // the alpha at the first corner, and the differences to the other two
    mat3x2 uvs; // likewise
    uint image; // NONE without an albedo texture
    uint filtering;
    float cutoff; // negative if the material blends
    bool is_cut;
};

// A corner's x, y and w where the rasterisers have it, so that both find the same point of a texture.
vec3 rasterized_corner(SetupContext setup, vec4 clip) {
    if (outcode(setup, clip) != 0 || clip.w <= 0.0) return clip.xyw;
    return vec3(vec2(snap(setup, clip) - setup.size * 128) * (clip.w / (256.0 * CLIP_UNIT)), clip.w);
}

AlphaTest make_alpha_test(Projected source, float cutoff) {
    Hit hit = source.hit;
    Instance instance = INSTANCE_AT(hit.slot);
    Mesh mesh = meshes[instance.mesh];
    uint material = instance.material;
    uvec3 vertices = ARRAY(uvec3_table, mesh.storage)[mesh.triangles + hit.triangle];
    mat3 corners = mat3(0.0);
    vec3 alphas = vec3(materials[material].alpha);
    [[unroll]] for (int i = 0; i < 3; i++) {
        corners[i] = rasterized_corner(source.setup, source.corners[i]);
        if (mesh.colors != NONE) alphas[i] *= ARRAY(vec4_table, mesh.storage)[mesh.colors + vertices[i]].a;
    }
    precise vec3 u = corners[1] - corners[0];
    precise vec3 v = corners[2] - corners[0];
    const vec3 PER_PIXEL = vec3(1.0 / CLIP_UNIT, 1.0 / CLIP_UNIT, 1.0);
    mat3 planes = mat3(
        precise_cross(v, corners[0]) * PER_PIXEL,
        precise_cross(corners[0], u) * PER_PIXEL,
        precise_cross(u, v) * PER_PIXEL);
    AlphaTest test = AlphaTest(planes, vec3(alphas.x, alphas.yz - alphas.x), mat3x2(0.0), NONE, 0, 0.0, false);
    test.cutoff = signed_cutoff(material, cutoff);
    test.is_cut = (instance.flags & INSTANCE_CUT) != 0;
    if (has_texture(material, TEXTURE_ALBEDO) && cutoff > 0.0) {
        TextureUse use = texture_use(material, TEXTURE_ALBEDO);
        test.image = texture_slots[use.slot].image;
        test.filtering = use.filtering;
        test.uvs = transformed_corners(use, uv_corners(mesh, vertices, use.uv_set));
        // Nothing is drawn until the texture has been uploaded.
        if (test.image == NONE) test.alphas = vec3(0.0);
    }
    return test;
}

// Those of corners 1 and 2, and their derivatives in x and y. `at` is the pixel's offset from the view's centre.
mat3x2 barycentrics_at(AlphaTest test, vec2 at) {
    mat3 steps = transpose(test.planes);
    precise vec3 values = fma(steps[0], at.xxx, fma(steps[1], at.yyy, steps[2]));
    if (!can_divide(max(abs(values.x), abs(values.y)), values.z)) return mat3x2(0.0);
    precise vec2 barycentrics = values.xy / values.z;
    // The quotient rule.
    vec2 dx = (steps[0].xy - barycentrics * steps[0].z) / values.z;
    vec2 dy = (steps[1].xy - barycentrics * steps[1].z) / values.z;
    return mat3x2(barycentrics, dx, dy);
}

// The result is that of opacity_of().
float opacity_at(AlphaTest test, uint view, Hit hit, mat3x2 barycentrics, ivec2 noise_seed) {
    // UNCUT is for views without section planes. Even unused, this test costs foliage a tenth of its speed.
#ifndef UNCUT
    if (test.is_cut && is_cut_away(hit, barycentrics[0])) return -1.0;
#endif
    if (test.cutoff == 0.0) return 1.0;
    bool blends = test.cutoff < 0.0;
#ifdef USER_CODE
    if (has_shader(INSTANCE_AT(hit.slot).material)) {
        uint camera = (raster_views[view].flags & VIEW_SHADOW) != 0 ? NONE : view;
        // As our own cut-outs do, it reads the finest mip level.
        mat3x2 footprint = blends ? barycentrics : mat3x2(barycentrics[0], vec2(0.0), vec2(0.0));
        return opacity_of(shaded_point(camera, hit, footprint).alpha, test.cutoff);
    }
#endif
    precise float alpha = fma(test.alphas.y, barycentrics[0].x, fma(test.alphas.z, barycentrics[0].y, test.alphas.x));
    if (test.image != NONE) {
        mat3x2 uvs = uvs_at(test.uvs, barycentrics);
        alpha *= blends
            ? filtered_alpha(test.image, test.filtering, uvs)
            : point_sampled_alpha(test.image, test.filtering, uvs, uv_box_of(test.uvs), noise_seed);
    }
    return opacity_of(alpha, test.cutoff);
}
