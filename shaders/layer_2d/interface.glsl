// What the host tells the two stages that draw a target's 2D layer.

#pragma host begin
struct Vertex2d {
    vec2 position;
    vec2 uv;
    uint color;
};

struct Layer2dConstants {
    Table vertices;
    vec2 size; // of the target
    uint texture;
    uint is_srgb; // whether sampling the texture decodes it
};
#pragma host end
PUSH_CONSTANTS(Layer2dConstants);

#include "include/handles.glsl"
