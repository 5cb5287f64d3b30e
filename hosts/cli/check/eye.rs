//! A scene's cameras, and the ray through each pixel.
//!
//! The rays are worked out here and not by `ViewProjection`, so that a mistake in that cannot cancel itself out.

use farview::{
    Camera, Transform,
    glam::{DVec2, DVec3, UVec2},
};

/// The points `origin + direction * t` for each `t` from `near` on. For a camera's ray, `t` is the metric depth.
#[derive(Clone, Copy)]
pub struct Ray {
    pub origin: DVec3,
    pub direction: DVec3,
    pub near: f64,
}

impl Ray {
    pub fn at(&self, t: f64) -> DVec3 {
        self.origin + self.direction * t
    }
}

#[derive(Clone, Copy)]
pub enum Lens {
    /// The vertical field of view in degrees.
    Perspective(f64),
    /// The metres from the top of the picture to its bottom.
    Orthographic(f64),
    /// The focal lengths and the principal point, in pixels.
    Pinhole { focal: DVec2, center: DVec2 },
}

#[derive(Clone, Copy)]
pub struct Eye {
    pub lens: Lens,
    /// Relative to the scene's origin.
    pub pose: Transform,
    pub near: f64,
}

impl Eye {
    /// A perspective camera at a point, which looks at the scene's origin.
    pub fn at(x: f64, y: f64, z: f64) -> Self {
        let pose = Transform::from_xyz(x, y, z).looking_at(DVec3::ZERO, DVec3::Y);
        Self { lens: Lens::Perspective(50.0), pose, near: 0.1 }
    }

    /// An orthographic camera that looks straight down on `metres` of floor, with +X to the right.
    pub fn overhead(metres: f64) -> Self {
        let pose = Transform::from_xyz(0.0, 5.0, 0.0).looking_at(DVec3::ZERO, DVec3::NEG_Z);
        Self { lens: Lens::Orthographic(metres), pose, near: 0.1 }
    }

    pub fn camera(&self, size: UVec2) -> Camera {
        let camera = match self.lens {
            Lens::Perspective(degrees) => Camera::perspective(degrees),
            Lens::Orthographic(height) => Camera::orthographic(height),
            Lens::Pinhole { focal, center } => Camera::pinhole(focal.x, focal.y, center.x, center.y, size.into()),
        };
        camera.with_depth_range(self.near, None)
    }

    /// The ray through a point of a picture of `size` pixels. (0, 0) is the centre of the top left pixel.
    pub fn ray(&self, pixel: DVec2, size: UVec2) -> Ray {
        let y_up = DVec2::new(1.0, -1.0);
        let in_heights = (pixel + 0.5 - size.as_dvec2() / 2.0) / f64::from(size.y) * y_up;
        let (offset, slope) = match self.lens {
            Lens::Perspective(degrees) => (DVec2::ZERO, in_heights * 2.0 * (degrees.to_radians() / 2.0).tan()),
            Lens::Orthographic(height) => (in_heights * height, DVec2::ZERO),
            Lens::Pinhole { focal, center } => (DVec2::ZERO, (pixel - center) / focal * y_up),
        };
        Ray {
            origin: self.pose.translation + self.pose.rotation * offset.extend(0.0),
            direction: self.pose.rotation * slope.extend(-1.0),
            near: self.near,
        }
    }
}
