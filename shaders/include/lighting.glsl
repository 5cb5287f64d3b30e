// The radiance that leaves a surface towards a view: emission, local lights, suns and image-based lighting (IBL).
//
// The pass declares `ViewBuffer clusters`, `Table exposure` and `Table atmosphere` in its constants, and includes
// views.glsl and surface.glsl first.

#include "include/exposure.glsl"
#include "include/brdf.glsl"
#include "light_clusters/clusters.glsl"
#include "include/environment.glsl"
#include "include/shadows.glsl"
#include "atmosphere/atmosphere.glsl"

// Sums the local lights of the pixel's cluster. In a traced view it skips those that cast shadows, which rays sample.
vec3 reflect_local_lights(uint view, Surface s, ivec2 corner, uint depth_bits, bool is_traced, bool is_shadowed) {
    if (omits(OMITS_LOCAL_LIGHTS) || scene.local_light_count == 0) return vec3(0.0);
    Cluster cluster = cluster_of(view, corner, depth_bits);
    bool has_shadows = is_shadowed && LIGHTS(view).has_local_shadows != 0;
    vec3 light = vec3(0.0);
    [[dont_unroll]] for (uint i = 0; i < cluster.count; i++) {
        uint light_index;
        if (!light_in_cluster(view, cluster, i, light_index)) continue;
        vec3 light_position =
            relative_to(view, local_lights[light_index].cell, local_lights[light_index].offset, scene.cell_size);
        vec3 from_light = s.position - light_position;
        vec3 to_light;
        float attenuation = light_attenuation(light_index, from_light, to_light);
        if (attenuation == 0.0 || !faces_light(s, to_light)) continue;
        vec3 visibility = vec3(1.0);
        if (has_shadows && local_lights[light_index].casts_shadows != 0) {
            if (is_traced) continue;
            if (!omits(OMITS_SHADOW_MAPS) && LIGHTS(view).local_shadow_count > 0) {
                visibility = local_light_visibility(view, light_index, s, from_light, to_light);
            }
        }
        light += local_lights[light_index].candela * attenuation * visibility * reflect_light(s, to_light);
    }
    return light;
}

vec3 reflect_suns(uint view, Surface s, bool is_shadowed) {
    vec3 light = vec3(0.0);
    uint count = LIGHTS(view).sun_count;
    if (count == 0) return light;
    Sun sun = LIGHTS(view).primary_sun;
    [[dont_unroll]] for (uint i = 0; i < count; i++) {
        if (i > 0) sun = suns[LIGHTS(view).first_sun + i];
        if (faces_light(s, sun.to_light)) {
            vec3 arriving = sun.illuminance;
            if (!omits(OMITS_SHADOW_MAPS) && is_shadowed) arriving *= sun_visibility(sun, s);
            if (!omits(OMITS_ATMOSPHERE)) arriving *= sun_transmittance(view, s.position, sun.to_light);
            light += arriving * reflect_light(s, sun.to_light);
        }
    }
    return light;
}

// Image-based lighting. `ambient` is as ambient_visibility() in gtao/filter.glsl returns it.
vec3 reflect_ibl(uint view, Surface s, vec2 ambient) {
    float ao = ambient.x;
    AmbientResponse response = ambient_response(s);
    vec3 mirror_normal = s.normal;
#ifdef EXTENDED
    if (s.anisotropy > 0.0) {
        // Bend the normal: a brushed surface reflects like a cylinder that lies across its direction of anisotropy.
        vec3 across = cross(s.normal, s.anisotropy_direction);
        vec3 bent = normalize_or(s.to_eye - across * dot(across, s.to_eye), s.normal);
        float smoothness = 1.0 - s.anisotropy * (1.0 - s.roughness);
        mirror_normal = normalize_or(mix(bent, s.normal, smoothness * smoothness * smoothness * smoothness), s.normal);
    }
#endif
    // Approximate multiple bounces: the occluders are assumed to have this surface's albedo, and return some light.
    vec3 diffuse_ao = min(ao / (1.0 - 0.9 * min(s.albedo, 1.0) * (1.0 - ao)), s.occlusion) * ambient.y;
    // Specular occlusion: a narrow lobe that is seen head on clears nearby occluders.
    float narrowness = abs(dot(s.normal, s.to_eye)) * (1.0 - s.roughness);
    ao *= ambient.y;
    float specular_ao = min(mix(ao, min(ao * 2.0, 1.0), narrowness), s.occlusion);

    vec3 light = response.diffuse * diffuse_ao * diffuse_ibl(view, s.normal);
    light += response.glossy * specular_ao * specular_ibl(view, mirror_normal, s.to_eye, s.roughness);
#ifdef EXTENDED
    if (s.coat > 0.0) {
        light += coat_reflectance(s) * specular_ao * specular_ibl(view, s.coat_normal, s.to_eye, s.coat_roughness);
    }
#endif
    return light;
}

// The result is pre-exposed, and safe to store in half floats. A traced surface gets only the light that needs no ray.
// `corner` is that of the pixel's tile.
vec3 radiance_of(uint view, Surface s, ivec2 corner, uint depth_bits, vec2 ambient, bool is_traced) {
    if (s.is_unlit) return clamp_to_half(s.albedo + s.emission * exposure_of(view));
    vec3 nits = emitted(s) + reflect_local_lights(view, s, corner, depth_bits, is_traced, true);
    if (!is_traced) nits = nits + reflect_ibl(view, s, ambient) + reflect_suns(view, s, true);
    return clamp_to_half(nits * exposure_of(view));
}
