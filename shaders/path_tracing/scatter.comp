#version 460
#pragma variant EXTENDED
// One step of each path: takes the light that its ray found, and gives it shadow rays and a new direction. The first
// step starts from the visibility buffer, and splits the light for the denoiser.

#define TEXTURED
#include "include/common.glsl"
#include "path_tracing/paths.glsl"
#include "include/surface.glsl"
#include "path_tracing/opacity.glsl"
#include "include/brdf.glsl"
#include "light_clusters/clusters.glsl"
#include "include/environment.glsl"
#include "atmosphere/atmosphere.glsl"
#include "path_tracing/sobol.glsl"
#include "path_tracing/lobes.glsl"
#include "path_tracing/light_samples.glsl"

layout(local_size_x = PATH_WORKGROUP) in;

IMAGE_TABLE(rgba16f) writeonly image2D half_images[];
IMAGE_TABLE(rgba32f) writeonly image2D float_images[];

// After a diffuse bounce no surface is smoother than this, or a lamp's glints would be sparks that never settle.
const float DIFFUSED_ROUGHNESS = 0.3;
// The last surface that scatters stands for all later ones, as in a room of its own albedo, up to this one.
const float MOST_TAIL_ALBEDO = 0.85;
// A light that is wider than this angle casts a penumbra too broad to be left to anti-aliasing.
const float SHARP_SIZE = 0.015;
// The share of denoised paths that go on to a third surface, before their albedos thin them.
const float DEEP_PATHS = 0.6;

struct Path {
    vec3 origin;
    float width;
    vec3 direction;
    float density;
    vec3 throughput;
    float travelled;
    vec2 split;
    float spread;
    uint traits;
};

Path load_path(uint index) {
    vec4 origin = read_plane(PATH_ORIGIN, index), direction = read_plane(PATH_DIRECTION, index), throughput = read_plane(PATH_THROUGHPUT, index);
    uvec4 split = PLANE(PATH_SPLIT, index);
    return Path(origin.xyz, origin.w, direction.xyz, direction.w, throughput.xyz, throughput.w, uintBitsToFloat(split.xy), uintBitsToFloat(split.z), split.w);
}

void store_path(uint index, Path path) {
    write_plane(PATH_ORIGIN, index, path.origin, path.width);
    write_plane(PATH_DIRECTION, index, path.direction, path.density);
    write_plane(PATH_THROUGHPUT, index, path.throughput, path.travelled);
    write_plane(PATH_SPLIT, index, vec3(path.split, path.spread), path.traits);
}

Path camera_path(uint view, RayDifferential incoming) {
    float spread = length(incoming.direction_derivatives[1]) / length(incoming.direction);
    return Path(incoming.origin, length(incoming.origin_derivatives[1]), normalize(incoming.direction), 0.0, vec3(1.0), 0.0, vec2(1.0, 0.0), spread, PATH_IS_STRAIGHT);
}

vec3 finite_or_zero(vec3 light) {
    return all(lessThan(abs(light), vec3(1e30))) ? light : vec3(0.0);
}

void gather(uint index, Path path, vec3 light) {
    light = finite_or_zero(light * path.throughput);
    if (light == vec3(0.0)) return;
    PLANE(PATH_DIFFUSE, index) = floatBitsToUint(read_plane(PATH_DIFFUSE, index) + vec4(light * path.split.x, 0.0));
    PLANE(PATH_GLOSSY, index) = floatBitsToUint(read_plane(PATH_GLOSSY, index) + vec4(light * path.split.y, 0.0));
}

void escape(uint view, uint index, Path path) {
    bool is_straight = (path.traits & PATH_IS_STRAIGHT) != 0;
    if (is_straight && (views[view].flags & VIEW_SHOWS_SKY) == 0) {
        PLANE(PATH_DIFFUSE, index).w = floatBitsToUint(1.0 - dot(path.throughput, vec3(1.0 / 3.0)));
        return;
    }
    // The air pass draws the atmosphere behind what the camera looks through.
    uint count = is_straight && read_plane(PATH_GLOSSY, index).w == NO_END ? view_lights[view].shown_environment_count : view_lights[view].environment_count;
    vec3 nits = view_lights[view].ambient;
    [[dont_unroll]] for (uint i = 0; i < count; i++) nits += panorama_light(view_lights[view].first_environment + i, path.direction, path.density);
    gather(index, path, nits * exposure_of(view));
}

// A shading normal that faces away from the eye is turned until it does not.
vec3 facing(vec3 normal, vec3 to_eye) {
    return normalize_or(normal + to_eye * max(0.02 - dot(normal, to_eye), 0.0), to_eye);
}

// Leaves the path's shadow rays and its next ray, and returns a bit for each.
uint cast_rays(uint view, uint index, inout Path path, Surface s, Lobes lobes, vec3 start, vec3 lift, bool is_inside, ivec2 pixel, uint depth_bits) {
    uint step = constants.step, rays = 0;
    bool splits = step == 0 && !traces(TRACES_REFERENCE);
    Sampler rng = make_sampler(pixel, TRACE.sample_number, TRACE.seed + step * 0x632BE5ABu);
    // The denoiser needs some rays of each kind.
    if (splits) lobes.chances = sqrt(lobes.chances);
    float total = dot(lobes.chances, vec4(1.0));
    if (!(total > 0.0)) return 0;
    lobes.chances /= total;
    if (step + 1 == TRACE.bounces && !traces(TRACES_REFERENCE)) path.throughput /= 1.0 - min(lobes.diffuse + lobes.glossy, MOST_TAIL_ALBEDO);

    LightSample lights[SHADOW_RAYS];
    pick_lights(view, s, start + lift, pixel, depth_bits, rng, lights);
    vec2 choices = next_2d(rng), strays = on_disc(next_2d(rng)) * float(traces(TRACES_SOFT_SHADOWS));
    vec3 onwards;
    uint lobe = scatter(s, lobes, is_inside, choices.x, next_2d(rng), onwards);
    float exposure = exposure_of(view), survival = 1.0;

    // The new direction goes through the BRDF last, like one more light.
    [[dont_unroll]] for (uint ray = depth_bits == NONE ? SHARP_LIGHTS : 0; ray <= SHADOW_RAYS; ray++) {
        LightSample light = LightSample(onwards, NO_END, vec3(1.0), 1.0, 0.0, 0, lobe == LOBE_THROUGH ? 0.0 : 1.0);
        [[unroll]] for (uint i = 0; i < SHADOW_RAYS; i++) if (i == ray) light = lights[i];
        if (light.weight == 0.0) continue;
        Reflected parts = reflected_parts(s, light.to_light);
        float lambert = max(dot(s.normal, light.to_light), 0.0) / PI, density = density_of(s, lobes, light.to_light);
        bool is_punctual = light.density == 0.0;
        if (!is_punctual) parts.diffuse = lobes.diffuse * lambert;

        vec3 kept = path.throughput * (parts.diffuse + parts.glossy);
        vec2 split = path.split;
        bool is_sharp = ray < SHARP_LIGHTS && !(traces(TRACES_SOFT_SHADOWS) && light.mask != 0 && light.size > SHARP_SIZE);
        if (splits && !is_sharp) {
            kept = vec3(1.0);
            split.x = is_punctual && max_of(lobes.diffuse) > 1e-6 ? max_of(parts.diffuse) / max_of(lobes.diffuse) : lambert;
            split.y = max_of(parts.glossy) / max(max_of(lobes.glossy), 1e-6);
        }
        if (ray == SHADOW_RAYS) {
            if (splits) path.split = split / density; else path.throughput = kept / density;
            path.density = density;
            path.travelled = 0.0;
            path.spread += 0.05 * inversesqrt(density);
            path.traits &= ~PATH_IS_STRAIGHT;
            if (density < 2.0) path.traits |= PATH_IS_DIFFUSED;
            if (step == 0 && lobe == LOBE_GLOSSY) path.traits |= PATH_IS_GLOSSY;
            survival = density > 0.0 && split != vec2(0.0) ? 1.0 : 0.0;
            break;
        }

        vec3 arriving = finite_or_zero(light.lux * exposure * kept * ((split.x + split.y) * (is_punctual ? 1.0 : mis_power_heuristic(light.density, density))));
        if (!(max_of(arriving) > 0.0)) continue;
        // Near the terminator a coarse mesh's flat faces would shadow the smooth surface that it is shaded as.
        float bulge = is_punctual && s.bulge != vec3(0.0) ? 1.0 - smoothstep(0.1, 0.4, dot(s.face_normal, light.to_light)) : 0.0;
        uint bits = packUnorm2x16(vec2(split.y / (split.x + split.y), 0.0)) | packUnorm4x8(vec4(0.0, 0.0, bulge, 0.0)) | light.mask << SHADOW_MASK_SHIFT;
        if (is_sharp) bits |= SHADOW_IS_SHARP;
        write_plane(PATH_SHADOWS + 2 * ray, index, normalize(frame_around(light.to_light) * vec3(strays * light.size, 1.0)), light.reach);
        write_plane(PATH_SHADOWS + 2 * ray + 1, index, arriving, bits);
        rays |= 1u << ray;
    }

    float side = 1.0;
    if (lobe == LOBE_THROUGH) {
        // Shadow rays go straight through glass, so the path keeps the density that they were weighed against.
        path.throughput *= lobes.through / lobes.chances.w;
        side = dot(onwards, s.normal) < 0.0 ? -1.0 : 1.0;
    }
    // A shading normal can send a ray to the wrong side of its triangle.
    path.direction = normalize_or(onwards - s.face_normal * side * 2.0 * min(dot(onwards, s.face_normal) * side, 0.0), s.face_normal * side);
    path.origin = (side > 0.0 ? start : s.position) + lift * side;
    if (step > (traces(TRACES_REFERENCE) ? 1 : 0)) survival *= min(max_of(path.throughput) * (traces(TRACES_REFERENCE) ? 1.0 : DEEP_PATHS), 1.0);
    path.throughput /= survival;
    return rays | (choices.y < survival && all(lessThan(path.throughput, vec3(1e30))) ? PATH_GOES_ON : 0);
}

// Returns the rays to trace next.
uint advance(uint view, uint index, ivec2 pixel) {
    uint step = constants.step, depth_bits = NONE;
    uvec4 found = step > 0 || traces(TRACES_CAMERA_RAYS) ? PLANE(PATH_HIT, index) : uvec4(NONE);
    RayDifferential incoming = camera_ray(view, pixel);
    Path path = step == 0 ? camera_path(view, incoming) : load_path(index);
    Hit hit = Hit(found.x, found.y);
    if (step == 0) {
        uvec2 visibility = read_visibility(view, pixel);
        write_plane(PATH_DIFFUSE, index, vec3(0.0), 1.0);
        write_plane(PATH_GLOSSY, index, vec3(0.0), visibility.y == 0 ? NO_END : -1.0);
        if (!traces(TRACES_REFERENCE)) imageStore(float_images[TRACE.now.guide], pixel, vec4(0.0));
        if (found.x != NONE) {
            imageStore(half_images[view_image(constants.color, view)], pixel, vec4(0.0, 0.0, 0.0, 1.0));
        } else {
            if (visibility.y == 0) return 0;
            hit = find_hit(visibility.x, scene.chunk_count);
            depth_bits = visibility.y;
        }
    }
    bool is_first_glossy = step == 1 && (path.traits & PATH_IS_GLOSSY) != 0 && !traces(TRACES_REFERENCE);
    if (hit.slot == NONE) {
        if (is_first_glossy) PLANE(PATH_GLOSSY, index).w = floatBitsToUint(NO_END);
        escape(view, index, path);
        return 0;
    }

    Primitive facet = load_primitive(view, hit, INSTANCE_AT(hit.slot));
    Triangle t = make_triangle(facet.transform, facet.corners, facet.mesh.corners == 3, path.direction);
    bool is_pixels_own = depth_bits != NONE, is_back = dot(path.direction, t.normal) * facet.handedness > 0.0;
    bool shows_back = (facet.material.flags & MATERIAL_DOUBLE_SIDED) != 0;
    if (!is_pixels_own) {
        incoming.origin = t.start + mat2x3(t.u, t.v) * uintBitsToFloat(found.zw);
        incoming.direction = path.direction;
        incoming.origin_derivatives = mat2x3(frame_around(path.direction)) * (path.width + path.spread * distance(incoming.origin, path.origin));
        // Nothing gets past the back of a solid surface.
        facet.material.flags |= MATERIAL_DOUBLE_SIDED;
    }
    Surface s = surface_along(view, incoming, facet);
    // A pixel's centre can lie a hair outside the triangle that was snapped over it.
    vec3 weights = max(s.barycentrics, 0.0);
    s.position = t.start + mat2x3(t.u, t.v) * (weights.yz / (weights.x + weights.y + weights.z));
    float metres = distance(s.position, path.origin);
    path.width += path.spread * metres;
    path.travelled += metres;
    if (is_first_glossy) PLANE(PATH_GLOSSY, index).w = floatBitsToUint(metres);

    bool is_inside = false;
#ifdef EXTENDED
    is_inside = is_back && s.transmission > 0.0 && s.thickness != vec3(0.0) && !is_pixels_own;
    if (is_inside) {
        // A solid tints the light once, on its way in.
        s.albedo = mix(s.albedo, vec3(1.0), s.transmission);
        if (step > 0) path.throughput *= exp(-details[facet.material_slot].absorption * metres);
    }
    s.coat_normal = facing(s.coat_normal, s.to_eye);
    if ((path.traits & PATH_IS_DIFFUSED) != 0) s.coat_roughness = max(s.coat_roughness, DIFFUSED_ROUGHNESS);
#endif
    s.normal = facing(s.normal, s.to_eye);
    if ((path.traits & PATH_IS_DIFFUSED) != 0) s.roughness = max(s.roughness, DIFFUSED_ROUGHNESS);

    if (!is_pixels_own && (!is_back || shows_back)) {
        bool is_sampled = path.density > 0.0 && TRACE.emitter_count > 0;
        float sampled = is_sampled ? emitter_density(facet.material_slot, path.travelled, abs(dot(path.direction, t.normal))) : 0.0;
        vec3 light = emitted(s) * (exposure_of(view) * mis_power_heuristic(path.density, sampled));
        gather(index, path, s.is_unlit ? light + s.albedo : light);
    }
    if (s.is_unlit || step == TRACE.bounces) return 0;

    Lobes lobes = lobes_of(s);
    if (step == 0 && !traces(TRACES_REFERENCE)) {
        float roughness = s.roughness;
#ifdef EXTENDED
        if (lobes.chances.z > 0.5 * lobes.chances.y) roughness = min(roughness, s.coat_roughness);
#endif
        imageStore(float_images[TRACE.now.guide], pixel, vec4(s.normal * (1.0 + roughness), s.view_depth));
        imageStore(half_images[TRACE.albedos.diffuse], pixel, vec4(rounded_to_half(lobes.diffuse), 0.0));
        imageStore(half_images[TRACE.albedos.glossy], pixel, vec4(rounded_to_half(lobes.glossy), 0.0));
    }

    // Rays start a little way back along the one that arrived, which keeps them on its side of a wall that they touch.
    float clearance = clearance_of(facet.transform, facet.corners, t);
    float retreat = 2e-6 * (max_of(abs(s.position)) + max_of(abs(TRACE.eye))) + (is_pixels_own ? 0.03 * path.width : 0.0);
    vec3 start = s.position - path.direction * min(retreat + clearance, 0.5 * metres);
    vec3 lift = s.face_normal * (dot(s.face_normal, s.to_eye) < 0.0 ? -clearance : clearance);
    uint rays = cast_rays(view, index, path, s, lobes, start, lift, is_inside, pixel, depth_bits);
    if ((rays & PATH_GOES_ON) != 0) store_path(index, path);
    if ((rays & ~PATH_GOES_ON) != 0) write_plane(PATH_BULGE, index, s.bulge, 0.0);
    if (rays != 0) write_plane(PATH_SHADOW_ORIGIN, index, start + lift, rays);
    return rays;
}

void main() {
    uint step = constants.step, index = gl_GlobalInvocationID.x;
    if (step > 0) {
        if (index >= QUEUE_LENGTH(step - 1)) return;
        index = QUEUED(step - 1, index);
        if ((PLANE(PATH_SHADOW_ORIGIN, index).w & PATH_GOES_ON) == 0) return;
    }
    ivec2 pixel;
    if (!pixel_of_path(index, pixel)) return;
    if (advance(dispatch.view, index, pixel) == 0) {
        if (step == 0) write_plane(PATH_SHARP, index, vec3(0.0), 0.0);
        return;
    }
    uint place = atomicAdd(QUEUE_LENGTH(step), 1);
    if (place % PATH_WORKGROUP == 0) atomicAdd(QUEUE_WORKGROUPS(step), 1);
    QUEUED(step, place) = index;
}
