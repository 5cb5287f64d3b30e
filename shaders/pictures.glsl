// For passes over whole pictures. Their tiles are numbered in one sequence, as those of views are.

layout(push_constant, scalar) uniform Push { PictureConstants constants; };

BUFFER(BIND_PICTURES) readonly buffer Pictures { Picture pictures[]; };
IMAGE_TABLE(rgba16f) image2D half_images[];

// False if the thread has no pixel. A workgroup is TILE threads wide, and has a tile.
bool find_pixel(out uint picture, out ivec2 pixel) {
    picture = IS_SOFTWARE ? constants.picture : 0;
    uint tile = FOLDED_WORKGROUP + (IS_SOFTWARE ? pictures[picture].first_tile : 0);
    for (uint span = constants.picture_count; span > 1 && !IS_SOFTWARE; span -= span / 2) {
        if (pictures[picture + span / 2].first_tile <= tile) picture += span / 2;
    }
    uint columns = (uint(pictures[picture].size.x) + TILE - 1) / TILE, in_picture = tile - pictures[picture].first_tile;
    pixel = ivec2(place_in_grid(in_picture, columns) * TILE + gl_LocalInvocationID.xy);
    return all(lessThan(pixel, pictures[picture].size));
}

// Pre-exposed, with coverage in alpha. The edge pixels go on outside the picture.
vec4 color_at(uint picture, uint image, ivec2 pixel) {
    return imageLoad(half_images[image], clamp(pixel, ivec2(0), pictures[picture].size - 1));
}

// This frame's, and the last one's.
vec2 exposures_of(uint picture) {
    uint meter = pictures[picture].meter;
    return meter == NONE ? vec2(pictures[picture].exposure, pictures[picture].previous_exposure) : vec2_table[meter].at[0];
}

// Blending these keeps one very bright sample from taking over its pixel.
vec4 compressed(vec4 color) {
    return vec4(color.rgb / (1.0 + max_of(color.rgb)), color.a);
}

vec4 expanded(vec4 color) {
    return vec4(storable(color.rgb / max(1.0 - max_of(color.rgb), 1e-5)), color.a > 0.999 ? 1.0 : max(color.a, 0.0));
}
