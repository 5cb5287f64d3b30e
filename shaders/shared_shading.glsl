// What the host and the shaders both know of lights and views. It is written like shared.glsl.

const uint TILE = 8;
// How much farther each cascade reaches than the last.
const float CASCADE_GROWTH = 3.0;
// The last tenth of a cascade blends into the next.
const float CASCADE_BLEND = 0.1;

struct Sun {
    vec3 to_light;
    uint cascade_count;
    vec3 illuminance;
    uint is_blocked; // whether it casts shadows, with maps or without
    float first_cascade_end;
    uint mapped_cascades; // a bit for each that holds anything
    uint first_map; // the raster views of those follow each other
    vec3 right; // the axes of its maps
    vec3 up;
    uint padding[3];
};

// A point or a spot light. An empty slot has no layers.
struct Lamp {
    ivec3 cell;
    uint layers;
    vec3 middle; // with `reach`, a sphere around all that it lights
    float reach;
    vec3 offset;
    float inverse_range_squared;
    vec3 candela;
    float radius;
    vec3 axis;
    uint casts_shadows;
    float cone_edge; // the cosine of its outer angle; under -1 for a point light
    float cone_scale;
    uint padding[2];
};

// Texels around a lamp's shadow map, for the filter and its offsets.
const uint LAMP_SHADOW_BORDER = 5;

struct LampShadow {
    uint lamp;
    uint is_cube; // with faces along +X, -X, +Y and so on; otherwise only the first counts
    uint faces[6]; // raster views, or NONE where nothing in view is behind one
};

// A view's clusters are tiles of this many pixels, each cut into slices between its own least and greatest depth.
const uint CLUSTER_TILE = 32;
const uint CLUSTER_SLICES = 32;
// A tile's words: these four, then for each of its lamps an index and the first and last slice.
const uint CLUSTER_FARTHEST = 0;
const uint CLUSTER_SCALE = 1;
const uint CLUSTER_COUNT = 2;
const uint CLUSTER_UNLISTED = 3; // the lamps from this one on did not fit, and all are tried
const uint CLUSTER_HEADER = 4;
const uint CLUSTER_WORDS = 256;
const uint MOST_LAMPS = 4194304;

// A panorama is blurred by GGX lobes whose alphas double from level to level, up to 1. One more level has
// its irradiance over pi.
const uint DIFFUSE_LEVEL = 7;
const uint ENVIRONMENT_LEVELS = 8;
// From this level on, the lobes are wide, and the maps this small.
const uint FIRST_WIDE_LEVEL = 4;
const uint WIDE_LEVEL_SIZE = 32;

struct Environment {
    vec3 x_axis;
    uint panorama;
    vec3 y_axis;
    uint blurred; // the levels side by side, each an octahedral map
    vec3 z_axis;
    uint first_level_size;
    vec3 nits;
    float texel_angle; // of the panorama
};

struct PrefilterConstants {
    uint panorama;
    uint filtering;
    uint blurred;
    uint first_level_size;
    uint level;
};

// Over the square root of the view's cosine, and roughness.
const uint REFLECTANCE_SIZE = 32;

// A view's ambient occlusion is looked for within this share of its height, and this many pixels.
const uint OCCLUSION_HEIGHTS = 8;
const uint OCCLUSION_PIXELS = 256;
// It is stored in the low byte of the view depth. One slice of the hemisphere can stand for more than all of it.
const float OCCLUSION_STEPS = 160.0;

const uint METER_BINS = 128;
// A view is metered at this many points across and down.
const uint METER_GRID = 128;

// A view's automatic exposure.
struct Meter {
    float exposure;
    float previous_exposure;
    uint saw_black; // whether a lit surface was too dark to be counted
    uvec2 histogram[METER_BINS]; // how many points, and the sum of their places in the bin
};

struct AdaptConstants {
    uint meter;
    float gain;
    float least_exposure;
    float most_exposure;
    float step; // the share of the way to the new level
};

const uint SHOWS_SKY = 1;
const uint IS_METERED = 2;
const uint IS_LAST_SAMPLE = 4;
const uint CLAMPS_COLOR = 8;
const uint HAS_LAMP_SHADOWS = 16;

const uint DEBUG_OFF = 0;
const uint DEBUG_NORMALS = 1;
const uint DEBUG_DEPTH = 2;
const uint DEBUG_MESHLETS = 3;
const uint DEBUG_CASCADES = 4;

// The ray of pixel (x, y) starts at origin + x origin_dx + y origin_dy, and its direction is made likewise.
// One unit along it is one metre along the view's axis. Its raster view has the same index. What belongs to an effect
// that is off is NONE.
struct View {
    vec3 origin;
    vec3 origin_dx;
    vec3 origin_dy;
    vec3 direction;
    vec3 direction_dx;
    vec3 direction_dy;
    vec2 depth_to_metres; // x / depth in perspective, else x + y depth
    float footprint; // of a texture sample, in pixels
    uint flags;
    uint noise;
    uint first_tile;
    ivec2 rows; // those that are shaded; its raster view may have more around them
    float exposure;
    uint meter; // which has the exposure instead
    vec3 ambient;
    uint first_sun;
    uint sun_count;
    uint first_environment;
    uint environment_count;
    uint shown_environment_count;
    uint first_lamp_shadow;
    uint lamp_shadow_count;
    uint cluster_storage;
    uint first_cluster_word;
    uint occlusion_storage;
    uint first_occlusion;
    uint occlusion_slices;
    float occlusion_radius;
    float occlusion_strength;
    uint air;
    uint trace;
    uint traced_light; // an image of the mean light that its opaque surfaces reflect, for each unit of albedo
    uint radiance_image;
    uint backdrop; // its opaque radiance with mipmaps, for transmission
    uint tint_image; // the share of the background that gets through its translucent layers, and the mean of that
    uint sample_index;
    uint sum_image;
    uint weighted_sum_image;
    uint smooth_image;
    uint motion_image;
    uint mark_image;
    uint outlined; // the storage of the ids
    uint debug_view;
    vec2 jitter;
    vec4 to_previous[3]; // rows, from a relative position to the last frame's pixel x and y, over the third
};

const uint OUTPUT_COLOR = 0;
const uint OUTPUT_DEPTH = 1;
const uint OUTPUT_NORMAL = 2;
const uint OUTPUT_ID = 3;
const uint OUTPUT_RADIANCE = 4;
const uint OUTPUT_PICK = 5;

// Some rows of a view or a picture that a ticket asks for.
struct OutputJob {
    uint first_workgroup;
    uint source;
    uint mode;
    uint image; // the depth attachment, or NONE
    uint width;
    uint first_row;
    uint first_column;
    uint pixel_count;
    uint first_word;
};

struct ViewConstants {
    float cell_size;
    uint chunk_count;
    uint lamp_count;
    uint has_layers;
    uint view_count;
    uint tile_count;
    uint view; // for passes over one view
    uint first_sun; // of that view
    uint is_first_kind;
    uint first_job;
    uint job_count;
    uint layer;
    uint wave; // the first of the view's tiles that are being traced
    uint step;
    uint clamped_sampler;
    uint panorama_sampler;
};

const uint TONE_MAP_NONE = 0;
const uint TONE_MAP_NEUTRAL = 1;
const uint TONE_MAP_AGX = 2;
const uint TONE_MAP_ACES = 3;

const uint SMOOTH_NONE = 0;
const uint SMOOTH_FXAA = 1;
const uint SMOOTH_TAA = 2;

// A whole view on its way from radiance to its target.
struct Picture {
    ivec2 size;
    uint first_tile;
    float exposure;
    float previous_exposure;
    uint meter; // which has those two instead, or NONE
    uint radiance_image;
    uint smoothing; // what is left to do
    uint smooth_image; // what is shown, which may be its radiance
    uint true_image; // whichever of the two is read back
    uint motion_image;
    uint history; // a texture
    float history_weight;
    uint bloom; // a texture, or NONE
    float bloom_strength;
    uint tint_image;
    uint tone_map;
    uint dither; // its seed, or NONE
    uint has_background;
    vec4 background;
    ivec2 corner; // of its viewport in the target
    ivec2 visible_min; // the part of it that may touch the target
    ivec2 visible_max;
};

struct PictureConstants {
    uint picture_count;
    uint tile_count;
    uint clamped_sampler;
    uint target;
    uint picture; // where each has its own dispatch
    uint first_job;
    uint job_count;
};

struct ClearConstants {
    vec4 color;
    uint image;
};

struct BloomConstants {
    uint source; // a texture
    uint filtering;
    uint image;
    float kept; // the share of what the image holds
};

struct CompositeConstants {
    uint image;
    uint is_srgb;
};

struct OverlayVertex {
    vec2 position; // in device coordinates
    vec2 across; // in pixels: how far it is from the middle of its line, and how far from there the line has faded out
    vec4 color;
};

struct OverlayConstants {
    ivec2 corner; // of the viewport
    uint marks; // NONE unless objects hide what is drawn
};

struct MarkConstants {
    vec4 outline;
    uint marks;
    uint target;
    uint shows_colors;
    ivec2 corner; // these three as in a Picture
    ivec2 visible_min;
    ivec2 visible_max;
};

struct LayerVertex {
    vec2 position;
    vec2 uv;
    uint color;
};

struct LayerConstants {
    vec2 size;
    uint texture;
    uint filtering;
    uint is_srgb;
};
