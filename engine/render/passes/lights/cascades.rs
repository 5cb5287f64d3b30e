//! Cascaded shadow maps (CSM): fits a sun's shadow maps to slices of a view, with stable texels.
//!
//! The texel size comes from the bounding sphere of the cascade's frustum slice, so it does not change as the camera
//! rotates. The texels are also snapped to a grid that is fixed in the world. Together these keep shadow edges from
//! shimmering. Only the rectangle where the slice overlaps the scene's bounds is stored and drawn.

use crate::{
    assets::Bounds,
    render::{gpu, passes::raster_view::RasterView, projection::ViewProjection},
    settings::ShadowSettings,
    snapshot::{Layers, Transform},
};
use glam::{DAffine3, DMat3, DVec3, DVec4, UVec2};

/// The margin around the receivers, in texels, for the shadow filter and its offsets.
const BORDER: f64 = 4.0;

pub(super) struct Cascade {
    /// The view depth at which it ends.
    pub end: f64,
    /// `None` if the slice does not overlap the scene.
    pub view: Option<RasterView>,
}

pub(super) struct CascadeFit<'a> {
    pub projection: &'a ViewProjection,
    pub settings: ShadowSettings,
    pub layers: Layers,
    /// The bounds of all shadow receivers.
    pub scene: Bounds,
    /// A fixed world position that the texel grid is aligned to.
    pub anchor: DVec3,
}

/// The light-space axes of a sun's shadow maps: right, up, and towards the sun.
pub(super) fn map_axes(light_direction: DVec3) -> DMat3 {
    DMat3::from_quat(Transform::IDENTITY.looking_at(light_direction, DVec3::Y).rotation)
}

impl CascadeFit<'_> {
    /// `axes` are those of [`map_axes`].
    pub fn cascades(&self, axes: DMat3) -> impl Iterator<Item = Cascade> {
        let to_light = axes.transpose();
        let count = self.settings.cascades as i32;
        let mut start = self.projection.near;
        (1..=count).map(move |number| {
            let end = self.settings.distance * f64::from(gpu::CASCADE_GROWTH).powi(number - count);
            let view = (end > start).then(|| self.fit(to_light, start, end)).flatten();
            start = start.max(end * (1.0 - f64::from(gpu::CASCADE_BLEND)));
            Cascade { end, view }
        })
    }

    fn fit(&self, to_light: DMat3, start: f64, end: f64) -> Option<RasterView> {
        let origin = self.projection.origin;
        let faces = [start, end].map(|depth| self.projection.relative_corners(depth));
        let texel = 2.0 * enclosing_radius(faces) / (f64::from(self.settings.size) - 2.0 * BORDER - 2.0);

        let corners = faces.as_flattened();
        let slice = corners.iter().fold(Bounds::EMPTY, |all, &corner| all.including(corner));
        let scene = Bounds { min: self.scene.min - origin - texel, max: self.scene.max - origin + texel };
        let slice_in_light = corners.iter().fold(Bounds::EMPTY, |all, &corner| all.including(to_light * corner));
        let receivers =
            slice.intersection(scene).transformed(&DAffine3::from_mat3(to_light)).intersection(slice_in_light);
        if receivers.is_empty() {
            return None;
        }

        // Snapping needs only the camera's position within a texel, so the large distance from the anchor never leaves
        // f64.
        let phase = ((to_light * (origin - self.anchor)).truncate() / texel).fract_gl();
        let first = (receivers.min.truncate() / texel + phase).floor() - BORDER;
        let last = (receivers.max.truncate() / texel + phase).ceil() + BORDER;
        let size = (last - first).as_uvec2().min(UVec2::splat(self.settings.size));
        let shift = phase - (first + last) / 2.0;
        let [right, up, towards_light] = [0, 1, 2].map(|axis| to_light.row(axis));
        let depth = towards_light.extend(texel * BORDER - receivers.min.z);
        Some(RasterView {
            origin,
            to_pixels: [(right / texel).extend(shift.x), (up / texel).extend(shift.y), depth, DVec4::W],
            far_plane: depth,
            forward: -towards_light,
            size,
            rows: 0..size.y,
            layers: self.layers,
            flags: gpu::VIEW_SHADOW | gpu::VIEW_ORTHOGRAPHIC,
        })
        .filter(|_| size.min_element() > 0)
    }
}

/// The radius of the smallest sphere that encloses a frustum slice and is centred on the line through the centres of
/// its near and far faces.
fn enclosing_radius(faces: [[DVec3; 4]; 2]) -> f64 {
    let [near_center, far_center] = faces.map(|face| face.iter().sum::<DVec3>() / 4.0);
    let max_distance_squared =
        |face: &[DVec3], from: DVec3| face.iter().map(|corner| corner.distance_squared(from)).fold(0.0, f64::max);
    let widening = max_distance_squared(&faces[1], far_center) - max_distance_squared(&faces[0], near_center);
    let along = (0.5 + widening / (2.0 * near_center.distance_squared(far_center))).min(1.0);
    max_distance_squared(faces.as_flattened(), near_center.lerp(far_center, along)).sqrt()
}
