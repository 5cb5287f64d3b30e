// Projects a point through a camera's lens, by OpenCV's formulas. engine/assets/lens.rs has the same, and their inverses.

#define COEFFICIENT(i) ARRAY(rig_camera_table, WORLD.cameras)[camera].coefficients[i]

vec2 distorted(uint camera, vec2 p) {
    float r2 = dot(p, p);
    float growth = 1.0 + r2 * (COEFFICIENT(0) + r2 * (COEFFICIENT(1) + r2 * COEFFICIENT(4)));
    float divisor = 1.0 + r2 * (COEFFICIENT(5) + r2 * (COEFFICIENT(6) + r2 * COEFFICIENT(7)));
    vec2 tangential = vec2(COEFFICIENT(3), COEFFICIENT(2));
    vec2 prism = r2 * (vec2(COEFFICIENT(8), COEFFICIENT(10)) + r2 * vec2(COEFFICIENT(9), COEFFICIENT(11)));
    return p * (growth / divisor + 2.0 * dot(tangential, p)) + tangential * r2 + prism;
}

vec2 through_fisheye(uint camera, vec3 point) {
    float aside = length(point.xy);
    if (aside < 1e-20) return vec2(0.0);
    // The built-in atan() may be off by thousands of units in the last place, so one step of Newton's method follows it.
    vec2 unit = normalize(vec2(aside, point.z));
    float angle = atan(unit.x, unit.y);
    angle += unit.x * cos(angle) - unit.y * sin(angle);
    float a2 = angle * angle;
    float growth = 1.0 + a2 * (COEFFICIENT(0) + a2 * (COEFFICIENT(1) + a2 * (COEFFICIENT(2) + a2 * COEFFICIENT(3))));
    return point.xy / aside * (angle * growth);
}

// `position` is relative to the camera. Returns false if the lens gives it no pixel.
bool pixel_through_lens(uint camera, CameraPose pose, vec3 position, out vec2 pixel) {
    vec3 point = position * pose.placement.axes * vec3(1.0, -1.0, -1.0);
    uint lens = ARRAY(rig_camera_table, WORLD.cameras)[camera].lens;
    pixel = point.xy;
    if (lens == LENS_FISHEYE) {
        pixel = through_fisheye(camera, point);
    } else if (lens != LENS_ORTHOGRAPHIC) {
        if (point.z <= 1e-6 * length(point.xy)) return false;
        pixel /= point.z;
        if (lens == LENS_DISTORTED) pixel = distorted(camera, pixel);
    }
    pixel = pixel * pose.intrinsics.focal + pose.intrinsics.principal;
    return is_below(pixel.xyy, 1e30);
}
