// Shades a shadow catcher: the background shows in its place, darkened by the share of the light that is kept from it.
//
// A traced view takes two dispatches. The first marks the catcher's pixels. The path tracer then leaves in each the light that
// is blocked, and the second compares that with the light that would arrive in the open.

// No other pixel has an alpha above 1.
const float AWAITS_RAYS = 2.0;

vec4 catch_shadows(uint view, Surface s, PixelWalk walk, uint depth_bits, uint color) {
    view = divergent(view, s.view_depth);
    bool is_traced = (VIEW(view).flags & VIEW_IS_TRACED) != 0;
    if (is_traced && constants.is_after_rays == 0) return vec4(0.0, 0.0, 0.0, AWAITS_RAYS);
    vec4 traced = is_traced ? imageLoad(IMAGE(radiance_images, color), walk.pixel) : vec4(0.0);
    // A reference's camera ray may have met a translucent surface instead.
    if (constants.is_after_rays != 0 && traced.a != AWAITS_RAYS) return vec4(-1.0);

    vec2 ambient = ambient_visibility(view, walk.pixel, s);
    AmbientResponse response = ambient_response(s);
    vec3 from_environment = (response.diffuse + response.glossy) * diffuse_ibl(view, s.normal);
    vec2 light = luminance(from_environment) * vec2(1.0, ambient.x * ambient.y);
    [[dont_unroll]] for (int is_shadowed = 0; is_shadowed < (is_traced ? 1 : 2); is_shadowed++) {
        vec3 direct = reflect_suns(view, s, is_shadowed != 0);
        direct += reflect_local_lights(view, s, walk.corner, depth_bits, false, is_shadowed != 0);
        light += luminance(direct) * vec2(1 - is_shadowed, is_shadowed);
    }
    float blocked = is_traced ? luminance(traced.rgb) / exposure_of(view) : light.x - light.y;
    float shadow = can_divide(blocked, light.x) ? max(blocked / light.x, 0.0) : 0.0;

    // Translucent surfaces in front must not take the blocked light for the light that arrives.
    uint traced_light = view_image(constants.traced_light, view);
    if (traced_light != NONE) imageStore(IMAGE(radiance_images, traced_light), walk.pixel, vec4(0.0));
    vec4 background = background_at(view, walk.pixel);
    // One sample of the reference may be well above 1, and only their mean is clamped.
    bool is_unbounded = (VIEW(view).flags & VIEW_IS_REFERENCE) != 0 && background.a == 0.0;
    shadow = min(shadow, is_unbounded ? 1024.0 : 1.0);
    return background.a > 0.0 ? vec4(background.rgb * (1.0 - shadow), 1.0) : vec4(0.0, 0.0, 0.0, shadow);
}
