// Iridescence: the reflectance of a thin film over a base. It evaluates Airy's sum of the reflections inside the film
// at wavelengths across the visible range, and integrates them to RGB.

float gaussian(float wavelength, float peak, float width) {
    float x = (wavelength - peak) / width;
    return exp(-0.5 * x * x);
}

// A smooth approximation of linear sRGB's colour-matching functions.
vec3 primary_weights(float wavelength) {
    return vec3(
        gaussian(wavelength, 605.0, 27.0) - 0.28 * gaussian(wavelength, 520.0, 22.0)
            + 0.08 * gaussian(wavelength, 435.0, 15.0),
        gaussian(wavelength, 540.0, 32.0) - 0.12 * gaussian(wavelength, 620.0, 22.0)
            - 0.1 * gaussian(wavelength, 445.0, 18.0),
        gaussian(wavelength, 450.0, 22.0) - 0.08 * gaussian(wavelength, 555.0, 35.0));
}

vec3 interface_reflectance(vec3 from, vec3 to, float cosine) {
    vec3 contrast = (to - from) / (to + from);
    return mix(contrast * contrast, vec3(1.0), fifth_power(1.0 - cosine));
}

vec3 thin_film(float cosine, float film_ior, float nanometres, vec3 base_f0) {
    // A vanishing film must leave the bare base.
    film_ior = mix(1.0, film_ior, smoothstep(0.0, 20.0, nanometres));
    float inner_cosine = sqrt(max(1.0 - (1.0 - cosine * cosine) / (film_ior * film_ior), 0.0));
    vec3 root = sqrt(min(base_f0, 0.9999));
    vec3 base_ior = (1.0 + root) / (1.0 - root);
    vec3 top = interface_reflectance(vec3(1.0), vec3(film_ior), cosine);
    vec3 bottom = interface_reflectance(vec3(film_ior), base_ior, inner_cosine);
    // Reflection off a denser medium reverses the phase. That always happens at the top, and happens at the bottom if
    // the base is denser than the film.
    vec3 coupling = 2.0 * sqrt(top * bottom) * (step(film_ior, base_ior) * 2.0 - 1.0);

    const int SAMPLES = 24;
    vec3 sum = vec3(0.0);
    vec3 total = vec3(0.0);
    [[dont_unroll]] for (int i = 0; i < SAMPLES; i++) {
        float wavelength = mix(400.0, 680.0, (float(i) + 0.5) / float(SAMPLES));
        vec3 interference = coupling * cos(4.0 * PI * film_ior * nanometres * inner_cosine / wavelength);
        vec3 weights = primary_weights(wavelength);
        sum += weights * (top + bottom + interference) / max(1.0 + top * bottom + interference, 1e-6);
        total += weights;
    }
    return clamp(sum / total, 0.0, 1.0);
}
