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
    uint padding;
    ivec2 rows; // those that are shaded; its RasterView may have more around them
    vec2 jitter; // from a pixel's centre to the point that is sampled
};

#pragma host end

SMALL_TABLE(BIND_VIEWS, View, views, UNIFORM_VIEWS);

vec3 ray_origin(uint view, vec2 pixel) {
    return views[view].origin + views[view].origin_dx * pixel.x + views[view].origin_dy * pixel.y;
}

vec3 ray_direction(uint view, vec2 pixel) {
    return views[view].direction + views[view].direction_dx * pixel.x + views[view].direction_dy * pixel.y;
}

bool is_orthographic(uint view) {
    return (raster_views[view].flags & VIEW_ORTHOGRAPHIC) != 0;
}

// Converts a rasterised depth to metres along the view's axis.
float metres_at(uint view, float depth) {
    vec2 scale = views[view].depth_to_metres;
    return is_orthographic(view) ? scale.x + scale.y * depth : scale.x / depth;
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
