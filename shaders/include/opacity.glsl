// Evaluates single textures and the opacity of a material at a point, for rays and shadow maps, which do not need the
// whole surface.

// Samples the finest mip level, at the barycentrics of corners 1 and 2. Returns white if the material has no such
// texture.
vec4 texel_at(uint material, uint which, Mesh mesh, uvec3 vertices, vec2 barycentrics, vec4 pending) {
    if (!has_texture(material, which)) return vec4(1.0);
    TextureUse use = details[material].textures[which];
    uint image = texture_slots[use.slot].image;
    if (image == NONE) return pending;
    vec2 uv = transformed_corners(use, uv_corners(mesh, vertices, use.uv_set)) * vec3(1.0, barycentrics);
    return textureLod(SAMPLED(image, use.filtering), uv, 0.0);
}

// Alpha is the opacity. It is 0 or 1 unless the material blends.
vec4 albedo_at(uint material, Mesh mesh, uvec3 vertices, vec2 barycentrics) {
    vec4 albedo = vec4(materials[material].albedo, materials[material].alpha);
    albedo *= texel_at(material, TEXTURE_ALBEDO, mesh, vertices, barycentrics, vec4(0.0));
    if (mesh.colors != NONE) {
        vec3 corner_weights = vec3(1.0 - barycentrics.x - barycentrics.y, barycentrics);
        vec4 vertex_color = vec4(0.0);
        [[unroll]] for (int i = 0; i < 3; i++) {
            vertex_color += ARRAY(vec4_table, mesh.storage)[mesh.colors + vertices[i]] * corner_weights[i];
        }
        albedo *= clamp(vertex_color, 0.0, 1.0);
    }
    if ((materials[material].flags & MATERIAL_BLENDS) == 0) albedo.a = step(materials[material].cutoff, albedo.a);
    return albedo;
}

bool has_volume(uint material) {
    return (materials[material].flags & MATERIAL_TRANSMITS) != 0 && details[material].thickness > 0.0;
}

// Whether only one side of a translucent surface counts. A camera sees one layer of it, so light passes one too.
bool is_single_layer(uint material) {
    return (materials[material].flags & MATERIAL_DOUBLE_SIDED) == 0 && !has_volume(material);
}

// The fraction of light that a transmissive material passes straight on, where it is fully there. A solid tints the
// light at only one of the two surfaces that it crosses.
vec3 transmittance_at(uint slot, Mesh mesh, uvec3 vertices, vec2 barycentrics, bool faces_light) {
    uint material = INSTANCE_AT(slot).material;
    float contrast = (details[material].ior - 1.0) / (details[material].ior + 1.0);
    vec3 passed = vec3(details[material].transmission * (1.0 - contrast * contrast * details[material].specular));
    float metallic = materials[material].metallic;
    metallic *= texel_at(material, TEXTURE_METALLIC_ROUGHNESS, mesh, vertices, barycentrics, vec4(0.0)).b;
    passed *= (1.0 - metallic) * texel_at(material, TEXTURE_TRANSMISSION, mesh, vertices, barycentrics, vec4(0.0)).r;
    if (faces_light && has_volume(material)) return passed;
    float metres = details[material].thickness * length(INSTANCE_AT(slot).x_axis);
    return passed * albedo_at(material, mesh, vertices, barycentrics).rgb * exp(-details[material].absorption * metres);
}
