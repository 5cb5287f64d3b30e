// Ray marches the light that the atmosphere scatters: single Rayleigh and Mie scattering, plus multiple scattering from
// a look-up table (LUT). It follows Hillaire 2020, "A Scalable and Production Ready Sky and Atmosphere Rendering
// Technique". The pass declares `Table atmosphere` in its constants.

#include "atmosphere/rays.glsl"

// The in-scattered light, in nits, and the transmittance between a camera and a point.
struct Scattering {
    vec3 light;
    vec3 transmittance;
};

// Steps grow quadratically both ways from a ray's lowest point, where the atmosphere is densest. Their count need not
// be whole, so it can change from pixel to pixel without a seam.
struct Steps {
    float lowest;
    float first_root;
    float last_root;
    float count;
};

// One step of a march, which is treated as a homogeneous medium.
struct Segment {
    float middle;
    float power;
    float altitude;
    vec3 transmittance;
    vec3 rayleigh; // these two are the fractions of the light that it scatters
    vec3 mie;
};

Steps steps_along(AtmosphereRay ray, float t_max, float count) {
    float lowest = clamp(-ray.rise, 0.0, t_max);
    return Steps(lowest, -sqrt(lowest), sqrt(t_max - lowest), count);
}

Segment march_segment(Medium medium, AtmosphereRay ray, Steps steps, float index) {
    vec2 roots = mix(vec2(steps.first_root), vec2(steps.last_root), min(vec2(index, index + 1.0) / steps.count, 1.0));
    vec2 ends = steps.lowest + roots * abs(roots);
    float middle = 0.5 * (ends.x + ends.y);
    float span = max(ends.y - ends.x, 0.0);
    float power = max(ray.power + middle * (2.0 * ray.rise + middle), 0.0);
    float altitude = altitude_at(power);

    // The mean of an exponential density over a step that climbs, and from which the ground curves away.
    float slope = (ray.rise + middle) / (1.0 + altitude);
    float sag = span * span * max(1.0 - slope * slope, 0.0) / (24.0 + 24.0 * altitude);
    vec2 falloff = vec2(medium.rayleigh_falloff, medium.mie_falloff);
    vec2 climb = min(min(0.5 * span * abs(slope), altitude) * falloff, 30.0);
    vec2 squared = climb * climb;
    vec2 amount =
        span * exp(-(altitude + min(sag, altitude)) * falloff) * (1.0 + squared / 6.0 * (1.0 + squared / 20.0));
    float ozone = span * max(1.0 - abs(altitude / medium.height - 0.25) / 0.15, 0.0);

    vec3 rayleigh = medium.rayleigh * amount.x;
    vec3 optical_depth = rayleigh + medium.mie_extinction * amount.y + medium.ozone * ozone;
    vec3 transmittance = exp(-optical_depth);
    // The mean transmittance within the step, by a series where the exact form would cancel.
    vec3 mean_transmittance = mix((1.0 - transmittance) / max(optical_depth, 0.01), 1.0 - 0.5 * optical_depth,
        lessThan(optical_depth, vec3(0.01)));
    return Segment(middle, power, altitude, transmittance, rayleigh * mean_transmittance,
        medium.mie_scattering * amount.y * mean_transmittance);
}

// The fraction of a sun's light that reaches a point. `rise` is the point's dot product with the direction to the sun.
vec3 sunlight_at(Medium medium, float power, float rise) {
    return transmittance_to_space(medium.transmittance, medium.height, power, rise)
        * sun_disc_visibility(rise + sqrt(power));
}

// Reads the multiple-scattering or the ground light LUT. Twilight fades by orders of magnitude, so they have most of
// their columns there, and hold fourth roots.
vec3 scattered_light(uint lut, float sun_sine, float relative_altitude) {
    vec2 coordinates = vec2(0.5 + 0.5 * sign(sun_sine) * sqrt(abs(sun_sine)), sqrt(relative_altitude));
    vec3 root = sample_lut(lut, coordinates, vec2(SCATTERED_WIDTH, SCATTERED_HEIGHT));
    return root * root * root * root;
}

// Marches a ray for a sun of one lux. With `ends_on_ground`, the light that the ground reflects is included.
Scattering march_for_sun(Medium medium, AtmosphereRay ray, float t_max, bool ends_on_ground, float step_count,
    vec3 to_light) {
    float cosine = dot(ray.direction, to_light);
    float first_rise = dot(ray.start, to_light);
    float rayleigh_phase = 3.0 / (16.0 * PI) * (1.0 + cosine * cosine);
    float mie_phase = henyey_greenstein(medium.mie_anisotropy, cosine);
    Steps steps = steps_along(ray, t_max, step_count);
    Scattering scattering = Scattering(vec3(0.0), vec3(1.0));
    [[dont_unroll]] for (float index = 0.0; index < step_count; index++) {
        Segment s = march_segment(medium, ray, steps, index);
        float rise = first_rise + s.middle * cosine;
        vec3 single = sunlight_at(medium, s.power, rise) * (s.rayleigh * rayleigh_phase + s.mie * mie_phase);
        vec3 azimuth =
            scattered_light(medium.multiple_scattering, rise / (1.0 + s.altitude), s.altitude / medium.height);
        scattering.light += scattering.transmittance * (single + azimuth * (s.rayleigh + s.mie));
        scattering.transmittance *= s.transmittance;
    }
    if (ends_on_ground) {
        float sine = first_rise + t_max * cosine;
        vec3 lux = sunlight_at(medium, 0.0, sine) * max(sine, 0.0) + scattered_light(medium.ground_light, sine, 0.0);
        scattering =
            Scattering(scattering.light + scattering.transmittance * medium.ground_albedo / PI * lux, vec3(0.0));
    }
    return scattering;
}

Scattering march(uint view, AtmosphereRay ray, float t_max, bool ends_on_ground, float step_count) {
    Medium medium = ATMOSPHERE_OF(view).medium;
    Scattering sum = Scattering(vec3(0.0), vec3(1.0));
    // Without a sun the atmosphere still dims what is behind it, so the first slot, which is then black, is always
    // marched.
    [[dont_unroll]] for (uint i = 0; i < max(ATMOSPHERE_OF(view).sun_count, 1); i++) {
        AtmosphereSun sun = ATMOSPHERE_OF(view).suns[i];
        Scattering scattering = march_for_sun(medium, ray, t_max, ends_on_ground, step_count, sun.to_light);
        sum = Scattering(sum.light + scattering.light * sun.illuminance, scattering.transmittance);
    }
    return sum;
}
