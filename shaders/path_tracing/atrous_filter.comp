#version 460
#pragma listed_by_pass
#pragma variant UNIFORM_TABLES
// The spatial half of the denoiser: one pass of an edge-avoiding à-trous wavelet filter (Dammertz et al. 2010), guided
// by variance as in SVGF (Schied et al. 2017, "Spatiotemporal Variance-Guided Filtering").
//
// It mixes pixels of the same surface, as far as they differ by no more than their noise. The last pass multiplies the
// light by the albedos again, and adds it to the radiance.

#include "include/common.glsl"
#include "include/octahedral.glsl"
#include "path_tracing/paths.glsl"
#include "path_tracing/guide.glsl"

layout(local_size_x = TILE, local_size_y = TILE) in;

IMAGE_TABLE(readwrite, rgba16f, half_images);

// The difference in luminance, in standard errors, at which a neighbour's weight falls to 1/e.
const float TOLERANCE = 3.0;
// From this pass on, a tap counts only if the one opposite it is on the surface too. Near an edge, taps on one side alone would
// flatten a gradient, such as the darkening towards a corner. The passes before it remove most of the noise there.
const uint FIRST_PAIRED_PASS = 2;
// Normals that differ by more than this, as one minus their cosine, are on two sides of a crease.
const float CREASE = 0.3;

struct Sum {
    vec3 light;
    float variance;
    float weight;
};

// The pixel that is filtered.
struct Center {
    ivec2 pixel;
    Guide guide;
    // Its ray, and how that changes from one tap to the next. Lengths are in units of its depth, which keeps their squares in range.
    float per_metre;
    vec3 direction;
    mat2x3 origin_steps;
    mat2x3 direction_steps;
};

struct Tap {
    mat2x4 light;
    float continuity; // 1 on the centre's surface, and 0 across a step in depth or where there is no surface
    float normal_difference;
    float roughness_difference;
};

// Adds a tap. The weight depends on both pixels' noise and so is symmetric: a rare bright sample gives its neighbours
// as much as it loses, and energy is conserved.
void add_tap(inout Sum sum, vec4 own, vec4 other, float weight, float dissimilarity) {
    float inverse_noise = inversesqrt(own.a * own.a + other.a * other.a + 1e-19) / TOLERANCE;
    weight *= exp(-abs(luminance(own.rgb - other.rgb)) * inverse_noise - dissimilarity);
    sum.light += other.rgb * weight;
    sum.variance += other.a * other.a * weight * weight;
    sum.weight += weight;
}

// The paths have ended, so their buffer has room for the results of two passes, which are written in turn.
#define FILTERED(step, pixel) ARRAY(plane_table, constants.paths)[(step) % 2 * pixel_count + shaded_index(pixel)]
uint pixel_count;

uvec2 pack_mean(Sum sum) {
    vec4 mean = rounded_to_half(vec4(sum.light, sqrt(sum.variance)) / sum.weight);
    return uvec2(packHalf2x16(mean.rg), packHalf2x16(mean.ba));
}

// Replaces a history's root mean square with the standard error of its mean. A few samples underestimate that, so a single one
// is assumed to be off by its own value.
vec4 with_standard_error(vec4 history, float count) {
    float brightness = luminance(history.rgb);
    return vec4(history.rgb, sqrt(max(history.a * history.a - brightness * brightness * (1.0 - 1.0 / count), 0.0) / count));
}

// The diffuse and the glossy light that this pass filters, each with its standard error in alpha.
mat2x4 load_light(ivec2 pixel, Guide guide) {
    if (constants.step == 0) {
        return mat2x4(
            with_standard_error(imageLoad(IMAGE(half_images, TRACE.now.diffuse), pixel), guide.sample_counts.x),
            with_standard_error(imageLoad(IMAGE(half_images, TRACE.now.glossy), pixel), guide.sample_counts.y));
    }
    uvec4 words = FILTERED(constants.step - 1, pixel);
    return mat2x4(unpackHalf2x16(words.x), unpackHalf2x16(words.y), unpackHalf2x16(words.z), unpackHalf2x16(words.w));
}

// `offset` counts taps. The rows that are filtered lie between the pixels `first` and `end`.
Tap load_tap(Center center, ivec2 offset, ivec2 first, ivec2 end) {
    ivec2 wanted = center.pixel + offset * (1 << constants.step);
    ivec2 at = clamp(wanted, first, end - 1);
    Guide own = center.guide;
    Guide other = load_guide(TRACE.now.guide, at);
    vec3 between = center.direction * ((other.depth - own.depth) * center.per_metre) + center.origin_steps * vec2(offset);
    between += center.direction_steps * vec2(offset) * (other.depth * center.per_metre);
    // On a plane or a sphere, the line between two points is perpendicular to the sum of their normals.
    float off_surface = abs(dot(between, own.normal + other.normal)) * inversesqrt(dot(between, between) + 1e-36);
    float continuity = other.has_surface && at == wanted ? clamp(1.5 - off_surface * 3.0, 0.0, 1.0) : 0.0;
    return Tap(load_light(at, other), continuity, 1.0 - dot(own.normal, other.normal), abs(other.roughness - own.roughness));
}

void main() {
    uint view = dispatch.view;
    ivec2 pixel = ivec2(gl_GlobalInvocationID.xy) + ivec2(0, VIEW(view).rows.x);
    ivec2 first = ivec2(0, VIEW(view).rows.x);
    ivec2 end = ivec2(raster_views[view].size.x, VIEW(view).rows.y);
    if (any(greaterThanEqual(pixel, end))) return;
    pixel_count = uint(end.x * (end.y - first.y));
    bool is_last = constants.step + 1 == ATROUS_PASSES;
    bool keeps_light = is_last && TRACE.reflected_light != NONE;
    Guide guide = load_guide(TRACE.now.guide, pixel);
    if (!guide.has_surface) {
        if (keeps_light) imageStore(IMAGE(half_images, TRACE.reflected_light), pixel, vec4(0.0));
        return;
    }

    int stride = 1 << constants.step;
    float alpha = guide.roughness * guide.roughness;
    float per_metre = 1.0 / max(abs(guide.depth), 1e-20);
    vec3 direction = ray_direction(view, vec2(pixel));
    mat2x3 origin_steps = mat2x3(VIEW(view).origin_dx, VIEW(view).origin_dy) * (float(stride) * per_metre);
    mat2x3 direction_steps = mat2x3(VIEW(view).direction_dx, VIEW(view).direction_dy) * float(stride);
    Center center = Center(pixel, guide, per_metre, direction, origin_steps, direction_steps);
    // A reflection is blurred no further than its lobe blurs it, and a little more while it has few samples.
    float pixel_angle = length(VIEW(view).origin_dy * per_metre + VIEW(view).direction_dy);
    float glossy_radius = alpha * guide.virtual_depth / pixel_angle + 6.0 * inversesqrt(guide.sample_counts.y);
    float glossy_falloff = clamp(glossy_radius / float(stride) - 0.5, 0.0, 1.0);
    float sharpness = 1.0 / (alpha * alpha + 0.002 + 0.02 / guide.sample_counts.y);

    mat2x4 own = load_light(pixel, guide);
    Sum diffuse = Sum(own[0].rgb, own[0].a * own[0].a, 1.0);
    Sum glossy = Sum(own[1].rgb, own[1].a * own[1].a, 1.0);
    // No load waits for a test of another, so a GPU has several in flight at once.
    [[unroll]] for (int pair = 0; pair < 4; pair++) {
        ivec2 offset = ivec2(pair % 3, pair / 3) - 1;
        Tap taps[2] = Tap[](load_tap(center, offset, first, end), load_tap(center, -offset, first, end));
        [[unroll]] for (int side = 0; side < 2; side++) {
            Tap tap = taps[side];
            Tap opposite = taps[1 - side];
            float weight = (offset.x != 0 && offset.y != 0 ? 0.45 : 0.67) * tap.continuity;
            if (constants.step >= FIRST_PAIRED_PASS) weight *= opposite.normal_difference < CREASE ? opposite.continuity : 0.0;
            if (weight == 0.0) continue;
            add_tap(diffuse, own[0], tap.light[0], weight, tap.normal_difference * 24.0);
            float glossy_difference = tap.normal_difference * (sharpness + 24.0) + 10.0 * tap.roughness_difference;
            add_tap(glossy, own[1], tap.light[1], weight * glossy_falloff, glossy_difference);
        }
    }

    if (!is_last) {
        FILTERED(constants.step, pixel) = uvec4(pack_mean(diffuse), pack_mean(glossy));
        return;
    }
    vec3 diffuse_albedo = unpack_albedo(ALBEDOS(pixel).x);
    vec3 glossy_albedo = unpack_albedo(ALBEDOS(pixel).y);
    vec3 reflected = diffuse_albedo * diffuse.light / diffuse.weight + glossy_albedo * glossy.light / glossy.weight;
    uint color = view_image(constants.color, view);
    vec4 radiance = imageLoad(IMAGE(half_images, color), pixel);
    imageStore(IMAGE(half_images, color), pixel, vec4(rounded_to_half(radiance.rgb + reflected), radiance.a));
    if (!keeps_light) return;

    // Keep the mean light for each unit of albedo, which translucent surfaces in front of this pixel are lit with.
    vec2 albedos = vec2(max_of(diffuse_albedo), max_of(glossy_albedo)) + 1e-9;
    vec3 mean_light =
        mix(diffuse.light / diffuse.weight, glossy.light / glossy.weight, albedos.y / (albedos.x + albedos.y));
    imageStore(IMAGE(half_images, TRACE.reflected_light), pixel, vec4(mean_light, 1.0));
}
