// The state of a view's automatic exposure, with its histogram of log luminance. The luminance is pre-exposed, and the
// bins span the whole range of half floats.

#pragma host begin
const uint METER_BINS = 128;
// A view is metered at this many points across and down.
const uint METER_GRID = 128;

// A view's automatic exposure.
struct Meter {
    float exposure;
    float previous_exposure;
    uint saw_black; // whether a lit surface was too dark to be counted
    uvec2 histogram[METER_BINS]; // the number of points in each bin, and the sum of their positions within it
};
#pragma host end

BUFFER_TABLE(readwrite, Meter, meter_table);

const float DARKEST_STOP = -24.0;
const float STOPS = 40.0;
// A position within a bin is counted in this many steps.
const float BIN_STEPS = 256.0;
