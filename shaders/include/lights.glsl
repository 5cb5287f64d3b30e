// The lights that shade a batch of views: suns, local lights (point and spot) and environment maps.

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
    uint mapped_cascades; // a bit for each cascade that has a shadow map
    uint first_map; // the raster view of the first such map; the others follow it
    vec3 right; // with `up`, the axes of its shadow maps
    vec3 up;
    float spread; // for a lobe of an environment, the tangent of its angular radius
    uint padding[2];
};

// A point or a spot light. An empty slot has no layers.
struct LocalLight {
    ivec3 cell;
    uint layers;
    vec3 middle; // with `reach` as the radius, a bounding sphere of all that it lights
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

// The margin around a local light's shadow map, in texels, for the filter and its offsets.
const uint LOCAL_SHADOW_BORDER = 5;

struct LocalShadow {
    uint light;
    uint is_cube; // with faces along +X, -X, +Y and so on; otherwise only the first counts
    uint faces[6]; // raster views, or NONE for a face that can shadow nothing in view
};

const uint MAX_LOCAL_LIGHTS = 4194304;

// A panorama is prefiltered with GGX lobes whose alphas double from level to level, up to 1. One more level holds its
// irradiance divided by pi.
const uint DIFFUSE_LEVEL = 7;
const uint ENVIRONMENT_LEVELS = 8;
// From this level on the lobes are wide, so the maps need only be WIDE_LEVEL_SIZE texels across.
const uint FIRST_WIDE_LEVEL = 4;
const uint WIDE_LEVEL_SIZE = 32;

struct Environment {
    vec3 x_axis;
    uint panorama;
    vec3 y_axis;
    uint blurred; // the prefiltered levels side by side, each an octahedral map
    vec3 z_axis;
    uint first_level_size;
    vec3 nits;
    float texel_angle; // of the panorama
};

// The size of the split sum's DFG table. Its axes are the square root of the view angle's cosine, and roughness.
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
    uint has_unshadowed_lights; // whether some local light may cast none
    uint lobe_count; // the bright lobes of its environment follow its suns; they cast shadows and add no light
};

// What a pipeline of shading may leave out, for a batch of views that does not have it.
const uint OMITS_OCCLUSION = 1; // GTAO, and the shadows of an environment
const uint OMITS_ATMOSPHERE = 2;
const uint OMITS_ABSORBERS = 4;
const uint OMITS_SHADOW_MAPS = 8;
const uint OMITS_LOCAL_LIGHTS = 16;

#pragma host end

SMALL_TABLE(BIND_VIEW_LIGHTS, ViewLights, view_lights, UNIFORM_VIEWS);
SMALL_TABLE(BIND_SUNS, Sun, suns, UNIFORM_LIGHTS);

// Only for a shader whose MODE is a set of OMITS_*.
#define omits(feature) ((MODE & (feature)) != 0)
