// A view's histogram of pre-exposed luminance, over all that half floats hold.

STORAGE_TABLE buffer MeterTable { Meter meter; } meter_table[];

const float DARKEST_STOP = -24.0, STOPS = 40.0;
// A point is shared between the two bins that it lies between, in this many parts.
const float PARTS = 64.0;
