// What the host tells the two stages that draw text.

#pragma host begin
// A glyph, or the rectangle behind a text. Its pixels are the atlas's texels one for one.
struct TextQuad {
    ivec2 corner; // in the target's pixels
    uvec2 size;
    uvec2 texel; // under the top left pixel
    uint texture; // a page of the atlas, or NONE for a plain colour
    uint color;
};

struct TextConstants {
    Table quads;
    vec2 size; // of the target
};
#pragma host end
PUSH_CONSTANTS(TextConstants);

#include "include/handles.glsl"
