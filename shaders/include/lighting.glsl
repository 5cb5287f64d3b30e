// The light that leaves a surface towards a view.

#include "include/exposure.glsl"
#include "include/brdf.glsl"
#include "light_clusters/clusters.glsl"
#include "include/environment.glsl"
#include "include/shadows.glsl"
#include "atmosphere/atmosphere.glsl"

// Where rays find the light of lamps that cast shadows, those are left out.
vec3 reflect_lamps(uint view, Surface s, ivec2 pixel, uint depth_bits, bool is_traced) {
    if (scene.local_light_count == 0) return vec3(0.0);
    Cluster cluster = cluster_of(view, pixel, depth_bits);
    bool has_shadows = view_lights[view].has_local_shadows != 0;
    vec3 light = vec3(0.0);
    [[dont_unroll]] for (uint i = 0; i < cluster.count; i++) {
        uint lamp = lamp_in(view, cluster, i);
        if (lamp == NONE) continue;
        vec3 from_lamp = s.position - relative_to(view, local_lights[lamp].cell, local_lights[lamp].offset, scene.cell_size), to_light;
        float share = lamp_share(lamp, from_lamp, to_light);
        if (share == 0.0 || !faces_light(s, to_light)) continue;
        if (has_shadows && local_lights[lamp].casts_shadows != 0) {
            if (is_traced) continue;
            if (view_lights[view].local_shadow_count > 0) share *= lamp_visibility(view, lamp, s, from_lamp, to_light);
        }
        light += local_lights[lamp].candela * share * reflect_light(s, to_light);
    }
    return light;
}

vec3 reflect_suns(uint view, Surface s) {
    vec3 light = vec3(0.0);
    uint count = view_lights[view].sun_count;
    if (count == 0) return light;
    Sun sun = view_lights[view].primary_sun;
    [[dont_unroll]] for (uint i = 0; i < count; i++) {
        if (i > 0) sun = suns[view_lights[view].first_sun + i];
        if (faces_light(s, sun.to_light)) {
            vec3 arriving = sun.illuminance * sun_visibility(sun, s) * sunlight_through_air(view, s.position, sun.to_light);
            light += arriving * reflect_light(s, sun.to_light);
        }
    }
    return light;
}

// `open` is the share of the hemisphere that nothing nearby hides.
vec3 reflect_surroundings(uint view, Surface s, float open) {
    AmbientResponse response = ambient_response(s);
    vec3 mirror_normal = s.normal;
#ifdef EXTENDED
    if (s.anisotropy > 0.0) {
        // A brushed surface mirrors like a cylinder that lies across its grain.
        vec3 across = cross(s.normal, s.grain), bent = normalize_or(s.to_eye - across * dot(across, s.to_eye), s.normal);
        float smoothness = 1.0 - s.anisotropy * (1.0 - s.roughness);
        mirror_normal = normalize_or(mix(bent, s.normal, smoothness * smoothness * smoothness * smoothness), s.normal);
    }
#endif
    // What hides the surroundings is taken to be like the surface, and gives some of the light back.
    vec3 diffuse_open = min(open / (1.0 - 0.9 * min(s.albedo, 1.0) * (1.0 - open)), s.occlusion);
    // A narrow lobe seen head on clears what is nearby.
    float narrowness = abs(dot(s.normal, s.to_eye)) * (1.0 - s.roughness);
    float glossy_open = min(mix(open, min(open * 2.0, 1.0), narrowness), s.occlusion);

    vec3 light = response.diffuse * diffuse_open * diffuse_surroundings(view, s.normal);
    light += response.glossy * glossy_open * glossy_surroundings(view, mirror_normal, s.to_eye, s.roughness);
#ifdef EXTENDED
    if (s.coat > 0.0) light += coat_reflectance(s) * glossy_open * glossy_surroundings(view, s.coat_normal, s.to_eye, s.coat_roughness);
#endif
    return light;
}

// Pre-exposed, and safe to store in half floats. A traced surface gets only the light that needs no ray.
vec3 radiance_of(uint view, Surface s, ivec2 pixel, uint depth_bits, float open, bool is_traced) {
    if (s.is_unlit) return storable(s.albedo + s.emission * exposure_of(view));
    vec3 nits = emitted(s) + reflect_lamps(view, s, pixel, depth_bits, is_traced);
    if (is_traced) return storable(nits * exposure_of(view));
    nits += reflect_surroundings(view, s, open);
    return storable((nits + reflect_suns(view, s)) * exposure_of(view));
}
