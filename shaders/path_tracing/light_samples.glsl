// Picks the lights that a path's shadow rays go to.

// Where more lamps than this could light a point that no cluster lists, an even sample of them is weighed.
const uint MOST_WEIGHED_LAMPS = 16;
// A panorama is sampled at the mipmap with this many halvings across, or at its finest.
const int PANORAMA_STEPS = 9;
// A lobe that is denser than this shows a panorama sharply.
const float SHARP_DENSITY = 100.0;

struct LightSample {
    vec3 to_light;
    float reach;
    vec3 lux; // over the chance of picking it
    float density; // that it is weighed by against scattering; 0 for a sun or a lamp
    float size; // the angle by which a shadow ray may stray
    uint mask; // of what blocks it
    float weight;
};

const LightSample NO_LIGHT = LightSample(vec3(0.0, 1.0, 0.0), 0.0, vec3(0.0), 0.0, 0.0, 0, 0.0);

// Keeps one of the samples that it is offered, by their weights.
struct Reservoir {
    LightSample kept;
    float total;
    float number;
};

float weight_of(Surface s, LightSample light) {
    float facing = dot(s.normal, light.to_light);
#ifdef EXTENDED
    if (s.coat > 0.0) facing = max(facing, dot(s.coat_normal, light.to_light));
#endif
    float weight = (light.lux.r + light.lux.g + light.lux.b) * facing;
    return weight > 0.0 && weight < 1e37 ? weight : 0.0;
}

void offer(inout Reservoir reservoir, LightSample light) {
    reservoir.total += light.weight;
    if (light.weight > 0.0 && happens(light.weight / reservoir.total, reservoir.number)) reservoir.kept = light;
}

LightSample chosen(Reservoir reservoir) {
    if (reservoir.total > 0.0) reservoir.kept.lux *= reservoir.total / reservoir.kept.weight;
    return reservoir.kept;
}

// The share of the light that one way of finding it answers for, beside another.
float mis_power_heuristic(float density, float other) {
    float ratio = other / density;
    return other > 0.0 ? 1.0 / (1.0 + ratio * ratio) : 1.0;
}

LightSample sun_sample(uint view, uint sun, vec3 position) {
    vec3 to_light = suns[sun].to_light, lux = suns[sun].illuminance * sun_transmittance(view, position, to_light);
    return LightSample(to_light, NO_END, lux, 0.0, SUN_RADIUS, suns[sun].is_blocked != 0 ? MASK_CASTS : 0, 0.0);
}

LightSample lamp_sample(uint view, uint light_index, vec3 position) {
    vec3 from_light = position - relative_to(view, local_lights[light_index].cell, local_lights[light_index].offset, scene.cell_size), to_light;
    float share = light_attenuation(light_index, from_light, to_light), metres = length(from_light), radius = local_lights[light_index].radius;
    uint mask = local_lights[light_index].casts_shadows != 0 && view_lights[view].has_local_shadows != 0 && metres > radius ? MASK_CASTS : 0;
    return LightSample(to_light, max(metres - radius, 0.0), local_lights[light_index].candela * share, 0.0, min(radius / metres, 1.0), mask, 0.0);
}

// ---- Panoramas

#define PANORAMA(environment) textures[nonuniformEXT(environments[environment].panorama)]

int coarsest_level(uint environment) {
    return findMSB(textureSize(PANORAMA(environment), 0).x);
}

// About the density with which a direction in a texel is sampled.
float panorama_density(uint environment, vec3 texel, vec3 local) {
    vec3 mean = texelFetch(PANORAMA(environment), ivec2(0), coarsest_level(environment)).rgb;
    float share = dot(texel, environments[environment].nits) / max(dot(mean, environments[environment].nits), 1e-30);
    return share / (2.0 * PI * PI * max(length(local.xz), 1e-6) * float(view_lights[dispatch.view].environment_count));
}

// What a ray that was scattered with this density gets from a panorama, beside what shadow rays do. They bring the
// sampled texels, so only its own share is sharp; and a broad lobe takes the texels too, or a sun's edge would spark.
vec3 panorama_light(uint environment, vec3 direction, float scattered) {
    vec3 local = to_environment_frame(environment, direction);
    vec2 uv = panorama_uv(local);
    int level = max(coarsest_level(environment) - PANORAMA_STEPS, 0);
    ivec2 size = textureSize(PANORAMA(environment), level);
    vec3 texel = texelFetch(PANORAMA(environment), min(ivec2(uv * vec2(size)), size - 1), level).rgb;
    float share = scattered == 0.0 ? 1.0 : mis_power_heuristic(scattered, panorama_density(environment, texel, local));
    if (scattered == 0.0 || (scattered > SHARP_DENSITY && share > 0.5)) {
        texel = textureLod(nonuniformEXT(sampler2D(textures[environments[environment].panorama], samplers[PANORAMA_SAMPLER])), uv, 0.0).rgb;
    }
    return texel * environments[environment].nits * share;
}

// Goes down the mipmaps, into one quarter of a texel at a time.
LightSample panorama_sample(uint view, vec2 numbers) {
    float count = float(view_lights[view].environment_count), which = min(floor(numbers.x * count), count - 1.0);
    uint environment = view_lights[view].first_environment + uint(which);
    numbers.x = min(numbers.x * count - which, 0.99999994);
    vec3 tint = environments[environment].nits / max(max_of(environments[environment].nits), 1e-30);
    int top = coarsest_level(environment), level = max(top - PANORAMA_STEPS, 0);
    ivec2 at = ivec2(0);
    float chance = 1.0 / count;
    [[dont_unroll]] for (int below = top - 1; below >= level; below--) {
        // The first halving is across only.
        int down = below == top - 1 ? 0 : 1;
        at *= 2;
        vec4 quarters;
        [[unroll]] for (int i = 0; i < 4; i++) quarters[i] = dot(texelFetch(PANORAMA(environment), at + ivec2(i % 2, i / 2 * down), below).rgb, tint) + 1e-20;
        float left = (quarters.x + quarters.z) / dot(quarters, vec4(1.0));
        bool is_left = happens(left, numbers.x);
        vec2 column = is_left ? quarters.xz : quarters.yw;
        float upper = down == 0 ? 1.0 : column.x / (column.x + column.y);
        bool is_upper = happens(upper, numbers.y);
        chance *= (is_left ? left : 1.0 - left) * (is_upper ? upper : 1.0 - upper);
        at += ivec2(!is_left, !is_upper);
    }
    vec2 size = vec2(textureSize(PANORAMA(environment), level));
    vec3 local = panorama_direction((vec2(at) + clamp(numbers, 1e-3, 0.999)) / size);
    mat3 frame = mat3(environments[environment].x_axis, environments[environment].y_axis, environments[environment].z_axis);
    vec3 texel = texelFetch(PANORAMA(environment), at, level).rgb;
    float solid_angle = 2.0 * PI * PI * length(local.xz) / (size.x * size.y);
    vec3 lux = texel * environments[environment].nits * (solid_angle / chance);
    return LightSample(frame * local, NO_END, lux, max(panorama_density(environment, texel, local), 1e-30), 0.0, MASK_SEEN, 0.0);
}

// ---- Emitters

STORAGE_TABLE readonly buffer Uvec4Table { uvec4 at[]; } uvec4_table[];

// The entry, an Emitter or an EmitterTriangle, whose share holds `bits`. They are stretched to be used again.
uvec4 pick_entry(uint storage, uint count, inout uint bits, inout float chance) {
    uint index = 0;
    for (uint span = count; span > 1; span -= span / 2) {
        if (uvec4_table[nonuniformEXT(storage)].at[index + span / 2 - 1].x < bits) index += span / 2;
    }
    uvec4 entry = uvec4_table[nonuniformEXT(storage)].at[index];
    uint start = index == 0 ? 0 : uvec4_table[nonuniformEXT(storage)].at[index - 1].x;
    float width = max(float(entry.x - start), 1.0);
    chance *= width / 4294967296.0;
    bits = uint(min(float(bits - start) / width, 0.99999994) * 4294967296.0) | hash(bits) >> 24;
    return entry;
}

// It need only be the same whichever way a point was found, so it takes every emitter to be evenly scaled.
float emitter_density(uint material, float metres, float cosine) {
    return dot(materials[material].emission, vec3(1.0)) / TRACE.emitted_power * metres * metres / max(cosine, 1e-6);
}

// How far from a triangle a ray must start or stop, so that rounding cannot put it on the other side.
float clearance_of(mat4x3 place, mat3 corners, Triangle t) {
    vec3 extent = mat3(abs(place[0]), abs(place[1]), abs(place[2])) * max(abs(corners[0]), max(abs(corners[1]), abs(corners[2])));
    vec3 magnitude = extent + abs(place[3]) + abs(TRACE.eye);
    return 1e-6 * dot(abs(t.normal), magnitude) + 4e-7 * max_of(extent) + 1e-30;
}

LightSample emitter_sample(uint view, vec3 position, uint bits, vec2 numbers) {
    float chance = 1.0;
    uvec4 emitter = pick_entry(TRACE.emitters, TRACE.emitter_count, bits, chance);
    uvec3 vertices = pick_entry(emitter.z, emitter.w, bits, chance).yzw;
    Instance instance = INSTANCE_AT(emitter.y);
    if ((instance.layers & raster_views[view].layers) == 0) return NO_LIGHT;
    Mesh mesh = meshes[instance.mesh];
    mat4x3 place = instance_transform(instance, view, scene.cell_size);
    mat3 corners;
    [[unroll]] for (int i = 0; i < 3; i++) corners[i] = vec3_table[nonuniformEXT(mesh.storage)].at[mesh.positions + vertices[i]];
    Triangle t = make_triangle(place, corners, true, position);
    vec2 weights = sqrt(numbers.x) * vec2(numbers.y, 1.0 - numbers.y);
    vec3 way = t.start + t.u * weights.x + t.v * weights.y - position;
    float metres = length(way), cosine = -dot(way, t.normal) / metres * ((instance.flags & INSTANCE_MIRRORED) != 0 ? -1.0 : 1.0);
    if ((materials[instance.material].flags & MATERIAL_DOUBLE_SIDED) != 0) cosine = abs(cosine);
    if (!(cosine > 0.0)) return NO_LIGHT;

    vec3 nits = materials[instance.material].emission * texel_at(instance.material, TEXTURE_EMISSIVE, mesh, vertices, weights, vec4(0.0)).rgb;
    if (materials[instance.material].coverage != COVERAGE_SOLID) nits *= albedo_at(instance.material, mesh, vertices, weights).a;
    float solid_angle = 0.5 * length(cross(t.u / metres, t.v / metres)) * cosine;
    float reach = max(metres - (2.0 * clearance_of(place, corners, t) + 2e-6 * metres) / cosine, 0.0);
    return LightSample(way / metres, reach, nits * (solid_angle / chance), max(emitter_density(instance.material, metres, cosine), 1e-30), 0.0, MASK_SEEN, 0.0);
}

// Fills a sample for each shadow ray of a point whose rays start at `origin`. A pixel's own surface has the bits of
// its depth: it has sharp lights, and shading has already added the lamps that cast no shadows. Others have NONE.
void pick_lights(uint view, Surface s, vec3 origin, ivec2 pixel, uint depth_bits, inout Sampler rng, out LightSample lights[SHADOW_RAYS]) {
    bool is_first = depth_bits != NONE;
    vec2 numbers = next_2d(rng);
    Reservoir far = Reservoir(NO_LIGHT, 0.0, numbers.x), near = Reservoir(NO_LIGHT, 0.0, numbers.y);
    [[unroll]] for (uint i = 0; i < SHARP_LIGHTS; i++) lights[i] = NO_LIGHT;

    Cluster cluster;
    uint sun_count = view_lights[view].sun_count, lamp_count = min(scene.local_light_count, MOST_WEIGHED_LAMPS);
    if (is_first && lamp_count > 0) {
        cluster = cluster_of(view, pixel, depth_bits);
        lamp_count = view_lights[view].has_local_shadows != 0 ? cluster.count : 0;
    }
    float stride = is_first ? 1.0 : float(scene.local_light_count) / float(max(lamp_count, 1)), start = to_unit_float(hash(floatBitsToUint(numbers.x)));
    [[dont_unroll]] for (uint i = 0; i < sun_count + lamp_count; i++) {
        LightSample light;
        if (i < sun_count) {
            light = sun_sample(view, view_lights[view].first_sun + i, s.position);
        } else {
            uint light_index = is_first ? light_in_cluster(view, cluster, i - sun_count) : min(uint((float(i - sun_count) + min(start, 0.999)) * stride), scene.local_light_count - 1);
            if (light_index == NONE || (local_lights[light_index].layers & raster_views[view].layers) == 0 || (is_first && local_lights[light_index].casts_shadows == 0)) continue;
            light = lamp_sample(view, light_index, s.position);
            light.lux *= stride;
        }
        light.weight = weight_of(s, light);
        [[unroll]] for (uint rank = 0; rank < SHARP_LIGHTS; rank++) {
            if (is_first && light.weight > lights[rank].weight) {
                LightSample weaker = lights[rank];
                lights[rank] = light;
                light = weaker;
            }
        }
        if (light.reach == NO_END) offer(far, light); else offer(near, light);
    }

    if (view_lights[view].environment_count > 0) {
        LightSample light = panorama_sample(view, next_2d(rng));
        light.weight = weight_of(s, light);
        offer(far, light);
    }
    uint emitter_tries = TRACE.emitter_count == 0 ? 0 : is_first ? 3 : 1;
    [[dont_unroll]] for (uint i = 0; i < emitter_tries; i++) {
        uint bits = next_bits(rng).x;
        LightSample light = emitter_sample(view, origin, bits, next_2d(rng));
        light.lux /= float(emitter_tries);
        light.weight = weight_of(s, light);
        offer(near, light);
    }
    lights[SHARP_LIGHTS] = chosen(far);
    lights[SHARP_LIGHTS + 1] = chosen(near);
}
