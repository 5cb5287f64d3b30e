// Triangulation matting (Smith and Blinn): a colour and an alpha from how a pixel looks over two backgrounds.
//
// Image editors, browsers and window systems blend encoded values, where the renderer blends light. With coverage as its
// alpha, glass would come out too dark over any background, and a shadow too deep.

// A white page is the commoner background, so it counts twice as much as a black one.
const float WHITE_WEIGHT = 2.0 / 3.0;
// Each step at least halves the error of the alpha.
const int MATTE_STEPS = 8;
const vec3 MEAN = vec3(1.0 / 3.0);

// Returns the premultiplied colour and the alpha that, blended as encoded values, come nearest to both looks. That is exact
// for greys. One alpha cannot pass each channel differently, so a tint is shared out: it is weaker over white than it should
// be, and shows over black.
vec4 fit_matte(vec3 over_black, vec3 over_white) {
    float passed = clamp(dot(over_white - over_black, MEAN), 0.0, 1.0);
    vec3 color = over_black;
    // Least squares for the colour and the alpha in turn. The colour is limited to what straight alpha can store.
    [[dont_unroll]] for (int i = 0; i < MATTE_STEPS; i++) {
        color = clamp(mix(over_black, over_white - passed, WHITE_WEIGHT), 0.0, 1.0 - passed);
        passed = clamp(dot(over_white - color, MEAN), 0.0, 1.0);
    }
    return vec4(min(color, 1.0 - passed), 1.0 - passed);
}
