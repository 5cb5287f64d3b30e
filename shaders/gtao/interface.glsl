// What the GTAO pass, its host code and the filter that reads its result agree on.

#pragma host begin
// The search radius is at most the view's height divided by this, and at most GTAO_MAX_PIXELS.
const uint GTAO_HEIGHT_DIVISOR = 8;
const uint GTAO_MAX_PIXELS = 256;
// The result is stored in the low byte of the pixel's view depth, with this value for full occlusion. That leaves room
// above it, because the estimate from a few slices can exceed 1.
const float GTAO_STEPS = 160.0;

struct GtaoSettings {
    uint slices;
    float radius;
    float strength;
    uint is_checkered; // whether only half of the pixels search in each subframe
};

// The result of the pass, as shading reads it.
struct Gtao {
    ViewBuffer occlusion;
    Table settings;
};
#pragma host end

BUFFER_TABLE(readonly, GtaoSettings, gtao_settings_table);

// The half of a checkerboard that searches. A view's `noise` is odd in every other subframe.
bool has_own_search(ivec2 pixel, uint noise) {
    return (uint(pixel.x + pixel.y) + noise & 1u) == 0;
}
