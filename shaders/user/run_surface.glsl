// Hands a surface to its material's shader.

#include "user/material_arguments.glsl"

vec4 object_value(uint slot) {
    // Stacked copies of a scene share its values.
    uint own_slot = slot % scene_state.slot_count;
    return own_slot < scene_state.value_count ? ARRAY(vec4_table, scene_state.values)[own_slot] : vec4(0.0);
}

// A NaN would spread through every filter that follows.
vec3 within(vec3 value, float most) {
    return is_below(value, 3e38) ? clamp(value, 0.0, most) : vec3(0.0);
}

float within(float value) {
    return within(vec3(value), 1.0).x;
}

void run_surface_shader(Primitive primitive, Texturing texturing, vec4 vertex_color, bool is_front, inout Surface s) {
    mat3x2 uvs = uvs_at(texturing.first_uvs, texturing.barycentrics);
    user_uv_derivatives = mat2(uvs[1], uvs[2]);
    UserPoint p = UserPoint(
        primitive.corners * s.barycentrics,
        s.position,
        s.to_eye,
        texturing.frame[2],
        texturing.frame[0],
        texturing.frame[1],
        uvs[0],
        texturing.second_uvs * vec3(1.0, s.barycentrics.yz),
        uvs[1],
        uvs[2],
        vertex_color,
        is_front,
        mat3(primitive.transform),
        scene_state.time,
        object_value(primitive.slot));
    UserSurface inputs =
        UserSurface(s.albedo, s.alpha, s.metallic, s.roughness, s.normal, s.emission, s.occlusion, 0.0, 0.0, vec3(0.0));
#ifdef EXTENDED
    inputs.clearcoat = s.coat;
    inputs.clearcoat_roughness = s.coat_roughness;
    inputs.sheen = s.sheen_color;
#endif

    run_user_code(select_arguments(primitive.material_slot), p, inputs);

    s.albedo = within(inputs.albedo, 1.0);
    s.alpha = within(inputs.alpha);
    s.metallic = within(inputs.metallic);
    s.roughness = within(inputs.roughness);
    s.normal = is_below(inputs.normal, 1e30) ? normalize_or(inputs.normal, s.normal) : s.normal;
    s.emission = within(inputs.emission, 1e30);
    s.occlusion = within(inputs.occlusion);
#ifdef EXTENDED
    s.coat = within(inputs.clearcoat);
    s.coat_roughness = within(inputs.clearcoat_roughness);
    s.sheen_color = within(inputs.sheen, 1.0);
#endif
}
