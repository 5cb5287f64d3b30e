// A triangle's alpha test, for the rasterisers.

struct Cutout {
    bool is_whole;
    float cutoff;
    mat3 planes; // over pixels from the view's centre: the weights of corners 1 and 2, each times the third
    vec3 alphas; // at the first corner, and the steps to the other two
    bool is_textured;
    TextureUse use;
    mat3x2 uvs;
};

Cutout make_cutout(uint view, uint id) {
    Hit hit = find_hit(id, scene.chunk_count);
    Instance instance = INSTANCE_AT(hit.slot);
    Mesh mesh = meshes[instance.mesh];
    bool is_shadow = (raster_views[view].flags & VIEW_SHADOW) != 0;

    Cutout cutout;
    cutout.cutoff = is_shadow ? materials[instance.material].shadow_cutoff : materials[instance.material].cutoff;
    cutout.is_whole = mesh.corners != 3 || cutout.cutoff <= 0.0;
    if (cutout.is_whole) return cutout;

    uvec3 vertices = uvec3_table[nonuniformEXT(mesh.storage)].at[mesh.triangles + hit.triangle];
    Projector projector = make_projector(view, 0, instance);
    mat3 corners;
    vec3 alphas = vec3(materials[instance.material].alpha);
    [[unroll]] for (int i = 0; i < 3; i++) {
        corners[i] = project(projector, vec3_table[nonuniformEXT(mesh.storage)].at[mesh.positions + vertices[i]]).xyw;
        if (mesh.colors != NONE) alphas[i] *= vec4_table[nonuniformEXT(mesh.storage)].at[mesh.colors + vertices[i]].a;
    }
    precise vec3 u = corners[1] - corners[0], v = corners[2] - corners[0];
    const vec3 PER_PIXEL = vec3(1.0 / CLIP_UNIT, 1.0 / CLIP_UNIT, 1.0);
    cutout.planes = mat3(precise_cross(v, corners[0]) * PER_PIXEL, precise_cross(corners[0], u) * PER_PIXEL, precise_cross(u, v) * PER_PIXEL);
    cutout.alphas = vec3(alphas.x, alphas.yz - alphas.x);
    cutout.is_textured = has_texture(instance.material, TEXTURE_ALBEDO);
    if (cutout.is_textured) {
        cutout.use = details[instance.material].textures[TEXTURE_ALBEDO];
        cutout.uvs = uv_corners(mesh, vertices, cutout.use.uv_set);
    }
    return cutout;
}

bool is_cut_away(Cutout cutout, vec2 at) {
    if (cutout.is_whole) return false;
    mat3 steps = transpose(cutout.planes);
    precise vec3 values = fma(steps[0], at.xxx, fma(steps[1], at.yyy, steps[2]));
    precise vec2 weights = values.xy / values.z;
    precise float alpha = fma(cutout.alphas.y, weights.x, fma(cutout.alphas.z, weights.y, cutout.alphas.x));
    if (cutout.is_textured) {
        vec2 dx = (steps[0].xy - weights * steps[0].z) / values.z, dy = (steps[1].xy - weights * steps[1].z) / values.z;
        alpha *= sample_use(cutout.use, cutout.uvs, mat3x2(weights, dx, dy), vec4(0.0)).a;
    }
    return alpha < cutout.cutoff;
}
