// The BRDF of the glTF specification: GGX with height-correlated Smith visibility and Schlick's Fresnel term,
// over a Lambert base that gets what the surface does not reflect. EXTENDED adds the material extensions.

SMALL_TABLE(BIND_DFG, uint, lobes, UNIFORM_DFG_TEXELS);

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

// What is reflected after any number of bounces between facets, when `escape` of the light leaves after the first.
vec3 after_bounces(vec3 first, vec3 mean, float escape) {
    return first * escape / (1.0 - mean * (1.0 - escape));
}

vec3 metal_fresnel(Surface s, float grazing) {
#ifdef EXTENDED
    return mix(mix(s.albedo, vec3(1.0), grazing), s.film_reflectance, s.film);
#else
    return mix(s.albedo, vec3(1.0), grazing);
#endif
}

vec3 dielectric_fresnel(Surface s, float grazing) {
#ifdef EXTENDED
    return mix(mix(s.f0, vec3(1.0), grazing) * s.specular, s.film_reflectance, s.film);
#else
    return vec3(mix(DIELECTRIC_F0, 1.0, grazing));
#endif
}

Fresnel mixed_by_metalness(Surface s, vec3 dielectric, vec3 metal) {
    return Fresnel(mix(dielectric, metal, s.metallic), s.albedo * (1.0 - max_of(dielectric)) * (1.0 - s.metallic));
}

// `grazing` is Schlick's weight: 0 head on, 1 along the surface.
Fresnel fresnel_of(Surface s, float grazing) {
    return mixed_by_metalness(s, dielectric_fresnel(s, grazing), metal_fresnel(s, grazing));
}

// In 65535ths.
vec2 lobe_at(uint index) {
    return vec2(ivec2(lobes[index] & 0xFFFFu, lobes[index] >> 16));
}

// Under light from all around: the share that leaves a GGX lobe after one bounce, and its mean of Schlick's weight.
vec2 lobe_means(vec3 normal, vec3 to_eye, float roughness) {
    vec2 at = clamp(vec2(sqrt(abs(dot(normal, to_eye))), roughness), 0.0, 0.99999) * float(DFG_SIZE - 1);
    uvec2 cell = whole_to_uint(floor(at));
    uint first = cell.y * DFG_SIZE + cell.x, above = first + DFG_SIZE;
    vec2 t = fract(at);
    return mix(mix(lobe_at(first), lobe_at(first + 1), t.x), mix(lobe_at(above), lobe_at(above + 1), t.x), t.y) / 65535.0;
}

// The same division for light from all around. None is lost between facets, so a white surface returns all of it.
Fresnel mean_fresnel(Surface s, vec2 lobe) {
    const float MEAN_GRAZING = 1.0 / 21.0;
    vec3 dielectric = after_bounces(dielectric_fresnel(s, lobe.y), dielectric_fresnel(s, MEAN_GRAZING), lobe.x);
    return mixed_by_metalness(s, dielectric, after_bounces(metal_fresnel(s, lobe.y), metal_fresnel(s, MEAN_GRAZING), lobe.x));
}

#ifdef EXTENDED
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
    vec3 entering = mean_fresnel(s, lobe_means(s.normal, s.to_eye, s.roughness)).entering;
    return entering * s.transmission * under_sheen(s) * (1.0 - coat_reflectance(s));
}
#endif

bool faces_light(Surface s, vec3 to_light) {
#ifdef EXTENDED
    if (s.coat > 0.0 && dot(s.coat_normal, to_light) > 0.0) return true;
#endif
    return dot(s.normal, to_light) > 0.0;
}

// Radiance towards the eye for each lux that arrives along `to_light`.
struct Reflected {
    vec3 glossy;
    vec3 diffuse; // sheen included
};

Reflected reflected_parts(Surface s, vec3 to_light) {
    vec3 halfway = normalize_or(to_light + s.to_eye, s.normal);
    Fresnel fresnel = fresnel_of(s, fifth_power(1.0 - clamp(dot(s.to_eye, halfway), 0.0, 1.0)));
    vec3 diffuse = fresnel.entering * clamp(dot(s.normal, to_light), 0.0, 1.0) / PI;
    float lobe = ggx(s.normal, to_light, s.to_eye, halfway, alpha_of(s.roughness));
#ifdef EXTENDED
    if (s.anisotropy > 0.0) lobe = anisotropic_ggx(s, to_light, halfway);
    float coat = coat_reflectance(s), under = under_sheen(s);
    diffuse = diffuse * (1.0 - s.transmission) * under + s.sheen_color * sheen_lobe(s, to_light, halfway);
    vec3 coated = vec3(ggx(s.coat_normal, to_light, s.to_eye, halfway, alpha_of(s.coat_roughness)));
    return Reflected(mix(fresnel.reflected * lobe * under, coated, coat), diffuse * (1.0 - coat));
#else
    return Reflected(fresnel.reflected * lobe, diffuse);
#endif
}

vec3 reflect_light(Surface s, vec3 to_light) {
    Reflected parts = reflected_parts(s, to_light);
    return parts.glossy + parts.diffuse;
}

// The shares of the light from all around that go towards the eye.
struct AmbientResponse {
    vec3 glossy; // of what is around the mirror direction
    vec3 diffuse; // of what is all over the hemisphere, light that bounced between facets included
};

AmbientResponse ambient_response(Surface s) {
    vec2 lobe = lobe_means(s.normal, s.to_eye, s.roughness);
    Fresnel fresnel = mean_fresnel(s, lobe);
    vec3 glossy = fresnel_of(s, lobe.y).reflected * lobe.x, scattered = fresnel.reflected - glossy;
#ifdef EXTENDED
    vec3 diffuse = (fresnel.entering * (1.0 - s.transmission) + scattered) * under_sheen(s) + s.sheen_color * sheen_albedo(s);
    float under_coat = 1.0 - coat_reflectance(s);
    return AmbientResponse(glossy * under_sheen(s) * under_coat, diffuse * under_coat);
#else
    return AmbientResponse(glossy, fresnel.entering + scattered);
#endif
}

vec3 emitted(Surface s) {
#ifdef EXTENDED
    return s.emission * (1.0 - coat_reflectance(s));
#else
    return s.emission;
#endif
}
