#version 460
#pragma listed_by_pass
#pragma variant SHADOW_MAPS
#pragma variant EXACT_DEPTHS
// Merges what the hardware rasteriser drew into the visibility buffers and shadow maps, which the compute rasteriser
// writes directly. There is a thread for each pixel of each layer. The greater key wins, as in write_fragment.glsl.
//
// The hardware interpolates depth between snapped corners, which tilts it a little. Once every triangle has been
// merged, EXACT_DEPTHS replaces each such depth with the one that the compute rasteriser would have found. It must come
// last, or which of two nearly equal depths wins would depend on the stage that drew each.

#include "include/common.glsl"

#pragma host begin
struct MergeConstants {
    Table views; // the raster view of each layer
    uint depths; // these two are sampled images
    uint ids;
};
#pragma host end
PUSH_CONSTANTS(MergeConstants);

#include "include/handles.glsl"
#include "visibility/projection.glsl"
#include "visibility/attachments.glsl"
#include "visibility/mark_shadow_blocks.glsl"

BUFFER_TABLE(readwrite, uint, shadow_texel_table);
BUFFER_TABLE(readwrite, uvec2, key_table);

layout(local_size_x = TILE, local_size_y = TILE) in;

void main() {
    uint view = ROW(uint_table, constants.views, gl_WorkGroupID.z);
    ivec3 at = ivec3(gl_GlobalInvocationID);
    ivec2 pixel = at.xy + ivec2(0, raster_views[view].first_row);
    if (pixel.x >= raster_views[view].size.x || pixel.y >= raster_views[view].end_row) return;
    float depth = texelFetch(DEPTH_LAYERS(constants.depths), at, 0).r;
    if (depth <= 0.0) return;
    uint storage = raster_views[view].storage;
    uint texel = raster_views[view].first_texel + at.y * raster_views[view].pitch + at.x;

#ifdef EXACT_DEPTHS
    uvec2 key = ARRAY(key_table, storage)[texel];
    if (key.y != floatBitsToUint(depth)) return;
    Hit hit = find_hit(view, key.x, scene.chunk_count);
    ARRAY(key_table, storage)[texel].y = floatBitsToUint(exact_depth(view, pixel, hit, depth));
#elif defined(SHADOW_MAPS)
    uint bits = floatBitsToUint((raster_views[view].flags & VIEW_ORTHOGRAPHIC) != 0 ? depth / SUN_DEPTH_SCALE : depth);
    atomicMax(ARRAY(shadow_texel_table, storage)[texel], bits);
    mark_shadow_blocks(view, pixel.xyxy);
#else
    uvec2 key = uvec2(texelFetch(ID_LAYERS(constants.ids), at, 0).r, floatBitsToUint(depth));
    if (is_nearer(key, ARRAY(key_table, storage)[texel])) ARRAY(key_table, storage)[texel] = key;
#endif
}
