// What a simulation is given; docs/passes.md describes each member.

struct UserTick {
    uint index;
    uint count;
    float time;
    float delta;
    bool is_first;
};

struct UserPlacement {
    vec3 position;
    vec4 rotation;
    vec3 scale;
    vec4 value;
};

struct UserMovedVertex {
    vec3 position;
    vec3 normal;
    vec2 uv;
    vec4 color;
};

UserPlacement user_placement_of(uint index);
UserMovedVertex user_vertex_of(uint index);
