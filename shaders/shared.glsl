// What the host and the shaders both know. build.rs writes the Rust side from this file, so keep to one
// declaration a line. "Relative" positions are measured from the view's own origin, along the world's axes.

const uint NONE = 0xFFFFFFFF;

// The buffers of descriptor set 0. On a software device the first few are bound again after the last, as uniform
// buffers of up to UNIFORM_BYTES, which it reads several times faster.
const uint BIND_RASTER_VIEWS = 0;
const uint BIND_VIEWS = 1;
const uint BIND_SUNS = 2;
const uint BIND_LAMPS = 3;
const uint BIND_LAMP_SHADOWS = 4;
const uint BIND_ENVIRONMENTS = 5;
const uint BIND_REFLECTANCE = 6;
const uint BIND_CHUNKS = 7;
const uint BIND_CHUNK_STARTS = 8;
const uint BIND_MESHES = 9;
const uint BIND_MATERIALS = 10;
const uint BIND_TEXTURE_SLOTS = 11;
const uint BIND_COUNTERS = 12;
const uint BIND_GROUPS = 13;
const uint BIND_TRIANGLES = 14;
const uint BIND_TILE_KINDS = 15;
const uint BIND_OVERLAY = 16;
const uint BIND_OUTPUT = 17;
const uint BIND_MATERIAL_DETAILS = 18;
const uint BIND_PREVIOUS_CHUNKS = 19;
const uint BIND_PICTURES = 20;
const uint BIND_OUTPUT_JOBS = 21;
const uint BINDING_COUNT = 22;
const uint UNIFORM_COUNT = 7;
const uint UNIFORM_BYTES = 65536;

// How many of each such a buffer is declared with.
const uint UNIFORM_VIEWS = 128;
const uint UNIFORM_LIGHTS = 512;
const uint UNIFORM_LOBES = 1024;

// Dispatches are folded into rows of this many workgroups, which every device allows.
const uint DISPATCH_ROW = 32768;

// ---- The scene

const uint CHUNK_SIZE = 64;
const uint MESHLET_TRIANGLES = 128;
const uint GROUP_MESHLETS = 8;

const uint INSTANCE_SEEN = 1;
const uint INSTANCE_CASTS = 2;
const uint INSTANCE_MIRRORED = 4;
const uint INSTANCE_TRACED = 8;

struct Instance {
    vec3 x_axis;
    uint mesh;
    vec3 y_axis;
    uint material;
    vec3 z_axis;
    uint flags;
    vec3 offset; // metres from its cell
    uint layers;
    ivec3 cell;
    uint id;
};

struct Chunk {
    ivec3 cell; // with `offset`, the middle of the box around its instances
    uint layers; // those of all its instances
    vec3 offset;
    uint padding_a;
    vec3 half_size;
    uint padding_b;
    uint first_triangles[CHUNK_SIZE]; // where each instance's triangle ids start, from the chunk's start
    Instance instances[CHUNK_SIZE];
};

// A mesh is one buffer. Each of its sections starts at an index in elements of that section's own type.
struct Mesh {
    vec3 center;
    uint storage;
    vec3 half_size;
    uint meshlet_count; // meshlets come first
    float detail_radius; // around the spheres of all its levels of detail; 0 if it has none
    uint own_triangles; // those of coarser levels come after this many
    uint triangles;
    uint positions;
    uint previous_positions; // where a deformed mesh had them a frame ago
    uint normals; // these may be NONE
    uint uvs[2];
    uint tangents;
    uint colors;
    uint corners; // 3 for triangles; lines (2) and points (1) are stored as triangles that repeat a corner
};

struct Meshlet {
    vec3 center;
    float radius;
    vec3 cone_axis;
    float cone_cutoff;
    uint first_triangle;
    uint triangle_count;
    float error; // it is drawn where this is allowed all over its sphere, and the coarser one's is not
    float coarser_error; // meshlets are in the order of this
    vec4 detail;
    vec4 coarser_detail;
    float least_later_error; // among it and all that follow
    uint padding[3];
};

const uint DEFORM_WORKGROUP = 64;

// A morph target's weight, and its sections of the mesh's buffer, each of which may be NONE.
struct ActiveTarget {
    float weight;
    uint positions;
    uint normals;
    uint tangents;
};

struct DeformConstants {
    Mesh mesh;
    uint posed; // the object's copy of the mesh's buffer
    uint previous_positions; // a section of that copy
    uint pose; // three rows for each joint, then the active targets
    uint vertex_count;
    uint joints; // these two sections hold one set of four after another
    uint weights;
    uint influence_sets;
    uint joint_count;
    uint target_count;
};

const uint TEXTURE_ALBEDO = 0;
const uint TEXTURE_METALLIC_ROUGHNESS = 1;
const uint TEXTURE_NORMAL = 2;
const uint TEXTURE_OCCLUSION = 3;
const uint TEXTURE_EMISSIVE = 4;
const uint TEXTURE_SPECULAR = 5;
const uint TEXTURE_SPECULAR_COLOR = 6;
const uint TEXTURE_COAT = 7;
const uint TEXTURE_COAT_ROUGHNESS = 8;
const uint TEXTURE_COAT_NORMAL = 9;
const uint TEXTURE_SHEEN_COLOR = 10;
const uint TEXTURE_SHEEN_ROUGHNESS = 11;
const uint TEXTURE_TRANSMISSION = 12;
const uint TEXTURE_THICKNESS = 13;
const uint TEXTURE_FILM = 14;
const uint TEXTURE_FILM_THICKNESS = 15;
const uint TEXTURE_ANISOTROPY = 16;
const uint TEXTURE_COUNT = 17;

// Each kind of material has a shading pipeline of its own. An empty slot has 0.
const uint KIND_PLAIN = 1;
const uint KIND_TEXTURED = 2;
const uint KIND_LAYERED = 3;

// Each kind of coverage is rasterised apart. Lines and points go with the cut-outs.
const uint COVERAGE_SOLID = 0;
const uint COVERAGE_CUT_OUT = 1;
const uint COVERAGE_TRANSLUCENT = 2;

const uint MATERIAL_DOUBLE_SIDED = 1;
const uint MATERIAL_UNLIT = 2;
const uint MATERIAL_BLENDS = 4;
const uint MATERIAL_TRANSMITS = 8;
const uint MATERIAL_GLOSSINESS = 16;

struct Material {
    vec3 albedo;
    float metallic;
    vec3 emission;
    float roughness;
    uint kind;
    uint flags;
    uint coverage; // for cameras
    uint shadow_coverage; // NONE if it casts no shadow
    float alpha;
    float cutoff; // the least alpha that is drawn
    float shadow_cutoff;
    uint textures; // a bit for each that it has
};

struct TextureUse {
    uint slot;
    uint filtering;
    uint uv_set;
    vec2 u_axis;
    vec2 v_axis;
    vec2 offset;
};

// What plain materials do without.
struct MaterialDetail {
    float normal_scale;
    float occlusion_strength;
    float ior;
    float specular;
    vec3 specular_color;
    float coat;
    float coat_roughness;
    float coat_normal_scale;
    vec3 sheen_color;
    float sheen_roughness;
    float transmission;
    float thickness;
    vec3 absorption; // per metre
    float dispersion;
    float film;
    float film_ior;
    vec2 film_thickness;
    float anisotropy;
    vec2 anisotropy_direction;
    TextureUse textures[TEXTURE_COUNT];
};

// ---- Culling and rasterising

// Clip space has x and y in units of this many pixels from the view's centre, which keeps products in range.
const float CLIP_UNIT = 1024.0;
// Triangles are clipped this many pixels outside their view.
const int GUARD_PIXELS = 32;
const uint PLANE_COUNT = 6;

const uint VIEW_SHADOW = 1;
const uint VIEW_ORTHOGRAPHIC = 2;

const uint PYRAMID_LEVELS = 5;
const int PYRAMID_STEP = 4;

// A camera or a shadow map. Greater depths are nearer, and 0 is empty.
struct RasterView {
    vec4 to_clip[4]; // rows, from a relative position
    vec4 planes[PLANE_COUNT]; // facing inwards; the last only culls whole instances
    ivec3 cell;
    uint flags;
    vec3 offset;
    uint layers;
    vec3 forward;
    uint storage; // a word a texel for shadows; two for cameras: triangle id, then depth
    uint first_texel;
    int first_row; // a view too large for one buffer is drawn in bands of rows
    int end_row;
    uint peel_storage; // a Peel a pixel, or NONE
    ivec2 size;
    uint first_peel;
    ivec2 peel_rows;
    float detail; // the error that is allowed for each unit of clip space's w
    uint pyramid; // these two may be NONE
    uint old_pyramid;
    float texel; // of a sun's map, in metres
    uint padding[3];
    vec4 to_old_clip[4];
};

const uint GROUP_CULL_FRONT = 0x100;
const uint GROUP_CULL_BACK = 0x200;
// Its instance was left for the late stage.
const uint GROUP_IS_LATE = 0x400;
// It is one meshlet, which the tests of its instance have covered.
const uint GROUP_IS_WHOLE_MESH = 0x800;

// Up to GROUP_MESHLETS consecutive meshlets of one instance in one view. It starts with an indirect draw
// of itself, which has no instances unless its triangles spilled from a full list.
struct Group {
    uint vertex_count;
    uint spilled_fan; // the most pieces that one of its spilled triangles was clipped into
    uint first_vertex;
    uint first_instance;
    uint slot;
    uint view;
    uint first_meshlet;
    uint flags; // a bit for each visible meshlet, then GROUP_*
};

// A triangle ready to fill: clipped, snapped and wound clockwise on the screen.
struct ScreenTriangle {
    ivec2 a; // in 256ths of a pixel
    ivec2 b;
    ivec2 c;
    vec3 depth_plane; // over pixels from the view's centre
    vec2 depth_range;
    uint id;
    uint view;
};

// A pixel's translucent surfaces are found and composited one layer at a time, nearest first. All zeros is the start.
struct Peel {
    uvec2 current; // as in a visibility buffer
    uvec2 previous; // the next layer lies behind this
    uvec2 front; // the nearest surface that is mostly there, for depth, normals and ids
    uvec2 light; // these three are packed half-float colours: the radiance gathered,
    uvec2 blocked; // the share of the next layer's light that no longer arrives,
    uvec2 to_background; // and the share of the background that does
    uvec2 haze_light; // what the air adds and takes in front of the current layer
    uvec2 haze_blocked;
};

// What the host reads back after a submission, to grow the triangle lists.
struct Feedback {
    uint most_listed;
    uint most_huge;
    uint overflows;
    uint most_layers;
};

struct Counters {
    uint groups;
    uint listed;
    uint huge;
    uint spill_draws;
    uvec3 cull_meshlets_dispatch;
    uvec3 setup_dispatch;
    uvec3 listed_dispatch;
    uvec3 huge_dispatch;
    uint listed_draw[4];
    uvec3 layer_dispatch;
    uint layers_wanted; // beyond the first, by the pixels of this batch so far
    Feedback feedback;
};

// Without 64-bit atomics, cameras are rasterised twice: for depth, and then for the ids at that depth.
const uint PHASE_DEPTH = 0;
const uint PHASE_IDS = 1;

// What the last picture did not hide is drawn early, and what that does not hide of the rest is drawn late.
const uint STAGE_EARLY = 0;
const uint STAGE_LATE = 1;
const uint STAGE_ALL = 2;

struct RasterConstants {
    uint stage;
    uint first_view;
    uint first_chunk;
    float cell_size;
    float snap_steps; // per pixel: the device's own precision
    uint phase;
    int inline_area; // boxes of up to this many pixels are filled by the thread that sets them up
    int huge_area; // larger boxes than this go to the list of huge triangles
    uint listed_capacity;
    uint huge_capacity;
    uint fills_huge;
    float viewport_size; // of the hardware rasteriser
    uint coverage; // the one kind that is drawn
    uint layer;
    uint chunk_count;
    uint tile_count;
};
