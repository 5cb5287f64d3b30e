// Chooses the way that a path leaves a surface.
//
// Suns and lamps meet the same BRDF as in shading. Light with an extent meets the glossy lobe over a Lambert base of
// the surface's whole diffuse response, so that under even light a path returns exactly what shading gives.

struct Lobes {
    vec3 diffuse; // these three are albedos
    vec3 glossy;
    vec3 through;
    vec4 chances; // of diffuse, glossy, coat and through
    mat3 frame;
    vec2 alphas;
};

Lobes lobes_of(Surface s) {
    AmbientResponse response = ambient_response(s);
    Lobes lobes = Lobes(response.diffuse, response.glossy, vec3(0.0), vec4(0.0), frame_around(s.normal), vec2(alpha_of(s.roughness)));
    float coat = 0.0;
#ifdef EXTENDED
    coat = coat_reflectance(s);
    lobes.through = transmittance(s);
    if (s.anisotropy > 0.0) {
        vec3 grain = normalize_or(s.anisotropy_direction - s.normal * dot(s.anisotropy_direction, s.normal), lobes.frame[0]);
        lobes.frame = mat3(grain, cross(s.normal, grain), s.normal);
        lobes.alphas.x = mix(lobes.alphas.x, 1.0, s.anisotropy * s.anisotropy);
    }
#endif
    lobes.chances = max(vec4(max_of(lobes.diffuse), max_of(lobes.glossy), coat, max_of(lobes.through)), 0.0);
    lobes.glossy += coat;
    return lobes;
}

// A normal of the facets that face the eye, in the surface's frame: the half vector to a point on a spherical cap.
vec3 visible_facet(vec3 to_eye, vec2 alphas, vec2 numbers) {
    vec3 stretched = normalize(vec3(to_eye.xy * alphas, to_eye.z));
    float rise = mix(1.0, -stretched.z, numbers.x), turn = 2.0 * PI * numbers.y;
    vec3 halfway = stretched + vec3(sqrt(max(1.0 - rise * rise, 0.0)) * vec2(cos(turn), sin(turn)), rise);
    return normalize_or(vec3(halfway.xy * alphas, halfway.z), vec3(0.0, 0.0, 1.0));
}

// The density of the direction that such a facet mirrors the eye into.
float mirrored_density(vec3 to_eye, vec3 halfway, vec2 alphas) {
    vec3 slopes = halfway / vec3(alphas, 1.0);
    float spread = dot(slopes, slopes), masking = to_eye.z + length(to_eye * vec3(alphas, 1.0));
    return halfway.z > 0.0 ? 0.5 / (PI * alphas.x * alphas.y * spread * spread * masking) : 0.0;
}

float density_of(Surface s, Lobes lobes, vec3 direction) {
    vec3 halfway = normalize_or(direction + s.to_eye, s.normal);
    float density = lobes.chances.x * max(dot(s.normal, direction), 0.0) / PI;
    density += lobes.chances.y * mirrored_density(s.to_eye * lobes.frame, halfway * lobes.frame, lobes.alphas);
#ifdef EXTENDED
    if (lobes.chances.z > 0.0) {
        mat3 frame = frame_around(s.coat_normal);
        density += lobes.chances.z * mirrored_density(s.to_eye * frame, halfway * frame, vec2(alpha_of(s.coat_roughness)));
    }
#endif
    return density;
}

const uint LOBE_DIFFUSE = 0;
const uint LOBE_GLOSSY = 1;
const uint LOBE_THROUGH = 2;

// `is_inside` says that the path arrives from within a solid.
uint scatter(Surface s, Lobes lobes, bool is_inside, float number, vec2 numbers, out vec3 direction) {
    if (number < lobes.chances.x) {
        direction = lobes.frame * vec3(on_disc(numbers), sqrt(1.0 - numbers.x));
        return LOBE_DIFFUSE;
    }
    mat3 frame = lobes.frame;
    vec2 alphas = lobes.alphas;
#ifdef EXTENDED
    bool passes = lobes.chances.w > 0.0 && number >= 1.0 - lobes.chances.w, is_sheet = s.thickness == vec3(0.0);
    if (passes) {
        alphas = vec2(max(s.roughness * s.roughness * (is_sheet ? clamp(s.ior * 2.0 - 2.0, 0.0, 1.0) : 1.0), 1e-5));
    } else if (lobes.chances.z > 0.0 && number >= lobes.chances.x + lobes.chances.y) {
        frame = frame_around(s.coat_normal);
        alphas = vec2(alpha_of(s.coat_roughness));
    }
#endif
    vec3 facet = frame * visible_facet(s.to_eye * frame, alphas, numbers);
    direction = reflect(-s.to_eye, facet);
#ifdef EXTENDED
    if (passes) {
        float ior = max(s.ior, 1.0);
        vec3 bent = is_sheet ? direction - s.normal * (dot(direction, s.normal) + abs(dot(direction, s.normal))) : refract(-s.to_eye, facet, is_inside ? ior : 1.0 / ior);
        // What cannot leave a solid is mirrored.
        direction = normalize_or(bent, direction);
        return LOBE_THROUGH;
    }
#endif
    return LOBE_GLOSSY;
}
