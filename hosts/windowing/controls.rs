//! Turns drags, wheel notches and held keys into a camera pose. It knows neither the window nor the renderer.

use farview::{
    Bounds, Camera, Transform,
    glam::{DQuat, DVec2, DVec3},
};
use std::f64::consts::{FRAC_PI_2, PI};

/// The greatest pitch. Past the poles, the picture would turn upside down.
const MAX_PITCH: f64 = FRAC_PI_2 - 0.01;
const ZOOM_PER_NOTCH: f64 = 0.85;
/// The longest time step, so that a stall does not throw the camera far away.
pub const MAX_STEP_SECONDS: f64 = 0.5;
/// How far a touchpad scrolls for one notch of a wheel.
pub const TOUCHPAD_NOTCH: f64 = 50.0;

/// What a drag does.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Drag {
    /// Circles the pivot.
    Orbit,
    /// Slides the scene along with the pointer.
    Pan,
    /// Turns on the spot.
    Look,
}

/// A camera, and a pivot straight ahead of it.
#[derive(Clone, Copy, Debug)]
pub struct Controls {
    camera: Camera,
    /// The starting position. Movement is summed apart from it, so that small steps are not rounded away far from the
    /// origin.
    start: DVec3,
    moved: DVec3,
    rotation: DQuat,
    pivot_distance: f64,
    scene_size: f64,
}

impl Controls {
    /// The pivot is level with the middle of the scene, unless the camera stands there or faces away.
    pub fn new(camera: Camera, pose: Transform, scene: Bounds) -> Self {
        let ahead = (scene.center() - pose.translation).dot(pose.forward());
        let scene_size = scene.size().length();
        let pivot_distance = if ahead > scene_size * 0.01 { ahead } else { scene_size * 0.1 };
        Self {
            camera,
            start: pose.translation,
            moved: DVec3::ZERO,
            rotation: pose.rotation,
            pivot_distance,
            scene_size,
        }
    }

    pub fn camera(&self) -> Camera {
        self.camera
    }

    pub fn pose(&self) -> Transform {
        Transform::from_translation(self.start + self.moved).with_rotation(self.rotation)
    }

    /// `by` is in heights of the view, rightwards and downwards.
    pub fn drag(&mut self, drag: Drag, by: DVec2) {
        match drag {
            Drag::Orbit => self.orbit(by * PI),
            Drag::Pan => self.moved += self.rotation * DVec3::new(-by.x, by.y, 0.0) * self.height_at_pivot(),
            Drag::Look => self.turn(by * FRAC_PI_2),
        }
    }

    /// Circles the pivot by so many radians, leftwards and upwards.
    pub fn orbit(&mut self, angles: DVec2) {
        let back = self.back();
        self.turn(angles);
        self.moved += (self.back() - back) * self.pivot_distance;
    }

    /// Positive notches approach the pivot, and never pass it.
    pub fn zoom(&mut self, notches: f64) {
        let nearest = (self.scene_size * 1e-6).min(self.pivot_distance);
        let farthest = (self.scene_size * 1e3).max(self.pivot_distance);
        let zoomed = |length: f64| (length * ZOOM_PER_NOTCH.powf(notches)).clamp(nearest, farthest);
        if let Camera::Orthographic(lens) = &mut self.camera {
            lens.height = zoomed(lens.height);
        } else {
            let distance = zoomed(self.pivot_distance);
            self.moved += self.back() * (distance - self.pivot_distance);
            self.pivot_distance = distance;
        }
    }

    /// `fly_direction` is rightwards, up the world's Y, and backwards. The speed follows the scene's size and the zoom.
    pub fn fly(&mut self, fly_direction: DVec3, seconds: f64) {
        let direction = self.rotation * fly_direction.with_y(0.0) + DVec3::Y * fly_direction.y;
        self.moved += direction * self.pivot_distance.min(self.scene_size) * 0.5 * seconds;
    }

    /// Rightwards about the world's Y, and downwards.
    fn turn(&mut self, angles: DVec2) {
        let back = self.back();
        let tilt = back.y.clamp(-1.0, 1.0).asin();
        let pitch = (tilt + angles.y).clamp(tilt.min(-MAX_PITCH), tilt.max(MAX_PITCH)) - tilt;
        let level = DVec3::Y.cross(back);
        let right = if level.length() > 1e-3 { level.normalize() } else { self.rotation * DVec3::X };
        let turn = DQuat::from_rotation_y(-angles.x) * DQuat::from_axis_angle(right, -pitch);
        self.rotation = (turn * self.rotation).normalize();
    }

    fn back(&self) -> DVec3 {
        self.rotation * DVec3::Z
    }

    /// The height of the view at the pivot, in metres.
    pub fn height_at_pivot(&self) -> f64 {
        match self.camera {
            Camera::Orthographic(lens) => lens.height,
            Camera::Perspective(lens) => 2.0 * (lens.fov_y_degrees / 2.0).to_radians().tan() * self.pivot_distance,
            _ => self.pivot_distance,
        }
    }
}

#[cfg(feature = "editor")]
impl Controls {
    /// With the pivot this far ahead, whatever the scene's middle.
    pub fn with_pivot_at(self, pivot_distance: f64) -> Self {
        Self { pivot_distance, ..self }
    }

    pub fn pivot(&self) -> DVec3 {
        self.start + (self.moved - self.back() * self.pivot_distance)
    }

    pub fn pivot_distance(&self) -> f64 {
        self.pivot_distance
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Four metres in front of a box whose diagonal is three.
    fn facing(middle: DVec3, camera: Camera) -> Controls {
        let half = DVec3::new(0.5, 1.0, 1.0);
        let pose = Transform::from_translation(middle + DVec3::Z * 4.0);
        Controls::new(camera, pose, Bounds { min: middle - half, max: middle + half })
    }

    fn at_origin() -> Controls {
        facing(DVec3::ZERO, Camera::perspective(90.0))
    }

    #[track_caller]
    fn assert_pose(controls: &Controls, eye: DVec3, forward: DVec3) {
        let pose = controls.pose();
        assert!(pose.translation.abs_diff_eq(eye, 1e-9) && pose.forward().abs_diff_eq(forward, 1e-9), "{pose:?}");
    }

    #[test]
    fn dragging_right_orbits_to_the_left_side_of_the_scene() {
        let mut controls = at_origin();
        controls.drag(Drag::Orbit, DVec2::X * 0.5);
        assert_pose(&controls, DVec3::NEG_X * 4.0, DVec3::X);
    }

    #[test]
    fn orbiting_stops_short_of_the_pole_and_keeps_the_horizon_level() {
        let mut controls = at_origin();
        (0..100).for_each(|_| controls.drag(Drag::Orbit, DVec2::new(0.03, 0.1)));
        let Transform { translation, rotation, .. } = controls.pose();
        assert!(translation.y > 3.99 && (translation.length() - 4.0).abs() < 1e-9);
        assert!((rotation * DVec3::Y).y > 0.0 && (rotation * DVec3::X).y.abs() < 1e-9);
    }

    #[test]
    fn a_camera_that_looks_straight_down_can_be_tilted() {
        let pose = Transform::from_xyz(0.0, 4.0, 0.0).looking_at(DVec3::ZERO, DVec3::NEG_Z);
        let mut controls = Controls::new(Camera::default(), pose, Bounds { min: -DVec3::ONE, max: DVec3::ONE });
        controls.drag(Drag::Orbit, DVec2::NEG_Y * 0.5);
        assert!(controls.pose().translation.abs_diff_eq(DVec3::Z * 4.0, 1e-6));
    }

    #[test]
    fn panning_keeps_the_pivot_under_the_pointer() {
        let mut controls = at_origin();
        controls.drag(Drag::Pan, DVec2::new(0.25, 0.5));
        assert_pose(&controls, DVec3::new(-2.0, 4.0, 4.0), DVec3::NEG_Z);
    }

    #[test]
    fn looking_turns_on_the_spot_and_flying_follows() {
        let mut controls = at_origin();
        controls.drag(Drag::Look, DVec2::X);
        assert_pose(&controls, DVec3::Z * 4.0, DVec3::X);
        controls.fly(DVec3::new(0.0, 1.0, -1.0), 2.0);
        assert_pose(&controls, DVec3::new(3.0, 3.0, 4.0), DVec3::X);
    }

    #[test]
    fn zooming_never_passes_the_pivot_and_can_be_undone() {
        let mut controls = at_origin();
        controls.zoom(3.0);
        controls.zoom(-3.0);
        assert_pose(&controls, DVec3::Z * 4.0, DVec3::NEG_Z);
        controls.zoom(1e9);
        assert!((0.0..1e-3).contains(&controls.pose().translation.z));
        controls.zoom(-1e9);
        assert!(controls.pose().translation.is_finite());
    }

    #[test]
    fn an_orthographic_camera_zooms_by_its_height() {
        let mut controls = facing(DVec3::ZERO, Camera::orthographic(2.0));
        controls.zoom(1.0);
        assert_eq!(controls.camera(), Camera::orthographic(2.0 * ZOOM_PER_NOTCH));
        assert_pose(&controls, DVec3::Z * 4.0, DVec3::NEG_Z);
    }

    #[test]
    fn tiny_steps_a_billion_metres_out_add_up_as_they_do_at_the_origin() {
        let mut near = at_origin();
        let mut far = facing(DVec3::splat(1e9), Camera::perspective(90.0));
        for controls in [&mut near, &mut far] {
            for _ in 0..10_000 {
                controls.fly(DVec3::X, 1e-8);
                controls.drag(Drag::Orbit, DVec2::splat(1e-5));
            }
        }
        assert_eq!(far.pose().rotation, near.pose().rotation);
        assert!((far.pose().translation - 1e9).abs_diff_eq(near.pose().translation, 2e-7));
    }
}
