#version 460
#pragma listed_by_pass
#pragma variant UNIFORM_TABLES
// The temporal half of the denoiser, which follows SVGF (Schied et al. 2017, "Spatiotemporal Variance-Guided
// Filtering").
//
// It takes the light of a wave's finished paths. Light without noise, and all the light of a reference, is added
// straight to the radiance. The rest is blended into running means and variances, which are reprojected from the last
// subframe. atrous_filter.comp then filters those.

#include "include/common.glsl"
#include "path_tracing/paths.glsl"
#include "include/surface.glsl"
#include "include/previous_position.glsl"
#include "include/octahedral.glsl"
#include "path_tracing/guide.glsl"
#include "path_tracing/reprojection.glsl"

layout(local_size_x = PATH_WORKGROUP) in;

IMAGE_TABLE(readwrite, rgba16f, half_images);

// A mean of fewer samples gains more from the blur of bilinear resampling than it loses.
const float SHARP_HISTORY = 12.0;

// What a pixel of the last subframe must have shown to count as the same surface.
struct SurfaceMatch {
    vec3 normal;
    float depth;
    float tolerance;
};

struct History {
    vec4 mean;
    vec2 sample_counts;
    float virtual_depth;
};

// The weights of four texels in a row, for a point between the middle two.
vec4 catmull_rom_weights(float t) {
    float s = 1.0 - t;
    return vec4(-0.5 * t * s * s, 1.0 + t * t * (1.5 * t - 2.5), 1.0 + s * s * (1.5 * s - 2.5), -0.5 * t * t * s);
}

// Resampling a history bilinearly in every frame would blur it more and more. This is a bicubic filter without its four corner
// taps. The outer taps may be of other surfaces, so the result is kept within the range of the inner ones.
vec4 sharp_mean_at(uint view, uint image, vec2 at) {
    vec4 weights_x = catmull_rom_weights(fract(at.x));
    vec4 weights_y = catmull_rom_weights(fract(at.y));
    vec4 sum = vec4(0.0);
    float total = 0.0;
    vec4 least = vec4(3e38);
    vec4 greatest = vec4(0.0);
    [[unroll]] for (int tap = 0; tap < 16; tap++) {
        ivec2 offset = ivec2(tap % 4, tap / 4);
        bvec2 is_inner = equal((offset + 1) / 2, ivec2(1));
        if (!any(is_inner)) continue;
        ivec2 other = clamp(ivec2(floor(at)) + offset - 1, ivec2(0), raster_views[view].size - 1);
        vec4 mean = imageLoad(IMAGE(half_images, image), other);
        float weight = weights_x[offset.x] * weights_y[offset.y];
        sum += mean * weight;
        total += weight;
        if (all(is_inner)) least = min(least, mean);
        if (all(is_inner)) greatest = max(greatest, mean);
    }
    return clamp(sum / total, least, greatest);
}

// Samples the history from those of the four nearest taps that show the same surface. If none does, it tries the 3x3 pixels
// around, because a pixel on an edge changes surface from one subframe to the next.
History history_at(uint view, uint image, vec2 at, SurfaceMatch wanted) {
    History sum = History(vec4(0.0), vec2(0.0), 0.0);
    float total = 0.0;
    int tap = 0;
    [[dont_unroll]] for (; tap < 13 && (tap != 4 || total < 0.01); tap++) {
        ivec2 other = tap < 4
            ? ivec2(floor(at)) + ivec2(tap & 1, tap >> 1)
            : ivec2(round(at)) + ivec2((tap - 4) % 3, (tap - 4) / 3) - 1;
        vec2 bilinear = 1.0 - abs(vec2(other) - at);
        float weight = tap < 4 ? bilinear.x * bilinear.y : 1.0;
        if (weight < 1e-3 || !is_in_view(view, other)) continue;
        Guide guide = load_guide(TRACE.before.guide, other);
        bool is_same_surface = guide.has_surface
            && dot(guide.normal, wanted.normal) > 0.8
            && abs(guide.depth - wanted.depth) < wanted.tolerance;
        if (!is_same_surface) continue;
        sum.mean += imageLoad(IMAGE(half_images, image), other) * weight;
        sum.sample_counts += guide.sample_counts * weight;
        sum.virtual_depth += guide.virtual_depth * weight;
        total += weight;
    }
    total = max(total, 1e-9);
    History history = History(sum.mean / total, sum.sample_counts / total, sum.virtual_depth / total);
    bool is_between_texels = any(greaterThan(abs(at - round(at)), vec2(0.01)));
    if (tap == 4 && total > 0.99 && is_between_texels && history.sample_counts.x >= SHARP_HISTORY) {
        history.mean = sharp_mean_at(view, image, at);
    }
    return history;
}

// A resting pixel has no new sample, so it needs some history. schedule_tiles.comp has made sure that there is one at about
// the right depth. Returns the pixel whose depth is nearest.
ivec2 nearest_history(uint view, ivec2 pixel) {
    vec3 previous = reproject_pixel(view, pixel, metres_at(view, uintBitsToFloat(read_visibility(view, pixel).y)));
    ivec2 nearest = pixel;
    float least_gap = 3e38;
    [[dont_unroll]] for (int tap = 0; tap < 9; tap++) {
        ivec2 other = ivec2(round(previous.xy)) + ivec2(tap % 3, tap / 3) - 1;
        if (!is_in_view(view, other)) continue;
        Guide guide = load_guide(TRACE.before.guide, other);
        float gap = abs(guide.depth - previous.z);
        if (!guide.has_surface || gap >= least_gap) continue;
        least_gap = gap;
        nearest = other;
    }
    return nearest;
}

// Blends a sample into a history so that the result has `count` samples, and stores it. A resting pixel's has a `weight` of 0.
void blend(ivec2 pixel, uint image, vec3 light, float weight, vec4 history, float count) {
    float brightness = luminance(light);
    vec3 mean = mix(history.rgb, light, weight / count);
    float second_moment = mix(history.a * history.a, brightness * brightness, weight / count);
    imageStore(IMAGE(half_images, image), pixel, rounded_to_half(vec4(mean, sqrt(second_moment))));
}

// How fast the normal turns across the triangle, in radians per metre.
float curvature_of(Primitive primitive) {
    vec3 first = primitive.normals[0];
    float curvature = 0.0;
    [[unroll]] for (int i = 1; i < 3; i++) {
        float metres = length(mat3(primitive.transform) * (primitive.corners[i] - primitive.corners[0]));
        curvature = max(curvature, distance(primitive.normals[i], first) / max(metres, 1e-20));
    }
    return curvature;
}

void main() {
    uint view = dispatch.view;
    uint path = gl_GlobalInvocationID.x;
    ivec2 pixel;
    if (!pixel_of_path(path, pixel)) return;
    vec4 diffuse = read_plane(PATH_DIFFUSE, path);
    vec4 glossy = read_plane(PATH_GLOSSY, path);
    vec4 radiance = imageLoad(IMAGE(half_images, view_image(constants.color, view)), pixel);
    radiance += vec4(read_plane(PATH_SHARP, path).rgb, 0.0);
    if (has_flag(TRACES_REFERENCE)) radiance = vec4(radiance.rgb + diffuse.rgb, radiance.a * diffuse.a);
    uint destination = view_image(constants.color, view);
    imageStore(IMAGE(half_images, destination), pixel, vec4(rounded_to_half(radiance.rgb), radiance.a));
    if (has_flag(TRACES_REFERENCE)) return;
    Guide guide = load_guide(TRACE.now.guide, pixel);
    if (!guide.has_surface) {
        imageStore(IMAGE(half_images, TRACE.now.diffuse), pixel, vec4(0.0));
        imageStore(IMAGE(half_images, TRACE.now.glossy), pixel, vec4(0.0));
        return;
    }
    Hit hit = find_hit(view, read_visibility(view, pixel).x, scene.chunk_count);
    Primitive primitive = load_primitive(view, hit, INSTANCE_AT(hit.slot));
    Surface s = surface_at(view, pixel, primitive);
    float roughness = guide.roughness;
    float metres = max(distance(s.position, ray_origin(view, vec2(pixel))), 1e-30);
    // How far behind the surface the reflection's virtual image lies, by the equation of a convex mirror. It is kept as
    // a fraction of the whole distance from the eye.
    float virtual_distance = 1.0 / (1.0 / max(glossy.w, 1e-30) + 2.0 * curvature_of(primitive));
    float virtual_depth = virtual_distance / (virtual_distance + metres);
    History old_diffuse = History(vec4(0.0), vec2(0.0), 0.0);
    History old_glossy = old_diffuse;
    float glossy_limit = TRACE.longest_history;
    bool rests = is_resting(path);

    if (TRACE.longest_history > 0.0) {
        // Sampling is adaptive only while nothing moves.
        bool may_have_moved = has_flag(TRACES_NEW_FRAME) && !has_flag(TRACES_ADAPTIVELY);
        vec3 previous_point = may_have_moved ? previous_position(hit, s) : s.position;
        vec3 previous = reproject(view, previous_point);
        float slope = depth_slope(view, s.view_depth, dot(s.face_normal, s.to_eye));
        SurfaceMatch wanted = SurfaceMatch(guide.normal, previous.z, depth_tolerance(slope, previous.z));
        old_diffuse = history_at(view, TRACE.before.diffuse, previous.xy, wanted);
        if (old_diffuse.sample_counts.x > 0.0) {
            float blend_factor = glossy.w < 0.0 ? 0.0 : max(1.0 / old_diffuse.sample_counts.x, 0.2);
            virtual_depth = mix(old_diffuse.virtual_depth, virtual_depth, blend_factor);
        }

        // A sharp reflection moves with its virtual image, and a blurred one moves with the surface.
        float behind = min(virtual_depth, 0.999) * (1.0 - smoothstep(0.1, 0.5, roughness));
        vec3 mirrored = reproject(view, previous_point - s.to_eye * (metres * behind / (1.0 - behind)));
        float parallax = distance(mirrored.xy, previous.xy);
        wanted.tolerance += parallax * slope;
        old_glossy = history_at(view, TRACE.before.glossy, mirrored.xy, wanted);
        // That is only an estimate. The glossy history is shortened as the view direction turns by more of the lobe's
        // width.
        float view_change = is_orthographic(view)
            ? 0.0 : distance(normalize_or(TRACE.previous_eye - previous_point, s.to_eye), s.to_eye);
        glossy_limit = min(glossy_limit, max((0.02 + 0.5 * roughness * roughness) / max(view_change, 1e-9), 4.0));

        bvec2 is_missing = equal(vec2(old_diffuse.sample_counts.x, old_glossy.sample_counts.y), vec2(0.0));
        if (rests && any(is_missing)) {
            ivec2 nearest = nearest_history(view, pixel);
            if (is_missing.x) old_diffuse.mean = imageLoad(IMAGE(half_images, TRACE.before.diffuse), nearest);
            if (is_missing.y) old_glossy.mean = imageLoad(IMAGE(half_images, TRACE.before.glossy), nearest);
        }

        float gain = has_flag(TRACES_NEW_FRAME) ? exposure_change_of(view) : 1.0;
        old_diffuse.mean *= gain;
        old_glossy.mean *= gain;
    }
    if (old_diffuse.sample_counts.x == 0.0 && glossy.w < 0.0) virtual_depth = 0.5;

    float weight = rests ? 0.0 : 1.0;
    vec2 counts = vec2(old_diffuse.sample_counts.x, old_glossy.sample_counts.y);
    counts = max(min(counts + weight, vec2(TRACE.longest_history, glossy_limit) + 1.0), 1.0);
    blend(pixel, TRACE.now.diffuse, clamp_to_half(diffuse.rgb), weight, old_diffuse.mean, counts.x);
    blend(pixel, TRACE.now.glossy, clamp_to_half(glossy.rgb), weight, old_glossy.mean, counts.y);
    guide.sample_counts = counts;
    guide.virtual_depth = virtual_depth;
    store_guide(pixel, guide);
}
