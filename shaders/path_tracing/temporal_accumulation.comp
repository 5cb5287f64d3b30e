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

// The fraction of the square root of two. Its multiples spread evenly, and so do every second, fourth and eighth of them.
const uint ROUNDING_STEP = 0x6A09E667u;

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

bool is_same_surface(Guide guide, SurfaceMatch wanted) {
    return guide.has_surface && dot(guide.normal, wanted.normal) > 0.8 && abs(guide.depth - wanted.depth) < wanted.tolerance;
}

// Samples the history from those of the four nearest taps that show the same surface. If none does, it tries the 3x3 pixels
// around, because a pixel on an edge changes surface from one subframe to the next.
History interpolated_history(uint view, uint image, vec2 at, SurfaceMatch wanted) {
    History sum = History(vec4(0.0), vec2(0.0), 0.0);
    float total = 0.0;
    [[dont_unroll]] for (int tap = 0; tap < 13 && (tap != 4 || total < 0.01); tap++) {
        ivec2 other = tap < 4
            ? ivec2(floor(at)) + ivec2(tap & 1, tap >> 1)
            : ivec2(round(at)) + ivec2((tap - 4) % 3, (tap - 4) / 3) - 1;
        vec2 bilinear = 1.0 - abs(vec2(other) - at);
        float weight = tap < 4 ? bilinear.x * bilinear.y : 1.0;
        if (weight < 1e-3 || !is_in_view(view, other)) continue;
        Guide guide = load_guide(TRACE.before.guide, other);
        if (!is_same_surface(guide, wanted)) continue;
        vec4 mean = imageLoad(IMAGE(half_images, image), other);
        // The mean of the roots would be too low, and the spatial filter would then keep a blurred firefly as if it were detail.
        sum.mean += vec4(mean.rgb, mean.a * mean.a) * weight;
        sum.sample_counts += guide.sample_counts * weight;
        sum.virtual_depth += guide.virtual_depth * weight;
        total += weight;
    }
    total = max(total, 1e-9);
    vec4 moments = sum.mean / total;
    return History(vec4(moments.rgb, sqrt(moments.a)), sum.sample_counts / total, sum.virtual_depth / total);
}

// Interpolation blurs a history, and a resting pixel has no new sample to restore the detail. A sharper filter would instead
// amplify the noise, frame after frame. So its history moves by whole pixels. The rounding is dithered over time, which keeps
// the errors from adding up.
History history_at(uint view, uint image, vec2 at, SurfaceMatch wanted, bool rests) {
    // The margins keep a still picture from shifting by an error in `at`.
    float dither = mix(0.001, 0.999, float(TRACE.sample_number * ROUNDING_STEP) / 4294967296.0);
    ivec2 rounded = ivec2(floor(at + dither));
    if (rests && is_in_view(view, rounded)) {
        Guide guide = load_guide(TRACE.before.guide, rounded);
        if (is_same_surface(guide, wanted)) {
            return History(imageLoad(IMAGE(half_images, image), rounded), guide.sample_counts, guide.virtual_depth);
        }
    }
    return interpolated_history(view, image, at, wanted);
}

// How much of a pixel has just come into the view, or out from behind a nearer surface. Its history is borrowed from a neighbour,
// and would be smeared over all that comes after it if it counted in full.
float disoccluded_share(uint view, ivec2 pixel, vec2 at, SurfaceMatch wanted) {
    ivec2 last = raster_views[view].size - 1;
    float share = distance(at, clamp(at, vec2(0.0), vec2(last)));
    float nearest = wanted.depth;
    [[unroll]] for (int tap = 0; tap < 4; tap++) {
        Guide guide = load_guide(TRACE.before.guide, clamp(ivec2(floor(at)) + ivec2(tap & 1, tap >> 1), ivec2(0), last));
        if (guide.has_surface) nearest = min(nearest, guide.depth);
    }
    // Jitter alone also brings an occluder into these taps, but only parallax uncovers anything.
    if (nearest < wanted.depth - wanted.tolerance) share += distance(at, reproject_pixel(view, pixel, nearest).xy);
    return min(share, 1.0);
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
    float disoccluded = 0.0;
    bool rests = is_resting(path);

    if (TRACE.longest_history > 0.0) {
        // Sampling is adaptive only while nothing moves.
        bool may_have_moved = has_flag(TRACES_NEW_FRAME) && !has_flag(TRACES_ADAPTIVELY);
        vec3 previous_point = may_have_moved ? previous_position(hit, s) : s.position;
        vec3 previous = reproject(view, previous_point);
        float slope = depth_slope(view, s.view_depth, dot(s.face_normal, s.to_eye));
        SurfaceMatch wanted = SurfaceMatch(guide.normal, previous.z, depth_tolerance(slope, previous.z));
        old_diffuse = history_at(view, TRACE.before.diffuse, previous.xy, wanted, rests);
        if (has_flag(TRACES_NEW_FRAME)) disoccluded = disoccluded_share(view, pixel, previous.xy, wanted);
        if (old_diffuse.sample_counts.x > 0.0) {
            float blend_factor = glossy.w < 0.0 ? 0.0 : max(1.0 / old_diffuse.sample_counts.x, 0.2);
            virtual_depth = mix(old_diffuse.virtual_depth, virtual_depth, blend_factor);
        }

        // A sharp reflection moves with its virtual image, and a blurred one moves with the surface.
        float behind = min(virtual_depth, 0.999) * (1.0 - smoothstep(0.1, 0.5, roughness));
        vec3 mirrored = reproject(view, previous_point - s.to_eye * (metres * behind / (1.0 - behind)));
        float parallax = distance(mirrored.xy, previous.xy);
        wanted.tolerance += parallax * slope;
        old_glossy = history_at(view, TRACE.before.glossy, mirrored.xy, wanted, rests);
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
    vec2 counts = vec2(old_diffuse.sample_counts.x, old_glossy.sample_counts.y) * (1.0 - disoccluded);
    counts = max(min(counts + weight, vec2(TRACE.longest_history, glossy_limit) + 1.0), 1.0);
    blend(pixel, TRACE.now.diffuse, clamp_to_half(diffuse.rgb), weight, old_diffuse.mean, counts.x);
    blend(pixel, TRACE.now.glossy, clamp_to_half(glossy.rgb), weight, old_glossy.mean, counts.y);
    guide.sample_counts = counts;
    guide.virtual_depth = virtual_depth;
    store_guide(pixel, guide);
}
