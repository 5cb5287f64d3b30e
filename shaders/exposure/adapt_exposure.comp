#version 460
#pragma preload
// Automatic exposure (eye adaptation), with a workgroup for each view. It moves the exposure towards the one that would
// bring the histogram's mean log luminance to middle grey, and then empties the histogram.

#include "include/common.glsl"
#include "exposure/meter.glsl"

layout(local_size_x = METER_BINS) in;

#pragma host begin
struct Adaptation {
    uint meter;
    float gain; // from the exposure compensation
    float min_exposure;
    float max_exposure;
    float step; // the fraction of the way to the new exposure that is taken, in stops
};

struct AdaptConstants {
    Table adaptations;
    uint count;
};
#pragma host end
PUSH_CONSTANTS(AdaptConstants);

#include "include/handles.glsl"

BUFFER_TABLE(readonly, Adaptation, adaptation_table);

#define METER ARRAY(meter_table, adaptation.meter)[0]

const float MIDDLE_GREY = 0.18;
// How many stops the exposure rises by when everything in view is too dark for half floats.
const float STOPS_FROM_BLACK = 12.0;
// Only points between these percentiles count, which leaves out deep shadows and the light sources themselves.
const vec2 PERCENTILES = vec2(0.4, 0.95);

shared float counts[METER_BINS];
shared float positions[METER_BINS]; // the mean position of each bin's points, in bins

void main() {
    if (FOLDED_WORKGROUP >= constants.count) return;
    Adaptation adaptation = ROW(adaptation_table, constants.adaptations, FOLDED_WORKGROUP);
    uint thread = gl_LocalInvocationIndex;
    counts[thread] = float(METER.histogram[thread].x);
    positions[thread] = float(thread) + float(METER.histogram[thread].y) / (BIN_STEPS * max(counts[thread], 1.0));
    METER.histogram[thread] = uvec2(0);
    barrier();
    if (thread > 0) return;

    float total = 0.0;
    float below = 0.0;
    float weighted = 0.0;
    for (uint bin = 0; bin < METER_BINS; bin++) total += counts[bin];
    vec2 counted = PERCENTILES * total;
    for (uint bin = 0; bin < METER_BINS; bin++) {
        float in_range = clamp(below + counts[bin], counted.x, counted.y) - clamp(below, counted.x, counted.y);
        weighted += positions[bin] * in_range;
        below += counts[bin];
    }
    float current_stops = log2(METER.exposure);
    float target_stops = current_stops + (METER.saw_black != 0 ? STOPS_FROM_BLACK : 0.0);
    METER.saw_black = 0;
    if (total > 0.0) {
        float mean_stops = DARKEST_STOP + weighted / (counted.y - counted.x) / float(METER_BINS) * STOPS;
        target_stops = current_stops + log2(MIDDLE_GREY * adaptation.gain) - mean_stops;
    }
    target_stops = clamp(target_stops, log2(adaptation.min_exposure), log2(adaptation.max_exposure));
    METER.previous_exposure = METER.exposure;
    METER.exposure = exp2(mix(current_stops, target_stops, adaptation.step));
}
