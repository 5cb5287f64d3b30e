// A pixel's record of its translucent layers.

STORAGE_TABLE buffer PeelTable { Peel at[]; } peel_table[];

#define PEEL_AT(view, pixel) peel_table[raster_views[view].peel_storage] \
    .at[raster_views[view].first_peel + uint((pixel.y - views[view].rows.x) * raster_views[view].size.x + pixel.x)]

uvec2 pack_color(vec3 color) {
    return uvec2(packHalf2x16(color.rg), packHalf2x16(vec2(color.b, 0.0)));
}

vec3 unpack_color(uvec2 packed) {
    return vec3(unpackHalf2x16(packed.x), unpackHalf2x16(packed.y).x);
}
