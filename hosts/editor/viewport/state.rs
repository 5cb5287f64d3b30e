//! A viewport and its camera, which is the editor's own and no part of the scene.

use super::{GizmoDrag, Handle};
use crate::windowing::controls::{Controls, Drag};
use farview::{
    Bounds, Camera, DebugView, Transform, ViewCamera,
    glam::{DQuat, DVec2, DVec3, UVec2},
};
use serde::{Deserialize, Serialize};

pub const VIEWPORTS: usize = 4;
const FOV_DEGREES: f64 = 45.0;
/// However small the scene, the camera can go as far as it could in one of this many metres.
const MIN_SCENE_SIZE: f64 = 20.0;
/// How far an orthographic view sees to either side of its pivot.
const MAX_DEPTH_IN_HEIGHTS: f64 = 1000.0;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Facing {
    Perspective,
    Top,
    Front,
    Side,
}

impl Facing {
    pub const ALL: [Self; 4] = [Self::Perspective, Self::Top, Self::Front, Self::Side];

    pub fn rotation(self) -> DQuat {
        let (back, up) = match self {
            Self::Perspective => (DVec3::new(4.0, 3.0, 6.0), DVec3::Y),
            Self::Top => (DVec3::Y, DVec3::NEG_Z),
            Self::Front => (DVec3::Z, DVec3::Y),
            Self::Side => (DVec3::X, DVec3::Y),
        };
        Transform::IDENTITY.looking_at(-back, up).rotation
    }
}

pub struct Viewport {
    pub facing: Facing,
    pub debug_view: DebugView,
    /// The size of its panel in physical pixels, or zero while that is not shown.
    pub size: UVec2,
    /// Its top left corner in the window's pixels.
    pub corner: DVec2,
    /// The pixels in one point of the UI.
    pub scale: f32,
    /// The gizmo's handle that is under the pointer or held.
    pub highlighted_handle: Option<Handle>,
    /// A pixel that waits to be picked, and whether that extends the selection.
    pub click: Option<(UVec2, bool)>,
    pub gizmo_drag: Option<GizmoDrag>,
    /// The direction in which it has been flying since the last update.
    pub fly_direction: DVec3,
    pub controls: Controls,
    /// The box that sets how far the camera can zoom, how fast it flies, and how deep an orthographic one sees.
    pub range: Bounds,
    /// The projection of a scene camera that the viewport looks through. It is dropped when the user moves the
    /// viewport.
    pub borrowed_lens: Option<Camera>,
}

impl Viewport {
    pub fn new(facing: Facing) -> Self {
        let range = Bounds { min: DVec3::splat(-1.0), max: DVec3::ONE };
        Self {
            facing,
            debug_view: DebugView::Off,
            size: UVec2::ZERO,
            corner: DVec2::ZERO,
            scale: 1.0,
            highlighted_handle: None,
            click: None,
            gizmo_drag: None,
            fly_direction: DVec3::ZERO,
            controls: Controls::new(Camera::perspective(FOV_DEGREES), Transform::IDENTITY, range),
            range,
            borrowed_lens: None,
        }
    }

    pub fn is_shown(&self) -> bool {
        self.size.min_element() > 0
    }

    pub fn pose(&self) -> Transform {
        self.controls.pose()
    }

    pub fn camera(&self) -> ViewCamera {
        let own = match self.controls.camera() {
            lens @ Camera::Orthographic(_) => {
                // The depth range is no larger than the scene needs, because depth values and the sun's shadow maps are
                // spread over all of it.
                let pose = self.pose();
                let pivot = self.controls.pivot_distance();
                let middle = (self.range.center() - pose.translation).dot(pose.forward());
                let reach = self.range.size().length();
                let most = self.controls.height_at_pivot() * MAX_DEPTH_IN_HEIGHTS;
                let near = (middle - reach).min(0.0).max(pivot - most);
                lens.with_depth_range(near, Some((middle + reach).max(pivot * 2.0).min(pivot + most)))
            }
            lens => lens.with_depth_range((self.controls.pivot_distance() * 0.02).min(0.1), None),
        };
        ViewCamera::Fixed(self.borrowed_lens.unwrap_or(own), self.pose())
    }

    /// Turns to another facing, and keeps the pivot and the zoom.
    pub fn face(&mut self, facing: Facing) {
        if std::mem::replace(&mut self.facing, facing) != facing {
            self.aim(self.controls.pivot(), self.controls.height_at_pivot(), facing.rotation());
        }
    }

    /// Shows all of `subject`, from the side that it looks from now.
    pub fn frame(&mut self, subject: Bounds) {
        let aspect = if self.is_shown() { f64::from(self.size.x) / f64::from(self.size.y) } else { 1.0 };
        let height = subject.size().length() * 1.25 / aspect.min(1.0);
        self.aim(subject.center(), height, self.pose().rotation);
    }

    /// `height` is the metres that the view spans at the pivot.
    pub fn aim(&mut self, pivot: DVec3, height: f64, rotation: DQuat) {
        let distance = height / 2.0 / (FOV_DEGREES / 2.0).to_radians().tan();
        let is_perspective = self.facing == Facing::Perspective;
        let lens = if is_perspective { Camera::perspective(FOV_DEGREES) } else { Camera::orthographic(height) };
        let pose = Transform::from_translation(pivot + rotation * DVec3::Z * distance).with_rotation(rotation);
        self.controls = Controls::new(lens, pose, self.range).with_pivot_at(distance);
        self.borrowed_lens = None;
    }

    pub fn set_range(&mut self, scene: Bounds) {
        let half = DVec3::splat(scene.size().length().max(MIN_SCENE_SIZE) / 2.0 / 3_f64.sqrt());
        self.range = Bounds { min: scene.center() - half, max: scene.center() + half };
    }

    /// Takes the pose and the projection of a scene camera. `subject` is the distance to what that camera sees.
    pub fn look_through(&mut self, lens: Camera, pose: Transform, scene: Bounds, subject: Option<f64>) {
        let fov_degrees = if let Camera::Perspective(lens) = lens { lens.fov_y_degrees } else { FOV_DEGREES };
        let own = Camera::perspective(fov_degrees);
        let middle = Controls::new(own, pose, scene).pivot_distance();
        // If the subject is much nearer than the scene's centre, it becomes the pivot. Orbiting a planet's centre would
        // lose a station above it.
        let distance = subject.filter(|subject| subject * 4.0 < middle).unwrap_or(middle);
        self.controls = Controls::new(own, pose, self.range).with_pivot_at(distance);
        self.facing = Facing::Perspective;
        self.borrowed_lens = Some(lens);
    }

    pub fn steer(&mut self) -> &mut Controls {
        self.borrowed_lens = None;
        &mut self.controls
    }

    /// Applies a drag. An orthographic view only pans, so it keeps its direction.
    pub fn drag(&mut self, drag: Drag, by: DVec2) {
        let drag = if self.facing == Facing::Perspective { drag } else { Drag::Pan };
        self.steer().drag(drag, by);
    }
}
