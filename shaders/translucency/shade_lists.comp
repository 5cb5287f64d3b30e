#version 460
#pragma variant TEXTURED
#pragma variant TEXTURED EXTENDED
#pragma variant UNIFORM_TABLES
#pragma variant TEXTURED UNIFORM_TABLES
#pragma variant TEXTURED EXTENDED UNIFORM_TABLES
#pragma user_code surface TEXTURED
// Shades each pixel's sorted translucent fragments, and blends them front to back over its opaque radiance.
//
// Thick or rough glass shows the picture at another pixel (screen-space refraction), with the translucent surfaces that are
// behind it there. So such a pixel gets only those for now. The glass and what is in front of it wait in a Refraction, for
// finish_lists.comp.

#define TRANSLUCENT_RECEIVER
#define KEEPS_VIEW
#include "include/common.glsl"
#include "translucency/interface.glsl"

#pragma host begin
struct ShadeListsConstants {
    ViewBuffer visibility;
    ViewBuffer pixels;
    FragmentPool pool;
    ViewBuffer clusters;
    Table exposure;
    Table atmosphere;
    ViewBuffer refractions;
    Table targets;
    uint hazes;
};

// What else one view's fragments are shaded with, and into.
struct ListTargets {
    uint color; // these two are storage images
    uint unlit_share;
    uint traced_light; // a texture of the mean light that a traced view's opaque surfaces reflect, for each unit of albedo
    float min_opacity; // the fragment at which the pixel gets this opaque takes its place in the visibility buffer
};
#pragma host end
PUSH_CONSTANTS(ShadeListsConstants);

#include "include/handles.glsl"
#include "include/pixels.glsl"
#include "include/views.glsl"
#include "include/surface.glsl"
#include "include/lighting.glsl"
#include "translucency/fragment_lists.glsl"

WORKGROUP_OF_COLUMNS;

BUFFER_TABLE(readonly, ListTargets, targets_table);
BUFFER_TABLE(readonly, Haze, haze_table);
BUFFER_TABLE(readwrite, Refraction, refraction_table);
BUFFER_TABLE(writeonly, uvec2, visibility_table);
IMAGE_TABLE(readwrite, rgba16f, half_images);

#define TARGETS ROW(targets_table, constants.targets, view)

// A thin surface with less blur than this shows what is straight behind it.
const float CLEAR_BLUR = 0.05;
// Once a pixel's transmittance is below this, what is behind cannot show unless it is very bright.
const float NEGLIGIBLE = 1.0 / 4096.0;

// No rays start at a translucent surface, so it is lit like the traced surface behind it. Returns an ambient occlusion
// term, and in `bounced` what it reflects of any traced light that exceeds the environment's.
float borrow_traced_light(uint view, Surface s, ivec2 pixel, out vec3 bounced) {
    bounced = vec3(0.0);
    uint traced_light = TARGETS.traced_light;
    vec4 behind = traced_light == NONE || s.is_unlit ? vec4(0.0) : texelFetch(TEXTURE(traced_light), pixel, 0);
    if (behind.a == 0.0) return 1.0;
    vec3 ambient = diffuse_ibl(view, s.normal) * exposure_of(view);
    float ao = min(luminance(behind.rgb) / max(luminance(ambient), 1e-20), 1.0);
    vec3 excess = max(behind.rgb - ambient * ao, 0.0);
#ifdef EXTENDED
    bounced = excess * (s.albedo * (1.0 - s.transmission * (1.0 - s.metallic)) + DIELECTRIC_F0 * s.specular);
#else
    bounced = excess * (s.albedo + DIELECTRIC_F0);
#endif
    return ao;
}

#ifdef EXTENDED
// The way of a ray through a solid, with an index of refraction this much higher than the material's.
vec3 refracted_path(Surface s, float extra_ior) {
    return refract(-s.to_eye, s.normal, 1.0 / max(s.ior + extra_ior, 1.0)) * s.thickness;
}

vec2 pixel_of(uint view, vec3 point) {
    vec4 clip = vec4(0.0);
    [[unroll]] for (int row = 0; row < 4; row++) clip[row] = dot(raster_views[view].to_clip[row], vec4(point, 1.0));
    return clamp(clip.xy / max(clip.w, 1e-9) * CLIP_UNIT + vec2(raster_views[view].size) * 0.5, -3e4, 3e4);
}

// Writes all of a pixel's Refraction but its light.
void start_refraction(uint view, ivec2 pixel, Surface s, uint material, float blur, vec3 passed, vec3 refracted) {
    vec2 green = pixel_of(view, s.position + refracted_path(s, 0.0));
    float spread = (s.ior - 1.0) * 0.025 * details[material].dispersion;
    uvec2 dispersion = uvec2(0);
    if (spread > 0.0) {
        dispersion.x = packHalf2x16(pixel_of(view, s.position + refracted_path(s, -spread)) - green);
        dispersion.y = packHalf2x16(pixel_of(view, s.position + refracted_path(s, spread)) - green);
    }
    Table at = locate_pixel(constants.refractions, view, pixel);
    ARRAY(refraction_table, at.storage)[at.first] =
        Refraction(uvec2(0), pack_color(passed), pack_color(refracted), green, dispersion, blur, 0);
}
#endif

// The first pixel of the workgroup's tile. Unlike one that is found from a thread's pixel, a compiler can see that it is the
// same for all threads.
ivec2 tile_corner;

void shade_pixel(uint view, ivec2 pixel, inout PrimitiveCache cache) {
    Table place = locate_pixel(constants.pixels, view, pixel);
    uint index = LIST(place).head;
    if (index == 0) return;

    vec3 light = vec3(0.0);
    vec3 arriving = vec3(1.0);
    uvec2 label = uvec2(0);
    uint refractor = 0; // the index of the nearest fragment that refracts
    uvec2 front_light = uvec2(0);
    // These three go on through refracting glass, as if it were thin.
    float uncovered = 1.0;
    float straight = 1.0;
    float unlit_share = 0.0;
    [[dont_unroll]] while (index != 0 && max_of(arriving) > NEGLIGIBLE) {
        Fragment fragment = FRAGMENT(index);
        Haze haze = Haze(uvec2(0), uvec2(0));
        if (has_atmosphere(view)) haze = ARRAY(haze_table, constants.hazes)[index];
        uint own_index = index;
        index = fragment.next;
        load_into_cache(view, fragment.id, cache);
        Primitive primitive = cache.primitive;
        Surface s = surface_at(view, pixel, primitive);
        float alpha = (primitive.material.flags & MATERIAL_BLENDS) != 0 ? s.alpha : 1.0;
        vec3 transmitted = vec3(0.0);
#ifdef EXTENDED
        bool transmits = (primitive.material.flags & MATERIAL_TRANSMITS) != 0 && !s.is_unlit;
        bool is_solid = transmits && s.thickness != vec3(0.0);
        // The front of a solid stands for all of it.
        if (is_solid && refractor != 0) {
            Triangle t = make_triangle(primitive.transform, primitive.corners, true, -s.to_eye);
            if (dot(t.normal, s.to_eye) * primitive.handedness < 0.0) continue;
        }
        if (transmits) transmitted = transmittance(s);
#endif
        own_absorption = vec3(absorption_steps(mix(vec3(1.0), transmitted, alpha)));
        if (fragment.weight >= FRAGMENT_IS_MERGED) alpha = 1.0 - exp(float(fragment.weight - FRAGMENT_IS_MERGED) / -WEIGHT_STEPS);

        if (label.y == 0 && uncovered * (1.0 - alpha) <= 1.0 - TARGETS.min_opacity) label = uvec2(fragment.id, fragment.depth);
        uncovered *= 1.0 - alpha;
        unlit_share += s.is_unlit ? straight * alpha : 0.0;
        straight *= 1.0 - alpha + alpha * mean_of(transmitted);

        // All else is done before the lighting, which needs every register.
        vec3 weight = arriving * alpha;
        // Light that is transmitted from behind includes the haze's own already.
        light += weight * unpack_color(haze.light) * (1.0 - transmitted);
        weight *= 1.0 - unpack_color(haze.blocked);
        vec3 passed = arriving * (1.0 - alpha);
        arriving *= alpha * transmitted;
#ifdef EXTENDED
        if (is_solid) arriving *= exp(-details[primitive.material_slot].absorption * length(refracted_path(s, 0.0)));
        float blur = s.roughness * clamp(s.ior * 2.0 - 2.0, 0.0, 1.0);
        if (transmits && refractor == 0 && (is_solid || blur >= CLEAR_BLUR)) {
            start_refraction(view, pixel, s, primitive.material_slot, blur, passed, arriving);
            refractor = own_index;
        }
#endif
        arriving += passed;

        vec3 bounced;
        float ao = borrow_traced_light(view, s, pixel, bounced);
        light += weight * bounced;
        light += weight * radiance_of(view, s, tile_corner, fragment.depth, vec2(ao, 1.0), false);
        if (refractor == own_index) {
            front_light = pack_color(light);
            light = vec3(0.0);
            arriving = vec3(1.0);
        }
    }

    if (refractor != 0) {
        Table at = locate_pixel(constants.refractions, view, pixel);
        ARRAY(refraction_table, at.storage)[at.first].light = front_light;
    }
    if (label.y != 0) {
        Table visibility = view_buffer(constants.visibility, view);
        ARRAY(visibility_table, visibility.storage)[visibility.first + texel_of(view, pixel)] = label;
    }
    vec4 opaque = imageLoad(IMAGE(half_images, TARGETS.color), pixel);
    vec3 to_background = min(arriving * (1.0 - opaque.a), 1.0);
    vec4 radiance = vec4(clamp_to_half(light + arriving * opaque.rgb), max(1.0 - mean_of(to_background), 0.0));
    imageStore(IMAGE(half_images, TARGETS.color), pixel, radiance);
    if (TARGETS.unlit_share != NONE) {
        unlit_share += straight * imageLoad(IMAGE(half_images, TARGETS.unlit_share), pixel).r;
        imageStore(IMAGE(half_images, TARGETS.unlit_share), pixel, rounded_to_half(vec4(unlit_share)));
    }
    LIST(place) = PixelList(0, 0, refractor != 0 ? LIST_REFRACTS : LIST_SHADED, pack_tint(to_background));
}

void main() {
    uint view;
    ivec2 pixel;
    if (!find_pixel(view, pixel) || !tile_has_flag(view, pixel, TILE_HAS_FRAGMENTS)) return;
    keep_view(view);
    pixel_in_tile(region_of(view), workgroup_tile() - region_of(view).first_tile, uvec2(0), tile_corner);
    PREFETCH_LINES(2, view, pixel, prefetch_list(view, at))
    PREFETCH(view, pixel, floatBitsToUint(imageLoad(IMAGE(half_images, TARGETS.color), at).a))
    PrimitiveCache cache = empty_primitive_cache();
    do shade_pixel(view, pixel, cache); while (find_next_pixel(view, pixel));
}
