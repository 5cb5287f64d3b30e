// A view's histogram of pre-exposed luminance, over all that half floats hold.

#pragma host begin
const uint METER_BINS = 128;
// A view is metered at this many points across and down.
const uint METER_GRID = 128;

// A view's automatic exposure.
struct Meter {
    float exposure;
    float previous_exposure;
    uint saw_black; // whether a lit surface was too dark to be counted
    uvec2 histogram[METER_BINS]; // how many points, and the sum of their places in the bin
};
#pragma host end

STORAGE_TABLE buffer MeterTable { Meter meter; } meter_table[];

const float DARKEST_STOP = -24.0, STOPS = 40.0;
// A place in a bin is counted in this many parts.
const float PARTS = 256.0;
