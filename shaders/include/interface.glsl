// How the frame graph hands resources to every shader: descriptor set 0, handles and the push constants' header.
//
// build.rs writes a Rust twin of whatever stands between `#pragma host begin` and `#pragma host end`, in any shader.
// Such a block holds constants and structs only, with one declaration a line.

#pragma host begin

const uint NONE = 0xFFFFFFFF;

// The bindings of descriptor set 0. The first UNIFORM_COUNT are small tables, which software.glsl may read as uniform
// buffers instead.
const uint BIND_RASTER_VIEWS = 0;
const uint BIND_VIEWS = 1;
const uint BIND_VIEW_LIGHTS = 2;
const uint BIND_SUNS = 3;
const uint BIND_LOCAL_LIGHTS = 4;
const uint BIND_LOCAL_SHADOWS = 5;
const uint BIND_ENVIRONMENTS = 6;
const uint BIND_DFG = 7;
const uint BIND_CHUNKS = 8;
const uint BIND_PREVIOUS_CHUNKS = 9;
const uint BIND_CHUNK_STARTS = 10;
const uint BIND_MESHES = 11;
const uint BIND_MATERIALS = 12;
const uint BIND_MATERIAL_DETAILS = 13;
const uint BIND_TEXTURE_SLOTS = 14;
const uint BIND_COUNTERS = 15;
const uint BIND_GROUPS = 16;
const uint BIND_TRIANGLES = 17;
const uint BIND_RUNS = 18;
const uint BIND_DRAWS = 19;
const uint BIND_DRAW_LIST = 20;
const uint BIND_DRAW_CACHE = 21;
const uint BIND_KEPT_TRIANGLES = 22;
const uint BIND_BLOCK_STARTS = 23;
const uint BIND_OVERLAPS = 24;
const uint BIND_SPANS = 25;
const uint BIND_SHARED = 26;
const uint BIND_SCENE_STATE = 27;
const uint BINDING_COUNT = 28;

// The first two entries of the bindless table of samplers. Both are trilinear, and the second repeats across.
const uint CLAMP_SAMPLER = 0;
const uint PANORAMA_SAMPLER = 1;

// A large dispatch is folded into rows of this many workgroups, which every device allows.
const uint DISPATCH_ROW = 32768;

// A workgroup of a pass over pixels covers a tile of TILE by TILE pixels.
const uint TILE = 8;
// Each view's tiles are padded to a multiple of this, so that a run of tiles lies in one view; see pixels.glsl.
const uint MAX_RUN_TILES = 4;

// An array of structs that the host uploaded for this frame.
struct Table {
    uint storage; // its buffer's index in the bindless table
    uint first; // the index of its first element in that buffer, or NONE for a table that no view needs
};

// One image in each view of a pass. Look it up with view_image() or view_texture().
struct ViewImage {
    Table indices;
};

// One range of a buffer in each view of a pass. Look it up with view_buffer().
struct ViewBuffer {
    Table ranges;
};

// The pixels of one view that a pass covers: whole rows, from rows.x up to but not including rows.y.
struct PixelRegion {
    uint first_tile; // the tiles of all the views are numbered in one sequence, so that one dispatch serves them all
    int width;
    ivec2 rows;
    int first_column; // it is 0 unless CROPS_SUBFRAMES, with which a region may also end before the view's width
};

// The sizes of the resident scene's tables, for a pass that reads it. If several scenes are stacked in the tables, each has
// room for this many chunks and lights.
struct SceneConstants {
    float cell_size;
    uint chunk_count;
    uint local_light_count;
    uint overlap_count;
};

// The views that a pass runs over. A shader's `view` is an index from 0 to view_count into each per-view table.
struct DispatchConstants {
    Table regions; // a PixelRegion for each view
    uint view_count;
    uint tile_count;
    uint view; // only for a dispatch that covers a single view
};

#pragma host end
