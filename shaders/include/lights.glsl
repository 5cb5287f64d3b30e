// The lights that shade a batch of views.

#pragma host begin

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
struct LocalLight {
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
const uint LOCAL_SHADOW_BORDER = 5;

struct LocalShadow {
    uint light;
    uint is_cube; // with faces along +X, -X, +Y and so on; otherwise only the first counts
    uint faces[6]; // raster views, or NONE where nothing in view is behind one
};

const uint MAX_LOCAL_LIGHTS = 4194304;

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

// Over the square root of the view's cosine, and roughness.
const uint DFG_SIZE = 32;

// The lights of one view, as ranges of the tables of suns, environments and local shadows.
struct ViewLights {
    Sun primary_sun; // a copy of its first sun, which saves most views one indirection
    vec3 ambient;
    uint first_sun;
    uint sun_count;
    uint first_environment;
    uint environment_count;
    uint shown_environment_count; // the atmosphere's own, which comes last, gives light and is not shown
    uint first_local_shadow;
    uint local_shadow_count;
    uint has_local_shadows; // whether local lights cast shadows at all, by maps or by rays
    uint padding;
};

#pragma host end

SMALL_TABLE(BIND_VIEW_LIGHTS, ViewLights, view_lights, UNIFORM_VIEWS);
SMALL_TABLE(BIND_SUNS, Sun, suns, UNIFORM_LIGHTS);
