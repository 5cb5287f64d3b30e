// Exponential height fog, with the shadows of suns in it. Include atmosphere.glsl first.

#include "include/noise.glsl"
#include "include/shadow_maps.glsl"

const uint FOG_SHADOW_STEPS = 32;
// Light from behind this optical depth is too faint to matter.
const float OPAQUE_DEPTH = 8.0;

// The part of a pixel's ray that runs through the air.
struct FogRay {
    vec3 origin;
    vec3 direction;
    float metres;
    float jitter; // where in each step its shadows are sampled, from 0 to 1
};

FogRay fog_ray(uint view, ivec2 pixel, vec3 origin, vec3 direction, float metres) {
    // The R2 sequence spreads neighbouring pixels' samples evenly over a step.
    float jitter = to_unit_float(uint(pixel.x) * 0xC13FA9A9u + uint(pixel.y) * 0x91E10DA5u + VIEW(view).noise);
    return FogRay(origin, direction, min(metres, BACKGROUND_DISTANCE), jitter);
}

// Integrates a fog's extinction along a ray, in closed form.
float optical_depth(HeightFog fog, vec3 origin, vec3 direction, float metres) {
    // Integrate from the denser end, so that nothing overflows.
    float thinning = dot(fog.thinning, direction) * metres;
    float change = abs(thinning);
    float thickest = fog.log_extinction - dot(fog.thinning, origin) + max(-thinning, 0.0);
    return exp(min(thickest, 30.0)) * metres * (change < 0.01 ? 1.0 - 0.5 * change : (1.0 - exp(-change)) / change);
}

float opacity_of(float depth) {
    return depth < 0.01 ? depth * (1.0 - 0.5 * depth) : 1.0 - exp(-depth);
}

// The mean visibility of a sun along a ray, in which each stretch counts by how much of its fog is seen. `total` is the
// optical depth of the whole ray.
vec3 mean_sun_visibility(uint view, Sun sun, HeightFog fog, FogRay ray, float total) {
    if (sun.mapped_cascades == 0) return vec3(1.0);
    float depth_per_metre = dot(ray.direction, raster_views[view].forward);
    float last_end = sun.first_cascade_end * pow(CASCADE_GROWTH, float(sun.cascade_count - 1));
    float reach = min(ray.metres, last_end / depth_per_metre);
    for (int i = 0; i < 64 && optical_depth(fog, ray.origin, ray.direction, 0.5 * reach) > OPAQUE_DEPTH; i++) reach *= 0.5;

    vec3 shadowed = vec3(0.0);
    float start = 0.0;
    float opacity_before = 0.0;
    [[dont_unroll]] for (uint step = 1; step <= FOG_SHADOW_STEPS; step++) {
        // Steps are shorter near the camera, where a shadow covers more of the picture.
        float end = reach * float(step * step) / float(FOG_SHADOW_STEPS * FOG_SHADOW_STEPS);
        float opacity = opacity_of(optical_depth(fog, ray.origin, ray.direction, end));
        float metres = mix(start, end, ray.jitter);
        vec3 visibility = unfiltered_sun_visibility(sun, ray.origin + ray.direction * metres, metres * depth_per_metre);
        shadowed += (opacity - opacity_before) * (1.0 - visibility);
        start = end;
        opacity_before = opacity;
    }
    return clamp(1.0 - shadowed / opacity_of(total), 0.0, 1.0);
}

// The radiance that a fog would have if it were opaque. `depth` is its optical depth along the ray.
vec3 fog_light(uint view, HeightFog fog, FogRay ray, float depth) {
    vec3 up = normalize_or(fog.thinning, ATMOSPHERE.up);
    vec3 light = 0.5 * (diffuse_ibl(view, up) + diffuse_ibl(view, -up));
    [[dont_unroll]] for (uint sun = LIGHTS(view).first_sun;
        sun < LIGHTS(view).first_sun + LIGHTS(view).sun_count;
        sun++) {
        float phase = henyey_greenstein(fog.anisotropy, dot(ray.direction, suns[sun].to_light));
        vec3 arriving = suns[sun].illuminance * sun_transmittance(view, fog.lit_at, suns[sun].to_light);
        light += arriving * phase * mean_sun_visibility(view, suns[sun], fog, ray, depth);
    }
    return light * fog.albedo;
}

// Puts the view's fogs in front of `behind`.
Scattering apply_fog(uint view, FogRay ray, Scattering behind) {
    vec3 light = vec3(0.0);
    float depth = 0.0;
    [[dont_unroll]] for (uint i = 0; i < ATMOSPHERE.fog_count; i++) {
        HeightFog fog = ATMOSPHERE.fogs[i];
        float fog_depth = optical_depth(fog, ray.origin, ray.direction, ray.metres);
        depth += fog_depth;
        if (fog_depth > 1e-20) light = mix(light, fog_light(view, fog, ray, fog_depth), fog_depth / depth);
    }
    float transmittance = exp(-depth);
    return Scattering(light * opacity_of(depth) + behind.light * transmittance, behind.transmittance * transmittance);
}

// The atmosphere and the fogs between the camera and a view depth in a pixel.
Scattering aerial_perspective_at(uint view, ivec2 pixel, float view_depth) {
    Scattering scattering = Scattering(vec3(0.0), vec3(1.0));
    if (!has_atmosphere(view)) return scattering;
    vec3 origin = ray_origin(view, vec2(pixel));
    vec3 per_view_depth = ray_direction(view, vec2(pixel));
    vec3 direction = normalize(per_view_depth);
    float metres = max(view_depth, 0.0) * length(per_view_depth);
    if (ATMOSPHERE.medium.height > 0.0) scattering = atmosphere_along(view, view_ray(view, origin, direction), metres);
    return apply_fog(view, fog_ray(view, pixel, origin, direction, metres), scattering);
}
