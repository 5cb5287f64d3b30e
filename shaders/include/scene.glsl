// The resident scene, and the views that rasterise it. "Relative" positions are measured from a view's own origin,
// along the world's axes.

#pragma host begin

const uint CHUNK_SIZE = 64;
const uint MESHLET_TRIANGLES = 128;
const uint GROUP_MESHLETS = 8;

const uint INSTANCE_SEEN = 1;
const uint INSTANCE_CASTS = 2;
const uint INSTANCE_MIRRORED = 4;
const uint INSTANCE_TRACED = 8;
// A section plane may pass through it.
const uint INSTANCE_CUT = 16;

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

// CHUNK_SIZE instance slots, with a bounding box by which they are culled together.
struct Chunk {
    ivec3 cell; // with `offset`, the middle of the box around its instances
    uint layers; // the union of its instances' layer masks
    vec3 offset;
    uint padding_a;
    vec3 half_size;
    uint padding_b;
    uint first_triangles[CHUNK_SIZE]; // where each instance's triangle ids start, from the chunk's start
    Instance instances[CHUNK_SIZE];
};

// Keeps a level of detail from passing through a surface that lies close above or below it. In a mesh's own units.
struct LodLimit {
    float max_error;
    float release; // where a greater error than this is allowed, the two surfaces are only a few pixels wide; 0 for none
};

// What follows from the other objects that an instance lies on; see engine/render/scene/overlaps/mod.rs.
struct Overlap {
    LodLimit lod_limit;
    float rank; // how many coplanar surfaces it is drawn over
    float extent; // the greatest coordinate in metres among it and those, which rounding errors grow with; 0 if none is coplanar
};

// A mesh is one buffer. Each of its sections starts at an index in elements of that section's own type.
struct Mesh {
    uint storage;
    uint own_triangles; // the number of full-detail triangles; those of coarser levels follow them
    uint triangles;
    uint positions;
    uint previous_positions; // where a deformed mesh had them a frame ago
    uint normals; // this and the next three may be NONE
    uint uvs[2];
    uint tangents;
    uint colors;
    uint corners; // 3 for triangles; lines (2) and points (1) are stored as triangles that repeat a corner
    uint all_triangles; // of every level of detail
    // Shading reads none of the rest.
    vec3 center;
    uint meshlet_count; // meshlets come first
    vec3 half_size;
    float lod_radius; // the radius around all its meshlets' LOD spheres; 0 if it has no levels of detail
    LodLimit lod_limit; // for its own layers
    uint is_closed; // whether a ray that enters through a front face leaves through a back face
    uint is_solid; // whether it is also watertight and faces outwards, so that its front hides its back
};

// A cluster of up to MESHLET_TRIANGLES triangles, with a bounding sphere and a cone of normals for culling. It is drawn
// where the view allows `error` all over the sphere `lod_bounds`, but not `parent_error` all over `parent_bounds`.
struct Meshlet {
    vec3 center;
    float radius;
    vec3 cone_axis;
    float cone_cutoff;
    uint first_triangle;
    uint triangle_count;
    float error; // how far it may be from the full-detail mesh
    float parent_error; // that of the meshlets that replace it; a mesh's meshlets are sorted by this
    vec4 lod_bounds;
    vec4 parent_bounds;
    float min_later_error; // the minimum `error` of this meshlet and all that follow it
    uint padding[3];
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
const uint KIND_EXTENDED = 3;
const uint KIND_CATCHER = 4;

// Each kind of coverage is rasterised apart. The last is that of lines and points, whatever their material.
const uint COVERAGE_SOLID = 0;
const uint COVERAGE_CUT_OUT = 1;
const uint COVERAGE_TRANSLUCENT = 2;
const uint COVERAGE_LINES = 3;

const uint MATERIAL_DOUBLE_SIDED = 1;
const uint MATERIAL_UNLIT = 2;
const uint MATERIAL_BLENDS = 4;
const uint MATERIAL_TRANSMITS = 8;
const uint MATERIAL_GLOSSINESS = 16;
const uint MATERIAL_HAS_SHADER = 32;

struct Material {
    vec3 albedo;
    float metallic;
    vec3 emission;
    float roughness;
    uint kind;
    uint flags;
    uint coverage; // for cameras
    uint shadow_coverages; // a bit for each, since a blended material can have both opaque and translucent parts
    float alpha;
    float cutoff; // the minimum alpha that is drawn
    float shadow_cutoff; // the minimum alpha that blocks all light
    uint textures; // a bit for each TEXTURE_* that it has
};

// Indices into the bindless table, or NONE.
struct TextureSlot {
    uint image;
    uint premultiplied; // of half the size, if its alpha varies
};

struct TextureUse {
    uint slot;
    uint filtering;
    uint uv_set;
    vec2 u_axis;
    vec2 v_axis;
    vec2 offset;
};

// A material holds a TextureUse in this form, so that most take one read.
struct PackedTextureUse {
    uint bits; // from the lowest: USE_HAS_TRANSFORM, USE_SECOND_UV_SET, 8 for `filtering`, and the rest for `slot`
    uint single_level_filtering; // a sampler like `filtering` that reads only the nearest mip level, or NONE
    vec4 axes;
    vec2 offset;
};

const uint USE_HAS_TRANSFORM = 1;
const uint USE_SECOND_UV_SET = 2;
const uint USE_FILTERING_SHIFT = 2;
const uint USE_SLOT_SHIFT = 10;

// The parameters that only textured and extended materials read.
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
    PackedTextureUse textures[TEXTURE_COUNT];
    uint argument_row; // of its shader, in the scene's table
};

const uint SHADER_WORDS = 64;
const uint SHADER_TEXTURES = 8;

// The values that a user's code is run with.
struct ShaderArguments {
    uint numbers[3]; // a material's shader has a number in the pipelines of each stage: surface, opacity and vertex
    uint words[SHADER_WORDS];
    TextureUse textures[SHADER_TEXTURES]; // one that is not given has a `uv_set` of NONE
};

const uint MAX_SECTIONS = 6;

struct Section {
    ivec3 cell; // with `offset`, a point of the plane
    vec3 offset;
    vec3 normal; // towards the side that is removed
    uint layers;
};

// What section planes and users' shaders need to know of a scene.
struct SceneState {
    float cell_size;
    float time;
    ivec3 eye_cell; // with `eye_offset`, the camera, as shadows and rays give it to a shader
    vec3 eye_offset;
    uint arguments; // this and the next are buffers
    uint values; // by object slot
    uint value_count;
    uint slot_count;
    uint section_count;
    Section sections[MAX_SECTIONS];
};

// ---- Culling and rasterising

// Clip space has x and y in units of this many pixels from the view's centre, which keeps products in range.
const float CLIP_UNIT = 1024.0;
// The guard band: triangles are clipped this many pixels outside their view.
const int GUARD_PIXELS = 32;
const uint PLANE_COUNT = 6;

const uint VIEW_SHADOW = 1;
const uint VIEW_ORTHOGRAPHIC = 2;
// Its eye is a point of a lens, beside its origin.
const uint VIEW_HAS_LENS = 4;

// The shape of the hierarchical Z-buffer (HZB); see visibility/hzb.glsl.
const uint HZB_LEVELS = 5;
const int HZB_REDUCTION = 4;

// A camera or a shadow map. Depth is reversed: greater is nearer, and 0 is empty.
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
    float lod_tolerance; // the error that a level of detail may have, for each unit of clip space's w
    ivec2 size;
    uint hzb; // the buffer of the HZB that this subframe builds, or NONE without occlusion culling
    uint previous_hzb; // that of the HZB built last time, or NONE
    vec2 texel; // the width and height of a texel of a sun's shadow map, in metres
    uint layer; // of its depth and id attachments
    uint first_draw; // its place among the hardware rasteriser's draws, which are in the order of the attachments
    ivec2 noise_origin; // added to a pixel to seed its noise, which then holds still in a sun's map as that moves
    // What a shadow map holds of translucent casters; see shadow_maps.glsl. Their `first` is NONE if there are none.
    Table absorption;
    Table nearest_absorber;
    Table farthest_absorber;
    Table stale_tiles; // see stale_tiles.glsl; its `first` is NONE if the whole view is drawn
    uint tile_shift;
    int pitch; // the texels from one row to the next
    // Where its own scene starts in the tables of chunks and of local lights, if several scenes are stacked in them.
    uint first_chunk;
    uint first_light;
    uint padding;
    uint skipped_slot; // of an instance that it leaves out, counted from `first_chunk`; or NONE
    // The projection that `previous_hzb` was drawn with, from this subframe's relative positions.
    vec4 to_previous_clip[4];
};

#pragma host end
