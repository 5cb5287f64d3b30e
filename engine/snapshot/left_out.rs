//! Lists the objects that are left out of ray tracing, each with its reason.

use super::{Object, ObjectSource, Snapshot};
use crate::{assets::Topology, settings::EffectiveRenderStack};
use std::fmt;

/// Why rays pass through an object. It displays as a short phrase.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum LeftOut {
    /// It or an ancestor is [`RaytracingExcluded`](crate::RaytracingExcluded).
    Excluded,
    /// Its mesh is of lines or points.
    NotTriangles,
    /// Its transform is not finite, or leaves it no area.
    DegenerateTransform,
}

impl fmt::Display for LeftOut {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Excluded => "excluded from ray tracing",
            Self::NotTriangles => "lines or points",
            Self::DegenerateTransform => "degenerate transform",
        })
    }
}

impl EffectiveRenderStack {
    /// The objects in the view's layers that rays would pass through, and why. Visits each object.
    pub fn left_out_of_ray_tracing(&self, snapshot: &Snapshot) -> Vec<(ObjectSource, LeftOut)> {
        let has_area = |object: &Object| {
            let linear = object.linear.as_dmat3();
            let scale = (linear.x_axis.abs() + linear.y_axis.abs() + linear.z_axis.abs()).max_element();
            // As in top_level.comp.
            (0..3).any(|axis| linear.col(axis).cross(linear.col((axis + 1) % 3)).length() > 1e-12 * scale * scale)
        };
        let reason = |object: &Object| match () {
            () if !object.is_traced => Some(LeftOut::Excluded),
            () if snapshot.0.assets.mesh(object.mesh).topology() != Topology::Triangles => Some(LeftOut::NotTriangles),
            () => (!object.is_finite() || !has_area(object)).then_some(LeftOut::DegenerateTransform),
        };
        let objects = snapshot.objects().filter(|object| object.layers.intersects(self.layers));
        objects.filter_map(|object| Some((object.source, reason(object)?))).collect()
    }
}
