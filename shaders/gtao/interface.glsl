// What the GTAO pass, its host code and the filter that reads its result agree on.

#pragma host begin
// A view's ambient occlusion is looked for within this share of its height, and this many pixels.
const uint GTAO_HEIGHT_DIVISOR = 8;
const uint GTAO_MAX_PIXELS = 256;
// It is stored in the low byte of the view depth. One slice of the hemisphere can stand for more than all of it.
const float GTAO_STEPS = 160.0;

struct GtaoSettings {
    uint slices;
    float radius;
    float strength;
};

// The result of the pass, as shading reads it.
struct Gtao {
    ViewBuffer occlusion;
    Table settings;
};
#pragma host end

STORAGE_TABLE readonly buffer GtaoSettingsTable { GtaoSettings at[]; } gtao_settings_table[];
