// Samples the alpha of an albedo texture for a rasterised fragment. Include textures.glsl first.

#include "include/noise.glsl"

// The mean alpha over a pixel, for a blended surface. `uvs` holds the UV and its derivatives in x and y.
float filtered_alpha(uint image, uint filtering, mat3x2 uvs) {
    return textureLod(SAMPLED(image, filtering), uvs[0], log2(max(texels_per_pixel(image, uvs), 1e-6))).a;
}

// The alpha at one point of a pixel, for a cut-out.
//
// Comparing a filtered alpha with the cutoff would make thin things vanish with distance, and fill narrow gaps. So this
// samples the finest mip level, as rays do, and a cut-out covers as much as geometry of its shape would. Detail that is
// finer than a pixel would beat against the pixel grid, so there the point is moved at random within the pixel (Pharr et
// al. 2024, "Filtering After Shading with Stochastic Texture Filtering"). It stays within `uv_box`, the least and greatest
// UV of the triangle, and it is not moved across an outline, which would fray.
float point_sampled_alpha(uint image, uint filtering, mat3x2 uvs, vec4 uv_box, ivec2 noise_seed) {
    vec2 uv = uvs[0];
    float texels = texels_per_pixel(image, uvs);
    if (texels > 1.5) {
        uint bits = hash(hash(uint(noise_seed.x)) + uint(noise_seed.y));
        vec2 offset = (vec2(bits & 0xFFFF, bits >> 16) + 0.5) / 65536.0 - 0.5;
        vec2 moved = mat2(uvs[1], uvs[2]) * offset;
        vec2 probe = moved * (0.75 / length(offset));
        float ahead = textureLod(SAMPLED(image, filtering), uv + probe, log2(texels) + 0.5).a;
        float behind = textureLod(SAMPLED(image, filtering), uv - probe, log2(texels) + 0.5).a;
        moved = uv + moved * clamp(1.5 - 4.0 * abs(ahead - behind), 0.0, 1.0);
        if (all(greaterThanEqual(moved, uv_box.xy)) && all(lessThanEqual(moved, uv_box.zw))) uv = moved;
    }
    return textureLod(SAMPLED(image, filtering), uv, 0.0).a;
}

// `corners` is as uv_corners() returns them.
vec4 uv_box_of(mat3x2 corners) {
    return corners[0].xyxy + vec4(min(min(corners[1], corners[2]), 0.0), max(max(corners[1], corners[2]), 0.0));
}
