// What the host and the shaders know about a batch of worlds; engine/render/worlds/mod.rs gives an overview.
//
// The worlds are drawn in groups. A `copy` is a world's place in its group, and so in the stacked tables of the scene.

#pragma host begin
// What each world can have of its own. Each is an array of floats, in which NaN stands for the scene's value.
const uint VALUE_SCALE = 0;
const uint VALUE_VISIBLE = 1;
const uint VALUE_COLOR = 2;
const uint VALUE_ROUGHNESS = 3;
const uint VALUE_MATERIAL = 4;
const uint VALUE_MESH = 5;
const uint VALUE_LIGHT_COLOR = 6;
const uint VALUE_LIGHT_INTENSITY = 7;
const uint VALUE_INTRINSICS = 8;
const uint VALUE_BACKGROUND = 9;
const uint VALUE_COUNT = 10;

// The outputs of a group. Each is a buffer, in the order of the copies.
const uint PLANE_COLOR = 0;
const uint PLANE_RADIANCE = 1;
const uint PLANE_DEPTH = 2;
const uint PLANE_NORMALS = 3;
const uint PLANE_IDS = 4;
const uint PLANE_CLASSES = 5;
const uint PLANE_FLOW = 6;
const uint PLANE_RANGES = 7;
const uint PLANE_BOXES = 8;
const uint PLANE_POSES = 9;
const uint PLANE_INTRINSICS = 10;
const uint PLANE_EXTRINSICS = 11;
const uint OUTPUT_PLANES = 12;

// A frame on the scene's grid.
struct Placement {
    ivec3 cell;
    vec3 offset;
    mat3 axes;
};

// Where something is fixed: in a body's frame, with a cell of 0, or on the grid if `body` is NONE.
struct Mount {
    uint body;
    Placement placement;
};

const uint POSE_UNKNOWN = 0;
const uint POSE_HIDDEN = 1;
const uint POSE_SHOWN = 2;

struct BodyPose {
    uint state;
    Placement placement; // its axes are a rotation
    vec3 stretch; // its scale in this world, over its scale in the scene
};

struct PosedBody {
    BodyPose now;
    BodyPose before;
};

// What is added to an instance slot of the scene.
struct RigObject {
    Mount mount;
    uint first_triangle; // its first triangle id, which leaves room for any mesh that an earlier one may be given
    uint own_material; // its place among the materials that each copy has for itself; NONE if it follows no body
    uint is_first_of_body;
    uint class_id;
};

const uint LIGHT_SUN = 0;
const uint LIGHT_AMBIENT = 1;
const uint LIGHT_PANORAMA = 2;
const uint LIGHT_LAMP = 3;

// The suns come first, in the order of a view's.
struct RigLight {
    Mount mount;
    uint kind;
    uint slot; // a lamp's, in the table of local lights
    vec3 color;
    float intensity;
    float unit; // the nits that a panorama's texels are in units of; 1 for other lights
};

struct PosedLight {
    vec3 direction;
    vec3 light;
};

// In pixels, by OpenCV's convention.
struct Intrinsics {
    vec2 focal;
    vec2 principal;
};

const uint LENS_PINHOLE = 0;
const uint LENS_ORTHOGRAPHIC = 1;
const uint LENS_DISTORTED = 2;
const uint LENS_FISHEYE = 3;

// A camera or a lidar.
struct RigCamera {
    Mount mount;
    Intrinsics intrinsics;
    uint lens;
    float coefficients[12]; // in OpenCV's order
};

struct CameraPose {
    uint state;
    Placement placement;
    Intrinsics intrinsics;
};

struct PosedCamera {
    CameraPose now;
    CameraPose before;
};

// Something that has an id, a box and a pose. They are in the order of their ids.
struct RigLabel {
    uint id;
    Mount mount;
};

// In metres from the cell of the shadows' anchor.
struct ChunkBounds {
    vec3 low;
    vec3 high;
    vec3 casters_low; // these two leave out the ground
    vec3 casters_high;
};

// Where one pixel of a lens, or one ray of a lidar, is found.
struct SensorRay {
    vec2 at; // in the pixels of its face
    uint face;
    float scale; // from the depth along that face's axis to what the sensor reports
};
// The `at` of a pixel that a lens does not reach.
const float NO_RAY = -1e9;

// One pinhole view of a camera or lidar in one copy. A lens or a lidar may have several, which are its faces.
struct WorldView {
    uint copy;
    uint camera;
    uint face;
    mat3 turn; // from the face's frame to the camera's
    Intrinsics intrinsics; // a face's; a plain camera's are its world's
    Table rays; // its `first` is NONE for a plain camera
    uvec2 output_size;
    uint first_output; // where its first pixel or ray is in the group's outputs
    Table colors; // where tone mapping puts its pixels
    uint is_lidar;
    float near;
    float far; // NO_FAR_PLANE if there is none
    float detail_error;
    float shadow_detail_error;
    uint has_fog;
    uint layers;
};
const float NO_FAR_PLANE = 3e38;

// All that a batch keeps on the GPU. Each `uint` that is not a count or a slot is a buffer in the bindless table.
struct Worlds {
    uint body_count;
    uint light_count;
    uint camera_count; // the lidars are counted too, and come last
    uint picture_count; // the cameras that are not lidars
    uint label_count;

    uint rest_scales;
    uint objects;
    uint lights;
    uint cameras;
    uint labels;
    uint choices; // the slots of the meshes that worlds choose from, and then those of the materials
    uint mesh_choices;
    uint material_choices;
    uint values[VALUE_COUNT]; // NONE for one that no world has of its own
    vec4 background;

    // The last step of every world, for flow; NONE without it.
    uint body_history;
    uint camera_history;

    uint posed_bodies;
    uint posed_lights;
    uint posed_cameras;
    uint backgrounds;
    uint bounds;
    uint outputs[OUTPUT_PLANES]; // NONE for one that is not asked for

    // The stacked tables.
    uint chunks;
    uint previous_chunks; // NONE without flow
    uint chunk_starts;
    uint overlaps;
    uint local_lights;
    uint materials;
    uint material_details;
    uint scene_materials; // how many come before those of the copies
    uint scene_details;
    uint materials_per_copy;

    // For fitting the suns' shadow maps.
    ivec3 anchor_cell;
    vec3 anchor_offset;
    vec3 ground_normal;
    uint ground_slot; // NONE if there is no ground, or if it follows a body
    vec3 ground_low;
    vec3 ground_high;
    uint fits_shadow_distance;
};

// The worlds of one group.
struct WorldGroup {
    uint order; // the world of each pose in the step, or NONE if they are all, in order
    uint first; // the group's first pose in the step
    uint count; // the copies from this one on stay empty
    uint copies;
};
#pragma host end
