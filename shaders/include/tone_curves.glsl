// The tone mapping operators. Each maps exposed radiance to display light, both linear and with the primaries of sRGB.

// Khronos PBR Neutral: takes off a dielectric's 4% of reflected white, leaves the middle range as it is,
// and above the knee compresses the brightest channel while fading towards white.
vec3 neutral(vec3 color) {
    const float REFLECTED = 0.04;
    const float KNEE = 0.8 - REFLECTED;
    const float DESATURATION = 0.15;
    float darkest = min(-max_of(-color), 2.0 * REFLECTED);
    color -= darkest - darkest * darkest / (4.0 * REFLECTED);
    float peak = max_of(color);
    if (peak <= KNEE) return color;
    float compressed = 1.0 - (1.0 - KNEE) * (1.0 - KNEE) / (peak + 1.0 - 2.0 * KNEE);
    float saturation = 1.0 / (DESATURATION * (peak - compressed) + 1.0);
    return mix(vec3(compressed), color * (compressed / peak), saturation);
}

// AgX (Sobotka): draws the primaries towards white, takes 16.5 stops through a sigmoid, and spreads them again.
vec3 agx(vec3 color) {
    const mat3 INSET = mat3(
        0.84247906, 0.04232824, 0.04237565,
        0.0784336, 0.87846864, 0.0784336,
        0.07922375, 0.07916613, 0.87914297);
    const float BELOW_GREY = 10.0;
    const float ABOVE_GREY = 6.5;
    const float SLOPE = 2.0;
    const vec2 POWERS = vec2(3.0, 3.25);
    const vec2 ROOM = vec2(BELOW_GREY, ABOVE_GREY) / (BELOW_GREY + ABOVE_GREY);
    // Each half of the sigmoid is scaled to end at black or at white.
    const vec2 SCALES = SLOPE * ROOM * pow(pow(SLOPE * ROOM / 0.5, POWERS) - 1.0, -1.0 / POWERS);
    vec3 stops = clamp(log2(max(INSET * color, 1e-10) / 0.18), -BELOW_GREY, ABOVE_GREY);
    bvec3 is_bright = greaterThan(stops, vec3(0.0));
    vec3 power = mix(POWERS.xxx, POWERS.yyy, is_bright);
    vec3 scale = mix(SCALES.xxx, SCALES.yyy, is_bright);
    vec3 linear = SLOPE * stops / (BELOW_GREY + ABOVE_GREY);
    vec3 encoded = 0.5 + linear * pow(1.0 + pow(max(abs(linear) / scale, 1e-6), power), -1.0 / power);
    return pow(max(inverse(INSET) * encoded, 1e-6), vec3(2.2));
}

// Hill's fit of the ACES 1 reference and sRGB output transforms, exposed to keep middle grey where it is.
vec3 aces(vec3 color) {
    const mat3 INPUT_MATRIX = mat3(0.59719, 0.076, 0.0284, 0.35458, 0.90834, 0.13383, 0.04823, 0.01566, 0.83777);
    const mat3 OUTPUT_MATRIX =
        mat3(1.60475, -0.10208, -0.00327, -0.53108, 1.10813, -0.07276, -0.07367, -0.00605, 1.07602);
    vec3 v = INPUT_MATRIX * color * 1.462;
    return OUTPUT_MATRIX * ((v * (v + 0.0245786) - 0.000090537) / (v * (0.983729 * v + 0.432951) + 0.238081));
}

vec3 apply_tone_curve(ToneCurve curve, vec3 color) {
    vec3 mapped = color;
    if (curve.kind == TONE_CURVE_NEUTRAL) mapped = neutral(color);
    else if (curve.kind == TONE_CURVE_AGX) mapped = agx(color);
    else if (curve.kind == TONE_CURVE_ACES) mapped = aces(color);
    return mix(clamp(mapped, 0.0, 1.0), clamp(color, 0.0, 1.0), curve.bypass);
}
