// What the host tells the two stages that draw a view's overlay.

#pragma host begin
struct OverlayVertex {
    vec2 position; // in device coordinates
    vec2 across; // in pixels: how far it is from the middle of its line, and how far from there the line has faded out
    vec4 color;
};

struct OverlayConstants {
    Table vertices;
    ViewImage mask; // shows where objects hide what is drawn, if they do
    ivec2 corner; // of the viewport
};
#pragma host end
PUSH_CONSTANTS(OverlayConstants);

#include "include/handles.glsl"
