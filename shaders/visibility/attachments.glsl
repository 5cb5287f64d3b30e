// How depths are stored in the hardware rasteriser's depth attachments.

// A sun's shadow map has no near plane, and its depths are in metres. This power of two, 2^-40, brings them under 1
// without rounding them.
const float SUN_DEPTH_SCALE = 1.0 / 1099511627776.0;
