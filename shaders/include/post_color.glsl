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
};

#pragma host end

BUFFER_TABLE(readonly, PostColor, post_color_table);

PostColor post_color_of(uint view) {
    return ROW(post_color_table, constants.color, view);
}

// Pre-exposed and premultiplied, with coverage in alpha. `size` is the view's.
vec4 load_post_color(PostColor source, ivec2 pixel, ivec2 size) {
    vec4 color = imageLoad(IMAGE(half_images, source.image), pixel);
    if (source.blend_texture != NONE) {
        vec2 uv = (vec2(pixel) + 0.5) / vec2(size);
        vec3 blended = textureLod(SAMPLED(source.blend_texture, CLAMP_SAMPLER), uv, 0.0).rgb;
        color.rgb = mix(color.rgb, blended, source.blend_weight);
    }
    return color;
}
