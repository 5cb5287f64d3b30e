// The colour that flows from one post-processing pass to the next; see engine/render/passes/post_color.rs.
// The pass declares `Table color` in its constants, and `half_images` before it includes this file.

#pragma host begin

const uint TONE_CURVE_NONE = 0;
const uint TONE_CURVE_NEUTRAL = 1;
const uint TONE_CURVE_AGX = 2;
const uint TONE_CURVE_ACES = 3;

struct PostColor {
    uint image;
    uint blend_texture; // an image of any size that is mixed in as the colour is read, or NONE
    float blend_weight;
    uint tone_curve; // the one that the colour still has to go through
    uint unlit_share; // the image of how much of each pixel unlit surfaces cover, or NONE
};

#pragma host end

BUFFER_TABLE(readonly, PostColor, post_color_table);

PostColor post_color_of(uint view) {
    return ROW(post_color_table, constants.color, view);
}

// An unlit surface's colour is for the display already, so its share of a pixel bypasses the tone curve.
struct ToneCurve {
    uint kind;
    float bypass;
};

// Pre-exposed and premultiplied, with coverage in alpha. `size` is the view's.
vec4 load_post_color(PostColor source, ivec2 pixel, ivec2 size, out ToneCurve curve) {
    vec4 color = imageLoad(IMAGE(half_images, source.image), pixel);
    float unlit = source.unlit_share == NONE ? 0.0 : imageLoad(IMAGE(half_images, source.unlit_share), pixel).r;
    curve = ToneCurve(source.tone_curve, min(unlit / max(color.a, 1e-4), 1.0));
    if (source.blend_texture != NONE) {
        vec2 uv = (vec2(pixel) + 0.5) / vec2(size);
        vec3 blended = textureLod(SAMPLED(source.blend_texture, CLAMP_SAMPLER), uv, 0.0).rgb;
        // An unlit surface gives none of its light to the glow, and so keeps it all.
        color.rgb += (blended - color.rgb * (1.0 - curve.bypass)) * source.blend_weight;
    }
    return color;
}
