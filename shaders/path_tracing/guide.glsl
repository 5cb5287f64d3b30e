// What the denoiser knows of the surface in each pixel. Include paths.glsl and octahedral.glsl first.

UINT_IMAGE_TABLE(readwrite, rgba32ui, guide_images);
BUFFER_TABLE(readwrite, uvec2, albedo_table);

struct Guide {
    bool has_surface;
    float depth; // along the view's axis
    vec3 normal;
    float roughness;
    float virtual_depth; // how far behind the surface its reflection lies, as a share of the whole way from the eye
    vec2 sample_counts; // in the diffuse and in the glossy mean
};

Guide load_guide(uint image, ivec2 pixel) {
    uvec4 words = imageLoad(IMAGE(guide_images, image), pixel);
    vec3 normal = octahedral_decode(unpackSnorm2x16(words.y));
    vec2 fractions = unpackUnorm2x16(words.z);
    return Guide(words.y != 0, uintBitsToFloat(words.x), normal, fractions.x, fractions.y, unpackUnorm2x16(words.w) * 128.0);
}

void store_guide(ivec2 pixel, Guide guide) {
    uvec4 words = uvec4(
        floatBitsToUint(guide.depth),
        packSnorm2x16(octahedral_encode(guide.normal)) | 1,
        packUnorm2x16(vec2(guide.roughness, guide.virtual_depth)),
        packUnorm2x16(guide.sample_counts / 128.0));
    imageStore(IMAGE(guide_images, TRACE.now.guide), pixel, words);
}

void clear_guide(ivec2 pixel) {
    imageStore(IMAGE(guide_images, TRACE.now.guide), pixel, uvec4(0));
}

// Three mantissas of nine bits that share an exponent, for values up to 1.
uint pack_albedo(vec3 albedo) {
    albedo = min(clamp_to_half(albedo), 1.99);
    int exponent;
    frexp(max(max_of(albedo), 1e-8) * (512.0 / 511.0), exponent);
    uvec3 mantissas = uvec3(ldexp(albedo, ivec3(9 - exponent)) + 0.5);
    return mantissas.r | mantissas.g << 9 | mantissas.b << 18 | uint(exponent + 30) << 27;
}

vec3 unpack_albedo(uint packed) {
    return ldexp(vec3(uvec3(packed, packed >> 9, packed >> 18) & 511u), ivec3(int(packed >> 27) - 39));
}

#define ALBEDOS(pixel) ARRAY(albedo_table, TRACE.albedos)[shaded_index(pixel)]
