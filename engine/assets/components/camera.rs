//! Camera projections: perspective, orthographic and calibrated pinhole.

use derive_setters::Setters;
use serde::{Deserialize, Deserializer, Serialize};

/// A projection. The camera's pose is its frame's: it looks along -Z with +Y up, and ignores scale.
///
/// ```
/// # use farview::{Perspective, prelude::*};
/// let lens = Camera::perspective(45.0).with_depth_range(0.01, None);
/// assert_eq!(lens, Camera::Perspective(Perspective::default().with_fov_y_degrees(45.0).with_z_near(0.01)));
///
/// let mut world = World::new();
/// let camera = world.spawn((lens, Transform::from_xyz(0.0, 1.0, 5.0).looking_at(DVec3::ZERO, DVec3::Y)));
/// assert!(world.snapshot().camera(camera).is_some());
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Camera {
    /// A symmetric perspective, as wide as its viewport needs.
    Perspective(Perspective),
    /// Parallel rays, as wide as its viewport needs.
    Orthographic(Orthographic),
    /// A calibrated camera.
    Pinhole(Pinhole),
}

impl Camera {
    /// A perspective camera with this vertical field of view.
    pub fn perspective(fov_y_degrees: f64) -> Self {
        Self::Perspective(Perspective { fov_y_degrees, ..Perspective::default() })
    }

    /// An orthographic camera that sees `height` metres from top to bottom.
    pub fn orthographic(height: f64) -> Self {
        Self::Orthographic(Orthographic { height, ..Orthographic::default() })
    }

    /// A pinhole camera, calibrated on pictures of `size` pixels.
    pub fn pinhole(fx: f64, fy: f64, cx: f64, cy: f64, size: [u32; 2]) -> Self {
        Self::Pinhole(Pinhole { fx, fy, cx, cy, size, ..Pinhole::default() })
    }

    /// A copy with other near and far distances. If `far` is `None`, an orthographic camera keeps its far distance.
    #[must_use]
    pub fn with_depth_range(mut self, near: f64, far: Option<f64>) -> Self {
        match &mut self {
            Self::Perspective(Perspective { z_near, z_far, .. }) | Self::Pinhole(Pinhole { z_near, z_far, .. }) => {
                *z_near = near;
                *z_far = far;
            }
            Self::Orthographic(lens) => {
                lens.z_near = near;
                lens.z_far = far.unwrap_or(lens.z_far);
            }
        }
        self
    }

    /// A copy in which a perspective camera has exactly this vertical field of view, whatever its viewport's shape.
    /// Other cameras have no such angle, and stay as they are.
    #[must_use]
    pub fn with_fov_y_degrees(self, fov_y_degrees: f64) -> Self {
        match self {
            Self::Perspective(lens) => Self::Perspective(Perspective { fov_y_degrees, aspect_ratio: None, ..lens }),
            other => other,
        }
    }

    /// The width over the height of the picture that it was set up for, if it has one. A viewport of another shape
    /// shows all of that picture, centred and unstretched, and more of the scene on two sides.
    pub fn aspect_ratio(&self) -> Option<f64> {
        match self {
            Self::Perspective(lens) => lens.aspect_ratio,
            Self::Orthographic(lens) => lens.aspect_ratio,
            Self::Pinhole(lens) => lens.has_size().then(|| f64::from(lens.size[0]) / f64::from(lens.size[1])),
        }
    }
}

impl Default for Camera {
    /// A perspective of 60 degrees, from 0.1 m to infinity.
    fn default() -> Self {
        Self::Perspective(Perspective::default())
    }
}

/// The parameters of [`Camera::Perspective`].
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, Setters)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
#[setters(prefix = "with_", strip_option)]
pub struct Perspective {
    /// From the top of the picture to the bottom.
    pub fov_y_degrees: f64,
    /// The width over the height of the picture that must stay in view. A narrower viewport sees more above and below.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub aspect_ratio: Option<f64>,
    /// Nothing nearer than this many metres is drawn.
    pub z_near: f64,
    /// Objects wholly beyond this are culled. Nothing is cut by it: the projection reaches infinity.
    pub z_far: Option<f64>,
}

impl Default for Perspective {
    fn default() -> Self {
        Self { fov_y_degrees: 60.0, aspect_ratio: None, z_near: 0.1, z_far: None }
    }
}

/// The parameters of [`Camera::Orthographic`].
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, Setters)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
#[setters(prefix = "with_", strip_option)]
pub struct Orthographic {
    /// Metres from the top of the picture to the bottom.
    pub height: f64,
    /// As [a perspective camera's](Perspective::aspect_ratio).
    #[serde(skip_serializing_if = "Option::is_none")]
    pub aspect_ratio: Option<f64>,
    /// Nothing nearer than this is drawn. It may be zero or negative.
    pub z_near: f64,
    /// Nothing farther than this is drawn.
    pub z_far: f64,
}

impl Default for Orthographic {
    fn default() -> Self {
        Self { height: 10.0, aspect_ratio: None, z_near: 0.0, z_far: 1000.0 }
    }
}

/// The parameters of [`Camera::Pinhole`], in OpenCV's convention: pixels, x right, y down, and
/// (0, 0) at the centre of the top left pixel.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, Setters)]
#[serde(from = "PinholeFields")]
#[non_exhaustive]
#[setters(prefix = "with_", strip_option)]
pub struct Pinhole {
    /// The horizontal focal length.
    pub fx: f64,
    /// The vertical focal length.
    pub fy: f64,
    /// The principal point's column.
    pub cx: f64,
    /// The principal point's row.
    pub cy: f64,
    /// The calibrated picture's width and height. A viewport of another size shows all of that picture, scaled evenly
    /// and centred. `[0, 0]` means that the size is unknown: the other values are then in the viewport's own pixels.
    pub size: [u32; 2],
    /// Nothing nearer than this many metres is drawn.
    pub z_near: f64,
    /// Objects wholly beyond this are culled.
    pub z_far: Option<f64>,
}

impl Pinhole {
    /// Whether the size of the calibrated picture is known.
    pub fn has_size(&self) -> bool {
        self.size != [0, 0]
    }
}

impl Default for Pinhole {
    fn default() -> Self {
        Self { fx: 500.0, fy: 500.0, cx: 319.5, cy: 239.5, size: [640, 480], z_near: 0.1, z_far: None }
    }
}

/// A pinhole as it is read. The default size belongs to the default principal point, and says nothing about another.
#[derive(Default, Deserialize)]
#[serde(rename = "Pinhole", default, deny_unknown_fields)]
struct PinholeFields {
    #[serde(deserialize_with = "given")]
    fx: Option<f64>,
    #[serde(deserialize_with = "given")]
    fy: Option<f64>,
    #[serde(deserialize_with = "given")]
    cx: Option<f64>,
    #[serde(deserialize_with = "given")]
    cy: Option<f64>,
    #[serde(deserialize_with = "given")]
    size: Option<[u32; 2]>,
    #[serde(deserialize_with = "given")]
    z_near: Option<f64>,
    z_far: Option<f64>,
}

fn given<'de, D: Deserializer<'de>, T: Deserialize<'de>>(deserializer: D) -> Result<Option<T>, D::Error> {
    T::deserialize(deserializer).map(Some)
}

impl From<PinholeFields> for Pinhole {
    fn from(fields: PinholeFields) -> Self {
        let default = Self::default();
        let has_principal_point = fields.cx.is_some() || fields.cy.is_some();
        Self {
            fx: fields.fx.unwrap_or(default.fx),
            fy: fields.fy.unwrap_or(default.fy),
            cx: fields.cx.unwrap_or(default.cx),
            cy: fields.cy.unwrap_or(default.cy),
            size: fields.size.unwrap_or(if has_principal_point { [0, 0] } else { default.size }),
            z_near: fields.z_near.unwrap_or(default.z_near),
            z_far: fields.z_far,
        }
    }
}
