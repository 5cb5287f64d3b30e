// The lists that carry work from culling to rasterising. A stage that cannot write defines LISTS as readonly.

#ifndef LISTS
#define LISTS
#endif

layout(push_constant, scalar) uniform Push { RasterConstants constants; };

BUFFER(BIND_COUNTERS) LISTS buffer CounterBlock { Counters counters; };
BUFFER(BIND_GROUPS) LISTS buffer Groups { Group groups[]; };
// The listed triangles, then the huge ones.
BUFFER(BIND_TRIANGLES) LISTS buffer Triangles { ScreenTriangle triangles[]; };

// Clipping to five planes cuts a triangle into at most six; a group's draw reserves this many instances.
const uint FAN_STRIDE = 8;
// This many workgroups share a huge triangle.
const uint HUGE_SPLIT = 64;
