// The lamps of the scene, and where a view lists those of each cluster.

SMALL_TABLE(BIND_LAMPS, Lamp, lamps, UNIFORM_LIGHTS);

const uint SLICE_BITS = 5;

uint cluster_columns(uint view) {
    return (uint(raster_views[view].size.x) + CLUSTER_TILE - 1) / CLUSTER_TILE;
}

// The bits of a positive float rise like its logarithm, so slices are thin near the camera.
uint slice_of(uint depth_bits, uint farthest, float scale) {
    return uint(min(float(max(depth_bits, farthest) - farthest) * scale, float(CLUSTER_SLICES - 1)));
}
