// All that the shaders do differently on a software driver (Mesa's lavapipe). Passes use the names defined here, and
// never ask which driver they run on. engine/render/device_profile.rs is the host's half.
//
// Lavapipe runs a workgroup eight threads at a time. A read whose address comes from push constants alone is one load for all of
// them, and any other is eight. It moves no read out of a loop, and has no other threads to run while one misses the cache.

layout(constant_id = 0) const bool IS_SOFTWARE = false;

// Each view gets a dispatch of its own, so that its index, and so the addresses of its rows, come from push constants.
const bool HAS_DISPATCH_PER_VIEW = IS_SOFTWARE;

// A shader that declares WORKGROUP_OF_COLUMNS has one row of threads there. Each thread then walks down a column of its
// tile, and can keep what it read for the pixel above. On a GPU the workgroup is TILE by TILE threads.
#define WORKGROUP_OF_COLUMNS layout(local_size_x = TILE, local_size_y_id = 1) in
const bool THREADS_WALK_COLUMNS = IS_SOFTWARE;
// How many tiles in a row such a workgroup walks through in `Pass::dispatch_pixel_runs`. A GPU starts only about one
// workgroup a clock, and each would begin by waiting for its view's tables.
layout(constant_id = 2) const uint RUN_TILES = 1;

// Triangle setup gives each group of meshlets a workgroup there, so that an instance is read once. A GPU gets short spans of
// triangles instead, several to a workgroup, which keeps its threads busy; see visibility/work_lists.glsl.
const bool LISTS_SPANS = !IS_SOFTWARE;

// Lavapipe gives each core an equal share of a dispatch, and so waits for its slowest core. Shading therefore defines
// CLAIMS_TILES, and is dispatched over its tiles forwards and then backwards. Two cores work towards each other, and each skips what
// the other has claimed. It is work stealing for pairs of cores.
const bool OFFERS_TILES_TWICE = IS_SOFTWARE;

// The subframes of an accumulated picture leave out the background around the scene; see engine/render/passes/crop.rs.
const bool CROPS_SUBFRAMES = IS_SOFTWARE;

// Each of many accumulated samples reads one mip level instead of two, and their mean blends the two. The second level's
// cache misses are a tenth of the time of a textured picture. It is stochastic texture filtering (Pharr et al. 2024).
const bool DITHERS_MIP_LEVELS = IS_SOFTWARE;

// In each of many accumulated subframes, only half of the pixels search for their horizons (checkerboard rendering). The filter
// fills in the others. It needs THREADS_WALK_COLUMNS, without which those pixels' threads would only idle.
const bool CHECKERS_OCCLUSION = IS_SOFTWARE;

// Shadow maps note which of their blocks are empty, since the filter's sixteen reads are a large part of a pixel's time.
const bool MARKS_SHADOW_BLOCKS = IS_SOFTWARE;

// A shader's UNIFORM_TABLES variant reads the small tables of set 0 as uniform buffers, which is several times faster
// there. They are bound a second time for it, after the last binding.
#pragma host begin
const uint UNIFORM_COUNT = 8;
const uint UNIFORM_BYTES = 65536;
// The lengths that such tables are declared with. A batch with longer ones uses the ordinary variant.
const uint UNIFORM_VIEWS = 128;
const uint UNIFORM_LIGHTS = 512;
const uint UNIFORM_DFG_TEXELS = 1024;
#pragma host end

#ifndef SMALL_TABLE_ACCESS
#define SMALL_TABLE_ACCESS readonly
#endif
#ifdef UNIFORM_TABLES
#define SMALL_TABLE(slot, Type, name, count) \
    layout(scalar, set = 0, binding = BINDING_COUNT + slot) uniform Type##Block { Type name[count]; }
#else
#define SMALL_TABLE(slot, Type, name, count) BUFFER(slot) SMALL_TABLE_ACCESS buffer Type##Block { Type name[]; }
#endif

// Lavapipe also divides integers, and converts floats to integers, one thread at a time. These avoid both.

// Converts whole numbers from 0 to 2^23.
uvec2 whole_to_uint(vec2 whole) {
    return IS_SOFTWARE ? floatBitsToUint(whole + 8388608.0) & 0x7FFFFFu : uvec2(whole);
}

uint whole_to_uint(float whole) {
    return whole_to_uint(vec2(whole)).x;
}

// Converts whole numbers from -2^22 to 2^22.
ivec2 whole_to_int(vec2 whole) {
    return IS_SOFTWARE ? floatBitsToInt(whole + 12582912.0) - 0x4B400000 : ivec2(whole);
}

// The column and row of a numbered cell, in a grid of up to 2^22 cells.
uvec2 place_in_grid(uint cell, uint columns) {
    uint row = IS_SOFTWARE
        ? whole_to_uint(floor((float(int(cell)) + 0.5) / float(int(columns))))
        : cell / columns;
    return uvec2(cell - row * columns, row);
}

// Which of `count` items a workgroup takes. Lavapipe gives each core one unbroken range of a dispatch, so one core would get the
// sky and another all the work. The items are therefore cut into 64 runs, which are taken in bit-reversed order.
uint balanced(uint workgroup, uint count) {
    uint run_length = count / 64;
    if (!IS_SOFTWARE || workgroup >= run_length * 64) return workgroup;
    uint run = workgroup / run_length;
    return workgroup + ((bitfieldReverse(run) >> 26) - run) * run_length;
}
