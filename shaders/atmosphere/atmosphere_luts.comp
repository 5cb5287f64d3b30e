#version 460
#pragma variant MULTIPLE_SCATTERING
#pragma variant GROUND_LIGHT
#pragma variant SKY
#pragma variant PANORAMA
// Fills one of the atmosphere's look-up tables (LUTs), after Hillaire 2020, "A Scalable and Production Ready Sky and
// Atmosphere Rendering Technique". Each is computed from those before it:
//
// - The plain variant: transmittance to the top of the atmosphere.
// - MULTIPLE_SCATTERING: the light that has been scattered more than once.
// - GROUND_LIGHT: the sky's illuminance on the ground.
// - SKY: the sky-view LUT, from which the background is drawn.
// - PANORAMA: an equirectangular map of the sky, for image-based lighting.
//
// In this file +Y is up.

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

IMAGE_TABLE(writeonly, rgba16f, lut_images);

#define ATMOSPHERE ATMOSPHERE_OF(0)

AtmosphereRay ray_from(float altitude, vec3 direction) {
    return atmosphere_ray(ATMOSPHERE.medium.height, vec3(0.0, 1.0 + altitude, 0.0), power_at(altitude), direction);
}

float t_max_of(AtmosphereRay ray, bool ends_on_ground) {
    return ends_on_ground ? distance_to_ground(ray) : distance_to_top(ATMOSPHERE.medium.height, ray.power, ray.rise);
}

vec3 direction_at(float sine, float azimuth) {
    float horizontal = sqrt(max(1.0 - sine * sine, 0.0));
    return vec3(horizontal * cos(azimuth), sine, horizontal * sin(azimuth));
}

vec3 sun_of_column(float coordinates) {
    return direction_at((2.0 * coordinates - 1.0) * abs(2.0 * coordinates - 1.0), 0.0);
}

#if defined(MULTIPLE_SCATTERING)

// The mean radiance at a point under a sun of one lux. Each further bounce is assumed to keep the same fraction of it,
// so all of them sum to a geometric series.
vec3 texel_at(uvec2 texel, vec2 coordinates) {
    const uint RINGS = 8;
    const uint SECTORS = 3;
    const float STEP_COUNT = 12.0;
    Medium medium = ATMOSPHERE.medium;
    vec3 to_light = sun_of_column(coordinates.x);
    vec3 light = vec3(0.0);
    vec3 rescattered = vec3(0.0);
    float altitude = coordinates.y * coordinates.y * medium.height;
    float horizon = -sqrt(power_at(altitude)) / (1.0 + altitude);
    [[dont_unroll]] for (uint i = 0; i < 2 * RINGS * SECTORS; i++) {
        // Sample half of the sphere, since the other half mirrors it. The rings are closest together at the horizon.
        bool is_ground = i >= RINGS * SECTORS;
        float ring = (float(i / SECTORS % RINGS) + 0.5) / float(RINGS);
        float span = (is_ground ? -1.0 : 1.0) - horizon;
        float sine_elevation = horizon + span * ring * ring;
        float azimuth = (float(i % SECTORS) + 0.5) * PI / float(SECTORS);
        AtmosphereRay ray = ray_from(altitude, direction_at(sine_elevation, azimuth));
        float t_max = t_max_of(ray, is_ground);
        float cosine = dot(ray.direction, to_light);
        float first_rise = dot(ray.start, to_light);
        Steps steps = steps_along(ray, t_max, STEP_COUNT);
        vec3 weight = vec3(abs(span) * ring / float(RINGS * SECTORS));
        [[dont_unroll]] for (float index = 0.0; index < STEP_COUNT; index++) {
            Segment s = march_segment(medium, ray, steps, index);
            rescattered += weight * (s.rayleigh + s.mie);
            light += weight * (s.rayleigh + s.mie)
                * sunlight_at(medium, s.power, first_rise + s.middle * cosine) / (4.0 * PI);
            weight *= s.transmittance;
        }
        float sine = first_rise + t_max * cosine;
        if (is_ground) light += weight * medium.ground_albedo / PI * sunlight_at(medium, 0.0, sine) * max(sine, 0.0);
    }
    // In a very thick atmosphere the series diverges, so it is capped at the radiance of a white floor.
    return sqrt(sqrt(min(light / max(1.0 - rescattered, 0.05), 1.0 / PI)));
}

#elif defined(GROUND_LIGHT)

// The illuminance that the sky gives the ground under a sun of one lux.
vec3 texel_at(uvec2 texel, vec2 coordinates) {
    const uint RINGS = 12;
    const uint SECTORS = 8;
    vec3 lux = vec3(0.0);
    [[dont_unroll]] for (uint i = 0; i < RINGS * SECTORS; i++) {
        float elevation = (float(i / SECTORS) + 0.5) / float(RINGS) * 0.5 * PI;
        float azimuth = (float(i % SECTORS) + 0.5) * PI / float(SECTORS);
        AtmosphereRay ray = ray_from(0.0, direction_at(sin(elevation), azimuth));
        vec3 light = march_for_sun(ATMOSPHERE.medium, ray, t_max_of(ray, false), false, 16.0,
            sun_of_column(coordinates.x)).light;
        lux += light * sin(elevation) * cos(elevation) * PI * PI / float(RINGS * SECTORS);
    }
    return sqrt(sqrt(lux));
}

#elif defined(SKY)

vec3 texel_at(uvec2 texel, vec2 coordinates) {
    bool is_ground = texel.y >= SKY_ROWS;
    float row_fraction =
        is_ground ? float(texel.y - SKY_ROWS) / float(GROUND_ROWS - 1) : float(texel.y) / float(SKY_ROWS - 1);
    float elevation = ATMOSPHERE.horizon
        + row_fraction * row_fraction * (is_ground ? -0.5 * PI - ATMOSPHERE.horizon : ATMOSPHERE.sky_span);
    float azimuth = (coordinates.x - 0.5) * 2.0 * PI;
    vec3 direction = vec3(cos(elevation) * cos(azimuth), sin(elevation), cos(elevation) * sin(azimuth));
    AtmosphereRay ray = ray_from(ATMOSPHERE.altitude, direction);
    // Rounding must not let the rays of the ground's first row miss the ground.
    if (is_ground) ray.rise = min(ray.rise, -sqrt(ray.power));
    return march(0, ray, t_max_of(ray, is_ground), is_ground, 32.0).light;
}

#elif defined(PANORAMA)

// A texel is taller than the horizon's glow or a planet's limb, so it is the mean of several rays.
vec3 texel_at(uvec2 texel, vec2 coordinates) {
    vec4 sum = vec4(0.0);
    [[dont_unroll]] for (float down = 0.125; down < 1.0; down += 0.25) {
        vec2 uv = (vec2(texel) + vec2(0.5, down)) / vec2(imageSize(IMAGE(lut_images, constants.image)));
        AtmosphereRay ray = ray_from(ATMOSPHERE.altitude, panorama_direction(uv));
        vec3 light = march(0, ray, t_max_of(ray, hits_ground(ray)), hits_ground(ray), 16.0).light;
        sum += vec4(light, 1.0) * sin(uv.y * PI);
    }
    return sum.rgb / sum.a;
}

#else

// The inverse of the mapping in transmittance_to_space() gives the texel's ray.
vec3 texel_at(uvec2 texel, vec2 coordinates) {
    const float STEP_COUNT = 40.0;
    Medium medium = ATMOSPHERE.medium;
    float top = power_at(medium.height);
    float power = coordinates.y * coordinates.y * top;
    float altitude = altitude_at(power);
    float t_max = max(mix(medium.height - altitude, sqrt(power) + sqrt(top), coordinates.x), 0.0);
    float rise = clamp((top - power - t_max * t_max) / max(2.0 * t_max, 1e-20), -sqrt(power), 1.0 + altitude);
    AtmosphereRay ray = AtmosphereRay(vec3(0.0), vec3(0.0), power, rise, 0.0);
    Steps steps = steps_along(ray, t_max, STEP_COUNT);
    vec3 transmittance = vec3(1.0);
    [[dont_unroll]] for (float index = 0.0; index < STEP_COUNT; index++) {
        transmittance *= march_segment(medium, ray, steps, index).transmittance;
    }
    return transmittance;
}

#endif

void main() {
    uvec2 size = uvec2(imageSize(IMAGE(lut_images, constants.image)));
    uvec2 texel = gl_GlobalInvocationID.xy;
    if (any(greaterThanEqual(texel, size))) return;
    vec3 value = texel_at(texel, vec2(texel) / vec2(max(size - 1, 1)));
    imageStore(IMAGE(lut_images, constants.image), ivec2(texel), vec4(clamp_to_half(value), 1.0));
}
