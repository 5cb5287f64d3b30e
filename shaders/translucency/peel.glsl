// A pixel's state in order-independent transparency (OIT) by depth peeling (Everitt 2001, "Interactive
// Order-Independent Transparency"). The pass declares `ViewBuffer peels` in its constants.

#pragma host begin
// A pixel's translucent surfaces are found and composited one at a time, nearest first. It starts as all zeros.
struct Peel {
    uvec2 current; // the id and the depth of this peel's surface, as in a visibility buffer
    uvec2 previous; // the same for the last peel; the next surface lies behind it
    uvec2 front; // the nearest surface with an alpha of at least a half, for the depth, normal and id outputs
    // The rest are colours, packed as half floats.
    uvec2 light; // the radiance gathered so far
    uvec2 blocked; // one minus the transmittance of the surfaces so far
    uvec2 to_background; // the fraction of the background that arrives by refraction
    uvec2 haze_light; // the light that the atmosphere and fog add in front of the current surface
    uvec2 haze_blocked; // one minus their transmittance
};
#pragma host end

BUFFER_TABLE(readwrite, Peel, peel_table);

uint peel_index(uint view, ivec2 pixel) {
    PixelRegion region = region_of(view);
    return view_buffer(constants.peels, view).first + uint((pixel.y - region.rows.x) * region.width + pixel.x);
}

#define PEEL_AT(view, pixel) ARRAY(peel_table, view_buffer(constants.peels, view).storage)[peel_index(view, pixel)]

uvec2 pack_color(vec3 color) {
    vec3 rounded = rounded_to_half(color);
    return uvec2(packHalf2x16(rounded.rg), packHalf2x16(vec2(rounded.b, 0.0)));
}

vec3 unpack_color(uvec2 packed) {
    return vec3(unpackHalf2x16(packed.x), unpackHalf2x16(packed.y).x);
}
