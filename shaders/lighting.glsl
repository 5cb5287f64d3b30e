// The light that leaves a surface towards a view.

#include "brdf.glsl"
#include "shadows.glsl"

// Pre-exposed, and safe to store in half floats.
vec3 radiance_of(uint view, Surface s) {
    if (s.is_unlit) return storable(s.albedo + s.emission * views[view].exposure);
    vec3 radiance = emitted(s) * views[view].exposure + views[view].ambient * reflect_ambient(s);
    for (uint sun = views[view].first_sun; sun < views[view].first_sun + views[view].sun_count; sun++) {
        if (!faces_light(s, suns[sun].to_light)) continue;
        radiance += suns[sun].illuminance * reflect_light(s, suns[sun].to_light) * sun_visibility(sun, s);
    }
    return storable(radiance);
}
