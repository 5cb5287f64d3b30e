// The metallic-roughness BRDF of the glTF specification: GGX with height-correlated Smith visibility and
// Schlick's Fresnel term, over a Lambert base that gets what the coat does not reflect.

const float DIELECTRIC_F0 = 0.04;
// A sun has no size here, so a perfect mirror would show no highlight at all.
const float MIN_ROUGHNESS = 0.045;

float fifth_power(float x) {
    float square = x * x;
    return square * square * x;
}

// Radiance towards the eye for each lux that arrives along `to_light`.
vec3 reflect_light(Surface s, vec3 to_light) {
    vec3 halfway = normalize_or(to_light + s.to_eye, s.normal);
    float n_l = clamp(dot(s.normal, to_light), 0.0, 1.0), n_v = clamp(abs(dot(s.normal, s.to_eye)), 1e-4, 1.0);
    float n_h = clamp(dot(s.normal, halfway), 0.0, 1.0);
    float roughness = max(s.roughness, MIN_ROUGHNESS), alpha = roughness * roughness, alpha2 = alpha * alpha;

    // The cross product gives 1 - n_h^2 without the cancellation that bands sharp highlights.
    vec3 off_peak = cross(s.normal, halfway);
    float spread = dot(off_peak, off_peak) + n_h * n_h * alpha2;
    float distribution = n_h > 0.0 ? alpha2 / (PI * spread * spread) : 0.0;
    float masking = n_l * sqrt(n_v * n_v * (1.0 - alpha2) + alpha2) + n_v * sqrt(n_l * n_l * (1.0 - alpha2) + alpha2);
    float specular = distribution * 0.5 / masking;

    float grazing = fifth_power(1.0 - clamp(dot(s.to_eye, halfway), 0.0, 1.0));
    vec3 dielectric = mix(s.albedo / PI, vec3(specular), mix(DIELECTRIC_F0, 1.0, grazing));
    vec3 metal = mix(s.albedo, vec3(1.0), grazing) * specular;
    return mix(dielectric, metal, s.metallic) * n_l;
}

// The share of a uniform radiance that goes towards the eye. A white surface returns all of it at any
// roughness, as it must; roughness only flattens the rise of the Fresnel term at grazing angles.
vec3 reflect_ambient(Surface s) {
    float smoothness = 1.0 - s.roughness;
    float grazing = fifth_power(1.0 - clamp(abs(dot(s.normal, s.to_eye)), 0.0, 1.0)) * smoothness * smoothness;
    vec3 dielectric = mix(s.albedo, vec3(1.0), mix(DIELECTRIC_F0, 1.0, grazing));
    return mix(dielectric, mix(s.albedo, vec3(1.0), grazing), s.metallic) * s.occlusion;
}
