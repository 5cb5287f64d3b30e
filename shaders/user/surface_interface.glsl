// What a surface shader is given; docs/shaders.md describes each member.

struct UserPoint {
    vec3 position;
    vec3 from_eye;
    vec3 to_eye;
    vec3 normal;
    vec3 tangent;
    vec3 bitangent;
    vec2 uv;
    vec2 second_uv;
    vec2 uv_dx;
    vec2 uv_dy;
    vec4 color;
    bool is_front;
    mat3 to_world;
    float time;
    vec4 value;
};

struct UserSurface {
    vec3 albedo;
    float alpha;
    float metallic;
    float roughness;
    vec3 normal;
    vec3 emission;
    float occlusion;
    float clearcoat;
    float clearcoat_roughness;
    vec3 sheen;
};

struct UserVertex {
    vec3 position;
    vec3 normal;
    vec2 uv;
    vec2 second_uv;
    vec4 color;
    uint index;
    mat3 to_world;
    float time;
    vec4 value;
};
