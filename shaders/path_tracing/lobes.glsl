// Importance sampling of the BSDF: picks a lobe, samples a direction from it, and gives that direction's pdf. GGX lobes
// use the distribution of visible normals (VNDF; Dupuy and Benyoub 2023, "Sampling Visible GGX Normals with Spherical
// Caps"), and the diffuse lobe is cosine-weighted.
//
// Suns and local lights are evaluated with the same BRDF as in rasterised shading. Light from an area is evaluated with
// the glossy lobe over a Lambert base that has the surface's whole diffuse response. So under uniform light, a path
// returns exactly what rasterised shading gives.

struct Lobes {
    vec3 diffuse; // these three are albedos
    vec3 glossy;
    vec3 transmission;
    vec4 probabilities; // of sampling the diffuse, glossy, coat and transmission lobes
    mat3 frame;
    vec2 alphas;
};

Lobes lobes_of(Surface s) {
    AmbientResponse response = ambient_response(s);
    mat3 frame = frame_around(s.normal);
    vec2 alphas = vec2(alpha_of(s.roughness));
    Lobes lobes = Lobes(response.diffuse, response.glossy, vec3(0.0), vec4(0.0), frame, alphas);
    float coat = 0.0;
#ifdef EXTENDED
    coat = coat_reflectance(s);
    lobes.transmission = transmittance(s);
    if (s.anisotropy > 0.0) {
        vec3 tangent = s.anisotropy_direction - s.normal * dot(s.anisotropy_direction, s.normal);
        tangent = normalize_or(tangent, lobes.frame[0]);
        lobes.frame = mat3(tangent, cross(s.normal, tangent), s.normal);
        lobes.alphas.x = mix(lobes.alphas.x, 1.0, s.anisotropy * s.anisotropy);
    }
#endif
    lobes.probabilities = max(vec4(max_of(lobes.diffuse), max_of(lobes.glossy), coat, max_of(lobes.transmission)), 0.0);
    lobes.glossy += coat;
    return lobes;
}

// Samples a visible microfacet normal, in the surface's frame, as the half vector to a point on a spherical cap.
vec3 sample_vndf(vec3 to_eye, vec2 alphas, vec2 random) {
    vec3 stretched = normalize(vec3(to_eye.xy * alphas, to_eye.z));
    float height = mix(1.0, -stretched.z, random.x);
    float azimuth = 2.0 * PI * random.y;
    vec3 halfway = stretched + vec3(sqrt(max(1.0 - height * height, 0.0)) * vec2(cos(azimuth), sin(azimuth)), height);
    return normalize_or(vec3(halfway.xy * alphas, halfway.z), vec3(0.0, 0.0, 1.0));
}

// The pdf of the direction that such a microfacet reflects the eye into.
float vndf_pdf(vec3 to_eye, vec3 halfway, vec2 alphas) {
    vec3 slopes = halfway / vec3(alphas, 1.0);
    float denominator = dot(slopes, slopes);
    float masking = to_eye.z + length(to_eye * vec3(alphas, 1.0));
    return halfway.z > 0.0 ? 0.5 / (PI * alphas.x * alphas.y * denominator * denominator * masking) : 0.0;
}

// The pdf of a reflected direction, over all the lobes.
float bsdf_pdf(Surface s, Lobes lobes, vec3 direction) {
    vec3 halfway = normalize_or(direction + s.to_eye, s.normal);
    float pdf = lobes.probabilities.x * max(dot(s.normal, direction), 0.0) / PI;
    pdf += lobes.probabilities.y * vndf_pdf(s.to_eye * lobes.frame, halfway * lobes.frame, lobes.alphas);
#ifdef EXTENDED
    if (lobes.probabilities.z > 0.0) {
        mat3 frame = frame_around(s.coat_normal);
        pdf += lobes.probabilities.z * vndf_pdf(s.to_eye * frame, halfway * frame, vec2(alpha_of(s.coat_roughness)));
    }
#endif
    return pdf;
}

const uint LOBE_DIFFUSE = 0;
const uint LOBE_GLOSSY = 1;
const uint LOBE_TRANSMISSION = 2;

// Samples a direction, and returns the LOBE_* that it came from. `is_inside` says that the path arrives from within a
// solid.
uint sample_bsdf(Surface s, Lobes lobes, bool is_inside, float lobe_choice, vec2 random, out vec3 direction) {
    if (lobe_choice < lobes.probabilities.x) {
        direction = lobes.frame * vec3(sample_disc(random), sqrt(1.0 - random.x));
        return LOBE_DIFFUSE;
    }
    mat3 frame = lobes.frame;
    vec2 alphas = lobes.alphas;
#ifdef EXTENDED
    bool transmits = lobes.probabilities.w > 0.0 && lobe_choice >= 1.0 - lobes.probabilities.w;
    bool is_thin = s.thickness == vec3(0.0);
    if (transmits) {
        // A thin sheet blurs less as its index of refraction nears 1.
        alphas = vec2(max(s.roughness * s.roughness * (is_thin ? clamp(s.ior * 2.0 - 2.0, 0.0, 1.0) : 1.0), 1e-5));
    } else if (lobes.probabilities.z > 0.0 && lobe_choice >= lobes.probabilities.x + lobes.probabilities.y) {
        frame = frame_around(s.coat_normal);
        alphas = vec2(alpha_of(s.coat_roughness));
    }
#endif
    vec3 microfacet = frame * sample_vndf(s.to_eye * frame, alphas, random);
    direction = reflect(-s.to_eye, microfacet);
#ifdef EXTENDED
    if (transmits) {
        float ior = max(s.ior, 1.0);
        vec3 transmitted = is_thin
            ? direction - s.normal * (dot(direction, s.normal) + abs(dot(direction, s.normal)))
            : refract(-s.to_eye, microfacet, is_inside ? ior : 1.0 / ior);
        // On total internal reflection refract() returns 0, and the reflected direction is kept.
        direction = normalize_or(transmitted, direction);
        return LOBE_TRANSMISSION;
    }
#endif
    return LOBE_GLOSSY;
}
