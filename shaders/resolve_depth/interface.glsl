// The push constants of both stages.

#pragma host begin
struct ResolveDepthConstants {
    ViewBuffer visibility;
    Table views; // the view that each instance of the draw is for
};
#pragma host end
PUSH_CONSTANTS(ResolveDepthConstants);

#include "include/handles.glsl"
