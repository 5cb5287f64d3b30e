// A view's histogram of pre-exposed luminance, over all that half floats hold.

STORAGE_TABLE buffer MeterTable { Meter meter; } meter_table[];

const float DARKEST_STOP = -24.0, STOPS = 40.0;
// A place in a bin is counted in this many parts.
const float PARTS = 256.0;
