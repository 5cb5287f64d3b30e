// The colour helpers that FXAA and TAA share. The pass declares `ViewImage color` in its constants.

IMAGE_TABLE(readwrite, rgba16f, half_images);

ivec2 size_of(uint view) {
    return ivec2(region_of(view).width, region_of(view).rows.y);
}

// Pre-exposed, with coverage in alpha. Outside the view, the nearest edge pixel is repeated.
vec4 color_at(uint view, ivec2 pixel) {
    return imageLoad(IMAGE(half_images, view_image(constants.color, view)), clamp(pixel, ivec2(0), size_of(view) - 1));
}

// A reversible tone map. Blending these keeps one very bright sample from taking over its pixel.
vec4 compressed(vec4 color) {
    return vec4(color.rgb / (1.0 + max_of(color.rgb)), color.a);
}

vec4 expanded(vec4 color) {
    return rounded_to_half(vec4(color.rgb / max(1.0 - max_of(color.rgb), 1e-5), color.a > 0.999 ? 1.0 : color.a));
}
