// Where each view lies in its render target.

#pragma host begin

struct Viewport {
    ivec2 corner;
    ivec2 visible_min; // the part of the target that the view may touch
    ivec2 visible_max;
};

struct Target {
    uint image;
    Table viewports;
};

#pragma host end

IMAGE_TABLE(rgba8) image2D target_images[];
STORAGE_TABLE readonly buffer ViewportTable { Viewport at[]; } viewport_table[];

Viewport viewport_of(Target target, uint view) {
    return viewport_table[target.viewports.storage].at[target.viewports.first + view];
}

bool is_visible(Viewport viewport, ivec2 in_target) {
    return all(greaterThanEqual(in_target, viewport.visible_min)) && all(lessThan(in_target, viewport.visible_max));
}
