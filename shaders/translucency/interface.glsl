// What the host and the shaders both know of the per-pixel lists. fragment_lists.glsl explains them.

#pragma host begin

// One translucent surface in one pixel.
struct Fragment {
    uint id; // these two are as in a visibility buffer
    uint depth;
    uint next; // the index of the next in its list; index 0 is not used, and ends a list
    uint weight; // the optical depth of its alpha, times WEIGHT_STEPS, and perhaps FRAGMENT_IS_MERGED
};

// The fragments of all the pixels of a batch.
struct FragmentPool {
    uint storage;
    uint capacity;
};

// It starts as all zeros. fragment_lists.glsl says what its fields hold in each state.
struct PixelList {
    uint head;
    uint count;
    uint state;
    uint extra;
};

// What the atmosphere and fog do to one fragment, as colours packed in half floats.
struct Haze {
    uvec2 light;
    uvec2 blocked; // one minus their transmittance
};

// The nearest thick or rough glass in a pixel, and all that is in front of it. Colours are packed in half floats.
struct Refraction {
    uvec2 light;
    uvec2 passed; // the share of what is straight behind that gets through
    uvec2 refracted; // the same for what is seen at `pixel`
    vec2 pixel; // where the green channel is refracted to
    uvec2 dispersion; // from there to the red and the blue channel's pixels, in half floats
    float blur;
    uint padding;
};

// The steps of plan_lists.comp.
const uint PLAN_COUNT = 0;
const uint PLAN_ADMIT = 1;
const uint PLAN_RESERVE = 2;
const uint PLAN_THRESHOLD = 3;

#pragma host end
