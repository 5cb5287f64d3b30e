// What the atmosphere and fog do to light. A view without either has NONE for its air.

#include "shared_air.glsl"
#include "air_march.glsl"

#define AIR air_table[views[view].air].at

// In metres: where the background is.
const float ENDLESS = 1e18;
const float MOST_PIXEL_STEPS = 24.0;

// From a relative position to one from the planet's centre, with its power. What is under the ground is lifted to it.
vec4 on_planet(uint view, vec3 position) {
    vec3 offset = position * AIR.radii_per_metre, origin = AIR.up * (1.0 + AIR.altitude), point = origin + offset;
    float power = AIR.altitude < 1.0 ? power_at(AIR.altitude) + dot(offset, origin + point) : dot(point, point) - 1.0;
    return power >= 0.0 ? vec4(point, power) : vec4(normalize_or(point, AIR.up), 0.0);
}

// The share of a sun's light that gets through the atmosphere to a relative position.
vec3 sunlight_through_air(uint view, vec3 position, vec3 to_light) {
    if (views[view].air == NONE || AIR.medium.height == 0.0) return vec3(1.0);
    vec4 point = on_planet(view, position);
    AirRay ray = air_ray(AIR.medium.height, point.xyz, point.w, to_light);
    float rise = dot(point.xyz, to_light), horizon = sqrt(point.w);
    // The two are equal, but far behind the planet the first is a difference of large numbers.
    vec3 across = cross(point.xyz, to_light);
    float clearance = rise > -1.0 ? rise + horizon : (dot(across, across) - 1.0) / (horizon - rise);
    return transmittance_to_space(AIR.medium.transmittance, AIR.medium.height, ray.power, ray.rise) * risen_share(clearance);
}

AirRay view_ray(uint view, vec3 origin, vec3 direction) {
    vec4 point = on_planet(view, origin);
    return air_ray(AIR.medium.height, point.xyz, point.w, direction);
}

Haze atmosphere_along(uint view, AirRay ray, float metres) {
    float height = AIR.medium.height, to_top = distance_to_top(height, ray.power, ray.rise);
    float reach = metres >= ENDLESS ? to_top : clamp(metres * AIR.radii_per_metre - ray.skipped, 0.0, to_top);
    if (reach <= 0.0) return Haze(vec3(0.0), vec3(1.0));
    bool ends_on_ground = meets_ground(ray) && reach == to_top && (views[view].flags & SHOWS_SKY) != 0;
    if (meets_ground(ray)) {
        // From nearby, a mesh under the ground is a valley with air in it. From high up it is a facet of a globe.
        float valley = ends_on_ground ? 0.0 : max(1.0 - altitude_at(ray.power) * AIR.medium.rayleigh_falloff, 0.0);
        float to_ground = distance_to_ground(ray);
        reach = min(reach, to_ground) + valley * max(reach - to_ground, 0.0);
    }
    return march(views[view].air, ray, reach, ends_on_ground, clamp(10.0 * sqrt(reach / height), 1.0, MOST_PIXEL_STEPS));
}

float optical_depth(FogLayer fog, vec3 origin, vec3 direction, float metres) {
    // Counted from the thicker end, so that nothing overflows.
    float thinning = dot(fog.thinning, direction) * metres, change = abs(thinning);
    float thickest = fog.log_extinction - dot(fog.thinning, origin) + max(-thinning, 0.0);
    return exp(min(thickest, 30.0)) * metres * (change < 0.01 ? 1.0 - 0.5 * change : (1.0 - exp(-change)) / change);
}

// What a fog would look like if it were opaque.
vec3 fog_light(uint view, FogLayer fog, vec3 direction) {
    vec3 up = normalize_or(fog.thinning, AIR.up);
    vec3 light = 0.5 * (diffuse_surroundings(view, up) + diffuse_surroundings(view, -up));
    [[dont_unroll]] for (uint sun = views[view].first_sun; sun < views[view].first_sun + views[view].sun_count; sun++) {
        float phase = forward_phase(fog.anisotropy, dot(direction, suns[sun].to_light));
        light += suns[sun].illuminance * phase * sunlight_through_air(view, fog.lit_at, suns[sun].to_light);
    }
    return light * fog.albedo;
}

// Puts the view's fogs in front of `behind`.
Haze with_fog(uint view, vec3 origin, vec3 direction, float metres, Haze behind) {
    vec3 light = vec3(0.0);
    float depth = 0.0;
    [[dont_unroll]] for (uint i = 0; i < AIR.fog_count; i++) {
        FogLayer fog = AIR.fogs[i];
        float own = optical_depth(fog, origin, direction, min(metres, ENDLESS));
        depth += own;
        if (own > 1e-20) light = mix(light, fog_light(view, fog, direction), own / depth);
    }
    float passing = exp(-depth), stopped = depth < 0.01 ? depth * (1.0 - 0.5 * depth) : 1.0 - passing;
    return Haze(light * stopped + behind.light * passing, behind.transmittance * passing);
}

Haze haze_before(uint view, ivec2 pixel, float view_depth) {
    Haze haze = Haze(vec3(0.0), vec3(1.0));
    if (views[view].air == NONE) return haze;
    vec3 origin = ray_origin(view, vec2(pixel)), stride = ray_direction(view, vec2(pixel)), direction = normalize(stride);
    float metres = max(view_depth, 0.0) * length(stride);
    if (AIR.medium.height > 0.0) haze = atmosphere_along(view, view_ray(view, origin, direction), metres);
    return with_fog(view, origin, direction, metres, haze);
}
