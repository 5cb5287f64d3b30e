//! Camera, shadow and occlusion distances that follow from a scene's size.

use farview::{
    Bounds, Camera, Transform,
    glam::{BVec3, DVec3},
};

/// The field of view of a framing camera. A camera's default is wider, and would distort a model that fills the
/// picture.
pub const FOV_DEGREES: f64 = 35.0;

/// An empty scene, or one that is a single point, counts as a metre across.
pub fn usable_bounds(bounds: Bounds, origin: DVec3) -> Bounds {
    let middle = if bounds.is_empty() { origin } else { bounds.center() };
    if bounds.is_empty() || bounds.size() == DVec3::ZERO {
        Bounds { min: middle - 0.5, max: middle + 0.5 }
    } else {
        bounds
    }
}

/// A camera in front of the scene, a little to the right and above, that sees all of it.
pub fn frame(bounds: Bounds, fov_degrees: f64, aspect: f64) -> (Camera, Transform) {
    let half = bounds.size() / 2.0;
    let corner = |bits: u32| DVec3::select(BVec3::new(bits & 1 != 0, bits & 2 != 0, bits & 4 != 0), half, -half);
    frame_points(bounds, (0..8).map(corner), fov_degrees, aspect)
}

/// The same for a camera that must see these points, which are measured from the centre of `bounds`.
pub fn frame_points(
    bounds: Bounds,
    points: impl Iterator<Item = DVec3>,
    fov_degrees: f64,
    aspect: f64,
) -> (Camera, Transform) {
    const MARGIN: f64 = 1.05;
    let size = bounds.size();
    // A scene that lies flat is seen from higher up, and one that is thin from side to side is seen from its side.
    let is_flat = size.y < 0.3 * size.x.min(size.z);
    let back = DVec3::new(if size.x < 0.4 * size.z { 1.6 } else { 0.45 }, if is_flat { 0.8 } else { 0.3 }, 1.0);
    let aim = Transform::from_translation(back).looking_at(DVec3::ZERO, DVec3::Y);
    let spread = (fov_degrees / 2.0).to_radians().tan() / MARGIN;
    let distance = points
        .map(|point| aim.rotation.inverse() * point)
        .map(|point| point.z + (point.x.abs() / aspect).max(point.y.abs()) / spread)
        .fold(size.length() * 0.51, f64::max);
    let lens = Camera::perspective(fov_degrees).with_depth_range(near_plane(bounds), None);
    (lens, Transform { translation: bounds.center() + back.normalize() * distance, ..aim })
}

/// A near distance to suit the scene. Depth is reversed-Z and floating point, so a close near plane costs no precision.
pub fn near_plane(bounds: Bounds) -> f64 {
    (bounds.size().length() * 1e-3).min(0.1)
}

/// The shadow distance. It is fitted to a scene that is small or seen from outside, whose cascades then get the finest
/// texels. It is unlimited in a large scene that the camera is in, where the renderer adds cascades as far as it sees.
pub fn shadow_distance(bounds: Bounds, eye: DVec3) -> f64 {
    let nearest = eye.clamp(bounds.min, bounds.max).distance(eye);
    let farthest = (bounds.min - eye).abs().max((bounds.max - eye).abs()).length();
    // Shadows fade over their last tenth.
    let distance = farthest / 0.9;
    if distance > (nearest * 4.0).max(150.0) {
        return farview::ShadowSettings::UNLIMITED;
    }
    // The distance changes in steps, so that shadows do not shimmer as the camera moves.
    ((distance.log2() * 4.0).ceil() / 4.0).exp2().min(1e29)
}

/// The ambient occlusion radius. It is a fraction of a scene that is seen from outside, but at most a metre inside a
/// large one.
pub fn occlusion_radius(bounds: Bounds, eye: DVec3) -> f32 {
    let nearest = eye.clamp(bounds.min, bounds.max).distance(eye);
    (bounds.size().length() * 0.08).min((nearest / 4.0).max(1.0)).clamp(1e-20, 1e20) as f32
}
