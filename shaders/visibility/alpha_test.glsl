// The alpha test of cut-out materials, for triangles that went through triangle setup. It finds
// perspective-correct barycentrics from the unclipped triangle (Olano and Greer 1997, "Triangle Scan Conversion using
// 2D Homogeneous Coordinates"), so no attribute has to be clipped or passed between stages.

struct AlphaTest {
    bool always_passes; // for lines, points and materials without a cutoff; the other fields are then unset
    float cutoff;
    // Three linear functions of the pixel's offset from the view's centre. The first two, divided by the third, are the
    // barycentrics of corners 1 and 2.
    mat3 planes;
    vec3 alphas; // the alpha at the first corner, and the differences to the other two
    bool is_textured;
    TextureUse use;
    mat3x2 uvs;
};

AlphaTest make_alpha_test(uint view, uint id) {
    Hit hit = find_hit(id, scene.chunk_count);
    Instance instance = INSTANCE_AT(hit.slot);
    Mesh mesh = meshes[instance.mesh];
    bool is_shadow = (raster_views[view].flags & VIEW_SHADOW) != 0;

    AlphaTest alpha_test;
    alpha_test.cutoff = is_shadow ? materials[instance.material].shadow_cutoff : materials[instance.material].cutoff;
    alpha_test.always_passes = mesh.corners != 3 || alpha_test.cutoff <= 0.0;
    if (alpha_test.always_passes) return alpha_test;

    uvec3 vertices = ARRAY(uvec3_table, mesh.storage)[mesh.triangles + hit.triangle];
    SetupContext setup = make_setup_context(view, 0, instance);
    mat3 corners;
    vec3 alphas = vec3(materials[instance.material].alpha);
    [[unroll]] for (int i = 0; i < 3; i++) {
        vec3 position = ARRAY(vec3_table, mesh.storage)[mesh.positions + vertices[i]];
        corners[i] = project(setup, position).xyw;
        if (mesh.colors != NONE) alphas[i] *= ARRAY(vec4_table, mesh.storage)[mesh.colors + vertices[i]].a;
    }
    precise vec3 u = corners[1] - corners[0];
    precise vec3 v = corners[2] - corners[0];
    const vec3 PER_PIXEL = vec3(1.0 / CLIP_UNIT, 1.0 / CLIP_UNIT, 1.0);
    alpha_test.planes = mat3(
        precise_cross(v, corners[0]) * PER_PIXEL,
        precise_cross(corners[0], u) * PER_PIXEL,
        precise_cross(u, v) * PER_PIXEL);
    alpha_test.alphas = vec3(alphas.x, alphas.yz - alphas.x);
    alpha_test.is_textured = has_texture(instance.material, TEXTURE_ALBEDO);
    if (alpha_test.is_textured) {
        alpha_test.use = details[instance.material].textures[TEXTURE_ALBEDO];
        alpha_test.uvs = uv_corners(mesh, vertices, alpha_test.use.uv_set);
    }
    return alpha_test;
}

// `at` is the pixel's offset from the view's centre.
bool fails_alpha_test(AlphaTest alpha_test, vec2 at) {
    if (alpha_test.always_passes) return false;
    mat3 steps = transpose(alpha_test.planes);
    precise vec3 values = fma(steps[0], at.xxx, fma(steps[1], at.yyy, steps[2]));
    precise vec2 barycentrics = values.xy / values.z;
    precise float alpha =
        fma(alpha_test.alphas.y, barycentrics.x, fma(alpha_test.alphas.z, barycentrics.y, alpha_test.alphas.x));
    if (alpha_test.is_textured) {
        // The barycentrics' derivatives, by the quotient rule, choose the mip level.
        vec2 dx = (steps[0].xy - barycentrics * steps[0].z) / values.z;
        vec2 dy = (steps[1].xy - barycentrics * steps[1].z) / values.z;
        alpha *= sample_use(alpha_test.use, alpha_test.uvs, mat3x2(barycentrics, dx, dy), vec4(0.0)).a;
    }
    return alpha < alpha_test.cutoff;
}
