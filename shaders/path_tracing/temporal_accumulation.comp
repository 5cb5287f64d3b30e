#version 460
// Adds the light of a wave's finished paths to their pixels: at once what has no noise, and the rest into the
// denoiser's running means, which follow each surface from the last take.

#include "include/common.glsl"
#include "path_tracing/paths.glsl"
#include "include/surface.glsl"
#include "include/previous_position.glsl"

layout(local_size_x = PATH_WORKGROUP) in;

IMAGE_TABLE(rgba16f) image2D half_images[];
IMAGE_TABLE(rgba32f) readonly image2D float_images[];

// What a pixel of the last take must have shown to be the same surface.
struct Likeness {
    vec3 normal;
    float depth;
    float tolerance;
};

struct History {
    vec4 mean;
    vec4 sample_counts;
};

// The pixel of the last take, and the depth there.
vec3 seen_before(uint view, vec3 position) {
    vec4 seen = vec4(position, 1.0) * mat4(TRACE.to_previous[0], TRACE.to_previous[1], TRACE.to_previous[2], TRACE.to_previous[3]);
    return vec3(seen.z > 0.0 ? clamp(seen.xy / seen.z - views[view].jitter, -9.0, 1e6) : vec2(-9.0), seen.w);
}

// From the four pixels around a place. An edge's pixel changes surface from take to take, so its neighbours stand in.
History history_at(uint view, uint image, vec2 at, Likeness wanted) {
    History sum = History(vec4(0.0), vec4(0.0));
    float total = 0.0;
    [[dont_unroll]] for (int tap = 0; tap < 13 && (tap != 4 || total < 0.01); tap++) {
        ivec2 other = tap < 4 ? ivec2(floor(at)) + ivec2(tap & 1, tap >> 1) : ivec2(round(at)) + ivec2((tap - 4) % 3, (tap - 4) / 3) - 1;
        vec2 nearness = 1.0 - abs(vec2(other) - at);
        float weight = tap < 4 ? nearness.x * nearness.y : 1.0;
        if (weight < 1e-3 || any(lessThan(other, ivec2(0))) || any(greaterThanEqual(other, raster_views[view].size))) continue;
        vec4 guide = imageLoad(float_images[TRACE.before.guide], other);
        if (!(dot(guide.xyz, wanted.normal) > 0.8 * length(guide.xyz) && abs(guide.w - wanted.depth) < wanted.tolerance)) continue;
        sum.mean += imageLoad(half_images[image], other) * weight;
        sum.sample_counts += imageLoad(half_images[TRACE.before.sample_counts], other) * weight;
        total += weight;
    }
    total = max(total, 1e-9);
    return History(sum.mean / total, sum.sample_counts / total);
}

// Returns how many samples the new mean stands for.
float blend(ivec2 pixel, uint mean_image, uint filtered_image, vec3 light, vec4 history, float earlier) {
    float count = earlier + 1.0, brightness = luminance(light);
    vec3 mean = rounded_to_half(mix(history.rgb, light, 1.0 / count));
    float square = mix(history.a * history.a, brightness * brightness, 1.0 / count);
    // Few samples say little of their spread, so one alone is taken to be off by as much as itself.
    float variance = max(square - luminance(mean) * luminance(mean) * (1.0 - 1.0 / count), 0.0) / count;
    vec3 roots = rounded_to_half(sqrt(vec3(square, variance, 0.0)));
    imageStore(half_images[mean_image], pixel, vec4(mean, roots.x));
    imageStore(half_images[filtered_image], pixel, vec4(mean, roots.y));
    return count;
}

// How fast the surface turns, in radians a metre.
float curvature_of(Primitive facet) {
    vec3 first = normalize_or(facet.normals[0], vec3(0.0));
    float curvature = 0.0;
    [[unroll]] for (int i = 1; i < 3; i++) {
        float metres = length(mat3(facet.transform) * (facet.corners[i] - facet.corners[0]));
        curvature = max(curvature, distance(normalize_or(facet.normals[i], vec3(0.0)), first) / max(metres, 1e-20));
    }
    return curvature;
}

void main() {
    uint view = dispatch.view, path = gl_GlobalInvocationID.x;
    ivec2 pixel;
    if (!pixel_of_path(path, pixel)) return;
    vec4 diffuse = read_plane(PATH_DIFFUSE, path), glossy = read_plane(PATH_GLOSSY, path);
    vec4 radiance = imageLoad(half_images[view_image(constants.color, view)], pixel) + vec4(read_plane(PATH_SHARP, path).rgb, 0.0);
    if (traces(TRACES_REFERENCE)) radiance = vec4(radiance.rgb + diffuse.rgb, radiance.a * diffuse.a);
    imageStore(half_images[view_image(constants.color, view)], pixel, vec4(rounded_to_half(radiance.rgb), radiance.a));
    if (traces(TRACES_REFERENCE)) return;
    vec4 guide = imageLoad(float_images[TRACE.now.guide], pixel);
    if (guide.xyz == vec3(0.0)) return;

    Hit hit = find_hit(read_visibility(view, pixel).x, scene.chunk_count);
    Primitive facet = load_primitive(view, hit, INSTANCE_AT(hit.slot));
    Surface s = surface_at(view, pixel, facet);
    float roughness = length(guide.xyz) - 1.0, metres = max(distance(s.position, ray_origin(view, vec2(pixel))), 1e-30);
    // How far behind the surface its reflection seems to lie, as a share of the whole way from the eye.
    float apparent = 1.0 / (1.0 / max(glossy.w, 1e-30) + 2.0 * curvature_of(facet)), depth_share = apparent / (apparent + metres);
    History old_diffuse = History(vec4(0.0), vec4(0.0)), old_glossy = old_diffuse;
    float glossy_limit = TRACE.longest_history;

    if (TRACE.longest_history > 0.0) {
        vec3 was = traces(TRACES_NEW_FRAME) ? previous_position(hit, s) : s.position, seen = seen_before(view, was);
        float footprint = length(views[view].origin_dy + views[view].direction_dy * s.view_depth);
        float slope = footprint / max(dot(s.face_normal, s.to_eye), 0.03);
        Likeness wanted = Likeness(guide.xyz / (1.0 + roughness), seen.z, 2.0 * slope + 1e-3 * abs(seen.z));
        old_diffuse = history_at(view, TRACE.before.means.diffuse, seen.xy, wanted);
        if (old_diffuse.sample_counts.x > 0.0) depth_share = mix(old_diffuse.sample_counts.z, depth_share, glossy.w < 0.0 ? 0.0 : max(1.0 / old_diffuse.sample_counts.x, 0.2));

        // A sharp reflection moves as what it shows does, and a blurred one with the surface.
        float behind = min(depth_share, 0.999) * (1.0 - smoothstep(0.1, 0.5, roughness));
        vec3 mirrored = seen_before(view, was - s.to_eye * (metres * behind / (1.0 - behind)));
        float slide = distance(mirrored.xy, seen.xy);
        wanted.tolerance += slide * slope;
        old_glossy = history_at(view, TRACE.before.means.glossy, mirrored.xy, wanted);
        // That is only a guess, which is trusted less the more the eye has moved for the width of the lobe.
        float turn = is_orthographic(view) ? 0.0 : distance(normalize_or(TRACE.previous_eye - was, s.to_eye), s.to_eye);
        glossy_limit = min(glossy_limit, max((0.02 + 0.5 * roughness * roughness) / max(turn, 1e-9), 4.0));

        float gain = traces(TRACES_NEW_FRAME) ? exposure_change_of(view) : 1.0;
        old_diffuse.mean *= gain;
        old_glossy.mean *= gain;
    }
    if (old_diffuse.sample_counts.x == 0.0 && glossy.w < 0.0) depth_share = 0.5;

    vec2 counts;
    counts.x = blend(pixel, TRACE.now.means.diffuse, TRACE.filtered[0].diffuse, clamp_to_half(diffuse.rgb), old_diffuse.mean, min(old_diffuse.sample_counts.x, TRACE.longest_history));
    counts.y = blend(pixel, TRACE.now.means.glossy, TRACE.filtered[0].glossy, clamp_to_half(glossy.rgb), old_glossy.mean, min(old_glossy.sample_counts.y, glossy_limit));
    imageStore(half_images[TRACE.now.sample_counts], pixel, vec4(rounded_to_half(vec3(counts, depth_share)), 0.0));
}
