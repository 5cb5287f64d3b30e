// Pre-exposure (Lagarde and de Rousiers 2014, "Moving Frostbite to Physically Based Rendering"): radiance is multiplied
// by the view's exposure before it is stored, so that daylight fits half floats.
// The pass declares `Table exposure` in its constants.

#pragma host begin
struct ViewExposure {
    float scale;
    float change; // the ratio of `scale` to that of the last frame
    uint meter; // with automatic exposure, the buffer of the Meter that takes the place of both; otherwise NONE
};
#pragma host end

BUFFER_TABLE(readonly, ViewExposure, exposure_table);

#define EXPOSURE(view) ROW(exposure_table, constants.exposure, view)

// What nits are multiplied by before they are stored.
float exposure_of(uint view) {
    uint meter = EXPOSURE(view).meter;
    return meter == NONE ? EXPOSURE(view).scale : ARRAY(vec2_table, meter)[0].x;
}

// What the last frame's stored radiance must be multiplied by to match this frame's.
float exposure_change_of(uint view) {
    uint meter = EXPOSURE(view).meter;
    return meter == NONE ? EXPOSURE(view).change : ARRAY(vec2_table, meter)[0].x / ARRAY(vec2_table, meter)[0].y;
}
