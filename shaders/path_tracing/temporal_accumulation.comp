#version 460
#pragma listed_by_pass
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

layout(local_size_x = PATH_WORKGROUP) in;

IMAGE_TABLE(readwrite, rgba16f, half_images);
IMAGE_TABLE(readonly, rgba32f, float_images);

// What a pixel of the last subframe must have shown to count as the same surface.
struct SurfaceMatch {
    vec3 normal;
    float depth;
    float tolerance;
};

struct History {
    vec4 mean;
    vec4 sample_counts;
};

// Returns a position's pixel in the last subframe, and its view depth there.
vec3 reproject(uint view, vec3 position) {
    mat4 to_previous = mat4(TRACE.to_previous[0], TRACE.to_previous[1], TRACE.to_previous[2], TRACE.to_previous[3]);
    vec4 previous = vec4(position, 1.0) * to_previous;
    return vec3(previous.z > 0.0
        ? clamp(previous.xy / previous.z - views[view].jitter, -9.0, 1e6) : vec2(-9.0), previous.w);
}

// Samples the history bilinearly, from those of the first four taps that show the same surface. If none does, it tries
// the 3x3 pixels around, because a pixel on an edge changes surface from one subframe to the next.
History history_at(uint view, uint image, vec2 at, SurfaceMatch wanted) {
    History sum = History(vec4(0.0), vec4(0.0));
    float total = 0.0;
    [[dont_unroll]] for (int tap = 0; tap < 13 && (tap != 4 || total < 0.01); tap++) {
        ivec2 other = tap < 4
            ? ivec2(floor(at)) + ivec2(tap & 1, tap >> 1)
            : ivec2(round(at)) + ivec2((tap - 4) % 3, (tap - 4) / 3) - 1;
        vec2 bilinear = 1.0 - abs(vec2(other) - at);
        float weight = tap < 4 ? bilinear.x * bilinear.y : 1.0;
        if (weight < 1e-3 || any(lessThan(other, ivec2(0))) || any(greaterThanEqual(other, raster_views[view].size))) {
            continue;
        }
        vec4 guide = imageLoad(IMAGE(float_images, TRACE.before.guide), other);
        bool is_same_surface = dot(guide.xyz, wanted.normal) > 0.8 * length(guide.xyz)
            && abs(guide.w - wanted.depth) < wanted.tolerance;
        if (!is_same_surface) continue;
        sum.mean += imageLoad(IMAGE(half_images, image), other) * weight;
        sum.sample_counts += imageLoad(IMAGE(half_images, TRACE.before.sample_counts), other) * weight;
        total += weight;
    }
    total = max(total, 1e-9);
    return History(sum.mean / total, sum.sample_counts / total);
}

// Blends a sample into a history of `history_length` samples, and stores the result. Returns the new number of samples.
float blend(ivec2 pixel, uint mean_image, uint filtered_image, vec3 light, vec4 history, float history_length) {
    float count = history_length + 1.0;
    float brightness = luminance(light);
    vec3 mean = rounded_to_half(mix(history.rgb, light, 1.0 / count));
    float second_moment = mix(history.a * history.a, brightness * brightness, 1.0 / count);
    // The variance of the mean. A few samples underestimate it, so a single one is assumed to be off by its own value.
    float variance = max(second_moment - luminance(mean) * luminance(mean) * (1.0 - 1.0 / count), 0.0) / count;
    vec3 roots = rounded_to_half(sqrt(vec3(second_moment, variance, 0.0)));
    imageStore(IMAGE(half_images, mean_image), pixel, vec4(mean, roots.x));
    imageStore(IMAGE(half_images, filtered_image), pixel, vec4(mean, roots.y));
    return count;
}

// How fast the normal turns across the triangle, in radians per metre.
float curvature_of(Primitive primitive) {
    vec3 first = normalize_or(primitive.normals[0], vec3(0.0));
    float curvature = 0.0;
    [[unroll]] for (int i = 1; i < 3; i++) {
        float metres = length(mat3(primitive.transform) * (primitive.corners[i] - primitive.corners[0]));
        curvature = max(curvature, distance(normalize_or(primitive.normals[i], vec3(0.0)), first) / max(metres, 1e-20));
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
    vec4 guide = imageLoad(IMAGE(float_images, TRACE.now.guide), pixel);
    if (guide.xyz == vec3(0.0)) return;

    Hit hit = find_hit(read_visibility(view, pixel).x, scene.chunk_count);
    Primitive primitive = load_primitive(view, hit, INSTANCE_AT(hit.slot));
    Surface s = surface_at(view, pixel, primitive);
    float roughness = length(guide.xyz) - 1.0;
    float metres = max(distance(s.position, ray_origin(view, vec2(pixel))), 1e-30);
    // How far behind the surface the reflection's virtual image lies, by the equation of a convex mirror. It is kept as
    // a fraction of the whole distance from the eye.
    float virtual_distance = 1.0 / (1.0 / max(glossy.w, 1e-30) + 2.0 * curvature_of(primitive));
    float virtual_depth = virtual_distance / (virtual_distance + metres);
    History old_diffuse = History(vec4(0.0), vec4(0.0));
    History old_glossy = old_diffuse;
    float glossy_limit = TRACE.longest_history;

    if (TRACE.longest_history > 0.0) {
        vec3 previous_point = has_flag(TRACES_NEW_FRAME) ? previous_position(hit, s) : s.position;
        vec3 previous = reproject(view, previous_point);
        float footprint = length(views[view].origin_dy + views[view].direction_dy * s.view_depth);
        float slope = footprint / max(dot(s.face_normal, s.to_eye), 0.03);
        SurfaceMatch wanted =
            SurfaceMatch(guide.xyz / (1.0 + roughness), previous.z, 2.0 * slope + 1e-3 * abs(previous.z));
        old_diffuse = history_at(view, TRACE.before.means.diffuse, previous.xy, wanted);
        if (old_diffuse.sample_counts.x > 0.0) {
            float blend_factor = glossy.w < 0.0 ? 0.0 : max(1.0 / old_diffuse.sample_counts.x, 0.2);
            virtual_depth = mix(old_diffuse.sample_counts.z, virtual_depth, blend_factor);
        }

        // A sharp reflection moves with its virtual image, and a blurred one moves with the surface.
        float behind = min(virtual_depth, 0.999) * (1.0 - smoothstep(0.1, 0.5, roughness));
        vec3 mirrored = reproject(view, previous_point - s.to_eye * (metres * behind / (1.0 - behind)));
        float parallax = distance(mirrored.xy, previous.xy);
        wanted.tolerance += parallax * slope;
        old_glossy = history_at(view, TRACE.before.means.glossy, mirrored.xy, wanted);
        // That is only an estimate. The glossy history is shortened as the view direction turns by more of the lobe's
        // width.
        float view_change = is_orthographic(view)
            ? 0.0 : distance(normalize_or(TRACE.previous_eye - previous_point, s.to_eye), s.to_eye);
        glossy_limit = min(glossy_limit, max((0.02 + 0.5 * roughness * roughness) / max(view_change, 1e-9), 4.0));

        float gain = has_flag(TRACES_NEW_FRAME) ? exposure_change_of(view) : 1.0;
        old_diffuse.mean *= gain;
        old_glossy.mean *= gain;
    }
    if (old_diffuse.sample_counts.x == 0.0 && glossy.w < 0.0) virtual_depth = 0.5;

    vec2 counts;
    counts.x = blend(
        pixel, TRACE.now.means.diffuse, TRACE.filtered[0].diffuse,
        clamp_to_half(diffuse.rgb), old_diffuse.mean, min(old_diffuse.sample_counts.x, TRACE.longest_history));
    counts.y = blend(
        pixel, TRACE.now.means.glossy, TRACE.filtered[0].glossy,
        clamp_to_half(glossy.rgb), old_glossy.mean, min(old_glossy.sample_counts.y, glossy_limit));
    vec3 stored_counts = rounded_to_half(vec3(counts, virtual_depth));
    imageStore(IMAGE(half_images, TRACE.now.sample_counts), pixel, vec4(stored_counts, 0.0));
}
