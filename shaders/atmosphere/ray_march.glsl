// Gathers the light that the air scatters along a ray, after Hillaire's "A Scalable and Production Ready Sky and
// Atmosphere Rendering Technique".

#include "atmosphere/rays.glsl"

// What the air between a camera and a point adds, in nits, and lets through.
struct Haze {
    vec3 light;
    vec3 transmittance;
};

// Steps grow both ways from a ray's lowest point, since most of the air is there. Their count need not be whole,
// so it can change from pixel to pixel with no seam.
struct Steps {
    float lowest;
    float first_root;
    float last_root;
    float count;
};

// One step, taken to be the same throughout.
struct Stretch {
    float middle;
    float power;
    float altitude;
    vec3 transmittance;
    vec3 rayleigh; // these two are the shares of a beam that it scatters
    vec3 mie;
};

Steps steps_along(AirRay ray, float reach, float count) {
    float lowest = clamp(-ray.rise, 0.0, reach);
    return Steps(lowest, -sqrt(lowest), sqrt(reach - lowest), count);
}

Stretch stretch_of(Medium medium, AirRay ray, Steps steps, float index) {
    vec2 roots = mix(vec2(steps.first_root), vec2(steps.last_root), min(vec2(index, index + 1.0) / steps.count, 1.0));
    vec2 ends = steps.lowest + roots * abs(roots);
    float middle = 0.5 * (ends.x + ends.y), span = max(ends.y - ends.x, 0.0);
    float power = max(ray.power + middle * (2.0 * ray.rise + middle), 0.0), altitude = altitude_at(power);

    // The mean of an exponential over a step that climbs, and from which the ground curves away.
    float slope = (ray.rise + middle) / (1.0 + altitude), sag = span * span * max(1.0 - slope * slope, 0.0) / (24.0 + 24.0 * altitude);
    vec2 falloff = vec2(medium.rayleigh_falloff, medium.mie_falloff);
    vec2 climb = min(min(0.5 * span * abs(slope), altitude) * falloff, 30.0), squared = climb * climb;
    vec2 amount = span * exp(-(altitude + min(sag, altitude)) * falloff) * (1.0 + squared / 6.0 * (1.0 + squared / 20.0));
    float ozone = span * max(1.0 - abs(altitude / medium.height - 0.25) / 0.15, 0.0);

    vec3 rayleigh = medium.rayleigh * amount.x, depth = rayleigh + medium.mie_extinction * amount.y + medium.ozone * ozone;
    vec3 transmittance = exp(-depth);
    vec3 unshaded = mix((1.0 - transmittance) / max(depth, 0.01), 1.0 - 0.5 * depth, lessThan(depth, vec3(0.01)));
    return Stretch(middle, power, altitude, transmittance, rayleigh * unshaded, medium.mie_scattering * amount.y * unshaded);
}

// At a point in the air, whose dot product with the direction to the sun is `rise`.
vec3 sunlight_at(Medium medium, float power, float rise) {
    return transmittance_to_space(medium.transmittance, medium.height, power, rise) * risen_share(rise + sqrt(power));
}

// Twilight fades by orders of magnitude, so these tables are finest there, and hold fourth roots.
vec3 scattered_light(uint table, float sun_sine, float height_share) {
    vec2 place = vec2(0.5 + 0.5 * sign(sun_sine) * sqrt(abs(sun_sine)), sqrt(height_share));
    vec3 root = look_up(table, place, vec2(SCATTERED_WIDTH, SCATTERED_HEIGHT));
    return root * root * root * root;
}

// For a sun of one lux. With `ends_on_ground`, the ground's light is part of it.
Haze march_for_sun(Medium medium, AirRay ray, float reach, bool ends_on_ground, float step_count, vec3 to_light) {
    float cosine = dot(ray.direction, to_light), first_rise = dot(ray.start, to_light);
    float rayleigh_phase = 3.0 / (16.0 * PI) * (1.0 + cosine * cosine), mie_phase = forward_phase(medium.mie_anisotropy, cosine);
    Steps steps = steps_along(ray, reach, step_count);
    Haze haze = Haze(vec3(0.0), vec3(1.0));
    [[dont_unroll]] for (float index = 0.0; index < step_count; index++) {
        Stretch s = stretch_of(medium, ray, steps, index);
        float rise = first_rise + s.middle * cosine;
        vec3 once = sunlight_at(medium, s.power, rise) * (s.rayleigh * rayleigh_phase + s.mie * mie_phase);
        vec3 around = scattered_light(medium.multiple_scattering, rise / (1.0 + s.altitude), s.altitude / medium.height);
        haze.light += haze.transmittance * (once + around * (s.rayleigh + s.mie));
        haze.transmittance *= s.transmittance;
    }
    if (ends_on_ground) {
        float sine = first_rise + reach * cosine;
        vec3 lux = sunlight_at(medium, 0.0, sine) * max(sine, 0.0) + scattered_light(medium.ground_light, sine, 0.0);
        haze = Haze(haze.light + haze.transmittance * medium.ground_albedo / PI * lux, vec3(0.0));
    }
    return haze;
}

Haze march(uint view, AirRay ray, float reach, bool ends_on_ground, float step_count) {
    Medium medium = ATMOSPHERE_OF(view).medium;
    Haze sum = Haze(vec3(0.0), vec3(1.0));
    // With no sun the air still dims what is behind it, and the first slot is black.
    [[dont_unroll]] for (uint i = 0; i < max(ATMOSPHERE_OF(view).sun_count, 1); i++) {
        AtmosphereSun sun = ATMOSPHERE_OF(view).suns[i];
        Haze haze = march_for_sun(medium, ray, reach, ends_on_ground, step_count, sun.to_light);
        sum = Haze(sum.light + haze.light * sun.illuminance, haze.transmittance);
    }
    return sum;
}
