#version 460
// Shades the depth peel that was just rasterised, and composites it under the nearer ones (front-to-back blending). A
// rough or thick transmissive surface uses screen-space refraction of the opaque image.

#define TEXTURED
#define EXTENDED
#include "include/common.glsl"
#include "visibility/counters.glsl"

#pragma host begin
struct ShadePeelConstants {
    ViewBuffer visibility;
    ViewBuffer peels;
    ViewBuffer clusters;
    Table exposure;
    Table atmosphere;
    ViewImage backdrop; // the view's opaque colour with mipmaps, for transmission
    ViewImage traced_light; // the mean light that a traced view's opaque surfaces reflect, for each unit of albedo
    uint peel; // how many nearer surfaces have been peeled off
};
#pragma host end
PUSH_CONSTANTS(ShadePeelConstants);

#include "include/handles.glsl"
#include "include/pixels.glsl"
#include "include/views.glsl"
#include "include/surface.glsl"
#include "include/lighting.glsl"
#include "translucency/peel.glsl"

layout(local_size_x = TILE, local_size_y = TILE) in;

BUFFER(BIND_COUNTERS) buffer CounterBlock { Counters counters; };

// A thin surface with less blur than this shows what is straight behind it, including further translucent surfaces.
const float CLEAR_BLUR = 0.05;
// A pixel whose transmittance is below this asks for no more peels.
const float NEGLIGIBLE = 1.0 / 2048.0;

// The opaque image around a point, blurred as a rough surface would blur it. Alpha is coverage.
vec4 backdrop_at(uint view, vec3 point, float blur) {
    RasterView raster = raster_views[view];
    vec4 clip = vec4(point, 1.0) * mat4(raster.to_clip[0], raster.to_clip[1], raster.to_clip[2], raster.to_clip[3]);
    vec2 pixel = clip.xy / max(clip.w, 1e-9) * CLIP_UNIT + vec2(raster.size) * 0.5 - vec2(0, views[view].rows.x);
    vec2 size = vec2(raster.size.x, views[view].rows.y - views[view].rows.x);
    float level = log2(max(size.x, size.y)) * blur;
    // Four taps, each half a texel from the point, hide the blocks of a coarse mip level.
    vec2 tap_offset = vec2(0.5 * (exp2(level) - 1.0));
    vec4 sum = vec4(0.0);
    [[dont_unroll]] for (int tap = 0; tap < 4; tap++) {
        vec2 at = (pixel + tap_offset * (vec2(tap & 1, tap >> 1) * 2.0 - 1.0)) / size;
        sum += textureLod(SAMPLED(view_texture(constants.backdrop, view), CLAMP_SAMPLER), at,
            level);
    }
    return sum / 4.0;
}

// Returns the backdrop's light as seen through the surface, and in `clear` the fraction of the background that shows.
// With dispersion, each channel is refracted separately.
vec3 refracted(uint view, Surface s, uint material, float blur, out vec3 clear) {
    float ior_spread = (s.ior - 1.0) * 0.025 * details[material].dispersion;
    vec3 light = vec3(0.0);
    clear = vec3(0.0);
    int channels = ior_spread > 0.0 ? 3 : 1;
    [[dont_unroll]] for (int channel = 0; channel < channels; channel++) {
        vec3 path = refract(-s.to_eye, s.normal, 1.0 / max(s.ior + ior_spread * float(channel - 1), 1.0)) * s.thickness;
        vec4 behind = backdrop_at(view, s.position + path, blur);
        vec3 attenuation = exp(-details[material].absorption * length(path));
        if (channels == 3) attenuation *= vec3(equal(ivec3(0, 1, 2), ivec3(channel)));
        light += attenuation * behind.rgb;
        clear += attenuation * (1.0 - behind.a);
    }
    return light;
}

// No rays start at a translucent surface, so it is lit like the traced surface behind it. Returns an ambient occlusion
// term, and in `bounced` what it reflects of any traced light that exceeds the environment's.
float borrow_traced_light(uint view, Surface s, ivec2 pixel, out vec3 bounced) {
    bounced = vec3(0.0);
    uint traced_light = view_texture(constants.traced_light, view);
    vec4 behind = traced_light == NONE || s.is_unlit ? vec4(0.0) : texelFetch(TEXTURE(traced_light), pixel, 0);
    if (behind.a == 0.0) return 1.0;
    vec3 ambient = diffuse_ibl(view, s.normal) * exposure_of(view);
    float ao = min(luminance(behind.rgb) / max(luminance(ambient), 1e-20), 1.0);
    vec3 excess = max(behind.rgb - ambient * ao, 0.0);
    bounced = excess * (s.albedo * (1.0 - s.transmission * (1.0 - s.metallic)) + DIELECTRIC_F0 * s.specular);
    return ao;
}

void main() {
    uint view;
    ivec2 pixel;
    if (!find_pixel_indirect(view, pixel)) return;
    if (PEEL_AT(view, pixel).current.y == 0) {
        // Nothing lies behind the last peel, so later peels can reject every fragment of this pixel.
        if (constants.peel > 0) PEEL_AT(view, pixel).previous = uvec2(0);
        return;
    }

    Peel peel = PEEL_AT(view, pixel);
    Hit hit = find_hit(peel.current.x, scene.chunk_count);
    Instance instance = INSTANCE_AT(hit.slot);
    Surface s = surface_at(view, pixel, load_primitive(view, hit, instance));
    uint flags = materials[instance.material].flags;
    float alpha = (flags & MATERIAL_BLENDS) != 0 ? s.alpha : 1.0;

    vec3 arriving = 1.0 - unpack_color(peel.blocked);
    vec3 passing = vec3(1.0 - alpha);
    vec3 transmitted = vec3(0.0);
    vec3 bounced;
    float ao = borrow_traced_light(view, s, pixel, bounced);
    vec3 light = radiance_of(view, s, pixel, peel.current.y, ao, false) + bounced;
    light *= 1.0 - unpack_color(peel.haze_blocked);
    if ((flags & MATERIAL_TRANSMITS) != 0 && !s.is_unlit) {
        float blur = s.roughness * clamp(s.ior * 2.0 - 2.0, 0.0, 1.0);
        vec3 clear;
        transmitted = transmittance(s);
        if (blur < CLEAR_BLUR && s.thickness == vec3(0.0)) {
            passing += alpha * transmitted;
        } else {
            light += transmitted * refracted(view, s, instance.material, blur, clear);
            peel.to_background = pack_color(unpack_color(peel.to_background) + arriving * alpha * transmitted * clear);
        }
    }
    // Light that is transmitted from behind includes this in-scattering already.
    light += unpack_color(peel.haze_light) * (1.0 - transmitted);
    peel.light = pack_color(unpack_color(peel.light) + arriving * alpha * light);
    arriving *= passing;
    peel.blocked = pack_color(1.0 - arriving);
    if (peel.front.y == 0 && alpha >= 0.5) peel.front = peel.current;

    bool wants_more = max_of(arriving) > NEGLIGIBLE;
    peel.previous = wants_more ? peel.current : uvec2(0);
    peel.current = uvec2(0);
    PEEL_AT(view, pixel) = peel;
    if (wants_more && counters.peels_wanted <= constants.peel) atomicMax(counters.peels_wanted, constants.peel + 1);
}
