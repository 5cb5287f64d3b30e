#version 460
#pragma listed_by_pass
#pragma variant EXTENDED
#pragma variant UNIFORM_TABLES
#pragma variant EXTENDED UNIFORM_TABLES
#pragma user_code surface
// One bounce of a wavefront path tracer (Laine, Karras and Aila 2013, "Megakernels Considered Harmful"), with a thread
// for each live path. It alternates with trace.rgen, which traces the rays that it leaves. For each path it:
//
// 1. Rebuilds the surface that the last ray hit. The first bounce takes it from the visibility buffer.
// 2. Adds that surface's emission, or the environment after a miss, with multiple importance sampling (MIS).
// 3. Writes shadow rays for next-event estimation (NEE); see light_samples.glsl.
// 4. Samples the BSDF for the next ray (lobes.glsl), and may end the path by Russian roulette.
//
// For the denoiser, the first bounce also splits the light into a diffuse and a glossy part, each divided by its
// albedo. Texture detail is chosen by ray cones (Akenine-Möller et al. 2019, "Texture Level of Detail Strategies for
// Real-Time Ray Tracing").

#define TEXTURED
#include "include/common.glsl"
#include "path_tracing/paths.glsl"
#include "include/surface.glsl"
#include "include/opacity.glsl"
#include "include/brdf.glsl"
#include "light_clusters/clusters.glsl"
#include "include/environment.glsl"
#include "atmosphere/atmosphere.glsl"
#include "path_tracing/guide.glsl"
#include "path_tracing/sobol.glsl"
#include "path_tracing/lobes.glsl"
#include "path_tracing/light_samples.glsl"

layout(local_size_x = PATH_WORKGROUP) in;

IMAGE_TABLE(writeonly, rgba16f, half_images);

// Path regularisation: after a diffuse bounce no surface is smoother than this. Otherwise a light's highlights would be
// fireflies that never converge.
const float DIFFUSED_ROUGHNESS = 0.3;
// In a denoised path the last bounce stands in for all later ones, as if in a room with that surface's albedo. This is
// the greatest albedo that is assumed.
const float MAX_TAIL_ALBEDO = 0.85;
// A light that is wider than this angle goes through the denoiser: its penumbra is too broad to leave to anti-aliasing.
const float SHARP_SIZE = 0.015;
// In a denoised path, Russian roulette's probability of survival is the throughput times this, from the second surface
// on.
const float SURVIVAL_SCALE = 0.6;

// These two are constants to the compiler where the MODE decides them.
uint current_step() {
    return MODE == SCATTERS_ANY ? constants.step : MODE == SCATTERS_LATER ? max(constants.step, 1) : 0;
}

bool takes_no_sample(uint index) {
    return MODE == SCATTERS_ANY ? constants.step == 0 && is_resting(index) : MODE == SCATTERS_RESTING;
}

// The unpacked planes of a path; see paths.glsl.
struct Path {
    vec3 origin;
    float cone_width;
    vec3 direction;
    float pdf;
    vec3 throughput;
    float travelled;
    vec2 split;
    float cone_spread;
    uint flags;
};

Path load_path(uint index) {
    vec4 origin = read_plane(PATH_ORIGIN, index);
    vec4 direction = read_plane(PATH_DIRECTION, index);
    vec4 throughput = read_plane(PATH_THROUGHPUT, index);
    uvec4 split = PLANE(PATH_SPLIT, index);
    return Path(
        origin.xyz, origin.w,
        direction.xyz, direction.w,
        throughput.xyz, throughput.w,
        uintBitsToFloat(split.xy), uintBitsToFloat(split.z), split.w);
}

void store_path(uint index, Path path) {
    write_plane(PATH_ORIGIN, index, path.origin, path.cone_width);
    write_plane(PATH_DIRECTION, index, path.direction, path.pdf);
    write_plane(PATH_THROUGHPUT, index, path.throughput, path.travelled);
    write_plane(PATH_SPLIT, index, vec3(path.split, path.cone_spread), path.flags);
}

Path camera_path(uint view, RayDifferential incoming) {
    float cone_spread = length(incoming.direction_derivatives[1]) / length(incoming.direction);
    float cone_width = length(incoming.origin_derivatives[1]);
    vec3 direction = normalize(incoming.direction);
    return Path(incoming.origin, cone_width, direction, 0.0, vec3(1.0), 0.0, vec2(1.0, 0.0), cone_spread,
        PATH_IS_STRAIGHT);
}

vec3 finite_or_zero(vec3 light) {
    return is_below(light, 1e30) ? light : vec3(0.0);
}

// Adds light that the path has found to its pixel's sums.
void add_light(uint index, Path path, vec3 light) {
    light = finite_or_zero(light * path.throughput);
    if (light == vec3(0.0)) return;
    PLANE(PATH_DIFFUSE, index) = floatBitsToUint(read_plane(PATH_DIFFUSE, index) + vec4(light * path.split.x, 0.0));
    PLANE(PATH_GLOSSY, index) = floatBitsToUint(read_plane(PATH_GLOSSY, index) + vec4(light * path.split.y, 0.0));
}

// Ends a path whose ray hit nothing. Where the camera sees no sky through glass, that only lowers the pixel's coverage.
void handle_miss(uint view, uint index, Path path) {
    bool is_straight = (path.flags & PATH_IS_STRAIGHT) != 0;
    if (is_straight && (VIEW(view).flags & VIEW_SHOWS_SKY) == 0) {
        PLANE(PATH_DIFFUSE, index).w = floatBitsToUint(1.0 - dot(path.throughput, vec3(1.0 / 3.0)));
        return;
    }
    // Behind glass with nothing opaque beyond it, the aerial perspective pass draws the atmosphere, so its panorama is
    // left out.
    uint count = is_straight && read_plane(PATH_GLOSSY, index).w == T_INFINITE
        ? LIGHTS(view).shown_environment_count
        : LIGHTS(view).environment_count;
    vec3 nits = LIGHTS(view).ambient;
    [[dont_unroll]] for (uint i = 0; i < count; i++) {
        nits += panorama_light(LIGHTS(view).first_environment + i, path.direction, path.pdf);
    }
    add_light(index, path, nits * exposure_of(view));
}

// Bends a shading normal that faces away from the eye until it no longer does.
vec3 face_forward(vec3 normal, vec3 to_eye) {
    return normalize_or(normal + to_eye * max(0.02 - dot(normal, to_eye), 0.0), to_eye);
}

// Writes the path's shadow rays, updates it for its next ray, and returns a bit for each ray to trace. Rays start at
// `start`, moved by `normal_offset` to the side of the surface that they leave on.
uint cast_rays(
    uint view,
    uint index,
    inout Path path,
    Surface s,
    Lobes lobes,
    vec3 start,
    vec3 normal_offset,
    bool is_inside,
    ivec2 pixel,
    uint depth_bits
) {
    uint step = current_step();
    uint rays = 0;
    bool demodulates = step == 0 && !has_flag(TRACES_REFERENCE);
    Sampler rng = make_sampler(pixel, TRACE.sample_number, TRACE.seed + step * 0x632BE5ABu);
    // The denoiser needs some rays of each kind, so even out the lobes' probabilities.
    if (demodulates) lobes.probabilities = sqrt(lobes.probabilities);
    float total = dot(lobes.probabilities, vec4(1.0));
    if (total <= 0.0 || !is_below(vec3(total), 1e30)) return 0;
    lobes.probabilities /= total;
    // Account for the bounces that are not traced, as a geometric series.
    if (step + 1 == TRACE.bounces && !has_flag(TRACES_REFERENCE)) {
        path.throughput /= 1.0 - min(lobes.diffuse + lobes.glossy, MAX_TAIL_ALBEDO);
    }

    LightSample lights[SHADOW_RAYS];
    bool rests = takes_no_sample(index);
    pick_lights(view, s, start + normal_offset, pixel, depth_bits, !rests, rng, lights);
    vec2 choices = next_2d(rng);
    vec2 light_jitter = sample_disc(next_2d(rng)) * float(has_flag(TRACES_SOFT_SHADOWS));
    vec3 next_direction = vec3(0.0);
    uint lobe = rests ? LOBE_GLOSSY : sample_bsdf(s, lobes, is_inside, choices.x, next_2d(rng), next_direction);
    float exposure = exposure_of(view);
    float survival = 1.0;

    // Evaluate the BSDF for each shadow ray. The new direction goes through the same code last, like one more light.
    uint last_ray = rests ? SHARP_LIGHTS - 1 : SHADOW_RAYS;
    [[dont_unroll]] for (uint ray = depth_bits == NONE ? SHARP_LIGHTS : 0; ray <= last_ray; ray++) {
        LightSample light =
            LightSample(next_direction, T_INFINITE, vec3(1.0), 1.0, 0.0, 0, lobe == LOBE_TRANSMISSION ? 0.0 : 1.0);
        [[unroll]] for (uint i = 0; i < SHADOW_RAYS; i++) if (i == ray && i <= last_ray) light = lights[i];
        bool is_sharp =
            ray < SHARP_LIGHTS && !(has_flag(TRACES_SOFT_SHADOWS) && light.mask != 0 && light.size > SHARP_SIZE);
        bool is_caught = (path.flags & PATH_IS_CAUGHT) != 0;
        // What glows is not among the lights that a catcher's shadows are measured against.
        bool is_emitter = light.pdf > 0.0 && light.t_max != T_INFINITE;
        if (light.weight == 0.0 || (rests && !is_sharp) || (is_caught && is_emitter)) continue;
        Reflected parts = reflected_parts(s, light.to_light);
        float lambert = max(dot(s.normal, light.to_light), 0.0) / PI;
        float pdf = bsdf_pdf(s, lobes, light.to_light);
        bool is_punctual = light.pdf == 0.0;
        if (!is_punctual) parts.diffuse = lobes.diffuse * lambert;

        // The first bounce of a denoised path divides the albedos out, and records how the light splits between the
        // lobes.
        vec3 weight = path.throughput * (parts.diffuse + parts.glossy);
        vec2 split = path.split;
        if (demodulates && !is_sharp) {
            weight = vec3(1.0);
            split.x = is_punctual && max_of(lobes.diffuse) > 1e-6
                ? max_of(parts.diffuse) / max_of(lobes.diffuse)
                : lambert;
            split.y = max_of(parts.glossy) / max(max_of(lobes.glossy), 1e-6);
        }
        if (!rests && ray == SHADOW_RAYS) {
            if (demodulates) path.split = split / pdf;
            else path.throughput = weight / pdf;
            path.pdf = pdf;
            path.travelled = 0.0;
            path.cone_spread += 0.05 * inversesqrt(pdf);
            path.flags &= ~PATH_IS_STRAIGHT;
            if (pdf < 2.0) path.flags |= PATH_IS_DIFFUSED;
            if (step == 0 && lobe == LOBE_GLOSSY) path.flags |= PATH_IS_GLOSSY;
            survival = pdf > 0.0 && split != vec2(0.0) ? 1.0 : 0.0;
            break;
        }

        vec3 contribution = light.lux * exposure * weight;
        contribution *= (split.x + split.y) * (is_punctual ? 1.0 : mis_power_heuristic(light.pdf, pdf));
        vec3 arriving = finite_or_zero(contribution);
        if (max_of(arriving) <= 0.0) continue;
        // Near the shadow terminator, a coarse mesh's flat faces would shadow the smooth surface that it is shaded as.
        float bulge =
            is_punctual && s.bulge != vec3(0.0) ? 1.0 - smoothstep(0.1, 0.4, dot(s.face_normal, light.to_light)) : 0.0;
        uint bits = packUnorm2x16(vec2(split.y / (split.x + split.y), 0.0));
        bits |= packUnorm4x8(vec4(0.0, 0.0, bulge, 0.0));
        bits |= light.mask << SHADOW_MASK_SHIFT;
        if (is_sharp) bits |= SHADOW_IS_SHARP;
        if (is_caught) bits |= SHADOW_IS_CAUGHT;
        vec3 jittered = normalize(frame_around(light.to_light) * vec3(light_jitter * light.size, 1.0));
        write_plane(shadow_plane(ray), index, jittered, light.t_max);
        write_plane(shadow_plane(ray) + 1, index, arriving, bits);
        rays |= 1u << ray;
    }

    if (rests) return rays;

    float side = 1.0;
    if (lobe == LOBE_TRANSMISSION) {
        // Shadow rays go straight through glass, so the path keeps the pdf that their MIS weights were computed
        // against.
        path.throughput *= lobes.transmission / lobes.probabilities.w;
        side = dot(next_direction, s.normal) < 0.0 ? -1.0 : 1.0;
    }
    // A shading normal can send a ray to the wrong side of its triangle. Such a ray is mirrored back.
    vec3 mirrored = next_direction - s.face_normal * side * 2.0 * min(dot(next_direction, s.face_normal) * side, 0.0);
    path.direction = normalize_or(mirrored, s.face_normal * side);
    path.origin = (side > 0.0 ? start : s.position) + normal_offset * side;

    // Russian roulette.
    if (step > (has_flag(TRACES_REFERENCE) ? 1 : 0)) {
        survival *= min(max_of(path.throughput) * (has_flag(TRACES_REFERENCE) ? 1.0 : SURVIVAL_SCALE), 1.0);
    }
    if (choices.y >= survival) return rays;
    path.throughput /= survival;
    return rays | (is_below(path.throughput, 1e30) ? PATH_CONTINUES : 0);
}

// Takes a path through one bounce. Returns a bit for each ray to trace next.
uint advance(uint view, uint index, ivec2 pixel) {
    uint step = current_step();
    uint depth_bits = NONE;
    uvec4 found = step > 0 || MODE != SCATTERS_RESTING && has_flag(TRACES_CAMERA_RAYS) ? PLANE(PATH_HIT, index) : uvec4(NONE);
    RayDifferential incoming = camera_ray(view, pixel);
    Path path = step == 0 ? camera_path(view, incoming) : load_path(index);
    Hit hit = Hit(found.x, found.y);
    // Start the path. A translucent surface that a camera ray hit takes the place of the one in the visibility buffer.
    if (step == 0) {
        uvec2 visibility = read_visibility(view, pixel);
        write_plane(PATH_DIFFUSE, index, vec3(0.0), 1.0);
        write_plane(PATH_GLOSSY, index, vec3(0.0), visibility.y == 0 ? T_INFINITE : -1.0);
        if (!has_flag(TRACES_REFERENCE)) clear_guide(pixel);
        if (found.x != NONE) {
            imageStore(IMAGE(half_images, view_image(constants.color, view)), pixel, vec4(0.0, 0.0, 0.0, 1.0));
        } else {
            if (visibility.y == 0) return 0;
            hit = find_hit(view, visibility.x, scene.chunk_count);
            depth_bits = visibility.y;
        }
    }
    bool is_first_glossy = step == 1 && (path.flags & PATH_IS_GLOSSY) != 0 && !has_flag(TRACES_REFERENCE);
    if ((path.flags & PATH_IS_CAUGHT) != 0) {
        if (hit.slot == NONE) return 0;
        uint material = INSTANCE_AT(hit.slot).material;
        if ((materials[material].flags & MATERIAL_TRANSMITS) != 0) {
            path.throughput *= 1.0 - details[material].transmission * materials[material].albedo;
        }
        hit.slot = NONE;
    }
    if (hit.slot == NONE) {
        if (is_first_glossy) PLANE(PATH_GLOSSY, index).w = floatBitsToUint(T_INFINITE);
        handle_miss(view, index, path);
        return 0;
    }

    Primitive primitive = load_primitive(view, hit, INSTANCE_AT(hit.slot));
    Triangle t = make_triangle(primitive.transform, primitive.corners, primitive.mesh.corners == 3, path.direction);
    bool is_rasterized = depth_bits != NONE;
    bool is_back = dot(path.direction, t.normal) * primitive.handedness > 0.0;
    bool is_double_sided = (primitive.material.flags & MATERIAL_DOUBLE_SIDED) != 0;
    if (!is_rasterized) {
        incoming.origin = t.start + mat2x3(t.u, t.v) * uintBitsToFloat(found.zw);
        incoming.direction = path.direction;
        mat2x3 across = mat2x3(frame_around(path.direction));
        incoming.origin_derivatives =
            across * (path.cone_width + path.cone_spread * distance(incoming.origin, path.origin));
        // The back of a one-sided surface stops rays too, so it is shaded like the front.
        primitive.material.flags |= MATERIAL_DOUBLE_SIDED;
    }
    Surface s = surface_along(view, incoming, primitive);
    // A pixel's centre can lie just outside the triangle that was snapped over it. Move the point back inside.
    vec3 barycentrics = max(s.barycentrics, 0.0);
    s.position = t.start + mat2x3(t.u, t.v) * (barycentrics.yz / (barycentrics.x + barycentrics.y + barycentrics.z));
    if (step == 0 && !is_rasterized && TRACE.unlit_share != NONE) {
        imageStore(IMAGE(half_images, TRACE.unlit_share), pixel, vec4(s.is_unlit));
    }
    float metres = distance(s.position, path.origin);
    path.cone_width += path.cone_spread * metres;
    path.travelled += metres;
    if (is_first_glossy) PLANE(PATH_GLOSSY, index).w = floatBitsToUint(metres);

    bool is_inside = false;
#ifdef EXTENDED
    is_inside = is_back && s.transmission > 0.0 && s.thickness != vec3(0.0) && !is_rasterized;
    if (is_inside) {
        // A solid tints the light once, on its way in.
        s.albedo = mix(s.albedo, vec3(1.0), s.transmission);
        if (step > 0) path.throughput *= exp(-details[primitive.material_slot].absorption * metres);
    }
    s.coat_normal = face_forward(s.coat_normal, s.to_eye);
    if ((path.flags & PATH_IS_DIFFUSED) != 0) s.coat_roughness = max(s.coat_roughness, DIFFUSED_ROUGHNESS);
#endif
    s.normal = face_forward(s.normal, s.to_eye);
    if ((path.flags & PATH_IS_DIFFUSED) != 0) s.roughness = max(s.roughness, DIFFUSED_ROUGHNESS);

    // Add the emission. Shading has done so already for the surface in the visibility buffer.
    if (!is_rasterized && (!is_back || is_double_sided)) {
        bool is_sampled = path.pdf > 0.0 && TRACE.emitter_count > 0;
        float light_pdf =
            is_sampled ? emitter_pdf(primitive.material_slot, path.travelled, abs(dot(path.direction, t.normal))) : 0.0;
        vec3 light = emitted(s) * (exposure_of(view) * mis_power_heuristic(path.pdf, light_pdf));
        add_light(index, path, s.is_unlit ? light + s.albedo : light);
    }
    if (s.is_unlit || step == TRACE.bounces) return 0;

    if (primitive.material.kind == KIND_CATCHER) path.flags |= PATH_IS_CAUGHT;
    Lobes lobes = lobes_of(s);
    // Write the denoiser's guide and albedos.
    if (step == 0 && !has_flag(TRACES_REFERENCE)) {
        float roughness = s.roughness;
#ifdef EXTENDED
        if (lobes.probabilities.z > 0.5 * lobes.probabilities.y) roughness = min(roughness, s.coat_roughness);
#endif
        store_guide(pixel, Guide(true, s.view_depth, s.normal, roughness, 0.0, vec2(0.0)));
        ALBEDOS(pixel) = uvec2(pack_albedo(lobes.diffuse), pack_albedo(lobes.glossy));
    }

    // Rays start a little way back along the arriving ray, which keeps them on its side of a wall that the surface
    // touches.
    float epsilon = ray_epsilon(primitive.transform, primitive.corners, t);
    float retreat =
        2e-6 * (max_of(abs(s.position)) + max_of(abs(TRACE.eye))) + (is_rasterized ? 0.03 * path.cone_width : 0.0);
    vec3 start = s.position - path.direction * min(retreat + epsilon, 0.5 * metres);
    vec3 normal_offset = s.face_normal * (dot(s.face_normal, s.to_eye) < 0.0 ? -epsilon : epsilon);
    uint rays = cast_rays(view, index, path, s, lobes, start, normal_offset, is_inside, pixel, depth_bits);
    if ((rays & PATH_CONTINUES) != 0) store_path(index, path);
    if ((rays & ~PATH_CONTINUES) != 0) write_plane(PATH_BULGE, index, s.bulge, 0.0);
    if (rays != 0) write_plane(PATH_SHADOW_ORIGIN, index, start + normal_offset, rays);
    return rays;
}

void main() {
    uint step = current_step();
    uint index = gl_GlobalInvocationID.x;
    if (step > 0) {
        if (index >= CONTINUING_PATHS(step - 1)) return;
        index = QUEUED(step - 1, index);
    }
    if (step == 0 && takes_no_sample(index) != is_resting(index)) return;
    ivec2 pixel;
    if (!pixel_of_path(index, pixel)) return;
    uint rays = advance(dispatch.view, index, pixel);
    if (rays == 0) {
        if (step == 0) write_plane(PATH_SHARP, index, vec3(0.0), 0.0);
        return;
    }
    // Queue the path for trace.rgen and the next bounce, and keep their indirect arguments up to date.
    atomicAdd(QUEUE_LENGTH(step), 1);
    if ((rays & PATH_CONTINUES) != 0) {
        uint place = atomicAdd(CONTINUING_PATHS(step), 1);
        if (place % PATH_WORKGROUP == 0) atomicAdd(QUEUE_WORKGROUPS(step), 1);
        QUEUED(step, place) = index;
    } else {
        uint place = TRACE.capacity - 1 - atomicAdd(ENDING_PATHS(step), 1);
        QUEUED(step, place) = index;
    }
}
