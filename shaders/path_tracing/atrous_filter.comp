#version 460
#pragma listed_by_pass
// The spatial half of the denoiser: one pass of an edge-avoiding à-trous wavelet filter (Dammertz et al. 2010), guided
// by variance as in SVGF (Schied et al. 2017, "Spatiotemporal Variance-Guided Filtering").
//
// It mixes pixels of the same surface, as far as they differ by no more than their noise. The last pass multiplies the
// light by the albedos again, and adds it to the radiance.

#include "include/common.glsl"
#include "path_tracing/paths.glsl"

layout(local_size_x = TILE, local_size_y = TILE) in;

IMAGE_TABLE(readwrite, rgba16f, half_images);
IMAGE_TABLE(readonly, rgba32f, float_images);

// The difference in luminance, in standard errors, at which a neighbour's weight falls to 1/e.
const float TOLERANCE = 3.0;

struct Sum {
    vec3 light;
    float variance;
    float weight;
};

// Adds a tap. The weight depends on both pixels' noise and so is symmetric: a rare bright sample gives its neighbours
// as much as it loses, and energy is conserved.
void add_tap(inout Sum sum, vec4 own, vec4 other, float weight) {
    float noise = TOLERANCE * length(vec2(own.a, other.a)) + 1e-9;
    weight *= exp(-abs(luminance(own.rgb - other.rgb)) / noise);
    sum.light += other.rgb * weight;
    sum.variance += other.a * other.a * weight * weight;
    sum.weight += weight;
}

vec4 mean_of(Sum sum) {
    return vec4(rounded_to_half(sum.light / sum.weight), sqrt(sum.variance) / sum.weight);
}

void main() {
    uint view = dispatch.view;
    ivec2 pixel = ivec2(gl_GlobalInvocationID.xy) + ivec2(0, views[view].rows.x);
    ivec2 first = ivec2(0, views[view].rows.x);
    ivec2 end = ivec2(raster_views[view].size.x, views[view].rows.y);
    if (any(greaterThanEqual(pixel, end))) return;
    Signals from = TRACE.filtered[constants.step % 2];
    Signals to = TRACE.filtered[1 - constants.step % 2];
    bool is_last = constants.step + 1 == ATROUS_PASSES;
    vec4 guide = imageLoad(IMAGE(float_images, TRACE.now.guide), pixel);
    if (guide.xyz == vec3(0.0)) {
        if (is_last) imageStore(IMAGE(half_images, to.diffuse), pixel, vec4(0.0));
        return;
    }

    int stride = 1 << constants.step;
    float roughness = length(guide.xyz) - 1.0;
    float alpha = roughness * roughness;
    vec3 normal = normalize(guide.xyz);
    vec3 position = ray_origin(view, vec2(pixel)) + ray_direction(view, vec2(pixel)) * guide.w;
    vec4 sample_counts = imageLoad(IMAGE(half_images, TRACE.now.sample_counts), pixel);
    // A reflection is blurred no further than its lobe blurs it, and a little more while it has few samples.
    float pixel_angle = length(views[view].origin_dy / max(abs(guide.w), 1e-20) + views[view].direction_dy);
    float glossy_radius = alpha * sample_counts.z / pixel_angle + 6.0 * inversesqrt(sample_counts.y);
    float glossy_falloff = clamp(glossy_radius / float(stride) - 0.5, 0.0, 1.0);
    float sharpness = 1.0 / (alpha * alpha + 0.002 + 0.02 / sample_counts.y);

    vec4 own_diffuse = imageLoad(IMAGE(half_images, from.diffuse), pixel);
    vec4 own_glossy = imageLoad(IMAGE(half_images, from.glossy), pixel);
    Sum diffuse = Sum(own_diffuse.rgb, own_diffuse.a * own_diffuse.a, 1.0);
    Sum glossy = Sum(own_glossy.rgb, own_glossy.a * own_glossy.a, 1.0);
    for (int tap = 0; tap < 9; tap++) {
        ivec2 offset = ivec2(tap % 3, tap / 3) - 1;
        ivec2 other = pixel + offset * stride;
        if (tap == 4 || any(lessThan(other, first)) || any(greaterThanEqual(other, end))) continue;
        vec4 other_guide = imageLoad(IMAGE(float_images, TRACE.now.guide), other);
        if (other_guide.xyz == vec3(0.0)) continue;
        float other_length = length(other_guide.xyz);
        float normal_difference = 1.0 - dot(normal, other_guide.xyz) / other_length;
        vec3 between = ray_origin(view, vec2(other)) + ray_direction(view, vec2(other)) * other_guide.w - position;
        // Stop at steps in depth. On a plane or a sphere, the line between two points is perpendicular to the sum of
        // their normals.
        float off_surface = abs(dot(normalize_or(between, vec3(0.0)), normal + other_guide.xyz / other_length));
        float weight = (offset.x != 0 && offset.y != 0 ? 0.45 : 0.67) * clamp(1.5 - off_surface * 3.0, 0.0, 1.0);
        if (weight == 0.0) continue;
        add_tap(diffuse, own_diffuse, imageLoad(IMAGE(half_images, from.diffuse), other),
            weight * exp(-normal_difference * 24.0));
        float glossy_weight =
            glossy_falloff * exp(-normal_difference * (sharpness + 24.0) - 10.0 * abs(other_length - 1.0 - roughness));
        add_tap(glossy, own_glossy, imageLoad(IMAGE(half_images, from.glossy), other), weight * glossy_weight);
    }

    if (!is_last) {
        imageStore(IMAGE(half_images, to.diffuse), pixel, mean_of(diffuse));
        imageStore(IMAGE(half_images, to.glossy), pixel, mean_of(glossy));
        return;
    }
    vec3 diffuse_albedo = imageLoad(IMAGE(half_images, TRACE.albedos.diffuse), pixel).rgb;
    vec3 glossy_albedo = imageLoad(IMAGE(half_images, TRACE.albedos.glossy), pixel).rgb;
    vec3 reflected = diffuse_albedo * diffuse.light / diffuse.weight + glossy_albedo * glossy.light / glossy.weight;
    vec4 radiance = imageLoad(IMAGE(half_images, view_image(constants.color, view)), pixel);
    imageStore(IMAGE(half_images, view_image(constants.color, view)), pixel,
        vec4(rounded_to_half(radiance.rgb + reflected), radiance.a));
    // Keep the mean light for each unit of albedo, which translucent surfaces in front of this pixel are lit with.
    vec2 albedos = vec2(max_of(diffuse_albedo), max_of(glossy_albedo)) + 1e-9;
    vec3 mean_light =
        mix(diffuse.light / diffuse.weight, glossy.light / glossy.weight, albedos.y / (albedos.x + albedos.y));
    imageStore(IMAGE(half_images, to.diffuse), pixel, vec4(mean_light, 1.0));
}
