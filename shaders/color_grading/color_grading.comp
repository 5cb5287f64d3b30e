#version 460
// Colour grading. White balance, the vignette, contrast and saturation work on exposed radiance, before the tone curve.
// A look-up table (LUT) works on the sRGB-encoded result of that curve, by tetrahedral interpolation (Kasson et al.
// 1995, "Performing Color Space Conversions with Three-Dimensional Linear Interpolation").

#include "include/common.glsl"

#pragma host begin
struct LutShape {
    uint size; // entries along each axis, or 0 for a table that is absent
    vec3 domain_min;
    vec3 domain_scale; // takes the domain to the range from 0 to 1
};

struct Grading {
    mat3 white_balance;
    float contrast;
    float saturation;
    float vignette;
    uint lut; // the buffer with the rows of `curves` and then those of `lattice`, or NONE
    LutShape curves;
    LutShape lattice;
};

struct ColorGradingConstants {
    Table color;
    Table gradings;
    ViewImage graded;
};
#pragma host end
PUSH_CONSTANTS(ColorGradingConstants);

#include "include/handles.glsl"

IMAGE_TABLE(readwrite, rgba16f, half_images);

#include "include/pixels.glsl"
#include "include/post_color.glsl"
#include "include/srgb.glsl"
#include "include/tone_curves.glsl"

layout(local_size_x = TILE, local_size_y = TILE) in;

BUFFER_TABLE(readonly, Grading, grading_table);

const float MIDDLE_GREY = 0.18;

vec3 lut_row(uint lut, uint row) {
    return ARRAY(vec3_table, lut)[row];
}

// Finds the entries below a colour, and how far it is from them to the next ones.
uvec3 find_cell(LutShape shape, vec3 color, out vec3 fraction) {
    vec3 position = clamp((color - shape.domain_min) * shape.domain_scale, 0.0, 1.0) * float(shape.size - 1);
    uvec3 cell = min(uvec3(position), shape.size - 2);
    fraction = position - vec3(cell);
    return cell;
}

vec3 through_curves(Grading grading, vec3 color) {
    vec3 fraction;
    uvec3 cell = find_cell(grading.curves, color, fraction);
    [[unroll]] for (int i = 0; i < 3; i++) {
        color[i] = mix(lut_row(grading.lut, cell[i])[i], lut_row(grading.lut, cell[i] + 1)[i], fraction[i]);
    }
    return color;
}

// Walks from the cell's dark corner to its bright one, along the axes in order of falling fraction.
vec3 through_lattice(Grading grading, vec3 color) {
    vec3 f;
    uvec3 cell = find_cell(grading.lattice, color, f);
    uvec3 strides = uvec3(1, grading.lattice.size, grading.lattice.size * grading.lattice.size);
    uint dark = grading.curves.size + cell.r + cell.g * strides.g + cell.b * strides.b;
    uint bright = dark + strides.r + strides.g + strides.b;
    float largest = max_of(f);
    float smallest = -max_of(-f);
    float middle = f.r + f.g + f.b - largest - smallest;
    uint first_step = f.r == largest ? strides.r : f.g == largest ? strides.g : strides.b;
    uint last_step = f.b == smallest ? strides.b : f.g == smallest ? strides.g : strides.r;
    return lut_row(grading.lut, dark) * (1.0 - largest)
        + lut_row(grading.lut, dark + first_step) * (largest - middle)
        + lut_row(grading.lut, bright - last_step) * (middle - smallest)
        + lut_row(grading.lut, bright) * smallest;
}

vec4 grade(Grading grading, ToneCurve tone_curve, vec4 color, float lens_transmission) {
    color.rgb = max(grading.white_balance * color.rgb, 0.0) * lens_transmission;
    // What follows is not linear, so it needs the surface's own colour, as tone_map.comp does.
    float coverage = clamp(max(color.a, max_of(apply_tone_curve(tone_curve, color.rgb))), 1e-6, 1.0);
    vec3 own = color.rgb / coverage;
    own = mix(MIDDLE_GREY * pow(max(own, 1e-9) / MIDDLE_GREY, vec3(grading.contrast)), own, equal(own, vec3(0.0)));
    own = clamp_to_half(mix(vec3(luminance(own)), own, grading.saturation));
    if (grading.lut == NONE) return vec4(own * coverage, color.a);

    vec3 encoded = encode_srgb(apply_tone_curve(tone_curve, own));
    if (grading.curves.size != 0) encoded = through_curves(grading, encoded);
    if (grading.lattice.size != 0) encoded = through_lattice(grading, encoded);
    return vec4(decode_srgb(clamp(encoded, 0.0, 1.0)) * coverage, coverage);
}

void main() {
    uint view;
    ivec2 pixel;
    if (!find_pixel(view, pixel)) return;
    PostColor source = post_color_of(view);
    Grading grading = ROW(grading_table, constants.gradings, view);
    ivec2 size = ivec2(region_of(view).width, region_of(view).rows.y);
    ToneCurve tone_curve;
    vec4 color = load_post_color(source, pixel, size, tone_curve);
    // Where nothing was drawn, the background has to show unchanged.
    if (color != vec4(0.0)) {
        vec2 from_center = 2.0 * vec2(pixel) + 1.0 - vec2(size);
        float radius_squared = dot(from_center, from_center) / dot(vec2(size), vec2(size));
        color = grade(grading, tone_curve, color, 1.0 - grading.vignette * radius_squared);
    }
    uint destination = view_image(constants.graded, view);
    imageStore(IMAGE(half_images, destination), pixel, vec4(rounded_to_half(color.rgb), color.a));
}
