//! How a view sees the world: its pose and its intrinsics, in f64.

use crate::{
    Error, Result,
    snapshot::{Camera, Transform},
};
use glam::{DMat3, DMat4, DQuat, DVec2, DVec3, DVec4, UVec2};

/// How a view sees the world, in f64.
///
/// Pixel coordinates are those of its viewport, in OpenCV's convention: x right, y down, and (0, 0)
/// at the centre of the top left pixel. Depth is metres along the view's axis.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ViewProjection {
    pub(super) origin: DVec3,
    pub(super) rotation: DQuat,
    pub(super) size: UVec2,
    /// Pixels per unit of x / depth and y / depth; per metre where rays are parallel.
    pub(super) focal: DVec2,
    pub(super) principal: DVec2,
    pub(super) is_parallel: bool,
    pub(super) near: f64,
    /// May be infinite in perspective.
    pub(super) far: f64,
}

impl ViewProjection {
    pub(super) fn new(camera: Camera, pose: Transform, size: UVec2) -> Result<Self> {
        let invalid = |reason: String| Err(Error::invalid("camera", reason));
        let pixels = size.as_dvec2();
        let endless = f64::INFINITY;
        let middle = (pixels - 1.0) / 2.0;
        let (focal, principal, near, far) = match camera {
            Camera::Perspective(lens) => {
                if !(lens.fov_y_degrees > 0.0 && lens.fov_y_degrees < 180.0) {
                    return invalid(format!(
                        "a field of view of {} is not between 0 and 180 degrees",
                        lens.fov_y_degrees
                    ));
                }
                let focal = pixels.y / 2.0 / (lens.fov_y_degrees / 2.0).to_radians().tan();
                (DVec2::splat(focal), middle, lens.z_near, lens.z_far.unwrap_or(endless))
            }
            Camera::Orthographic(lens) => (DVec2::splat(pixels.y / lens.height), middle, lens.z_near, lens.z_far),
            Camera::Pinhole(lens) => {
                let stretch = pixels / UVec2::from(lens.size).as_dvec2();
                let principal = (DVec2::new(lens.cx, lens.cy) + 0.5) * stretch - 0.5;
                (DVec2::new(lens.fx, lens.fy) * stretch, principal, lens.z_near, lens.z_far.unwrap_or(endless))
            }
        };
        let is_parallel = matches!(camera, Camera::Orthographic(_));
        if !(focal.is_finite() && focal.min_element() > 0.0 && principal.is_finite()) {
            return invalid("its size, height or focal length is not a positive number".into());
        }
        if !(near.is_finite() && far > near && if is_parallel { far.is_finite() } else { near > 0.0 }) {
            return invalid(format!("{near} to {far} is not a usable range of depths"));
        }
        let (Some(rotation), true) = (DVec4::from(pose.rotation).try_normalize(), pose.translation.is_finite()) else {
            return invalid("its pose is not finite".into());
        };
        let origin = pose.translation;
        let rotation = DQuat::from_vec4(rotation);
        Ok(Self { origin, rotation, size, focal, principal, is_parallel, near, far })
    }

    /// The camera's pose in the world. Its position is the view's render origin.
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
        let across = DVec2::new(local.x, -local.y) * self.focal;
        let depth = -local.z;
        (self.is_parallel || depth > 0.0).then(|| (across / self.spread(depth) + self.principal).extend(depth))
    }

    /// The point at these pixel coordinates and this depth.
    pub fn unproject(&self, pixel: DVec2, depth: f64) -> DVec3 {
        self.origin + self.relative_point(pixel, depth)
    }

    /// From the world to the camera's frame.
    pub fn view_matrix(&self) -> DMat4 {
        DMat4::from_quat(self.rotation.inverse()) * DMat4::from_translation(-self.origin)
    }

    /// From the camera's frame to Vulkan's clip space (y down), with reversed depth: 1 at the near plane,
    /// and 0 at infinity or at an orthographic far plane.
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

    /// From positions relative to the origin, along the world's axes, to clip space.
    pub(super) fn relative_to_clip(&self) -> DMat4 {
        self.projection_matrix() * DMat4::from_mat3(DMat3::from_quat(self.rotation.inverse()))
    }

    pub(super) fn relative_point(&self, pixel: DVec2, depth: f64) -> DVec3 {
        let across = (pixel - self.principal) / self.focal * self.spread(depth);
        self.rotation * DVec3::new(across.x, -across.y, -depth)
    }

    /// The corners of the viewport at this depth, relative to the origin.
    pub(super) fn relative_corners(&self, depth: f64) -> [DVec3; 4] {
        [DVec2::ZERO, DVec2::X, DVec2::Y, DVec2::ONE]
            .map(|unit| self.relative_point(unit * self.size.as_dvec2() - 0.5, depth))
    }

    pub(super) fn forward(&self) -> DVec3 {
        self.rotation * DVec3::NEG_Z
    }

    fn spread(&self, depth: f64) -> f64 {
        if self.is_parallel { 1.0 } else { depth }
    }

    /// From positions relative to `origin` to its pixel x and y, over the third row.
    pub(super) fn rows_to_pixels(&self, origin: DVec3) -> [[f32; 4]; 3] {
        let to_clip = self.relative_to_clip() * DMat4::from_translation(origin - self.origin);
        let half = self.size.as_dvec2() / 2.0;
        let row = |axis: usize| to_clip.row(axis) * half[axis] + to_clip.row(3) * (half[axis] - 0.5);
        [row(0), row(1), to_clip.row(3)].map(|row| row.as_vec4().into())
    }
}
