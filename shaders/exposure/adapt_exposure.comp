#version 460
#pragma preload
// A workgroup for each view. Moves its exposure towards the level that its histogram asks for, and empties the histogram.

#include "include/common.glsl"
#include "exposure/meter.glsl"

layout(local_size_x = METER_BINS) in;

#pragma host begin
struct Adaptation {
    uint meter;
    float gain; // from the exposure compensation
    float min_exposure;
    float max_exposure;
    float step; // the share of the way to the new level
};

struct AdaptConstants {
    Table adaptations;
    uint count;
};
#pragma host end
PUSH_CONSTANTS(AdaptConstants);

#include "include/handles.glsl"

STORAGE_TABLE readonly buffer AdaptationTable { Adaptation at[]; } adaptation_table[];

#define METER meter_table[adaptation.meter].meter

const float MIDDLE_GREY = 0.18;
// How far exposure opens when all that it sees is too dark for half floats.
const float STOPS_FROM_BLACK = 12.0;
// Deep shadows and the light sources themselves are left out.
const vec2 COUNTED = vec2(0.4, 0.95);

shared float counts[METER_BINS], places[METER_BINS];

void main() {
    if (FOLDED_WORKGROUP >= constants.count) return;
    Adaptation adaptation = ROW(adaptation_table, constants.adaptations, FOLDED_WORKGROUP);
    uint own = gl_LocalInvocationIndex;
    counts[own] = float(METER.histogram[own].x);
    places[own] = float(own) + float(METER.histogram[own].y) / (PARTS * max(counts[own], 1.0));
    METER.histogram[own] = uvec2(0);
    barrier();
    if (own > 0) return;

    float total = 0.0, below = 0.0, weighted = 0.0;
    for (uint bin = 0; bin < METER_BINS; bin++) total += counts[bin];
    vec2 counted = COUNTED * total;
    for (uint bin = 0; bin < METER_BINS; below += counts[bin++]) {
        weighted += places[bin] * (clamp(below + counts[bin], counted.x, counted.y) - clamp(below, counted.x, counted.y));
    }
    float now = log2(METER.exposure), wanted = now + (METER.saw_black != 0 ? STOPS_FROM_BLACK : 0.0);
    METER.saw_black = 0;
    if (total > 0.0) {
        float typical = DARKEST_STOP + weighted / (counted.y - counted.x) / float(METER_BINS) * STOPS;
        wanted = now + log2(MIDDLE_GREY * adaptation.gain) - typical;
    }
    wanted = clamp(wanted, log2(adaptation.min_exposure), log2(adaptation.max_exposure));
    METER.previous_exposure = METER.exposure;
    METER.exposure = exp2(mix(now, wanted, adaptation.step));
}
