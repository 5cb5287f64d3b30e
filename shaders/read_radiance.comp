#version 460
// Writes some rows of one picture's radiance in nits, tightly packed, for reading back.

#include "common.glsl"
#include "pictures.glsl"

BUFFER(BIND_OUTPUT) writeonly buffer Output { vec4 nits[]; };

void main() {
    uint picture = constants.picture;
    ivec2 at = ivec2(gl_GlobalInvocationID.xy), pixel = at + ivec2(0, constants.first_row);
    if (pixel.x >= pictures[picture].size.x || pixel.y >= constants.end_row) return;
    vec4 color = color_at(picture, pictures[picture].smooth_image, pixel);
    nits[at.y * pictures[picture].size.x + at.x] = vec4(color.rgb / exposures_of(picture).x, color.a);
}
