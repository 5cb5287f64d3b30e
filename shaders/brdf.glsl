// The BRDF of the glTF specification: GGX with height-correlated Smith visibility and Schlick's Fresnel term,
// over a Lambert base that gets what the surface does not reflect. LAYERED adds the material extensions.

const float DIELECTRIC_F0 = 0.04;
// A sun has no size here, so a perfect mirror would show no highlight at all.
const float MIN_ROUGHNESS = 0.045;

float alpha_of(float roughness) {
    return max(roughness, MIN_ROUGHNESS) * max(roughness, MIN_ROUGHNESS);
}

// The distribution times the visibility, times the cosine of the light's angle.
float ggx(vec3 normal, vec3 to_light, vec3 to_eye, vec3 halfway, float alpha) {
    float n_l = clamp(dot(normal, to_light), 0.0, 1.0), n_v = clamp(abs(dot(normal, to_eye)), 1e-4, 1.0);
    float n_h = dot(normal, halfway), alpha2 = alpha * alpha;
    // The cross product gives 1 - n_h^2 without the cancellation that bands sharp highlights.
    vec3 off_peak = cross(normal, halfway);
    float spread = dot(off_peak, off_peak) + n_h * n_h * alpha2;
    float masking = n_l * sqrt(n_v * n_v * (1.0 - alpha2) + alpha2) + n_v * sqrt(n_l * n_l * (1.0 - alpha2) + alpha2);
    return n_h > 0.0 ? alpha2 / (PI * spread * spread) * 0.5 / masking * n_l : 0.0;
}

// How a surface divides the light that meets it.
struct Fresnel {
    vec3 reflected;
    vec3 entering; // already tinted by the albedo
};

// `grazing` is Schlick's weight: 0 head on, 1 along the surface.
Fresnel fresnel_of(Surface s, float grazing) {
    vec3 metal = mix(s.albedo, vec3(1.0), grazing);
#ifdef LAYERED
    vec3 dielectric = mix(mix(s.f0, vec3(1.0), grazing) * s.specular, s.film_reflectance, s.film);
    metal = mix(metal, s.film_reflectance, s.film);
#else
    vec3 dielectric = vec3(mix(DIELECTRIC_F0, 1.0, grazing));
#endif
    return Fresnel(mix(dielectric, metal, s.metallic), s.albedo * (1.0 - max_of(dielectric)) * (1.0 - s.metallic));
}

// Under light from all around, roughness flattens the rise of the Fresnel term at grazing angles.
float mean_grazing(vec3 normal, vec3 to_eye, float roughness) {
    return fifth_power(1.0 - clamp(abs(dot(normal, to_eye)), 0.0, 1.0)) * (1.0 - roughness) * (1.0 - roughness);
}

#ifdef LAYERED
float anisotropic_ggx(Surface s, vec3 to_light, vec3 halfway) {
    mat3 frame = mat3(s.grain, cross(s.normal, s.grain), s.normal);
    vec3 l = to_light * frame, v = s.to_eye * frame, h = halfway * frame;
    float across = alpha_of(s.roughness);
    vec3 alphas = vec3(mix(across, 1.0, s.anisotropy * s.anisotropy), across, 1.0);
    float spread = dot(h / alphas, h / alphas);
    float masking = max(l.z, 0.0) * length(v * alphas) + max(abs(v.z), 1e-4) * length(l * alphas);
    return h.z > 0.0 ? 0.5 * max(l.z, 0.0) / (PI * alphas.x * alphas.y * spread * spread * masking) : 0.0;
}

// The Charlie distribution with Neubelt's visibility, times the cosine of the light's angle.
float sheen_lobe(Surface s, vec3 to_light, vec3 halfway) {
    float n_l = clamp(dot(s.normal, to_light), 0.0, 1.0), n_v = clamp(abs(dot(s.normal, s.to_eye)), 1e-4, 1.0);
    float n_h = dot(s.normal, halfway), sharpness = 1.0 / (s.sheen_roughness * s.sheen_roughness);
    float distribution = (2.0 + sharpness) * pow(max(1.0 - n_h * n_h, 1e-7), sharpness * 0.5) / (2.0 * PI);
    return distribution * n_l / (4.0 * (n_l + n_v - n_l * n_v));
}

// A least-squares fit to the integral of `sheen_lobe` over the hemisphere.
float sheen_albedo(Surface s) {
    float v = clamp(abs(dot(s.normal, s.to_eye)), 0.0, 1.0), r = s.sheen_roughness;
    return min(exp(1.137 - 2.076 * r + v * (6.177 * r - 5.719 - 1.458 * v + min(1.122 * v - 0.661, 0.0) / r)), 1.0);
}

float coat_reflectance(Surface s) {
    return s.coat * mix(DIELECTRIC_F0, 1.0, fifth_power(1.0 - clamp(abs(dot(s.coat_normal, s.to_eye)), 0.0, 1.0)));
}

// The share of light that gets through the sheen to the base.
float under_sheen(Surface s) {
    return 1.0 - max_of(s.sheen_color) * sheen_albedo(s);
}

// The share of the light from behind that comes through towards the eye, before any is absorbed inside.
vec3 transmittance(Surface s) {
    vec3 entering = fresnel_of(s, mean_grazing(s.normal, s.to_eye, s.roughness)).entering;
    return entering * s.transmission * under_sheen(s) * (1.0 - coat_reflectance(s));
}
#endif

bool faces_light(Surface s, vec3 to_light) {
#ifdef LAYERED
    if (s.coat > 0.0 && dot(s.coat_normal, to_light) > 0.0) return true;
#endif
    return dot(s.normal, to_light) > 0.0;
}

// Radiance towards the eye for each lux that arrives along `to_light`.
vec3 reflect_light(Surface s, vec3 to_light) {
    vec3 halfway = normalize_or(to_light + s.to_eye, s.normal);
    Fresnel fresnel = fresnel_of(s, fifth_power(1.0 - clamp(dot(s.to_eye, halfway), 0.0, 1.0)));
    vec3 diffuse = fresnel.entering * clamp(dot(s.normal, to_light), 0.0, 1.0) / PI;
    float lobe = ggx(s.normal, to_light, s.to_eye, halfway, alpha_of(s.roughness));
#ifdef LAYERED
    if (s.anisotropy > 0.0) lobe = anisotropic_ggx(s, to_light, halfway);
    vec3 base = diffuse * (1.0 - s.transmission) + fresnel.reflected * lobe;
    base = base * under_sheen(s) + s.sheen_color * sheen_lobe(s, to_light, halfway);
    return mix(base, vec3(ggx(s.coat_normal, to_light, s.to_eye, halfway, alpha_of(s.coat_roughness))), coat_reflectance(s));
#else
    return diffuse + fresnel.reflected * lobe;
#endif
}

// The share of a uniform radiance that goes towards the eye. A white surface returns all of it, as it must.
vec3 reflect_ambient(Surface s) {
    Fresnel fresnel = fresnel_of(s, mean_grazing(s.normal, s.to_eye, s.roughness));
#ifdef LAYERED
    vec3 base = (fresnel.entering * (1.0 - s.transmission) + fresnel.reflected) * under_sheen(s) + s.sheen_color * sheen_albedo(s);
    return mix(base, vec3(1.0), coat_reflectance(s)) * s.occlusion;
#else
    return (fresnel.entering + fresnel.reflected) * s.occlusion;
#endif
}

vec3 emitted(Surface s) {
#ifdef LAYERED
    return s.emission * (1.0 - coat_reflectance(s));
#else
    return s.emission;
#endif
}
