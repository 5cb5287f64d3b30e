// What the atmosphere and analytic exponential height fog do to a view's light: the transmittance towards a sun, and
// aerial perspective. The pass declares `Table atmosphere` in its constants, and includes environment.glsl first.

#include "atmosphere/interface.glsl"
#include "atmosphere/ray_march.glsl"

#define ATMOSPHERE ATMOSPHERE_OF(view)

bool has_atmosphere(uint view) {
    return constants.atmosphere.first != NONE && ATMOSPHERE.is_enabled != 0;
}

// The distance that stands for the background, in metres.
const float BACKGROUND_DISTANCE = 1e18;
const float MAX_MARCH_STEPS = 24.0;

// Converts a relative position to one from the planet's centre, with its power (see rays.glsl) in w. A point under the
// ground is lifted to it.
vec4 on_planet(uint view, vec3 position) {
    vec3 offset = position * ATMOSPHERE.radii_per_metre;
    vec3 origin = ATMOSPHERE.up * (1.0 + ATMOSPHERE.altitude);
    vec3 point = origin + offset;
    float power = ATMOSPHERE.altitude < 1.0
        ? power_at(ATMOSPHERE.altitude) + dot(offset, origin + point)
        : dot(point, point) - 1.0;
    return power >= 0.0 ? vec4(point, power) : vec4(normalize_or(point, ATMOSPHERE.up), 0.0);
}

// The fraction of a sun's light that gets through the atmosphere to a relative position.
vec3 sun_transmittance(uint view, vec3 position, vec3 to_light) {
    if (!has_atmosphere(view) || ATMOSPHERE.medium.height == 0.0) return vec3(1.0);
    vec4 point = on_planet(view, position);
    AtmosphereRay ray = atmosphere_ray(ATMOSPHERE.medium.height, point.xyz, point.w, to_light);
    float rise = dot(point.xyz, to_light);
    float horizon = sqrt(point.w);
    // The two forms of `clearance` are equal, but far behind the planet the first is a difference of large numbers.
    vec3 across = cross(point.xyz, to_light);
    float clearance = rise > -1.0 ? rise + horizon : (dot(across, across) - 1.0) / (horizon - rise);
    return transmittance_to_space(ATMOSPHERE.medium.transmittance, ATMOSPHERE.medium.height, ray.power, ray.rise)
        * sun_disc_visibility(clearance);
}

AtmosphereRay view_ray(uint view, vec3 origin, vec3 direction) {
    vec4 point = on_planet(view, origin);
    return atmosphere_ray(ATMOSPHERE.medium.height, point.xyz, point.w, direction);
}

Scattering atmosphere_along(uint view, AtmosphereRay ray, float metres) {
    float height = ATMOSPHERE.medium.height;
    float to_top = distance_to_top(height, ray.power, ray.rise);
    float t_max =
        metres >= BACKGROUND_DISTANCE ? to_top : clamp(metres * ATMOSPHERE.radii_per_metre - ray.skipped, 0.0, to_top);
    if (t_max <= 0.0) return Scattering(vec3(0.0), vec3(1.0));
    bool ends_on_ground = hits_ground(ray) && t_max == to_top && (views[view].flags & VIEW_SHOWS_SKY) != 0;
    if (hits_ground(ray)) {
        // Seen from nearby, a mesh below ground level is a valley with air in it. Seen from high up, it is a flat face
        // of a globe, and the ray stops at the ground.
        float valley =
            ends_on_ground ? 0.0 : max(1.0 - altitude_at(ray.power) * ATMOSPHERE.medium.rayleigh_falloff, 0.0);
        float to_ground = distance_to_ground(ray);
        t_max = min(t_max, to_ground) + valley * max(t_max - to_ground, 0.0);
    }
    return march(view, ray, t_max, ends_on_ground, clamp(10.0 * sqrt(t_max / height), 1.0, MAX_MARCH_STEPS));
}

// Integrates a fog's extinction along a ray, in closed form.
float optical_depth(HeightFog fog, vec3 origin, vec3 direction, float metres) {
    // Integrate from the denser end, so that nothing overflows.
    float thinning = dot(fog.thinning, direction) * metres;
    float change = abs(thinning);
    float thickest = fog.log_extinction - dot(fog.thinning, origin) + max(-thinning, 0.0);
    return exp(min(thickest, 30.0)) * metres * (change < 0.01 ? 1.0 - 0.5 * change : (1.0 - exp(-change)) / change);
}

// The radiance that a fog would have if it were opaque.
vec3 fog_light(uint view, HeightFog fog, vec3 direction) {
    vec3 up = normalize_or(fog.thinning, ATMOSPHERE.up);
    vec3 light = 0.5 * (diffuse_ibl(view, up) + diffuse_ibl(view, -up));
    [[dont_unroll]] for (uint sun = view_lights[view].first_sun;
        sun < view_lights[view].first_sun + view_lights[view].sun_count;
        sun++) {
        float phase = henyey_greenstein(fog.anisotropy, dot(direction, suns[sun].to_light));
        light += suns[sun].illuminance * phase * sun_transmittance(view, fog.lit_at, suns[sun].to_light);
    }
    return light * fog.albedo;
}

// Puts the view's fogs in front of `behind`.
Scattering apply_fog(uint view, vec3 origin, vec3 direction, float metres, Scattering behind) {
    vec3 light = vec3(0.0);
    float depth = 0.0;
    [[dont_unroll]] for (uint i = 0; i < ATMOSPHERE.fog_count; i++) {
        HeightFog fog = ATMOSPHERE.fogs[i];
        float fog_depth = optical_depth(fog, origin, direction, min(metres, BACKGROUND_DISTANCE));
        depth += fog_depth;
        if (fog_depth > 1e-20) light = mix(light, fog_light(view, fog, direction), fog_depth / depth);
    }
    float transmittance = exp(-depth);
    float opacity = depth < 0.01 ? depth * (1.0 - 0.5 * depth) : 1.0 - transmittance;
    return Scattering(light * opacity + behind.light * transmittance, behind.transmittance * transmittance);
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
    return apply_fog(view, origin, direction, metres, scattering);
}
