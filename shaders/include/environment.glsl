// The light from all around a view, in nits.

#include "include/panoramas.glsl"

SMALL_TABLE(BIND_ENVIRONMENTS, Environment, environments, UNIFORM_LIGHTS);

vec3 into_frame(uint environment, vec3 direction) {
    return direction * mat3(environments[environment].x_axis, environments[environment].y_axis, environments[environment].z_axis);
}

// Averaged over about so many radians.
vec3 sharp_light(uint environment, vec3 local, float angle) {
    float mipmap = log2(angle / environments[environment].texel_angle);
    uint panorama = environments[environment].panorama;
    return textureLod(sampler2D(textures[panorama], samplers[PANORAMA_SAMPLER]), panorama_uv(local), mipmap).rgb;
}

vec3 blurred_light(uint environment, vec2 place, uint level) {
    uint blurred = environments[environment].blurred, first_size = environments[environment].first_level_size;
    vec2 span = vec2(level_span(level, first_size));
    vec2 texel = (place * 0.5 + 0.5) * (span.y - 1.0) + vec2(span.x + 0.5, 0.5);
    vec2 whole = vec2(level_span(ENVIRONMENT_LEVELS, first_size).x, first_size);
    return textureLod(sampler2D(textures[blurred], samplers[CLAMP_SAMPLER]), texel / whole, 0.0).rgb;
}

// The mean radiance that a surface with this normal receives.
vec3 diffuse_surroundings(uint view, vec3 normal) {
    vec3 light = view_lights[view].ambient;
    for (uint i = 0; i < view_lights[view].environment_count; i++) {
        uint environment = view_lights[view].first_environment + i;
        vec2 place = octahedral_place(into_frame(environment, normal));
        light += environments[environment].nits * blurred_light(environment, place, DIFFUSE_LEVEL);
    }
    return light;
}

// The mean radiance in the GGX lobe of a surface.
vec3 glossy_surroundings(uint view, vec3 normal, vec3 to_eye, float roughness) {
    vec3 light = view_lights[view].ambient;
    if (view_lights[view].environment_count == 0) return light;
    float alpha = clamp(roughness * roughness, 1e-4, 1.0), level = log2(alpha / level_alpha(0.0));
    // The rougher a lobe, the more it leans from the mirror direction to the normal.
    vec3 direction = normalize_or(mix(reflect(-to_eye, normal), normal, alpha * alpha), normal);
    uint upper = uint(clamp(ceil(level), 0.0, float(DIFFUSE_LEVEL - 1)));
    float upper_share = clamp(level + 1.0 - float(upper), 0.0, 1.0);
    for (uint i = 0; i < view_lights[view].environment_count; i++) {
        uint environment = view_lights[view].first_environment + i;
        vec3 local = into_frame(environment, direction);
        vec2 place = octahedral_place(local);
        vec3 lower = upper == 0 ? sharp_light(environment, local, 2.0 * alpha) : blurred_light(environment, place, upper - 1);
        light += environments[environment].nits * mix(lower, blurred_light(environment, place, upper), upper_share);
    }
    return light;
}

// What a pixel sees of it, before any air. The atmosphere's own panorama, which is last, only gives light.
vec3 panoramas_at(uint view, ivec2 pixel) {
    vec3 light = view_lights[view].ambient, direction = ray_direction(view, vec2(pixel));
    float angle = max(length(views[view].direction_dy) / length(direction), 1e-9);
    for (uint i = 0; i < view_lights[view].shown_environment_count; i++) {
        uint environment = view_lights[view].first_environment + i;
        light += environments[environment].nits * sharp_light(environment, into_frame(environment, direction), angle);
    }
    return light;
}
