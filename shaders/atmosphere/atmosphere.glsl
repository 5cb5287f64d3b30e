// What the atmosphere and fog do to light. The pass declares `Table atmosphere` in its constants.

#include "atmosphere/interface.glsl"
#include "atmosphere/ray_march.glsl"

#define ATMOSPHERE ATMOSPHERE_OF(view)

bool has_atmosphere(uint view) {
    return constants.atmosphere.first != NONE && ATMOSPHERE.is_enabled != 0;
}

// In metres: where the background is.
const float ENDLESS = 1e18;
const float MOST_PIXEL_STEPS = 24.0;

// From a relative position to one from the planet's centre, with its power. What is under the ground is lifted to it.
vec4 on_planet(uint view, vec3 position) {
    vec3 offset = position * ATMOSPHERE.radii_per_metre, origin = ATMOSPHERE.up * (1.0 + ATMOSPHERE.altitude), point = origin + offset;
    float power = ATMOSPHERE.altitude < 1.0 ? power_at(ATMOSPHERE.altitude) + dot(offset, origin + point) : dot(point, point) - 1.0;
    return power >= 0.0 ? vec4(point, power) : vec4(normalize_or(point, ATMOSPHERE.up), 0.0);
}

// The share of a sun's light that gets through the atmosphere to a relative position.
vec3 sun_transmittance(uint view, vec3 position, vec3 to_light) {
    if (!has_atmosphere(view) || ATMOSPHERE.medium.height == 0.0) return vec3(1.0);
    vec4 point = on_planet(view, position);
    AirRay ray = air_ray(ATMOSPHERE.medium.height, point.xyz, point.w, to_light);
    float rise = dot(point.xyz, to_light), horizon = sqrt(point.w);
    // The two are equal, but far behind the planet the first is a difference of large numbers.
    vec3 across = cross(point.xyz, to_light);
    float clearance = rise > -1.0 ? rise + horizon : (dot(across, across) - 1.0) / (horizon - rise);
    return transmittance_to_space(ATMOSPHERE.medium.transmittance, ATMOSPHERE.medium.height, ray.power, ray.rise) * risen_share(clearance);
}

AirRay view_ray(uint view, vec3 origin, vec3 direction) {
    vec4 point = on_planet(view, origin);
    return air_ray(ATMOSPHERE.medium.height, point.xyz, point.w, direction);
}

Haze atmosphere_along(uint view, AirRay ray, float metres) {
    float height = ATMOSPHERE.medium.height, to_top = distance_to_top(height, ray.power, ray.rise);
    float reach = metres >= ENDLESS ? to_top : clamp(metres * ATMOSPHERE.radii_per_metre - ray.skipped, 0.0, to_top);
    if (reach <= 0.0) return Haze(vec3(0.0), vec3(1.0));
    bool ends_on_ground = meets_ground(ray) && reach == to_top && (views[view].flags & VIEW_SHOWS_SKY) != 0;
    if (meets_ground(ray)) {
        // From nearby, a mesh under the ground is a valley with air in it. From high up it is a facet of a globe.
        float valley = ends_on_ground ? 0.0 : max(1.0 - altitude_at(ray.power) * ATMOSPHERE.medium.rayleigh_falloff, 0.0);
        float to_ground = distance_to_ground(ray);
        reach = min(reach, to_ground) + valley * max(reach - to_ground, 0.0);
    }
    return march(view, ray, reach, ends_on_ground, clamp(10.0 * sqrt(reach / height), 1.0, MOST_PIXEL_STEPS));
}

float optical_depth(HeightFog fog, vec3 origin, vec3 direction, float metres) {
    // Counted from the thicker end, so that nothing overflows.
    float thinning = dot(fog.thinning, direction) * metres, change = abs(thinning);
    float thickest = fog.log_extinction - dot(fog.thinning, origin) + max(-thinning, 0.0);
    return exp(min(thickest, 30.0)) * metres * (change < 0.01 ? 1.0 - 0.5 * change : (1.0 - exp(-change)) / change);
}

// What a fog would look like if it were opaque.
vec3 fog_light(uint view, HeightFog fog, vec3 direction) {
    vec3 up = normalize_or(fog.thinning, ATMOSPHERE.up);
    vec3 light = 0.5 * (diffuse_ibl(view, up) + diffuse_ibl(view, -up));
    [[dont_unroll]] for (uint sun = view_lights[view].first_sun; sun < view_lights[view].first_sun + view_lights[view].sun_count; sun++) {
        float phase = forward_phase(fog.anisotropy, dot(direction, suns[sun].to_light));
        light += suns[sun].illuminance * phase * sun_transmittance(view, fog.lit_at, suns[sun].to_light);
    }
    return light * fog.albedo;
}

// Puts the view's fogs in front of `behind`.
Haze with_fog(uint view, vec3 origin, vec3 direction, float metres, Haze behind) {
    vec3 light = vec3(0.0);
    float depth = 0.0;
    [[dont_unroll]] for (uint i = 0; i < ATMOSPHERE.fog_count; i++) {
        HeightFog fog = ATMOSPHERE.fogs[i];
        float own = optical_depth(fog, origin, direction, min(metres, ENDLESS));
        depth += own;
        if (own > 1e-20) light = mix(light, fog_light(view, fog, direction), own / depth);
    }
    float passing = exp(-depth), stopped = depth < 0.01 ? depth * (1.0 - 0.5 * depth) : 1.0 - passing;
    return Haze(light * stopped + behind.light * passing, behind.transmittance * passing);
}

Haze haze_before(uint view, ivec2 pixel, float view_depth) {
    Haze haze = Haze(vec3(0.0), vec3(1.0));
    if (!has_atmosphere(view)) return haze;
    vec3 origin = ray_origin(view, vec2(pixel)), stride = ray_direction(view, vec2(pixel)), direction = normalize(stride);
    float metres = max(view_depth, 0.0) * length(stride);
    if (ATMOSPHERE.medium.height > 0.0) haze = atmosphere_along(view, view_ray(view, origin, direction), metres);
    return with_fog(view, origin, direction, metres, haze);
}
