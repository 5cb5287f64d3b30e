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

// The paths of a wave are stored as a structure of arrays, in planes that have four words for every path. There are this
// many, and two more for each of the SHARP_LIGHTS that the scene has lights for.
const uint BASE_PATH_PLANES = 12;
const uint PATH_WORKGROUP = 64;

// How many paths have rays to trace after a bounce.
struct PathCount {
    uvec3 rays; // the arguments of the ray launch
    uvec3 workgroups; // those of the next bounce's dispatch
    uint continuing; // the paths that have a next bounce
    uint ending; // those that have only shadow rays
};

const uint TRACES_REFERENCE = 1;
const uint TRACES_CAMERA_RAYS = 2;
const uint TRACES_SOFT_SHADOWS = 4;
const uint TRACES_NEW_FRAME = 8;
const uint TRACES_ADAPTIVELY = 16; // see schedule_tiles.comp
const uint TRACES_POSED_CAMERA = 32; // the host does not know where the camera is, so `to_previous` is not used

// The MODEs of scatter.comp. Each but the first has only the code that its paths need, and so takes fewer registers.
const uint SCATTERS_ANY = 0;
const uint SCATTERS_FIRST = 1; // the first bounce, in the tiles that are sampled
const uint SCATTERS_RESTING = 2; // the same in those that rest
const uint SCATTERS_LATER = 3;

// The images that the denoiser keeps from one subframe to the next.
struct DenoiserHistory {
    // The mean light, demodulated: divided by the surface's albedo. Alpha has the root mean square of its luminance.
    uint diffuse;
    uint glossy;
    uint guide; // see guide.glsl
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
    uint albedos; // a buffer with the diffuse and the glossy albedo of each shaded pixel
    uint reflected_light; // an image for the mean light that surfaces reflect for each unit of albedo, or NONE
    uint schedule; // a buffer; see schedule_tiles.comp
};

// The schedule starts with the counts of the sampled and the resting tiles.
const uint SCHEDULE_HEADER = 2;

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
    uint wave; // the place of its first tile in the schedule
    uint step; // the bounce, or the pass of the filter
};

#pragma host end
