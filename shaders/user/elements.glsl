// What a simulation leaves for the passes that draw its elements.

#pragma host begin
struct SimulatedElement {
    vec3 position;
    vec3 normal_or_scale;
    vec4 uv_or_rotation;
    vec4 color_or_value;
};

struct Elements {
    uint storage; // NONE for no simulation
    uint count;
};
#pragma host end

BUFFER_TABLE(readwrite, SimulatedElement, element_table);
