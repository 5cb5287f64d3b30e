// What the host and the shaders of the path tracer both know. scatter.comp gives an overview.

#pragma host begin

// The bits of an instance's mask in the top-level acceleration structure (TLAS), which say which rays can hit it.
const uint MASK_SEEN = 1;
const uint MASK_CASTS = 2;
const uint MASK_TRANSLUCENT = 4;

// Emissive instances are picked by power, and their triangles by area. Each table is a cumulative distribution: `end`
// is where an entry's range of the 32-bit numbers ends.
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

// A path's shadow rays. The first SHARP_LIGHTS go to the strongest lights at its pixel, and can bypass the denoiser,
// which keeps their shadows sharp. The last two go to one distant and one nearby light, each picked at random.
const uint SHARP_LIGHTS = 3;
const uint SHADOW_RAYS = 5;

// The paths of a wave are stored as a structure of arrays: this many planes, each with four words for every path.
const uint PATH_PLANES = 19;
const uint PATH_WORKGROUP = 64;

// How many paths survive a bounce, as the indirect arguments of the ray launch and of the next dispatch.
struct PathCount {
    uvec3 rays;
    uvec3 workgroups;
};

const uint TRACES_REFERENCE = 1;
const uint TRACES_CAMERA_RAYS = 2;
const uint TRACES_SOFT_SHADOWS = 4;
const uint TRACES_NEW_FRAME = 8;

// The images of the denoiser's diffuse and glossy light. Both are demodulated: divided by the surface's albedo.
struct Signals {
    uint diffuse;
    uint glossy;
};

// The images that the denoiser keeps from one subframe to the next.
struct DenoiserHistory {
    Signals means; // alpha has the root mean square of the luminance
    uint sample_counts; // the number of samples in each mean, and in z how far behind the surface its reflection lies
    uint guide; // the normal times one plus the roughness, or 0 for no surface; alpha has the view depth
};

// One subframe of one view.
struct Trace {
    uvec2 tlas;
    vec3 eye; // the view's origin, relative to that of the TLAS
    uint flags;
    uint emitters;
    uint emitter_count;
    float emitted_power; // luminance times area, summed over all emitters
    uint capacity; // the number of paths in a wave
    uint bounces;
    uint seed;
    uint sample_number;
    uint unlit_share; // the image of unlit/mark_unlit.comp, or NONE
    float longest_history; // in samples; 0 for none
    vec3 previous_eye;
    // Rows, from a relative position to the last subframe's pixel x and y, their divisor, and depth.
    vec4 to_previous[4];
    DenoiserHistory now;
    DenoiserHistory before;
    Signals albedos;
    Signals filtered[2]; // the filter's two alternating pairs of images; alpha has the standard error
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
