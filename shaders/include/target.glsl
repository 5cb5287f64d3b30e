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

IMAGE_TABLE(readwrite, rgba8, target_images);
BUFFER_TABLE(readonly, Viewport, viewport_table);

Viewport viewport_of(Target target, uint view) {
    return ARRAY(viewport_table, target.viewports.storage)[target.viewports.first + view];
}

bool is_visible(Viewport viewport, ivec2 in_target) {
    return all(greaterThanEqual(in_target, viewport.visible_min)) && all(lessThan(in_target, viewport.visible_max));
}
