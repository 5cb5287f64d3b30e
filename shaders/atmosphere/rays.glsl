// Rays through a planet's air, and how much light gets along them. The planet is the unit sphere.
//
// A float cannot tell a millimetre from the ground by its distance from the centre, so a point goes by its `power`:
// that distance squared, less 1. It is also the square of the distance to the point's horizon.

STORAGE_TABLE readonly buffer AtmosphereTable { Atmosphere at[]; } atmosphere_table[];

#define ATMOSPHERE_OF(view) ROW(atmosphere_table, constants.atmosphere, view)

// In radians, as from the Earth.
const float SUN_RADIUS = 0.00465;

// The part of a ray from where it is first in the air.
struct AirRay {
    vec3 start;
    vec3 direction;
    float power;
    float rise; // the dot product of the first two
    float skipped; // the empty space before its start
};

float power_at(float altitude) {
    return altitude * (2.0 + altitude);
}

float altitude_at(float power) {
    return power / (1.0 + sqrt(1.0 + power));
}

AirRay air_ray(float height, vec3 point, float power, vec3 direction) {
    float top = power_at(height), rise = dot(point, direction);
    if (power <= top) return AirRay(point, direction, power, rise, 0.0);
    vec3 nearest = point - rise * direction;
    float half_chord = sqrt(max(1.0 + top - dot(nearest, nearest), 0.0));
    // One that misses the air is one that is just leaving it.
    if (rise >= 0.0 || half_chord == 0.0) return AirRay(direction * (1.0 + height), direction, top, 1.0 + height, 0.0);
    return AirRay(nearest - half_chord * direction, direction, top, -half_chord, -rise - half_chord);
}

bool meets_ground(AirRay ray) {
    return ray.rise < 0.0 && ray.rise * ray.rise >= ray.power;
}

float distance_to_ground(AirRay ray) {
    return ray.power / max(sqrt(max(ray.rise * ray.rise - ray.power, 0.0)) - ray.rise, 1e-20);
}

// Straight through the planet, if that is in the way.
float distance_to_top(float height, float power, float rise) {
    float room = max(power_at(height) - power, 0.0), root = sqrt(rise * rise + room);
    return rise > 0.0 ? room / max(root + rise, 1e-20) : root - rise;
}

// `place` is 0 and 1 at the centres of the outermost texels.
vec3 look_up(uint table, vec2 place, vec2 size) {
    vec2 uv = (clamp(place, 0.0, 1.0) * (size - 1.0) + 0.5) / size;
    return textureLod(sampler2D(textures[table], samplers[CLAMP_SAMPLER]), uv, 0.0).rgb;
}

// From a point in the air. A ray that meets the ground counts as grazing it.
vec3 transmittance_to_space(uint table, float height, float power, float rise) {
    float horizon = sqrt(power), top_horizon = sqrt(power_at(height)), shortest = height - altitude_at(power);
    float slant = (distance_to_top(height, power, rise) - shortest) / (horizon + top_horizon - shortest);
    return look_up(table, vec2(slant, horizon / top_horizon), vec2(TRANSMITTANCE_WIDTH, TRANSMITTANCE_HEIGHT));
}

// The share of a sun's disc that shows when its middle is this many radians above the horizon.
float risen_share(float clearance) {
    return smoothstep(-SUN_RADIUS, SUN_RADIUS, clearance);
}

// Henyey and Greenstein's.
float forward_phase(float anisotropy, float cosine) {
    float spread = max(1.0 + anisotropy * (anisotropy - 2.0 * cosine), 1e-6);
    return (1.0 - anisotropy * anisotropy) / (4.0 * PI * spread * sqrt(spread));
}
