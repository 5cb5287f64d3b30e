// What a view's pass is given; docs/passes.md describes each member. The functions that read and write the images that it has
// declared are written for it in engine/render/view_pass.rs.

struct UserView {
    ivec2 size;
    float time;
    float delta;
    float exposure;
    uint seed;
    bool has_history;
};

vec3 user_point_at(vec2 pixel, float depth);
vec4 user_read(uint image, ivec2 pixel);
vec4 user_sample(uint image, vec2 pixel);
void user_write(uint image, vec4 value);
