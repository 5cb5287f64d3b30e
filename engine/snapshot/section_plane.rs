//! A plane that cuts away part of what a view shows.

use crate::{
    Error, Result,
    assets::{Color, Layers},
};
use derive_setters::Setters;
use glam::{DAffine3, DVec3, DVec4};

/// Removes all that lies on one side of it from a [view](crate::RenderView::sections), and caps the closed meshes that it passes
/// through. Shadows, rays, depths, ids and picking follow the cut.
///
/// ```
/// # use farview::{SectionPlane, prelude::*};
/// // Takes the roof off at a height of 2 m.
/// let plan = SectionPlane::new(DVec3::new(0.0, 2.0, 0.0), DVec3::Y).with_cap_color(Color::RED);
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Setters)]
#[non_exhaustive]
#[setters(prefix = "with_", strip_option)]
pub struct SectionPlane {
    /// A point of the plane, in the world.
    pub point: DVec3,
    /// It points to the side that is removed, and may have any length.
    pub normal: DVec3,
    /// The objects that it cuts.
    pub layers: Layers,
    /// Caps are matt in this colour, or else have the material of their objects.
    pub cap_color: Option<Color>,
}

impl SectionPlane {
    /// The most that a view can have.
    pub const MAX_COUNT: usize = 6;

    /// It cuts all objects.
    pub fn new(point: DVec3, normal: DVec3) -> Self {
        Self { point, normal, layers: Layers::ALL, cap_color: None }
    }

    pub(super) fn normalized(self) -> Result<Self> {
        let normal = self.normal.try_normalize().filter(|_| self.point.is_finite());
        let normal = normal.ok_or_else(|| Error::invalid("section plane", "it needs a finite point and a normal"))?;
        Ok(Self { normal, ..self })
    }

    /// Dotted with a point of this frame, the result gives the metres that the point lies on the removed side.
    pub(super) fn in_frame(&self, frame: &DAffine3) -> DVec4 {
        (frame.matrix3.transpose() * self.normal).extend(self.normal.dot(frame.translation - self.point))
    }
}
