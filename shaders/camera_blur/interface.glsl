// Depth of field and motion blur. Each pixel spreads its colour evenly over a *kernel*: a disc, its circle of confusion, or a
// streak along its motion. A kernel is a vector, which holds the disc's radius in x, or half of the streak.

#pragma host begin
// No kernel reaches farther than this many tiles.
const int BLUR_REACH = 4;

struct CameraBlur {
    vec2 confusion; // the signed radius in pixels is x + y / depth, and is negative in front of the focus
    float shutter; // 0 for depth of field
    int tile_size;
    int steps; // the most taps from the middle of a kernel to its edge
    uint seed;
};

struct CameraBlurConstants {
    Table settings;
    ViewImage shapes;
    ViewImage motions;
    ViewImage spreads;
    ViewImage tiles; // the widest kernel in each tile, or in blur.comp the widest that may reach it
    ViewImage source;
    ViewImage destination;
};
#pragma host end
PUSH_CONSTANTS(CameraBlurConstants);

#include "include/handles.glsl"
#include "include/pixels.glsl"

layout(local_size_x = TILE, local_size_y = TILE) in;

BUFFER_TABLE(readonly, CameraBlur, blur_table);
IMAGE_TABLE(writeonly, rgba16f, half_images);

struct Spread {
    vec2 kernel;
    float order; // greater is farther; two pixels are of one surface if theirs are close
};

CameraBlur blur;
uint spreads;

void load_settings(uint view) {
    blur = ROW(blur_table, constants.settings, view);
    spreads = view_texture(constants.spreads, view);
}

Spread spread_at(ivec2 pixel) {
    vec3 stored = texelFetch(TEXTURE(spreads), pixel, 0).xyz;
    return Spread(stored.xy, stored.z);
}
