// Rays through a planet's atmosphere, and their transmittance. The planet is the unit sphere. The pass declares `Table
// atmosphere` in its constants.
//
// A float that holds the distance from the centre cannot resolve a millimetre above the ground. So a point's height is
// kept as its `power` with respect to the sphere: that distance squared, minus 1. This is also the square of the
// distance to the point's horizon.

BUFFER_TABLE(readonly, Atmosphere, atmosphere_table);

#define ATMOSPHERE_OF(view) ROW(atmosphere_table, constants.atmosphere, view)

// The sun's angular radius as seen from the Earth, in radians.
const float SUN_RADIUS = 0.00465;

// The part of a ray from the first point at which it is inside the atmosphere.
struct AtmosphereRay {
    vec3 start;
    vec3 direction;
    float power; // of `start`
    float rise; // dot(start, direction), which is positive while the ray climbs
    float skipped; // the length of empty space before `start`
};

float power_at(float altitude) {
    return altitude * (2.0 + altitude);
}

float altitude_at(float power) {
    return power / (1.0 + sqrt(1.0 + power));
}

AtmosphereRay atmosphere_ray(float height, vec3 point, float power, vec3 direction) {
    float top = power_at(height);
    float rise = dot(point, direction);
    if (power <= top) return AtmosphereRay(point, direction, power, rise, 0.0);
    vec3 nearest = point - rise * direction;
    float half_chord = sqrt(max(1.0 + top - dot(nearest, nearest), 0.0));
    // A ray that misses the atmosphere is treated as one that is just leaving it.
    if (rise >= 0.0 || half_chord == 0.0) {
        return AtmosphereRay(direction * (1.0 + height), direction, top, 1.0 + height, 0.0);
    }
    return AtmosphereRay(nearest - half_chord * direction, direction, top, -half_chord, -rise - half_chord);
}

bool hits_ground(AtmosphereRay ray) {
    return ray.rise < 0.0 && ray.rise * ray.rise >= ray.power;
}

float distance_to_ground(AtmosphereRay ray) {
    return ray.power / max(sqrt(max(ray.rise * ray.rise - ray.power, 0.0)) - ray.rise, 1e-20);
}

// The distance to the top of the atmosphere, straight through the planet if that is in the way.
float distance_to_top(float height, float power, float rise) {
    float room = max(power_at(height) - power, 0.0);
    float root = sqrt(rise * rise + room);
    return rise > 0.0 ? room / max(root + rise, 1e-20) : root - rise;
}

// `coordinates` is 0 and 1 at the centres of the outermost texels.
vec3 sample_lut(uint lut, vec2 coordinates, vec2 size) {
    vec2 uv = (clamp(coordinates, 0.0, 1.0) * (size - 1.0) + 0.5) / size;
    return textureLod(SAMPLED(lut, CLAMP_SAMPLER), uv, 0.0).rgb;
}

// Reads the transmittance LUT for a ray that starts inside the atmosphere. One that hits the ground counts as grazing
// it.
vec3 transmittance_to_space(uint lut, float height, float power, float rise) {
    float horizon = sqrt(power);
    float top_horizon = sqrt(power_at(height));
    float shortest = height - altitude_at(power);
    float slant = (distance_to_top(height, power, rise) - shortest) / (horizon + top_horizon - shortest);
    return sample_lut(lut, vec2(slant, horizon / top_horizon), vec2(TRANSMITTANCE_WIDTH, TRANSMITTANCE_HEIGHT));
}

// The fraction of a sun's disc that is visible when its centre is `clearance` radians above the horizon.
float sun_disc_visibility(float clearance) {
    return smoothstep(-SUN_RADIUS, SUN_RADIUS, clearance);
}

// The Henyey-Greenstein phase function.
float henyey_greenstein(float anisotropy, float cosine) {
    float denominator = max(1.0 + anisotropy * (anisotropy - 2.0 * cosine), 1e-6);
    return (1.0 - anisotropy * anisotropy) / (4.0 * PI * denominator * sqrt(denominator));
}
