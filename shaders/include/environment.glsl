// Image-based lighting (IBL): the ambient light and the environment maps around a view, in nits. Specular light comes
// from maps that were prefiltered with GGX lobes, which is the lighting half of the split sum (Karis 2013, "Real
// Shading in Unreal Engine 4"). scene/prefilter_environment.comp makes them.

#include "include/panoramas.glsl"

SMALL_TABLE(BIND_ENVIRONMENTS, Environment, environments, UNIFORM_LIGHTS);

vec3 to_environment_frame(uint environment, vec3 direction) {
    return direction * mat3(
        environments[environment].x_axis,
        environments[environment].y_axis,
        environments[environment].z_axis);
}

// Samples the panorama itself, at the mip level whose texels are about `angle` radians wide.
vec3 sample_panorama(uint environment, vec3 local, float angle) {
    float mip_level = log2(angle / environments[environment].texel_angle);
    uint panorama = environments[environment].panorama;
    return textureLod(SAMPLED(panorama, PANORAMA_SAMPLER), panorama_uv(local), mip_level).rgb;
}

// Samples one prefiltered level, at octahedral coordinates from -1 to 1.
vec3 sample_prefiltered(uint environment, vec2 octahedral, uint level) {
    uint blurred = environments[environment].blurred;
    uint first_size = environments[environment].first_level_size;
    vec2 span = vec2(level_span(level, first_size));
    vec2 texel = (octahedral * 0.5 + 0.5) * (span.y - 1.0) + vec2(span.x + 0.5, 0.5);
    vec2 atlas_size = vec2(level_span(ENVIRONMENT_LEVELS, first_size).x, first_size);
    return textureLod(SAMPLED(blurred, CLAMP_SAMPLER), texel / atlas_size, 0.0).rgb;
}

// The mean radiance that a surface with this normal receives.
vec3 diffuse_ibl(uint view, vec3 normal) {
    vec3 light = LIGHTS(view).ambient;
    for (uint i = 0; i < LIGHTS(view).environment_count; i++) {
        uint environment = LIGHTS(view).first_environment + i;
        vec2 octahedral = octahedral_encode(to_environment_frame(environment, normal));
        light += environments[environment].nits * sample_prefiltered(environment, octahedral, DIFFUSE_LEVEL);
    }
    return light;
}

// The mean radiance in the GGX lobe of a surface.
vec3 specular_ibl(uint view, vec3 normal, vec3 to_eye, float roughness) {
    vec3 light = LIGHTS(view).ambient;
    if (LIGHTS(view).environment_count == 0) return light;
    float alpha = clamp(roughness * roughness, 1e-4, 1.0);
    float level = log2(alpha / level_alpha(0.0));
    // The rougher a lobe, the more it leans from the mirror direction to the normal.
    vec3 direction = normalize_or(mix(reflect(-to_eye, normal), normal, alpha * alpha), normal);
    // Blend the two levels around this roughness. Below the first level is the panorama itself.
    uint upper = whole_to_uint(clamp(ceil(level), 0.0, float(DIFFUSE_LEVEL - 1)));
    float upper_weight = clamp(level + 1.0 - float(upper), 0.0, 1.0);
    for (uint i = 0; i < LIGHTS(view).environment_count; i++) {
        uint environment = LIGHTS(view).first_environment + i;
        vec3 local = to_environment_frame(environment, direction);
        vec2 octahedral = octahedral_encode(local);
        vec3 lower = upper == 0
            ? sample_panorama(environment, local, 2.0 * alpha)
            : sample_prefiltered(environment, octahedral, upper - 1);
        vec3 nits = environments[environment].nits;
        light += nits * mix(lower, sample_prefiltered(environment, octahedral, upper), upper_weight);
    }
    return light;
}

// The background that a pixel sees, before the atmosphere is applied. The atmosphere's own panorama, which comes last,
// lights the scene but is not shown.
vec3 panoramas_at(uint view, ivec2 pixel) {
    vec3 light = LIGHTS(view).ambient;
    vec3 direction = ray_direction(view, vec2(pixel));
    float angle = max(length(VIEW(view).direction_dy) / length(direction), 1e-9);
    for (uint i = 0; i < LIGHTS(view).shown_environment_count; i++) {
        uint environment = LIGHTS(view).first_environment + i;
        light += environments[environment].nits
            * sample_panorama(environment, to_environment_frame(environment, direction), angle);
    }
    return light;
}
