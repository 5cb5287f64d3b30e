// What the atmosphere does to a view's light: the transmittance towards a sun, and aerial perspective. The pass declares
// `Table atmosphere` in its constants, and includes environment.glsl first.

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
    bool ends_on_ground = hits_ground(ray) && t_max == to_top && (VIEW(view).flags & VIEW_SHOWS_SKY) != 0;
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
