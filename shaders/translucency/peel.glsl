// A pixel's record of its translucent layers.

#pragma host begin
// A pixel's translucent surfaces are found and composited one layer at a time, nearest first. All zeros is the start.
struct Peel {
    uvec2 current; // as in a visibility buffer
    uvec2 previous; // the next layer lies behind this
    uvec2 front; // the nearest surface that is mostly there, for depth, normals and ids
    uvec2 light; // these three are packed half-float colours: the radiance gathered,
    uvec2 blocked; // the share of the next layer's light that no longer arrives,
    uvec2 to_background; // and the share of the background that does
    uvec2 haze_light; // what the air adds and takes in front of the current layer
    uvec2 haze_blocked;
};
#pragma host end

STORAGE_TABLE buffer PeelTable { Peel at[]; } peel_table[];

uint peel_index(uint view, ivec2 pixel) {
    PixelRegion region = region_of(view);
    return view_buffer(constants.peels, view).first + uint((pixel.y - region.rows.x) * region.width + pixel.x);
}

#define PEEL_AT(view, pixel) peel_table[view_buffer(constants.peels, view).storage].at[peel_index(view, pixel)]

uvec2 pack_color(vec3 color) {
    return uvec2(packHalf2x16(color.rg), packHalf2x16(vec2(color.b, 0.0)));
}

vec3 unpack_color(uvec2 packed) {
    return vec3(unpackHalf2x16(packed.x), unpackHalf2x16(packed.y).x);
}
