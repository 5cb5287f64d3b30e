#version 460
#pragma preload
#pragma preload TEXTURED
#pragma variant TEXTURED
#pragma variant TEXTURED EXTENDED
#pragma variant CATCHER
#pragma variant UNIFORM_TABLES
#pragma variant TEXTURED UNIFORM_TABLES
#pragma variant TEXTURED EXTENDED UNIFORM_TABLES
#pragma variant CATCHER UNIFORM_TABLES
#pragma user_code surface TEXTURED
// Shades a visibility buffer (Burns and Hunt 2013, "The Visibility Buffer") into pre-exposed radiance, with coverage in
// alpha.
//
// Each kind of material has a variant and a dispatch of its own. The first dispatch also writes the background and
// classifies the tiles, so that the later ones skip the tiles that have none of their kind. MODE is a set of OMITS_*.

#define KEEPS_VIEW
#define CLAIMS_TILES
#ifdef TEXTURED
#define WALKS_IN_STRIPS
#endif
#include "include/common.glsl"
#include "gtao/interface.glsl"

#pragma host begin
struct ShadeConstants {
    ViewBuffer visibility;
    ViewBuffer clusters;
    Gtao gtao;
    ViewBuffer environment_shadows;
    Table exposure;
    Table atmosphere;
    ViewImage color;
    uint tile_kinds; // a word for each tile, with a bit for each kind of material in it
    uint is_first_kind;
    ViewImage traced_light; // this and the next are for catch_shadows.glsl
    uint is_after_rays;
    Table claims;
};
#pragma host end
PUSH_CONSTANTS(ShadeConstants);

#include "include/handles.glsl"
#include "include/pixels.glsl"
#include "include/views.glsl"
#include "include/surface.glsl"
#include "include/lighting.glsl"
#include "gtao/filter.glsl"

WORKGROUP_OF_COLUMNS;

BUFFER_TABLE(readwrite, uint, tile_kind_table);
IMAGE_TABLE(readwrite, rgba16f, radiance_images);

#if defined(CATCHER)
const uint KIND = KIND_CATCHER;
#elif defined(EXTENDED)
const uint KIND = KIND_EXTENDED;
#elif defined(TEXTURED)
const uint KIND = KIND_TEXTURED;
#else
const uint KIND = KIND_PLAIN;
#endif

#define TILE_KINDS(tile) ARRAY(tile_kind_table, constants.tile_kinds)[tile]

bool has_kind(uint tile, uint kind) {
    return (TILE_KINDS(tile) & (1u << kind)) != 0;
}

vec4 background_at(uint view, ivec2 pixel) {
    if ((VIEW(view).flags & VIEW_SHOWS_SKY) == 0) return vec4(0.0);
    return vec4(clamp_to_half(panoramas_at(view, pixel) * exposure_of(view)), 1.0);
}

// Whether rays bring all of a triangle's light, so that its surface need not be evaluated here.
bool is_left_to_rays(uint view, Primitive primitive) {
    if ((VIEW(view).flags & VIEW_IS_TRACED) == 0 || LIGHTS(view).has_unshadowed_lights != 0) return false;
    Material material = primitive.material;
    bool may_glow = material.emission != vec3(0.0) || (material.flags & MATERIAL_HAS_SHADER) != 0;
    return !may_glow && !is_unlit(material, primitive.mesh) && material.kind != KIND_CATCHER;
}

#ifdef CATCHER
#include "shade/catch_shadows.glsl"
#endif

void main() {
    PixelWalk walk = begin_walk();
    bool is_first = constants.is_first_kind != 0;
    if (walk.tile >= dispatch.tile_count) return;
    if (THREADS_WALK_COLUMNS && !is_first && !has_kind(walk.tile, KIND)) return;
    if (OFFERS_TILES_TWICE && !(has_pixel(walk) && claim_column(constants.claims, walk.tile))) return;
    uint view = walk.view;
    keep_view(view);
    uint color = view_image(constants.color, view);

    PREFETCH(view, walk.pixel, read_visibility(view, at).y | occlusion_word_at(view, at))
    PREFETCH(view, walk.pixel, floatBitsToUint(imageLoad(IMAGE(radiance_images, color), at).a))

    PrimitiveCache cache = empty_primitive_cache();
    [[dont_unroll]] for (uint i = 0; i < WALK_STEPS; i++, advance(walk)) {
        if (!has_pixel(walk) || (!THREADS_WALK_COLUMNS && !is_first && !has_kind(walk.tile, KIND))) continue;
        ivec2 pixel = walk.pixel;
        uvec2 visibility = read_visibility(view, pixel);

        // A negative alpha means that the pixel belongs to another dispatch.
        vec4 radiance;
        if (visibility.y == 0) {
            radiance = is_first ? background_at(view, pixel) : vec4(-1.0);
        } else {
            load_into_cache(view, visibility.x, cache);
            Primitive primitive = cache.primitive;
            uint kind = primitive.material.kind;
            radiance = vec4(-1.0);
            // This only saves time, and would make old Radeons spill in a pipeline that has every feature.
            if (MODE != 0 && is_left_to_rays(view, primitive)) {
                radiance = is_first ? vec4(0.0, 0.0, 0.0, 1.0) : radiance;
            } else if (kind == KIND) {
                Surface s = surface_at(view, pixel, primitive);
#ifdef CATCHER
                radiance = catch_shadows(view, s, walk, visibility.y, color);
#else
                vec2 ambient = omits(OMITS_OCCLUSION) ? vec2(1.0) : ambient_visibility(view, pixel, s);
                // Reading this before the loop would make old Radeons spill.
                bool is_traced = (VIEW(view).flags & VIEW_IS_TRACED) != 0;
                radiance = vec4(radiance_of(view, s, walk.corner, visibility.y, ambient, is_traced), 1.0);
#endif
            } else if (is_first && !has_kind(walk.tile, kind)) {
                atomicOr(TILE_KINDS(walk.tile), 1u << kind);
            }
        }
        if (radiance.a >= 0.0) imageStore(IMAGE(radiance_images, color), pixel, radiance);
    }
}
