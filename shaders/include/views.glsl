// The cameras of a batch, and their visibility buffers. The pass declares `ViewBuffer visibility` in its constants.

#pragma host begin

const uint VIEW_SHOWS_SKY = 1;
// Rays find the light that reaches its opaque surfaces.
const uint VIEW_IS_TRACED = 2;
const uint VIEW_IS_REFERENCE = 4;

// One camera in one subframe. The ray of pixel (x, y) starts at origin + x origin_dx + y origin_dy, and its direction
// is made likewise. One unit along it is one metre along the view's axis. Its RasterView has the same index.
struct View {
    vec3 origin;
    vec3 origin_dx;
    vec3 origin_dy;
    vec3 direction;
    vec3 direction_dx;
    vec3 direction_dy;
    vec2 depth_to_metres; // metres are x / depth in perspective, and x + y depth otherwise
    float footprint; // the width of a texture sample, in pixels
    uint flags;
    uint noise; // the seed of this subframe's noise
    float mip_dither; // a factor on the footprint, from which the nearest mip level is taken; 0 to blend two levels
    ivec2 rows; // those that are shaded; its RasterView may have more around them
    vec2 jitter; // from a pixel's centre to the point that is sampled
};

#pragma host end

SMALL_TABLE(BIND_VIEWS, View, views, UNIFORM_VIEWS);

// A software driver reads a table again wherever it is named. A shader that defines KEEPS_VIEW, and calls keep_view() before
// its walk, reads its view's rows once instead.
#if defined(KEEPS_VIEW) && defined(UNIFORM_TABLES)
View kept_view;
ViewLights kept_lights;
#define VIEW(view) kept_view
#define LIGHTS(view) kept_lights

void keep_view(uint view) {
    kept_view = views[view];
    kept_lights = view_lights[view];
}
#else
#define VIEW(view) views[view]
#define LIGHTS(view) view_lights[view]

void keep_view(uint view) {}
#endif

vec3 ray_origin(uint view, vec2 pixel) {
    return VIEW(view).origin + VIEW(view).origin_dx * pixel.x + VIEW(view).origin_dy * pixel.y;
}

vec3 ray_direction(uint view, vec2 pixel) {
    return VIEW(view).direction + VIEW(view).direction_dx * pixel.x + VIEW(view).direction_dy * pixel.y;
}

bool is_orthographic(uint view) {
    return (raster_views[view].flags & VIEW_ORTHOGRAPHIC) != 0;
}

// Converts a rasterised depth to metres along the view's axis.
float metres_of(float depth, vec2 depth_to_metres, bool is_orthographic) {
    return is_orthographic ? depth_to_metres.x + depth_to_metres.y * depth : depth_to_metres.x / depth;
}

float metres_at(uint view, float depth) {
    return metres_of(depth, VIEW(view).depth_to_metres, is_orthographic(view));
}

// A pixel's index in a buffer that has one element for each rasterised pixel.
uint texel_of(uint view, ivec2 pixel) {
    return uint((pixel.y - raster_views[view].first_row) * raster_views[view].size.x + pixel.x);
}

// The triangle's id and the depth's bits. The depth is 0 where nothing was drawn.
uvec2 read_visibility(uint view, ivec2 pixel) {
    uvec2 range = ROW(uvec2_table, constants.visibility.ranges, view);
    return ARRAY(uvec2_table, range.x)[range.y + texel_of(view, pixel)];
}
