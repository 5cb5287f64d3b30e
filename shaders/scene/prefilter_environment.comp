#version 460
// Prefilters an environment map for image-based lighting (IBL), one level in each dispatch, and the wide ones together.
// As in the split sum (Karis 2013, "Real Shading in Unreal Engine 4"), it convolves the panorama with a GGX lobe that
// is seen head on. The last level uses a cosine lobe, for diffuse light.

#include "include/common.glsl"
#include "include/noise.glsl"
#include "include/panoramas.glsl"

layout(local_size_x = TILE, local_size_y = TILE) in;

#pragma host begin
struct PrefilterConstants {
    uint panorama;
    uint blurred;
    uint first_level_size;
    uint level;
};
#pragma host end
PUSH_CONSTANTS(PrefilterConstants);

IMAGE_TABLE(writeonly, rgba16f, blurred_images);

#define PANORAMA SAMPLED(constants.panorama, PANORAMA_SAMPLER)

float ggx_distribution(float cosine_squared, float alpha) {
    float denominator = 1.0 + cosine_squared * (alpha * alpha - 1.0);
    return alpha * alpha / (PI * denominator * denominator);
}

// The rest of the lobe besides its distribution, for light at this cosine: the masking term, up to a constant.
float weight_of(float cosine, float alpha) {
    return cosine / (cosine + sqrt(mix(cosine * cosine, 1.0, alpha * alpha)));
}

// Filtered importance sampling (Křivánek and Colbert 2008): each sample of the lobe reads the mip level whose texels
// are as far apart as the samples are there.
vec4 sampled_sum(vec3 normal, float alpha) {
    uint count = 64u << constants.level;
    vec3 right = normalize(cross(abs(normal.y) < 0.999 ? vec3(0.0, 1.0, 0.0) : vec3(1.0, 0.0, 0.0), normal));
    mat3 frame = mat3(right, cross(normal, right), normal);
    float texel_angle = PI / float(textureSize(TEXTURE(constants.panorama), 0).y);
    vec4 sum = vec4(0.0);
    for (uint i = 0; i < count; i++) {
        float quantile = (float(i) + 0.5) / float(count);
        float azimuth = to_unit_float(i * GOLDEN_RATIO) * 2.0 * PI;
        float halfway_squared = (1.0 - quantile) / (1.0 + (alpha * alpha - 1.0) * quantile);
        float cosine = 2.0 * halfway_squared - 1.0;
        if (cosine <= 0.0) break;
        vec3 direction = frame * vec3(vec2(cos(azimuth), sin(azimuth)) * sqrt(1.0 - cosine * cosine), cosine);
        float spacing = inversesqrt(float(count) * ggx_distribution(halfway_squared, alpha) / 4.0);
        vec3 radiance = textureLod(PANORAMA, panorama_uv(direction), log2(spacing / texel_angle) + 0.5).rgb;
        sum += vec4(radiance, 1.0) * weight_of(cosine, alpha);
    }
    return sum;
}

void store(uint level, uvec2 texel, vec4 sum) {
    ivec2 in_atlas = ivec2(texel.x + level_span(level, constants.first_level_size).x, texel.y);
    imageStore(IMAGE(blurred_images, constants.blurred), in_atlas, vec4(clamp_to_half(sum.rgb / sum.a), 1.0));
}

// A wide lobe sums every texel of a small mip level instead, since sampling would turn a sun into blotches. The wide levels
// have one size, so each texel is read once for all of them.
void store_wide_levels(vec3 normal, uvec2 texel) {
    const ivec2 SIZE = ivec2(64, 32);
    const uint COUNT = ENVIRONMENT_LEVELS - FIRST_WIDE_LEVEL;
    int mip_level = findMSB(textureSize(TEXTURE(constants.panorama), 0).x / SIZE.x);
    vec4 sums[COUNT];
    [[unroll]] for (uint i = 0; i < COUNT; i++) sums[i] = vec4(0.0);
    for (int index = 0; index < SIZE.x * SIZE.y; index++) {
        ivec2 source = ivec2(index % SIZE.x, index / SIZE.x);
        vec3 direction = panorama_direction((vec2(source) + 0.5) / vec2(SIZE));
        float cosine = dot(direction, normal);
        if (cosine <= 0.0) continue;
        vec4 light = vec4(texelFetch(TEXTURE(constants.panorama), source, mip_level).rgb, 1.0) * length(direction.xz);
        [[unroll]] for (uint i = 0; i < COUNT; i++) {
            float alpha = level_alpha(float(FIRST_WIDE_LEVEL + i));
            bool is_diffuse = FIRST_WIDE_LEVEL + i == DIFFUSE_LEVEL;
            sums[i] += light * (is_diffuse ? cosine : ggx_distribution(0.5 + 0.5 * cosine, alpha) * weight_of(cosine, alpha));
        }
    }
    [[unroll]] for (uint i = 0; i < COUNT; i++) store(FIRST_WIDE_LEVEL + i, texel, sums[i]);
}

void main() {
    uint size = level_span(constants.level, constants.first_level_size).y;
    uvec2 texel = gl_GlobalInvocationID.xy;
    if (any(greaterThanEqual(texel, uvec2(size)))) return;
    vec3 normal = octahedral_decode(vec2(texel) / float(size - 1) * 2.0 - 1.0);
    if (constants.level == FIRST_WIDE_LEVEL) store_wide_levels(normal, texel);
    else store(constants.level, texel, sampled_sum(normal, level_alpha(float(constants.level))));
}
