// What the host and the shaders both know of ray tracing.

#pragma host begin

// Which rays meet an instance.
const uint MASK_SEEN = 1;
const uint MASK_CASTS = 2;
const uint MASK_TRANSLUCENT = 4;

// Emitters are picked by power, and their triangles by area. `end` is where an entry's share of the 32-bit numbers ends.
struct Emitter {
    uint end;
    uint slot;
    uint triangles;
    uint triangle_count;
};

struct EmitterTriangle {
    uint end;
    uvec3 vertices;
};

// A path's shadow rays: to the strongest lights at its pixel, then to one far and one near light picked by chance.
const uint SHARP_LIGHTS = 3;
const uint SHADOW_RAYS = 5;

// The paths of a wave are stored as planes of four words a path.
const uint PATH_PLANES = 19;
const uint PATH_WORKGROUP = 64;

// How many paths go on from a step, as the sizes of the two launches that take them.
struct PathCount {
    uvec3 rays;
    uvec3 workgroups;
};

const uint TRACES_REFERENCE = 1;
const uint TRACES_CAMERA_RAYS = 2;
const uint TRACES_SOFT_SHADOWS = 4;
const uint TRACES_NEW_FRAME = 8;

// A denoiser's diffuse and glossy light, each without the surface's colour.
struct Signals {
    uint diffuse;
    uint glossy;
};

// What a denoiser keeps of one take for the next.
struct DenoiserHistory {
    Signals means; // with the root mean square of their luminance
    uint sample_counts; // how many samples each stands for, and how far glossy rays went
    uint guide; // the normal times one plus the roughness, or 0 for no surface; and the view depth
};

// One take of one view.
struct Trace {
    uvec2 tlas;
    vec3 eye; // the view's origin, from that of the top level
    uint flags;
    uint emitters;
    uint emitter_count;
    float emitted_power; // luminance times area, over them all
    uint capacity;
    uint bounces;
    uint seed;
    uint sample_number;
    float longest_history; // in samples; 0 for none
    vec3 previous_eye;
    vec4 to_previous[4]; // as a view's, and then to its depth
    DenoiserHistory now;
    DenoiserHistory before;
    Signals albedos;
    Signals filtered[2]; // with their standard error
};

// Each pass of the filter has its taps twice as far apart as the last.
const uint ATROUS_PASSES = 5;

struct PathConstants {
    Table trace; // with a single row, for `dispatch.view`
    ViewBuffer visibility;
    ViewBuffer clusters;
    Table exposure;
    Table atmosphere;
    ViewImage color;
    uint paths;
    uint queues;
    uint wave; // the first of the view's tiles that are being traced
    uint step; // the bounce, or the pass of the filter
};

#pragma host end
