// The BRDF of the glTF specification. The specular lobe is GGX (Walter et al. 2007, "Microfacet Models for Refraction
// through Rough Surfaces") with height-correlated Smith visibility (Heitz 2014) and Schlick's Fresnel term. A Lambert
// base gets what that does not reflect. Ambient light uses the split-sum approximation (Karis 2013, "Real Shading in
// Unreal Engine 4"), with compensation for multiple scattering.
//
// EXTENDED adds the material extensions: clear coat, sheen, anisotropy, iridescence and transmission. Include
// surface.glsl first.

SMALL_TABLE(BIND_DFG, uint, dfg_table, UNIFORM_DFG_TEXELS);

const float DIELECTRIC_F0 = 0.04;
// A sun has no size here, so a perfect mirror would show no highlight at all.
const float MIN_ROUGHNESS = 0.045;

float alpha_of(float roughness) {
    return max(roughness, MIN_ROUGHNESS) * max(roughness, MIN_ROUGHNESS);
}

// The GGX distribution (D) times the visibility term (V), times the cosine of the light's angle.
float ggx(vec3 normal, vec3 to_light, vec3 to_eye, vec3 halfway, float alpha) {
    float n_l = clamp(dot(normal, to_light), 0.0, 1.0);
    float n_v = clamp(abs(dot(normal, to_eye)), 1e-4, 1.0);
    float n_h = dot(normal, halfway);
    float alpha2 = alpha * alpha;
    // The cross product gives 1 - n_h^2 without the cancellation that bands sharp highlights.
    vec3 off_peak = cross(normal, halfway);
    float denominator = dot(off_peak, off_peak) + n_h * n_h * alpha2;
    float masking = n_l * sqrt(n_v * n_v * (1.0 - alpha2) + alpha2) + n_v * sqrt(n_l * n_l * (1.0 - alpha2) + alpha2);
    return n_h > 1e-3 ? alpha2 * n_l / (2.0 * PI * denominator * denominator * masking) : 0.0;
}

// How a surface divides the light that meets it.
struct Fresnel {
    vec3 reflected;
    vec3 entering; // already tinted by the albedo
};

// The energy reflected after any number of bounces between microfacets, as a geometric series. `first` is the first
// bounce's Fresnel term, `mean` that of later ones, and `escape` the fraction that leaves after each bounce.
vec3 multiple_scattering(vec3 first, vec3 mean, float escape) {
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

// A texel of the DFG table, from 0 to 65535.
vec2 dfg_texel(uint index) {
    return vec2(ivec2(dfg_table[index] & 0xFFFFu, dfg_table[index] >> 16));
}

// Samples the split sum's DFG table bilinearly. Under uniform light, x is the fraction that leaves a GGX lobe after one
// bounce, and y is the lobe's mean of Schlick's weight.
vec2 sample_dfg(vec3 normal, vec3 to_eye, float roughness) {
    vec2 at = clamp(vec2(sqrt(abs(dot(normal, to_eye))), roughness), 0.0, 0.99999) * float(DFG_SIZE - 1);
    uvec2 cell = whole_to_uint(floor(at));
    uint first = cell.y * DFG_SIZE + cell.x;
    uint above = first + DFG_SIZE;
    vec2 t = fract(at);
    vec2 first_row = mix(dfg_texel(first), dfg_texel(first + 1), t.x);
    vec2 second_row = mix(dfg_texel(above), dfg_texel(above + 1), t.x);
    return mix(first_row, second_row, t.y) / 65535.0;
}

// The Fresnel terms for uniform light. No energy is lost between microfacets, so a white surface returns all of it.
Fresnel mean_fresnel(Surface s, vec2 dfg) {
    const float MEAN_GRAZING = 1.0 / 21.0;
    vec3 dielectric = multiple_scattering(dielectric_fresnel(s, dfg.y), dielectric_fresnel(s, MEAN_GRAZING), dfg.x);
    vec3 metal = multiple_scattering(metal_fresnel(s, dfg.y), metal_fresnel(s, MEAN_GRAZING), dfg.x);
    return mixed_by_metalness(s, dielectric, metal);
}

#ifdef EXTENDED
float anisotropic_ggx(Surface s, vec3 to_light, vec3 halfway) {
    mat3 frame = mat3(s.anisotropy_direction, cross(s.normal, s.anisotropy_direction), s.normal);
    vec3 l = to_light * frame;
    vec3 v = s.to_eye * frame;
    vec3 h = halfway * frame;
    float across = alpha_of(s.roughness);
    vec3 alphas = vec3(mix(across, 1.0, s.anisotropy * s.anisotropy), across, 1.0);
    float denominator = dot(h / alphas, h / alphas);
    float masking = max(l.z, 0.0) * length(v * alphas) + max(abs(v.z), 1e-4) * length(l * alphas);
    return h.z > 0.0 ? 0.5 * max(l.z, 0.0) / (PI * alphas.x * alphas.y * denominator * denominator * masking) : 0.0;
}

// The Charlie distribution (Estevez and Kulla 2017) with Neubelt's visibility, times the cosine of the light's angle.
float sheen_lobe(Surface s, vec3 to_light, vec3 halfway) {
    float n_l = clamp(dot(s.normal, to_light), 0.0, 1.0);
    float n_v = clamp(abs(dot(s.normal, s.to_eye)), 1e-4, 1.0);
    float n_h = dot(s.normal, halfway);
    float sharpness = 1.0 / (s.sheen_roughness * s.sheen_roughness);
    float distribution = (2.0 + sharpness) * pow(max(1.0 - n_h * n_h, 1e-7), sharpness * 0.5) / (2.0 * PI);
    return distribution * n_l / (4.0 * (n_l + n_v - n_l * n_v));
}

// A least-squares fit to the integral of `sheen_lobe` over the hemisphere.
float sheen_albedo(Surface s) {
    float v = clamp(abs(dot(s.normal, s.to_eye)), 0.0, 1.0);
    float r = s.sheen_roughness;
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
    vec3 entering = mean_fresnel(s, sample_dfg(s.normal, s.to_eye, s.roughness)).entering;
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
    // Both are of unit length. Where they cancel, the halfway vector is about 0 and there is no highlight.
    vec3 halfway = to_light + s.to_eye;
    halfway *= inversesqrt(max(dot(halfway, halfway), 1e-12));
    Fresnel fresnel = fresnel_of(s, fifth_power(1.0 - clamp(dot(s.to_eye, halfway), 0.0, 1.0)));
    vec3 diffuse = fresnel.entering * clamp(dot(s.normal, to_light), 0.0, 1.0) / PI;
    float lobe = ggx(s.normal, to_light, s.to_eye, halfway, alpha_of(s.roughness));
#ifdef EXTENDED
    if (s.anisotropy > 0.0) lobe = anisotropic_ggx(s, to_light, halfway);
    float coat = coat_reflectance(s);
    float under = under_sheen(s);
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

// The fractions of ambient light that are reflected towards the eye.
struct AmbientResponse {
    vec3 glossy; // of the light around the mirror direction
    vec3 diffuse; // of the light over the whole hemisphere; includes multiple scattering between microfacets
};

AmbientResponse ambient_response(Surface s) {
    vec2 dfg = sample_dfg(s.normal, s.to_eye, s.roughness);
    Fresnel fresnel = mean_fresnel(s, dfg);
    vec3 glossy = fresnel_of(s, dfg.y).reflected * dfg.x;
    vec3 scattered = fresnel.reflected - glossy;
#ifdef EXTENDED
    vec3 base = fresnel.entering * (1.0 - s.transmission) + scattered;
    vec3 diffuse = base * under_sheen(s) + s.sheen_color * sheen_albedo(s);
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
