// What the host tells the two stages that draw a view's overlay.

#pragma host begin
struct OverlayVertex {
    vec2 position; // in normalised device coordinates
    vec2 across; // in pixels from the middle of its line: this vertex, and where the line has faded out
    vec4 color;
};

struct OverlayConstants {
    Table vertices;
    ViewImage mask; // the outline mask, if objects hide what is drawn
    ivec2 corner; // of the viewport
};
#pragma host end
PUSH_CONSTANTS(OverlayConstants);

#include "include/handles.glsl"
