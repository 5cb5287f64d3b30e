//! A view's camera model in f64: its pose, its pinhole or orthographic intrinsics, and its reversed-Z projection.

use crate::{
    Error, Result,
    snapshot::{Camera, Transform},
};
use glam::{DMat3, DMat4, DQuat, DVec2, DVec3, DVec4, UVec2};

/// A view's camera pose and intrinsics, in f64. It converts between world positions and pixels. Get one from
/// [`Renderer::projection`](crate::Renderer::projection).
///
/// Pixel coordinates are relative to the viewport, in OpenCV's convention: x right, y down, and (0, 0) at the centre of
/// the top left pixel. Depth is in metres along the view's axis.
///
/// ```
/// # use farview::prelude::*;
/// # let mut session = EngineSession::new(RendererOptions::default().with_validation(true))?;
/// let target = session.renderer.create_offscreen_target(8, 8)?;
/// let view = session.renderer.create_view(target, Transform::IDENTITY)?;
/// let projection = session.renderer.projection(view, &session.world.snapshot())?;
///
/// // The camera looks along -Z, so this point lands in the centre of the 8 by 8 viewport.
/// let point = DVec3::new(0.0, 0.0, -5.0);
/// let pixel = projection.project(point).unwrap();
/// assert!(pixel.abs_diff_eq(DVec3::new(3.5, 3.5, 5.0), 1e-9));
/// assert!(projection.unproject(pixel.truncate(), pixel.z).abs_diff_eq(point, 1e-9));
/// # assert_eq!(session.renderer.validation_log().findings(), Vec::<String>::new());
/// # Ok::<(), farview::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ViewProjection {
    pub(super) origin: DVec3,
    pub(super) rotation: DQuat,
    pub(super) size: UVec2,
    /// The focal lengths in pixels. For an orthographic camera, this is the number of pixels per metre.
    pub(super) focal: DVec2,
    /// The principal point, in pixel coordinates.
    pub(super) principal: DVec2,
    /// Whether the projection is orthographic.
    pub(super) is_parallel: bool,
    pub(super) near: f64,
    /// The far plane's depth, which may be infinite for a perspective camera.
    pub(super) far: f64,
}

impl ViewProjection {
    pub(super) fn new(camera: Camera, pose: Transform, size: UVec2) -> Result<Self> {
        let invalid = |reason: String| Err(Error::invalid("camera", reason));
        let pixels = size.as_dvec2();
        let center = (pixels - 1.0) / 2.0;
        if camera.aspect_ratio().is_some_and(|ratio| !(ratio > 0.0 && ratio.is_finite())) {
            return invalid("its size or aspect ratio is not a positive number".into());
        }
        // The camera's own picture is made as large as fits in the viewport.
        let height = camera.aspect_ratio().map_or(pixels.y, |ratio| pixels.y.min(pixels.x / ratio));
        let (focal, principal, near, far) = match camera {
            Camera::Perspective(lens) => {
                if !(lens.fov_y_degrees > 0.0 && lens.fov_y_degrees < 180.0) {
                    return invalid(format!(
                        "a field of view of {} is not between 0 and 180 degrees",
                        lens.fov_y_degrees
                    ));
                }
                let focal = height / 2.0 / (lens.fov_y_degrees / 2.0).to_radians().tan();
                (DVec2::splat(focal), center, lens.z_near, lens.z_far.unwrap_or(f64::INFINITY))
            }
            Camera::Orthographic(lens) => (DVec2::splat(height / lens.height), center, lens.z_near, lens.z_far),
            Camera::Pinhole(lens) => {
                let calibrated = if lens.has_size() { UVec2::from(lens.size).as_dvec2() } else { pixels };
                let scale = (pixels / calibrated).min_element();
                let margin = (pixels - calibrated * scale) / 2.0;
                let principal = (DVec2::new(lens.cx, lens.cy) + 0.5) * scale - 0.5 + margin;
                (DVec2::new(lens.fx, lens.fy) * scale, principal, lens.z_near, lens.z_far.unwrap_or(f64::INFINITY))
            }
        };
        let is_parallel = matches!(camera, Camera::Orthographic(_));
        if !(focal.is_finite() && focal.min_element() > 0.0 && principal.is_finite()) {
            return invalid("its height or focal length is not a positive number".into());
        }
        if !(near.is_finite() && far > near && if is_parallel { far.is_finite() } else { near > 0.0 }) {
            return invalid(format!("{near} to {far} is not a usable range of depths"));
        }
        let Some(rotation) = DVec4::from(pose.rotation).try_normalize().filter(|_| pose.translation.is_finite()) else {
            return invalid("its pose is not finite".into());
        };
        let origin = pose.translation;
        let rotation = DQuat::from_vec4(rotation);
        Ok(Self { origin, rotation, size, focal, principal, is_parallel, near, far })
    }

    /// The camera's pose in the world. Its position is the origin for camera-relative rendering.
    pub fn pose(&self) -> Transform {
        Transform::from_translation(self.origin).with_rotation(self.rotation)
    }

    /// The viewport's width and height.
    pub fn size(&self) -> UVec2 {
        self.size
    }

    /// A point's pixel coordinates, with its depth in z; `None` if it is behind a perspective camera.
    pub fn project(&self, point: DVec3) -> Option<DVec3> {
        let local = self.rotation.inverse() * (point - self.origin);
        let lateral = DVec2::new(local.x, -local.y) * self.focal;
        let depth = -local.z;
        (self.is_parallel || depth > 0.0).then(|| (lateral / self.clip_w(depth) + self.principal).extend(depth))
    }

    /// The point at these pixel coordinates and this depth.
    pub fn unproject(&self, pixel: DVec2, depth: f64) -> DVec3 {
        self.origin + self.relative_point(pixel, depth)
    }

    /// The matrix from world space to view space.
    pub fn view_matrix(&self) -> DMat4 {
        DMat4::from_quat(self.rotation.inverse()) * DMat4::from_translation(-self.origin)
    }

    /// OpenCV's camera matrix K. An orthographic camera has pixels for each metre in place of the focal lengths.
    pub fn intrinsics(&self) -> DMat3 {
        DMat3::from_cols(DVec3::X * self.focal.x, DVec3::Y * self.focal.y, self.principal.extend(1.0))
    }

    /// OpenCV's extrinsics: the matrix from world space to a frame at the camera with x right, y down and z ahead.
    pub fn extrinsics(&self) -> DMat4 {
        DMat4::from_scale(DVec3::new(1.0, -1.0, -1.0)) * self.view_matrix()
    }

    /// The matrix from view space to Vulkan's clip space (y down). Depth is reversed: it is 1 at the near plane, and 0
    /// at infinity or at an orthographic camera's far plane.
    pub fn projection_matrix(&self) -> DMat4 {
        let pixels = self.size.as_dvec2();
        let scale = self.focal * 2.0 / pixels;
        let shift = (self.principal * 2.0 + 1.0) / pixels - 1.0;
        let (z, w) = if self.is_parallel {
            (DVec4::new(0.0, 0.0, 1.0, self.far) / (self.far - self.near), DVec4::W)
        } else {
            (DVec4::W * self.near, DVec4::NEG_Z)
        };
        DMat4::from_cols(DVec4::X * scale.x + w * shift.x, DVec4::NEG_Y * scale.y + w * shift.y, z, w).transpose()
    }

    /// The matrix from camera-relative world space to clip space.
    pub(super) fn relative_to_clip(&self) -> DMat4 {
        self.projection_matrix() * DMat4::from_mat3(DMat3::from_quat(self.rotation.inverse()))
    }

    pub(super) fn relative_point(&self, pixel: DVec2, depth: f64) -> DVec3 {
        let lateral = (pixel - self.principal) / self.focal * self.clip_w(depth);
        self.rotation * DVec3::new(lateral.x, -lateral.y, -depth)
    }

    /// The corners of the viewport at this depth, relative to the origin.
    pub(super) fn relative_corners(&self, depth: f64) -> [DVec3; 4] {
        [DVec2::ZERO, DVec2::X, DVec2::Y, DVec2::ONE]
            .map(|unit| self.relative_point(unit * self.size.as_dvec2() - 0.5, depth))
    }

    /// The camera moved to a point of a thin lens, in metres right and down, and sheared so that what lies at the depth `focus`
    /// stays where it is in the picture.
    pub(super) fn through_lens(self, point: DVec2, focus: f64) -> Self {
        let origin = self.origin + self.rotation * DVec3::new(point.x, -point.y, 0.0);
        Self { origin, principal: self.principal + point * self.focal / focus, ..self }
    }

    pub(super) fn forward(&self) -> DVec3 {
        self.rotation * DVec3::NEG_Z
    }

    /// The divisor of the perspective divide at this depth.
    fn clip_w(&self, depth: f64) -> f64 {
        if self.is_parallel { 1.0 } else { depth }
    }

    /// Three matrix rows that project a position relative to `origin`. They give pixel x times w, pixel y times w, and
    /// w.
    pub(super) fn rows_to_pixels(&self, origin: DVec3) -> [[f32; 4]; 3] {
        let to_clip = self.relative_to_clip() * DMat4::from_translation(origin - self.origin);
        let half = self.size.as_dvec2() / 2.0;
        let row = |axis: usize| to_clip.row(axis) * half[axis] + to_clip.row(3) * (half[axis] - 0.5);
        [row(0), row(1), to_clip.row(3)].map(|row| row.as_vec4().into())
    }
}
