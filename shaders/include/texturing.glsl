// Applies a material's textures to a surface and, with EXTENDED, its glTF material extensions.

struct Texturing {
    uint material;
    uint textures; // a bit for each TEXTURE_* that the material has
    mat3x2 barycentrics; // of corners 1 and 2, and their derivatives in x and y
    mat3x2 first_uvs;
    mat3x2 second_uvs;
    mat3 frame; // the tangent frame (TBN), on the side that is seen
};

bool uses(Texturing t, uint which) {
    return (t.textures & (1u << which)) != 0;
}

// Returns white if the material has no such texture, and `pending` if that has not been uploaded yet.
vec4 texture_of(Texturing t, uint which, vec4 pending) {
    if (!uses(t, which)) return vec4(1.0);
    uint bits = details[t.material].textures[which].bits;
    TextureUse use = untransformed_use(bits);
    mat3x2 corners = use.uv_set == 0 ? t.first_uvs : t.second_uvs;
    if ((bits & USE_HAS_TRANSFORM) != 0) corners = transformed_corners(texture_use(t.material, which), corners);
    mat3x2 barycentrics = t.barycentrics;
    if (DITHERS_MIP_LEVELS && mip_dither > 0.0) {
        uint filtering = details[t.material].textures[which].single_level_filtering;
        float scale = filtering == NONE ? 1.0 : mip_dither;
        use.filtering = filtering == NONE ? use.filtering : filtering;
        barycentrics = mat3x2(barycentrics[0], barycentrics[1] * scale, barycentrics[2] * scale);
    }
    return sample_use(use, corners, barycentrics, pending);
}

// Without an authored tangent, the frame follows the UVs that the normal map uses.
mat3 tangent_frame(Texturing texturing, vec4 authored, Triangle t, vec3 normal) {
    vec3 right = authored.xyz;
    float side = authored.w;
    if (right == vec3(0.0)) {
        uint material = texturing.material;
        bool is_second = uses(texturing, TEXTURE_NORMAL) && texture_use(material, TEXTURE_NORMAL).uv_set != 0;
        mat3x2 uvs = is_second ? texturing.second_uvs : texturing.first_uvs;
        float orientation = sign(determinant(mat2(uvs[1], uvs[2])));
        right = (t.u * uvs[2].y - t.v * uvs[1].y) * orientation;
        side = dot(cross(normal, right), (t.u * uvs[2].x - t.v * uvs[1].x) * orientation);
    }
    right = normalize_or(right - normal * dot(right, normal), vec3(0.0));
    return mat3(right, cross(normal, right) * (side < 0.0 ? -1.0 : 1.0), normal);
}

vec3 mapped_normal(Texturing t, uint which, float scale) {
    if (!uses(t, which)) return t.frame[2];
    vec3 tilt = texture_of(t, which, vec4(0.5, 0.5, 1.0, 1.0)).xyz * 2.0 - 1.0;
    return normalize_or(t.frame * vec3(tilt.xy * scale, tilt.z), t.frame[2]);
}

// Ordinary mipmaps average in the colours of transparent texels, which are never seen from close by. Returns the colour
// of a minified albedo sample without them.
vec3 visible_albedo(Texturing t, vec4 albedo) {
    TextureUse use = texture_use(t.material, TEXTURE_ALBEDO);
    uint image = texture_slots[use.slot].premultiplied;
    if (image == NONE) return albedo.rgb;
    mat3x2 uvs = uvs_at(transformed_corners(use, use.uv_set == 0 ? t.first_uvs : t.second_uvs), t.barycentrics);
    vec4 premultiplied = textureGrad(SAMPLED(image, use.filtering), uvs[0], uvs[1], uvs[2]);
    if (premultiplied.a < 1.0 / 512.0) return albedo.rgb;
    // That image has half the size, so it is used only where the other is no sharper or is tainted.
    float minified = clamp(2.0 * texels_per_pixel(image, uvs) - 1.0, 0.0, 1.0);
    return mix(albedo.rgb, min(premultiplied.rgb / premultiplied.a, 1.0), minified * min(16.0 * (1.0 - albedo.a), 1.0));
}

void apply_textures(Texturing t, inout Surface s) {
    vec4 albedo = texture_of(t, TEXTURE_ALBEDO, vec4(0.5, 0.5, 0.5, 0.0));
    if (albedo.a < 1.0 && materials[t.material].cutoff > 0.0) albedo.rgb = visible_albedo(t, albedo);
    vec4 packed = texture_of(t, TEXTURE_METALLIC_ROUGHNESS, vec4(0.0, 1.0, 0.0, 1.0));
    s.albedo *= albedo.rgb;
    s.alpha *= albedo.a;
    s.roughness *= packed.g;
    s.metallic *= packed.b;
    s.emission *= texture_of(t, TEXTURE_EMISSIVE, vec4(0.0)).rgb;
    if (uses(t, TEXTURE_OCCLUSION)) {
        s.occlusion += details[t.material].occlusion_strength * (texture_of(t, TEXTURE_OCCLUSION, vec4(1.0)).r - 1.0);
    }
    s.normal = mapped_normal(t, TEXTURE_NORMAL, uses(t, TEXTURE_NORMAL) ? details[t.material].normal_scale : 1.0);
}

#ifdef EXTENDED
#include "include/thin_film.glsl"

void apply_extensions(Texturing t, mat3 linear, inout Surface s) {
    #define DETAIL details[t.material]
    const vec4 WHITE = vec4(1.0);
    const vec4 BLACK = vec4(0.0);

    vec4 specular_color = texture_of(t, TEXTURE_SPECULAR_COLOR, BLACK);
    if ((materials[t.material].flags & MATERIAL_GLOSSINESS) != 0) {
        s.roughness = 1.0 - (1.0 - s.roughness) * specular_color.a;
    }
    s.ior = DETAIL.ior;
    float contrast = (s.ior - 1.0) / (s.ior + 1.0);
    s.f0 = min(contrast * contrast * DETAIL.specular_color * specular_color.rgb, 1.0);
    s.specular = DETAIL.specular * texture_of(t, TEXTURE_SPECULAR, WHITE).a;

    s.coat = DETAIL.coat * texture_of(t, TEXTURE_COAT, BLACK).r;
    s.coat_roughness = DETAIL.coat_roughness * texture_of(t, TEXTURE_COAT_ROUGHNESS, WHITE).g;
    s.coat_normal = mapped_normal(t, TEXTURE_COAT_NORMAL, DETAIL.coat_normal_scale);

    s.sheen_color = DETAIL.sheen_color * texture_of(t, TEXTURE_SHEEN_COLOR, BLACK).rgb;
    s.sheen_roughness = max(DETAIL.sheen_roughness * texture_of(t, TEXTURE_SHEEN_ROUGHNESS, WHITE).a, 0.1);

    s.transmission = DETAIL.transmission * texture_of(t, TEXTURE_TRANSMISSION, BLACK).r;
    mat3 rows = transpose(linear);
    vec3 axis_scales = vec3(length(rows[0]), length(rows[1]), length(rows[2]));
    s.thickness = axis_scales * DETAIL.thickness * texture_of(t, TEXTURE_THICKNESS, WHITE).g;

    float film_mix = texture_of(t, TEXTURE_FILM_THICKNESS, WHITE).g;
    float nanometres = mix(DETAIL.film_thickness.x, DETAIL.film_thickness.y, film_mix);
    s.film = nanometres > 0.0 ? DETAIL.film * texture_of(t, TEXTURE_FILM, BLACK).r : 0.0;
    s.film_reflectance = vec3(0.0);
    if (s.film > 0.0) {
        vec3 base = mix(s.f0 * s.specular, s.albedo, s.metallic);
        s.film_reflectance = thin_film(abs(dot(s.normal, s.to_eye)), DETAIL.film_ior, nanometres, base);
    }

    vec2 rotation = DETAIL.anisotropy_direction;
    vec3 anisotropy_texel =
        uses(t, TEXTURE_ANISOTROPY) ? texture_of(t, TEXTURE_ANISOTROPY, BLACK).rgb : vec3(1.0, 0.5, 1.0);
    vec3 direction = t.frame * vec3(mat2(rotation, -rotation.y, rotation.x) * (anisotropy_texel.xy * 2.0 - 1.0), 0.0);
    s.anisotropy_direction = normalize_or(direction - s.normal * dot(direction, s.normal), vec3(0.0));
    s.anisotropy = s.anisotropy_direction == vec3(0.0) ? 0.0 : DETAIL.anisotropy * anisotropy_texel.b;
    #undef DETAIL
}
#endif
