// Next-event estimation (NEE): picks the lights that a path's shadow rays go to.
//
// Candidates are drawn from the suns, the local lights, the environment maps and the emissive triangles. Resampled
// importance sampling (RIS; Talbot, Cline and Egbert 2005, "Importance Resampling for Global Illumination") keeps one
// distant and one nearby candidate. Lights with an area can also be hit by BSDF sampling, so the two are combined by
// multiple importance sampling (MIS; Veach and Guibas 1995).

// After the first bounce a point has no cluster. At most this many local lights, evenly spaced in their table, are then
// candidates.
const uint MAX_LOCAL_CANDIDATES = 16;
// A panorama is importance sampled at the mip level that is 2 to this power texels wide, or at its finest.
const int PANORAMA_STEPS = 9;
// A direction with a greater pdf than this sees a panorama at full resolution.
const float SHARP_PDF = 100.0;

struct LightSample {
    vec3 to_light;
    float t_max;
    vec3 lux; // already divided by the probability of picking it
    float pdf; // for MIS; 0 for a sun or a local light, which BSDF sampling cannot hit
    float size; // the angle by which a shadow ray is jittered, for soft shadows
    uint mask; // the TLAS mask of what blocks it
    float weight; // for resampling
};

const LightSample NO_LIGHT = LightSample(vec3(0.0, 1.0, 0.0), 0.0, vec3(0.0), 0.0, 0.0, 0, 0.0);

// Weighted reservoir sampling: keeps one of the samples that it is offered, in proportion to their weights.
struct Reservoir {
    LightSample kept;
    float total;
    float random;
};

// The resampling weight: the unshadowed illuminance on the surface.
float resampling_weight(Surface s, LightSample light) {
    float facing = dot(s.normal, light.to_light);
#ifdef EXTENDED
    if (s.coat > 0.0) facing = max(facing, dot(s.coat_normal, light.to_light));
#endif
    float weight = (light.lux.r + light.lux.g + light.lux.b) * facing;
    return weight > 0.0 && is_below(vec3(weight), 1e37) ? weight : 0.0;
}

void offer(inout Reservoir reservoir, LightSample light) {
    reservoir.total += light.weight;
    if (light.weight > 0.0 && choose(light.weight / reservoir.total, reservoir.random)) reservoir.kept = light;
}

LightSample resampled(Reservoir reservoir) {
    if (reservoir.total > 0.0) reservoir.kept.lux *= reservoir.total / reservoir.kept.weight;
    return reservoir.kept;
}

// The MIS weight of a sample from one strategy, given its pdf under that strategy and under the other.
float mis_power_heuristic(float pdf, float other_pdf) {
    float ratio = other_pdf / pdf;
    return other_pdf > 0.0 ? 1.0 / (1.0 + ratio * ratio) : 1.0;
}

LightSample sun_sample(uint view, uint sun, vec3 position) {
    vec3 to_light = suns[sun].to_light;
    vec3 lux = suns[sun].illuminance * sun_transmittance(view, position, to_light);
    return LightSample(to_light, T_INFINITE, lux, 0.0, SUN_RADIUS, suns[sun].is_blocked != 0 ? MASK_CASTS : 0, 0.0);
}

LightSample local_light_sample(uint view, uint light_index, vec3 position) {
    vec3 light_position =
        relative_to(view, local_lights[light_index].cell, local_lights[light_index].offset, scene.cell_size);
    vec3 from_light = position - light_position;
    vec3 to_light;
    float attenuation = light_attenuation(light_index, from_light, to_light);
    float metres = length(from_light);
    float radius = local_lights[light_index].radius;
    bool is_shadowed =
        local_lights[light_index].casts_shadows != 0 && LIGHTS(view).has_local_shadows != 0 && metres > radius;
    uint mask = is_shadowed ? MASK_CASTS : 0;
    float t_max = max(metres - radius, 0.0);
    vec3 lux = local_lights[light_index].candela * attenuation;
    return LightSample(to_light, t_max, lux, 0.0, min(radius / metres, 1.0), mask, 0.0);
}

// ---- Panoramas

#define PANORAMA(environment) TEXTURE(environments[environment].panorama)

int coarsest_level(uint environment) {
    return findMSB(textureSize(PANORAMA(environment), 0).x);
}

// The approximate pdf with which panorama_sample() picks a direction in a texel of this colour.
float panorama_pdf(uint environment, vec3 texel, vec3 local) {
    vec3 mean = texelFetch(PANORAMA(environment), ivec2(0), coarsest_level(environment)).rgb;
    float relative_brightness =
        dot(texel, environments[environment].nits) / max(dot(mean, environments[environment].nits), 1e-30);
    return relative_brightness
        / (2.0 * PI * PI * max(length(local.xz), 1e-6) * float(view_lights[dispatch.view].environment_count));
}

// The MIS-weighted light that a ray gets from a panorama, if BSDF sampling chose it with the pdf `scatter_pdf`. Shadow
// rays bring the light of coarse texels, so only this ray's part can be at full resolution. A wide lobe reads the
// coarse texels too, or the edge of a sun would cause fireflies.
vec3 panorama_light(uint environment, vec3 direction, float scatter_pdf) {
    vec3 local = to_environment_frame(environment, direction);
    vec2 uv = panorama_uv(local);
    int level = max(coarsest_level(environment) - PANORAMA_STEPS, 0);
    ivec2 size = textureSize(PANORAMA(environment), level);
    vec3 texel = texelFetch(PANORAMA(environment), min(ivec2(uv * vec2(size)), size - 1), level).rgb;
    float mis_weight =
        scatter_pdf == 0.0 ? 1.0 : mis_power_heuristic(scatter_pdf, panorama_pdf(environment, texel, local));
    if (scatter_pdf == 0.0 || (scatter_pdf > SHARP_PDF && mis_weight > 0.5)) {
        texel = textureLod(SAMPLED(environments[environment].panorama, PANORAMA_SAMPLER), uv, 0.0).rgb;
    }
    return texel * environments[environment].nits * mis_weight;
}

// Importance samples a panorama by hierarchical warping: it descends the mip chain, each time into one quarter of a
// texel, chosen by brightness.
LightSample panorama_sample(uint view, vec2 random) {
    float count = float(LIGHTS(view).environment_count);
    float which = min(floor(random.x * count), count - 1.0);
    uint environment = LIGHTS(view).first_environment + uint(which);
    random.x = min(random.x * count - which, 0.99999994);
    vec3 tint = environments[environment].nits / max(max_of(environments[environment].nits), 1e-30);
    int top = coarsest_level(environment);
    int level = max(top - PANORAMA_STEPS, 0);
    ivec2 at = ivec2(0);
    float probability = 1.0 / count;
    [[dont_unroll]] for (int below = top - 1; below >= level; below--) {
        // A panorama is twice as wide as it is high, so the first step only chooses left or right.
        int down = below == top - 1 ? 0 : 1;
        at *= 2;
        vec4 quarters;
        [[unroll]] for (int i = 0; i < 4; i++) {
            vec3 quarter = texelFetch(PANORAMA(environment), at + ivec2(i % 2, i / 2 * down), below).rgb;
            quarters[i] = dot(quarter, tint) + 1e-20;
        }
        float left = (quarters.x + quarters.z) / dot(quarters, vec4(1.0));
        bool is_left = choose(left, random.x);
        vec2 column = is_left ? quarters.xz : quarters.yw;
        float upper = down == 0 ? 1.0 : column.x / (column.x + column.y);
        bool is_upper = choose(upper, random.y);
        probability *= (is_left ? left : 1.0 - left) * (is_upper ? upper : 1.0 - upper);
        at += ivec2(!is_left, !is_upper);
    }
    vec2 size = vec2(textureSize(PANORAMA(environment), level));
    vec3 local = panorama_direction((vec2(at) + clamp(random, 1e-3, 0.999)) / size);
    mat3 frame =
        mat3(environments[environment].x_axis, environments[environment].y_axis, environments[environment].z_axis);
    vec3 texel = texelFetch(PANORAMA(environment), at, level).rgb;
    float solid_angle = 2.0 * PI * PI * length(local.xz) / (size.x * size.y);
    vec3 lux = texel * environments[environment].nits * (solid_angle / probability);
    vec3 to_light = frame * local;
    float pdf = max(panorama_pdf(environment, texel, local), 1e-30);
    return LightSample(to_light, T_INFINITE, lux, pdf, 0.0, MASK_SEEN, 0.0);
}

// ---- Emitters

BUFFER_TABLE(readonly, uvec4, uvec4_table);

// Finds the Emitter or EmitterTriangle whose range holds `bits`, by binary search, and multiplies `probability` by its
// probability. `bits` is rescaled so that it can be used again.
uvec4 pick_entry(uint storage, uint count, inout uint bits, inout float probability) {
    uint index = 0;
    for (uint span = count; span > 1; span -= span / 2) {
        if (ARRAY(uvec4_table, storage)[index + span / 2 - 1].x < bits) index += span / 2;
    }
    uvec4 entry = ARRAY(uvec4_table, storage)[index];
    uint start = index == 0 ? 0 : ARRAY(uvec4_table, storage)[index - 1].x;
    float width = max(float(entry.x - start), 1.0);
    probability *= width / 4294967296.0;
    bits = uint(min(float(bits - start) / width, 0.99999994) * 4294967296.0) | hash(bits) >> 24;
    return entry;
}

// The pdf of a point on an emitter, per solid angle, for MIS. It need only be the same for both strategies, so it can
// assume that every emitter is scaled evenly.
float emitter_pdf(uint material, float metres, float cosine) {
    if (has_shader(material)) return 0.0;
    return dot(materials[material].emission, vec3(1.0)) / TRACE.emitted_power * metres * metres / max(cosine, 1e-6);
}

// How far from a triangle a ray must start or stop, so that rounding cannot cause a self-intersection.
float ray_epsilon(mat4x3 transform, mat3 corners, Triangle t) {
    mat3 abs_transform = mat3(abs(transform[0]), abs(transform[1]), abs(transform[2]));
    vec3 extent = abs_transform * max(abs(corners[0]), max(abs(corners[1]), abs(corners[2])));
    vec3 magnitude = extent + abs(transform[3]) + abs(TRACE.eye);
    return 1e-6 * dot(abs(t.normal), magnitude) + 4e-7 * max_of(extent) + 1e-30;
}

// Picks an emissive instance, one of its triangles, and a uniformly distributed point on that.
LightSample emitter_sample(uint view, vec3 position, uint bits, vec2 random) {
    float probability = 1.0;
    uvec4 emitter = pick_entry(TRACE.emitters, TRACE.emitter_count, bits, probability);
    uvec3 vertices = pick_entry(emitter.z, emitter.w, bits, probability).yzw;
    uint slot = raster_views[view].first_chunk * CHUNK_SIZE + emitter.y;
    Instance instance = INSTANCE_AT(slot);
    if ((instance.layers & raster_views[view].layers) == 0) return NO_LIGHT;
    Mesh mesh = meshes[instance.mesh];
    mat4x3 transform = instance_transform(instance, view, scene.cell_size);
    mat3 corners;
    [[unroll]] for (int i = 0; i < 3; i++) {
        corners[i] = ARRAY(vec3_table, mesh.storage)[mesh.positions + vertices[i]];
    }
    Triangle t = make_triangle(transform, corners, true, position);
    vec2 barycentrics = sqrt(random.x) * vec2(random.y, 1.0 - random.y);
    if (is_cut(slot) && is_cut_away(slot, corners * vec3(1.0 - barycentrics.x - barycentrics.y, barycentrics))) return NO_LIGHT;
    vec3 to_point = t.start + t.u * barycentrics.x + t.v * barycentrics.y - position;
    float metres = length(to_point);
    if (metres < 1e-18) return NO_LIGHT;
    float cosine = -dot(to_point, t.normal) / metres * ((instance.flags & INSTANCE_MIRRORED) != 0 ? -1.0 : 1.0);
    if ((materials[instance.material].flags & MATERIAL_DOUBLE_SIDED) != 0) cosine = abs(cosine);
    if (cosine <= 0.0) return NO_LIGHT;

    vec3 nits = materials[instance.material].emission;
    nits *= texel_at(instance.material, TEXTURE_EMISSIVE, mesh, vertices, barycentrics, vec4(0.0)).rgb;
    if (materials[instance.material].coverage != COVERAGE_SOLID) {
        nits *= albedo_at(Hit(slot, NONE), mesh, vertices, barycentrics).a;
    }
    float solid_angle = 0.5 * length(cross(t.u / metres, t.v / metres)) * cosine;
    float t_max = max(metres - (2.0 * ray_epsilon(transform, corners, t) + 2e-6 * metres) / cosine, 0.0);
    vec3 to_light = to_point / metres;
    vec3 lux = nits * (solid_angle / probability);
    float pdf = max(emitter_pdf(instance.material, metres, cosine), 1e-30);
    return LightSample(to_light, t_max, lux, pdf, 0.0, MASK_SEEN, 0.0);
}

// Fills a sample for each shadow ray of a surface, whose rays start at `origin`.
//
// `depth_bits` is NONE except for the surface in the visibility buffer. That one takes its local lights from its
// cluster, and gives its strongest lights rays of their own. It leaves out the local lights that cast no shadows,
// because shading has added those already.
void pick_lights(
    uint view,
    Surface s,
    vec3 origin,
    ivec2 pixel,
    uint depth_bits,
    bool wants_area_lights,
    inout Sampler rng,
    out LightSample lights[SHADOW_RAYS]
) {
    bool is_first = depth_bits != NONE;
    vec2 random = next_2d(rng);
    Reservoir far = Reservoir(NO_LIGHT, 0.0, random.x);
    Reservoir near = Reservoir(NO_LIGHT, 0.0, random.y);
    [[unroll]] for (uint i = 0; i < SHARP_LIGHTS; i++) lights[i] = NO_LIGHT;

    Cluster cluster;
    uint sun_count = LIGHTS(view).sun_count;
    uint local_count = min(scene.local_light_count, MAX_LOCAL_CANDIDATES);
    if (is_first && local_count > 0) {
        cluster = cluster_of(view, pixel, depth_bits);
        local_count = LIGHTS(view).has_local_shadows != 0 ? cluster.count : 0;
    }
    float stride = is_first ? 1.0 : float(scene.local_light_count) / float(max(local_count, 1));
    float start = to_unit_float(hash(floatBitsToUint(random.x)));
    [[dont_unroll]] for (uint i = 0; i < sun_count + local_count; i++) {
        LightSample light;
        if (i < sun_count) {
            light = sun_sample(view, LIGHTS(view).first_sun + i, s.position);
        } else {
            uint light_index = min(uint((float(i - sun_count) + min(start, 0.999)) * stride), scene.local_light_count - 1);
            light_index += raster_views[view].first_light;
            bool is_skipped = (is_first && !light_in_cluster(view, cluster, i - sun_count, light_index))
                || (local_lights[light_index].layers & raster_views[view].layers) == 0
                || (is_first && local_lights[light_index].casts_shadows == 0);
            if (is_skipped) continue;
            light = local_light_sample(view, light_index, s.position);
            light.lux *= stride;
        }
        light.weight = resampling_weight(s, light);
        // Insert it among the strongest lights. The one that drops out goes to a reservoir.
        [[unroll]] for (uint rank = 0; rank < SHARP_LIGHTS; rank++) {
            if (is_first && light.weight > lights[rank].weight) {
                LightSample weaker = lights[rank];
                lights[rank] = light;
                light = weaker;
            }
        }
        if (light.t_max == T_INFINITE) offer(far, light);
        else offer(near, light);
    }

    if (LIGHTS(view).environment_count > 0 && wants_area_lights) {
        LightSample light = panorama_sample(view, next_2d(rng));
        light.weight = resampling_weight(s, light);
        offer(far, light);
    }
    uint emitter_candidates = TRACE.emitter_count == 0 || !wants_area_lights ? 0 : is_first ? 3 : 1;
    [[dont_unroll]] for (uint i = 0; i < emitter_candidates; i++) {
        uint bits = next_bits(rng).x;
        LightSample light = emitter_sample(view, origin, bits, next_2d(rng));
        light.lux /= float(emitter_candidates);
        light.weight = resampling_weight(s, light);
        offer(near, light);
    }
    lights[SHARP_LIGHTS] = resampled(far);
    lights[SHARP_LIGHTS + 1] = resampled(near);
}
