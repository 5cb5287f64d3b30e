// Evaluates single textures and the opacity of a material at a point, for rays and shadow maps, which do not need the
// whole surface. Only a material with a user's shader is evaluated whole.

#ifndef OPACITY_GLSL
#define OPACITY_GLSL

#include "include/textures.glsl"
#include "include/sections.glsl"

bool has_shader(uint material) {
    return (materials[material].flags & MATERIAL_HAS_SHADER) != 0;
}

#ifdef USER_CODE
#define TEXTURED
#include "include/material.glsl"

// `view` is a camera's raster view, or NONE for a shadow or a ray. `barycentrics` is as for uvs_at().
Surface shaded_point(uint view, Hit hit, mat3x2 barycentrics) {
    Instance instance = INSTANCE_AT(hit.slot);
    vec3 origin = view == NONE
        ? vec3(instance.cell - scene_state.eye_cell) * scene_state.cell_size + (instance.offset - scene_state.eye_offset)
        : relative_to(view, instance.cell, instance.offset, scene_state.cell_size);
    Primitive primitive = load_primitive(hit, instance, mat4x3(instance.x_axis, instance.y_axis, instance.z_axis, origin));
    Triangle t = make_triangle(primitive.transform, primitive.corners, true, vec3(0.0));
    Surface s;
    s.barycentrics = vec3(1.0 - barycentrics[0].x - barycentrics[0].y, barycentrics[0]);
    s.position = t.start + mat2x3(t.u, t.v) * barycentrics[0];
    bool is_parallel = view != NONE && (raster_views[view].flags & VIEW_ORTHOGRAPHIC) != 0;
    s.to_eye = is_parallel ? -raster_views[view].forward : normalize_or(-s.position, t.normal);
    evaluate_material(primitive, t, mat2(barycentrics[1], barycentrics[2]), s);
    return s;
}
#endif

// The one rule for what alpha means. It gives a negative number where the surface is not drawn, and otherwise its opacity,
// which is 1 unless the material blends. The cutoff is negated for one that does.
float opacity_of(float alpha, float cutoff) {
    return alpha < abs(cutoff) ? -1.0 : cutoff < 0.0 ? min(alpha, 1.0) : 1.0;
}

float signed_cutoff(uint material, float cutoff) {
    return (materials[material].flags & MATERIAL_BLENDS) != 0 ? -cutoff : cutoff;
}

// Samples the finest mip level, at the barycentrics of corners 1 and 2. Returns white if the material has no such
// texture.
vec4 texel_at(uint material, uint which, Mesh mesh, uvec3 vertices, vec2 barycentrics, vec4 pending) {
    if (!has_texture(material, which)) return vec4(1.0);
    TextureUse use = texture_use(material, which);
    uint image = texture_slots[use.slot].image;
    if (image == NONE) return pending;
    vec2 uv = transformed_corners(use, uv_corners(mesh, vertices, use.uv_set)) * vec3(1.0, barycentrics);
    return textureLod(SAMPLED(image, use.filtering), uv, 0.0);
}

// Alpha is the opacity. It is 0 or 1 unless the material blends. A hit without a triangle leaves out any user's shader.
vec4 albedo_at(Hit hit, Mesh mesh, uvec3 vertices, vec2 barycentrics) {
    uint material = INSTANCE_AT(hit.slot).material;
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
#ifdef USER_CODE
    if (has_shader(material) && materials[material].coverage != COVERAGE_SOLID && hit.triangle != NONE) {
        Surface s = shaded_point(NONE, hit, mat3x2(barycentrics, vec2(0.0), vec2(0.0)));
        albedo = vec4(s.albedo, s.alpha);
    }
#endif
    return vec4(albedo.rgb, max(opacity_of(albedo.a, signed_cutoff(material, materials[material].cutoff)), 0.0));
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
vec3 transmittance_at(Hit hit, Mesh mesh, uvec3 vertices, vec2 barycentrics, bool faces_light) {
    uint material = INSTANCE_AT(hit.slot).material;
    float contrast = (details[material].ior - 1.0) / (details[material].ior + 1.0);
    vec3 passed = vec3(details[material].transmission * (1.0 - contrast * contrast * details[material].specular));
    float metallic = materials[material].metallic;
    metallic *= texel_at(material, TEXTURE_METALLIC_ROUGHNESS, mesh, vertices, barycentrics, vec4(0.0)).b;
    passed *= (1.0 - metallic) * texel_at(material, TEXTURE_TRANSMISSION, mesh, vertices, barycentrics, vec4(0.0)).r;
    if (faces_light && has_volume(material)) return passed;
    float metres = details[material].thickness * length(INSTANCE_AT(hit.slot).x_axis);
    return passed * albedo_at(hit, mesh, vertices, barycentrics).rgb * exp(-details[material].absorption * metres);
}

#endif
