#version 460
#pragma variant UNIFORM_TABLES
// Finds how much of the environment's light is kept from each pixel, by the shadow maps of its brightest lobes.
//
// A pixel tests one lobe, chosen by the light that it gives, with percentage-closer soft shadows (PCSS; Fernando 2005). The
// choices repeat every four pixels, so gtao/filter.glsl averages them as it does GTAO's.

#include "include/common.glsl"
#include "gtao/interface.glsl"

#pragma host begin
struct EnvironmentShadowConstants {
    ViewBuffer visibility;
    ViewBuffer blocked;
};
#pragma host end
PUSH_CONSTANTS(EnvironmentShadowConstants);

#include "include/handles.glsl"
#include "include/pixels.glsl"
#include "include/views.glsl"
#include "include/surface.glsl"
#include "include/environment.glsl"
#include "include/shadow_maps.glsl"
#include "include/noise.glsl"

layout(local_size_x = TILE, local_size_y = TILE) in;

BUFFER_TABLE(writeonly, uint, word_table);

const int SEARCH_TAPS = 10;
const int FILTER_TAPS = 4;
const float GOLDEN_ANGLE = 2.39996323;
// The widest penumbra, as a share of the view's depth.
const float MAX_PENUMBRA = 0.15;

// The texel at an offset in metres across the light, and in `depth` that of the receiver's plane there. It is NONE off the map.
uint texel_near(uint map, vec3 at, vec2 slope, vec2 offset, out float depth) {
    vec2 texel_size = raster_views[map].texel;
    vec2 nearest = floor(at.xy + offset / texel_size + 0.5);
    depth = max(at.z + max(dot((nearest - at.xy) * texel_size, slope), 0.0), 0.0);
    if (!is_in_map(map, nearest)) return NONE;
    uvec2 place = whole_to_uint(nearest);
    return place.y * uint(raster_views[map].pitch) + place.x;
}

vec2 polar(float radius, float angle) {
    return radius * vec2(cos(angle), sin(angle));
}

float soft_visibility(Sun lobe, Surface s, vec2 random) {
    uint map = cascade_at(lobe, s.view_depth);
    if (map == NONE) return 1.0;
    float texel_width = raster_views[map].texel.x;
    vec3 at = place_in_cascade(lobe, map, s.position + s.normal * (1.5 * texel_width + s.detail_error));
    at.z += texel_width;
    vec2 slope = -vec2(dot(s.face_normal, lobe.right), dot(s.face_normal, lobe.up)) / max(dot(s.face_normal, lobe.to_light), 0.02);

    // The search reaches out in equal ratios, so that it finds a caster that touches the receiver as well as a far one.
    float widest = max(MAX_PENUMBRA * abs(s.view_depth), 4.0 * texel_width);
    vec2 gaps = vec2(0.0);
    [[dont_unroll]] for (int i = 0; i < SEARCH_TAPS; i++) {
        float radius = i == 0 ? 0.0 : widest * exp2(-0.5 * (float(i) - random.y));
        float depth;
        uint texel = texel_near(map, at, slope, polar(radius, 2.0 * PI * random.x + GOLDEN_ANGLE * float(i)), depth);
        if (texel == NONE) continue;
        float caster = nearest_caster_at(map, texel);
        if (caster > depth && radius < 1.5 * lobe.spread * (caster - at.z)) gaps += vec2(caster - at.z, 1.0);
    }
    float penumbra = clamp(lobe.spread * gaps.x / max(gaps.y, 1.0), texel_width, widest);

    float visible = 0.0;
    [[dont_unroll]] for (int i = 0; i < FILTER_TAPS; i++) {
        float radius = penumbra * sqrt((float(i) + random.y) / float(FILTER_TAPS));
        float depth;
        uint texel = texel_near(map, at, slope, polar(radius, 2.0 * PI * random.x + GOLDEN_ANGLE * float(i)), depth);
        visible += texel == NONE ? 1.0 : luminance(texel_visibility(map, texel, depth));
    }
    return visible / float(FILTER_TAPS);
}

float irradiance_from(uint lobe, vec3 normal) {
    return luminance(suns[lobe].illuminance) * max(dot(suns[lobe].to_light, normal), 0.0);
}

// `random` has three numbers from 0 to 1.
float blocked_share(uint view, Surface s, vec3 random) {
    uint first = LIGHTS(view).first_sun + LIGHTS(view).sun_count;
    uint end = first + LIGHTS(view).lobe_count;
    float total = 0.0;
    for (uint lobe = first; lobe < end; lobe++) total += irradiance_from(lobe, s.normal);
    if (total <= 0.0) return 0.0;
    uint chosen = first;
    for (float left = random.z * total - irradiance_from(first, s.normal); left > 0.0 && chosen + 1 < end;) {
        left -= irradiance_from(++chosen, s.normal);
    }
    float share = total / max(PI * luminance(diffuse_ibl(view, s.normal)), total);
    return share * (1.0 - soft_visibility(suns[chosen], s, random.xy));
}

void main() {
    uint view;
    ivec2 pixel;
    if (!find_pixel(view, pixel)) return;
    uvec2 visibility = read_visibility(view, pixel);
    uint word = 0;
    if (visibility.y != 0) {
        Hit hit = find_hit(view, visibility.x, scene.chunk_count);
        Surface s = surface_at(view, pixel, load_primitive(view, hit, INSTANCE_AT(hit.slot)));
        // A rank-1 lattice over each 4x4 block, shifted in each subframe.
        uint place = uint((pixel.x & 3) + 4 * (pixel.y & 3)) * 7u % 16u;
        uint noise = VIEW(view).noise;
        uvec3 lattice = uvec3(GOLDEN_RATIO, 0x6A09E667u, 1u << 28) * place + uvec3(hash(noise), hash(~noise), noise);
        float blocked = blocked_share(view, s, vec3(lattice >> 8) / 16777216.0);
        word = floatBitsToUint(s.view_depth) & ~255u | uint(blocked * GTAO_STEPS + 0.5);
    }
    Table destination = view_buffer(constants.blocked, view);
    ARRAY(word_table, destination.storage)[destination.first + texel_of(view, pixel)] = word;
}
