#version 460
#pragma variant MULTIPLE_SCATTERING
#pragma variant GROUND_LIGHT
#pragma variant SKY
#pragma variant PANORAMA
// Fills one of the atmosphere's tables, each from those before it. The plain one is transmittance. Here +Y is up.

#include "include/common.glsl"
#include "atmosphere/interface.glsl"

layout(local_size_x = TILE, local_size_y = TILE) in;

#pragma host begin
struct AtmosphereLutConstants {
    Table atmosphere; // with a single row
    uint image;
};
#pragma host end
PUSH_CONSTANTS(AtmosphereLutConstants);

#include "include/handles.glsl"
#include "atmosphere/ray_march.glsl"
#include "include/panoramas.glsl"

IMAGE_TABLE(rgba16f) writeonly image2D table_images[];

#define ATMOSPHERE ATMOSPHERE_OF(0)

AirRay ray_from(float altitude, vec3 direction) {
    return air_ray(ATMOSPHERE.medium.height, vec3(0.0, 1.0 + altitude, 0.0), power_at(altitude), direction);
}

float reach_of(AirRay ray, bool ends_on_ground) {
    return ends_on_ground ? distance_to_ground(ray) : distance_to_top(ATMOSPHERE.medium.height, ray.power, ray.rise);
}

vec3 direction_at(float sine, float around) {
    float level = sqrt(max(1.0 - sine * sine, 0.0));
    return vec3(level * cos(around), sine, level * sin(around));
}

vec3 sun_of_column(float place) {
    return direction_at((2.0 * place - 1.0) * abs(2.0 * place - 1.0), 0.0);
}

#if defined(MULTIPLE_SCATTERING)

// The mean radiance at a point under a sun of one lux. Each further bounce is taken to keep the same share of it.
vec3 texel_at(uvec2 texel, vec2 place) {
    const uint RINGS = 8, SECTORS = 3;
    const float STEP_COUNT = 12.0;
    Medium medium = ATMOSPHERE.medium;
    vec3 to_light = sun_of_column(place.x), light = vec3(0.0), kept = vec3(0.0);
    float altitude = place.y * place.y * medium.height, horizon = -sqrt(power_at(altitude)) / (1.0 + altitude);
    [[dont_unroll]] for (uint i = 0; i < 2 * RINGS * SECTORS; i++) {
        // Half of the sphere, since the other mirrors it. The rings are closest at the horizon.
        bool is_ground = i >= RINGS * SECTORS;
        float ring = (float(i / SECTORS % RINGS) + 0.5) / float(RINGS), span = (is_ground ? -1.0 : 1.0) - horizon;
        AirRay ray = ray_from(altitude, direction_at(horizon + span * ring * ring, (float(i % SECTORS) + 0.5) * PI / float(SECTORS)));
        float reach = reach_of(ray, is_ground), cosine = dot(ray.direction, to_light), first_rise = dot(ray.start, to_light);
        Steps steps = steps_along(ray, reach, STEP_COUNT);
        vec3 weight = vec3(abs(span) * ring / float(RINGS * SECTORS));
        [[dont_unroll]] for (float index = 0.0; index < STEP_COUNT; index++) {
            Stretch s = stretch_of(medium, ray, steps, index);
            kept += weight * (s.rayleigh + s.mie);
            light += weight * (s.rayleigh + s.mie) * sunlight_at(medium, s.power, first_rise + s.middle * cosine) / (4.0 * PI);
            weight *= s.transmittance;
        }
        float sine = first_rise + reach * cosine;
        if (is_ground) light += weight * medium.ground_albedo / PI * sunlight_at(medium, 0.0, sine) * max(sine, 0.0);
    }
    // In very thick air that guess runs away, so it stops at the radiance of a white floor.
    return sqrt(sqrt(min(light / max(1.0 - kept, 0.05), 1.0 / PI)));
}

#elif defined(GROUND_LIGHT)

// The illuminance that the sky gives the ground under a sun of one lux.
vec3 texel_at(uvec2 texel, vec2 place) {
    const uint RINGS = 12, SECTORS = 8;
    vec3 lux = vec3(0.0);
    [[dont_unroll]] for (uint i = 0; i < RINGS * SECTORS; i++) {
        float elevation = (float(i / SECTORS) + 0.5) / float(RINGS) * 0.5 * PI;
        AirRay ray = ray_from(0.0, direction_at(sin(elevation), (float(i % SECTORS) + 0.5) * PI / float(SECTORS)));
        vec3 light = march_for_sun(ATMOSPHERE.medium, ray, reach_of(ray, false), false, 16.0, sun_of_column(place.x)).light;
        lux += light * sin(elevation) * cos(elevation) * PI * PI / float(RINGS * SECTORS);
    }
    return sqrt(sqrt(lux));
}

#elif defined(SKY)

vec3 texel_at(uvec2 texel, vec2 place) {
    bool is_ground = texel.y >= SKY_ROWS;
    float share = is_ground ? float(texel.y - SKY_ROWS) / float(GROUND_ROWS - 1) : float(texel.y) / float(SKY_ROWS - 1);
    float elevation = ATMOSPHERE.horizon + share * share * (is_ground ? -0.5 * PI - ATMOSPHERE.horizon : ATMOSPHERE.sky_span);
    float around = (place.x - 0.5) * 2.0 * PI;
    AirRay ray = ray_from(ATMOSPHERE.altitude, vec3(cos(elevation) * cos(around), sin(elevation), cos(elevation) * sin(around)));
    // Rounding must not lift the ground's first row off it.
    if (is_ground) ray.rise = min(ray.rise, -sqrt(ray.power));
    return march(0, ray, reach_of(ray, is_ground), is_ground, 32.0).light;
}

#elif defined(PANORAMA)

// A texel is tall beside the horizon's glow and a planet's limb, so it is the mean of several rays.
vec3 texel_at(uvec2 texel, vec2 place) {
    vec4 sum = vec4(0.0);
    [[dont_unroll]] for (float down = 0.125; down < 1.0; down += 0.25) {
        vec2 uv = (vec2(texel) + vec2(0.5, down)) / vec2(imageSize(table_images[constants.image]));
        AirRay ray = ray_from(ATMOSPHERE.altitude, panorama_direction(uv));
        vec3 light = march(0, ray, reach_of(ray, meets_ground(ray)), meets_ground(ray), 16.0).light;
        sum += vec4(light, 1.0) * sin(uv.y * PI);
    }
    return sum.rgb / sum.a;
}

#else

vec3 texel_at(uvec2 texel, vec2 place) {
    const float STEP_COUNT = 40.0;
    Medium medium = ATMOSPHERE.medium;
    float top = power_at(medium.height), power = place.y * place.y * top, altitude = altitude_at(power);
    float reach = max(mix(medium.height - altitude, sqrt(power) + sqrt(top), place.x), 0.0);
    float rise = clamp((top - power - reach * reach) / max(2.0 * reach, 1e-20), -sqrt(power), 1.0 + altitude);
    AirRay ray = AirRay(vec3(0.0), vec3(0.0), power, rise, 0.0);
    Steps steps = steps_along(ray, reach, STEP_COUNT);
    vec3 transmittance = vec3(1.0);
    [[dont_unroll]] for (float index = 0.0; index < STEP_COUNT; index++) {
        transmittance *= stretch_of(medium, ray, steps, index).transmittance;
    }
    return transmittance;
}

#endif

void main() {
    uvec2 size = uvec2(imageSize(table_images[constants.image])), texel = gl_GlobalInvocationID.xy;
    if (any(greaterThanEqual(texel, size))) return;
    vec3 value = texel_at(texel, vec2(texel) / vec2(max(size - 1, 1)));
    imageStore(table_images[constants.image], ivec2(texel), vec4(clamp_to_half(value), 1.0));
}
