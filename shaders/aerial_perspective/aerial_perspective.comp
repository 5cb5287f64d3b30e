#version 460
// Aerial perspective: puts the atmosphere and fog in front of the opaque surfaces and the background, and adds the
// suns' discs. See atmosphere/ray_march.glsl for the model.

#include "include/common.glsl"

#pragma host begin
struct AerialPerspectiveConstants {
    ViewBuffer visibility;
    Table exposure;
    Table atmosphere;
    ViewImage color;
};
#pragma host end
PUSH_CONSTANTS(AerialPerspectiveConstants);

#include "include/handles.glsl"
#include "include/pixels.glsl"
#include "include/views.glsl"
#include "include/exposure.glsl"
#include "include/environment.glsl"
#include "atmosphere/atmosphere.glsl"
#include "atmosphere/fog.glsl"

layout(local_size_x = TILE, local_size_y = TILE) in;

IMAGE_TABLE(readwrite, rgba16f, radiance_images);

// Reads the sky-view LUT. Each pixel finds its own side of the horizon, so filtering never blurs across it.
Scattering sample_sky_view(uint view, AtmosphereRay ray) {
    vec3 local = ray.direction * mat3(ATMOSPHERE.sunward, ATMOSPHERE.up, cross(ATMOSPHERE.sunward, ATMOSPHERE.up));
    float azimuth = local.xz == vec2(0.0) ? 0.0 : atan(local.z, local.x);
    float above = atan(local.y, length(local.xz)) - ATMOSPHERE.horizon;
    bool is_ground = hits_ground(ray);
    float row_fraction =
        sqrt(clamp(above / (is_ground ? -0.5 * PI - ATMOSPHERE.horizon : ATMOSPHERE.sky_span), 0.0, 1.0));
    float row =
        is_ground ? float(SKY_ROWS) + row_fraction * float(GROUND_ROWS - 1) : row_fraction * float(SKY_ROWS - 1);
    vec2 size = vec2(SKY_WIDTH, SKY_ROWS + GROUND_ROWS);
    vec2 coordinates = vec2(0.5 + azimuth / (2.0 * PI), row / (size.y - 1.0));
    vec3 light = sample_lut(ATMOSPHERE.sky, coordinates, size) * ATMOSPHERE.sky_nits;
    if (is_ground) return Scattering(light, vec3(0.0));
    vec3 transmittance =
        transmittance_to_space(ATMOSPHERE.medium.transmittance, ATMOSPHERE.medium.height, ray.power, ray.rise);
    return Scattering(light, transmittance);
}

// In nits. A disc's edge is anti-aliased over one pixel. A disc smaller than a pixel is widened, and keeps its energy.
vec3 sun_discs(uint view, vec3 direction, float pixel_angle) {
    float radius = max(SUN_RADIUS, pixel_angle);
    float solid_angle = PI * (radius * radius + pixel_angle * pixel_angle / 12.0);
    vec3 light = vec3(0.0);
    for (uint sun = LIGHTS(view).first_sun; sun < LIGHTS(view).first_sun + LIGHTS(view).sun_count;
        sun++) {
        float covered = clamp((radius - distance(direction, suns[sun].to_light)) / pixel_angle + 0.5, 0.0, 1.0);
        light += min(suns[sun].illuminance, 1e24) * (covered / solid_angle);
    }
    return light;
}

void main() {
    uint view;
    ivec2 pixel;
    if (!find_pixel(view, pixel) || !has_atmosphere(view)) return;
    vec3 origin = ray_origin(view, vec2(pixel));
    vec3 per_view_depth = ray_direction(view, vec2(pixel));
    vec3 direction = normalize(per_view_depth);
    uint depth_bits = read_visibility(view, pixel).y;
    bool is_background = depth_bits == 0;
    float metres = is_background
        ? BACKGROUND_DISTANCE : max(metres_at(view, uintBitsToFloat(depth_bits)), 0.0) * length(per_view_depth);

    Scattering scattering = Scattering(vec3(0.0), vec3(1.0));
    vec3 discs = vec3(0.0);
    if (ATMOSPHERE.medium.height > 0.0 && (!is_background || (VIEW(view).flags & VIEW_SHOWS_SKY) != 0)) {
        AtmosphereRay ray = view_ray(view, origin, direction);
        if (is_background && ATMOSPHERE.sky != NONE) {
            scattering = sample_sky_view(view, ray);
        } else {
            scattering = atmosphere_along(view, ray, metres);
        }
        if (is_background) {
            discs = sun_discs(view, direction, max(length(VIEW(view).direction_dy) / length(per_view_depth), 1e-6));
            if (hits_ground(ray)) metres = (ray.skipped + distance_to_ground(ray)) / ATMOSPHERE.radii_per_metre;
        }
    }
    scattering = apply_fog(view, fog_ray(view, pixel, origin, direction, metres), scattering);

    vec4 behind = imageLoad(IMAGE(radiance_images, view_image(constants.color, view)), pixel);
    discs *= scattering.transmittance * exposure_of(view);
    // Scale all channels together into the range of half floats, so that a setting sun stays red.
    discs *= 60000.0 / clamp(max_of(discs), 60000.0, 1e37);
    vec3 radiance = behind.rgb * scattering.transmittance + scattering.light * exposure_of(view) + discs;
    float coverage = 1.0 - (1.0 - behind.a) * scattering.transmittance.g;
    uint destination = view_image(constants.color, view);
    imageStore(IMAGE(radiance_images, destination), pixel, vec4(clamp_to_half(radiance), coverage));
}
