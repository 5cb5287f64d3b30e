// Reads the light lists of clustered shading (Olsson, Billeter and Assarsson 2012, "Clustered Deferred and Forward
// Shading"), and evaluates a local light's attenuation. The pass declares `ViewBuffer clusters` in its constants.

#pragma host begin
// A view is divided into tiles of this many pixels each way. Each tile is cut into slices between its own minimum and
// maximum depth, and a cluster is one slice of one tile.
const uint CLUSTER_TILE = 32;
const uint CLUSTER_SLICES = 32;
// A tile's record starts with these four words. Then each light has one word, with its index and its first and last
// slice.
const uint CLUSTER_FARTHEST = 0;
const uint CLUSTER_SCALE = 1;
const uint CLUSTER_COUNT = 2;
const uint CLUSTER_UNLISTED = 3; // the lights from this index on did not fit, so all of them are tried
const uint CLUSTER_HEADER = 4;
const uint CLUSTER_WORDS = 256;
#pragma host end

SMALL_TABLE(BIND_LOCAL_LIGHTS, LocalLight, local_lights, UNIFORM_LIGHTS);

const uint SLICE_BITS = 5;

uint cluster_columns(uint view) {
    return (uint(raster_views[view].size.x) + CLUSTER_TILE - 1) / CLUSTER_TILE;
}

// The bits of a positive float rise like its logarithm, so slices are thin near the camera.
uint slice_of(uint depth_bits, uint farthest, float scale) {
    return uint(min(float(max(depth_bits, farthest) - farthest) * scale, float(CLUSTER_SLICES - 1)));
}

// The local lights that may reach a pixel.
struct Cluster {
    uint storage;
    uint first_word;
    uint slice;
    uint listed;
    uint unlisted;
    uint count;
};

#define CLUSTER_WORD(cluster, index) ARRAY(uint_table, cluster.storage)[cluster.first_word + (index)]

Cluster cluster_of(uint view, ivec2 pixel, uint depth_bits) {
    // This is the same for a whole workgroup, which lies within one tile.
    uvec2 tile = uvec2(pixel.x, pixel.y - VIEW(view).rows.x) / CLUSTER_TILE;
    Cluster cluster;
    Table clusters = view_buffer(constants.clusters, view);
    cluster.storage = clusters.storage;
    cluster.first_word = clusters.first + (tile.y * cluster_columns(view) + tile.x) * CLUSTER_WORDS;
    uint farthest = CLUSTER_WORD(cluster, CLUSTER_FARTHEST);
    float scale = uintBitsToFloat(CLUSTER_WORD(cluster, CLUSTER_SCALE));
    cluster.slice = slice_of(depth_bits, farthest, scale);
    cluster.listed = CLUSTER_WORD(cluster, CLUSTER_COUNT);
    cluster.unlisted = CLUSTER_WORD(cluster, CLUSTER_UNLISTED);
    cluster.count = cluster.listed + raster_views[view].first_light + scene.local_light_count - cluster.unlisted;
    return cluster;
}

// Finds one of the cluster's lights. Returns false if it does not reach the pixel's slice or is on none of the view's layers.
// The light's index is the same for the whole tile, which lets a compiler read the light once for all threads.
bool light_in_cluster(uint view, Cluster cluster, uint index, out uint light_index) {
    if (index >= cluster.listed) {
        light_index = cluster.unlisted + index - cluster.listed;
        return (local_lights[light_index].layers & raster_views[view].layers) != 0;
    }
    uint entry = CLUSTER_WORD(cluster, CLUSTER_HEADER + index);
    light_index = entry >> 2 * SLICE_BITS;
    return (entry >> SLICE_BITS) % CLUSTER_SLICES <= cluster.slice && cluster.slice <= entry % CLUSTER_SLICES;
}

// The lux that each of a light's candela gives a surface that faces it: the inverse square law, windowed to the light's
// range, times a spot light's cone.
float light_attenuation(uint light_index, vec3 from_light, out vec3 to_light) {
    float distance_squared = dot(from_light, from_light);
    float range_fraction_squared = distance_squared * local_lights[light_index].inverse_range_squared;
    to_light = from_light * -inversesqrt(max(distance_squared, 1e-30));
    if (!is_below(vec3(range_fraction_squared), 1.0)) return 0.0;
    float cone = 1.0;
    float edge = local_lights[light_index].cone_edge;
    if (edge >= -1.0) {
        cone = clamp((-dot(to_light, local_lights[light_index].axis) - edge) * local_lights[light_index].cone_scale,
            0.0, 1.0);
    }
    return cone * cone * (1.0 - range_fraction_squared * range_fraction_squared)
        / max(distance_squared, local_lights[light_index].radius * local_lights[light_index].radius);
}
