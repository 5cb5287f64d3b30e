//! Cascaded shadow maps (CSM): fits a sun's shadow maps to slices of a view, with stable texels.
//!
//! The texel size comes from the bounding sphere of the cascade's frustum slice, so it does not change as the camera
//! rotates. The texels are also snapped to a grid that is fixed in the world. Together these keep shadow edges from
//! shimmering. Only the rectangle where the slice overlaps the scene's bounds is stored and drawn.
//!
//! A low sun stretches each texel far over the ground, and an edge's steps with it. That rectangle is then low, so the rows
//! that it leaves unused make the texels less tall.

use crate::{
    assets::Bounds,
    render::{
        frame_view::FrameView, gpu, passes::raster_view::RasterView, projection::ViewProjection, scene::GpuScene,
    },
    settings::ShadowSettings,
    snapshot::{Layers, Transform},
};
use glam::{DAffine3, DMat3, DVec2, DVec3, DVec4, I64Vec2};
use std::ops::Range;

/// Without a shadow distance, the cascades that the settings give end here, and more are added as the view needs them.
const NEAR_CASCADES_END: f64 = 150.0;
const MAX_CASCADES: i32 = 30;
/// A texel is at most this many times as wide as it is tall.
const MAX_TEXEL_ASPECT: f64 = 16.0;
/// The margin around the receivers, in texels, for the shadow filter and its offsets.
const BORDER: f64 = 4.0;

/// The view depth at which each of a view's cascades ends.
pub(super) fn cascade_ends(scene: &GpuScene, view: &FrameView) -> impl Iterator<Item = f64> + Clone + use<> {
    let settings = view.settings().shadows;
    let growth = f64::from(gpu::CASCADE_GROWTH);
    let given = settings.cascades as i32;
    let is_limited = settings.distance < ShadowSettings::UNLIMITED;
    let given_end = if is_limited { settings.distance } else { NEAR_CASCADES_END };
    let mut count = given;
    if !is_limited && !scene.bounds().is_empty() {
        let projection = &view.projection;
        let bounds = scene.bounds();
        let forward = projection.forward();
        let farthest = (bounds.center() - projection.origin).dot(forward) + bounds.size().dot(forward.abs()) / 2.0;
        // Shadows in fog reach beyond the scene.
        let reach = if view.settings().fog { farthest.max(0.0) + bounds.size().length() } else { farthest };
        let unfaded_end = given_end * (1.0 - f64::from(gpu::CASCADE_BLEND));
        count += (reach.min(projection.far) / unfaded_end).max(1.0).log(growth).ceil().min(MAX_CASCADES.into()) as i32;
    }
    (1..=count.min(MAX_CASCADES)).map(move |number| given_end * growth.powi(number - given))
}

/// The texels and depths of a cascade, which are fixed in the world. Maps on the same grid agree wherever they overlap.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct TexelGrid {
    to_light: DMat3,
    anchor: DVec3,
    texel: DVec2,
    /// How far towards the sun from the anchor a depth is 0.
    depth_origin: f64,
}

impl TexelGrid {
    /// The first and the last texel that a box in the world may cover.
    pub fn texels_under(&self, bounds: Bounds) -> [I64Vec2; 2] {
        let center = (self.to_light * (bounds.center() - self.anchor)).truncate();
        // One more texel allows for snapping and rounding.
        let reach = (self.to_light.abs() * bounds.size() / 2.0).truncate() + self.texel;
        [center - reach, center + reach].map(|corner| (corner / self.texel).floor().as_i64vec2())
    }
}

pub(super) struct Cascade {
    pub view: RasterView,
    pub grid: TexelGrid,
    /// Where its first texel is on the grid.
    pub corner: I64Vec2,
}

pub(super) struct CascadeFit<'a> {
    pub projection: &'a ViewProjection,
    pub layers: Layers,
    /// The bounds of all surfaces.
    pub scene: Bounds,
    /// The axis that the scene's widest surface faces along.
    pub ground_normal: DVec3,
    /// Whether the air receives shadows too.
    pub has_fog: bool,
    /// A fixed world position that the texel grid is aligned to.
    pub anchor: DVec3,
    /// The slot of the ground, if it can shade nothing in view.
    pub skipped_slot: Option<u32>,
}

impl CascadeFit<'_> {
    /// The light-space axes of a sun's shadow maps: right, up, and towards the sun.
    pub fn axes(&self, light_direction: DVec3) -> DMat3 {
        DMat3::from_quat(Transform::IDENTITY.looking_at(light_direction, self.ground_normal).rotation)
    }

    /// The map for a range of view depths, or `None` if nothing there can be in shadow. `axes` are those of [`Self::axes`].
    ///
    /// With a `tile` size, the map is widened to whole tiles of its grid, and its depths start at a coarse step. It then stays
    /// the same while the camera moves a little, but may be up to two tiles larger than `max_size`.
    pub fn fit(&self, axes: DMat3, depths: Range<f64>, max_size: u32, tile: Option<u32>) -> Option<Cascade> {
        let to_light = axes.transpose();
        let origin = self.projection.origin;
        let faces = [depths.start, depths.end].map(|depth| self.projection.relative_corners(depth));
        let usable_texels = f64::from(max_size) - 2.0 * BORDER - 2.0;
        // Rounding to f32 drops the noise that the camera's rotation leaves in the last bits.
        let width = f64::from((2.0 * enclosing_radius(faces) / usable_texels) as f32);
        let receivers = self.receivers(to_light, faces.as_flattened(), width);
        if depths.is_empty() || receivers.is_empty() {
            return None;
        }
        let stretch = axes.z_axis.dot(self.ground_normal).abs().recip();
        let room = usable_texels * width / receivers.size().y;
        let aspect = stretch.min(room).clamp(1.0, MAX_TEXEL_ASPECT).log2().floor().exp2();
        let texel = DVec2::new(width, width / aspect);

        // Snapping needs only the camera's position within a texel, so the large distance from the anchor never leaves
        // f64.
        let eye = to_light * (origin - self.anchor);
        let from_anchor = eye.truncate() / texel;
        let phase = from_anchor.fract_gl();
        let first = (receivers.min.truncate() / texel + phase).floor() - BORDER;
        let last = (receivers.max.truncate() / texel + phase).ceil() + BORDER;
        // A receiver's offset along its normal is in widths of a texel.
        let extra_rows =
            ((aspect - 1.0) * BORDER).min((f64::from(max_size) - (last.y - first.y)) / 2.0).floor().max(0.0);
        let mut first = first - DVec2::Y * extra_rows;
        let mut last = (last + DVec2::Y * extra_rows).min(first + f64::from(max_size));
        let mut eye_depth = width * BORDER - receivers.min.z;
        let mut depth_origin = eye.z - eye_depth;
        let eye_texel = from_anchor.floor();
        if let Some(tile) = tile.map(f64::from) {
            first -= (eye_texel + first).rem_euclid(DVec2::splat(tile));
            last = first + ((last - first) / tile).ceil() * tile;
            let depth_step = width * f64::from(max_size) / 2.0;
            depth_origin = (depth_origin / depth_step).floor() * depth_step;
            eye_depth = eye.z - depth_origin;
        }
        let size = (last - first).as_uvec2();
        let shift = phase - (first + last) / 2.0;
        let corner = (eye_texel + first).as_i64vec2();

        let [right, up, towards_light] = [0, 1, 2].map(|axis| to_light.row(axis));
        let depth = towards_light.extend(eye_depth);
        let view = RasterView {
            origin,
            to_pixels: [(right / texel.x).extend(shift.x), (up / texel.y).extend(shift.y), depth, DVec4::W],
            far_plane: depth,
            forward: -towards_light,
            size,
            rows: 0..size.y,
            layers: self.layers,
            flags: gpu::VIEW_SHADOW | gpu::VIEW_ORTHOGRAPHIC,
            noise_origin: corner.as_ivec2(),
            skipped_slot: self.skipped_slot,
        };
        let grid = TexelGrid { to_light, anchor: self.anchor, texel, depth_origin };
        (size.min_element() > 0).then_some(Cascade { view, grid, corner })
    }

    /// The box in light space around all that can be in shadow within a slice, whose corners are relative to the camera.
    fn receivers(&self, to_light: DMat3, corners: &[DVec3], margin: f64) -> Bounds {
        let origin = self.projection.origin;
        let scene = Bounds { min: self.scene.min - origin - margin, max: self.scene.max - origin + margin };
        let slice = corners.iter().fold(Bounds::EMPTY, |all, &corner| all.including(corner));
        let slice_in_light = corners.iter().fold(Bounds::EMPTY, |all, &corner| all.including(to_light * corner));
        let surfaces = if self.has_fog { scene } else { slice.intersection(scene) };
        let mut receivers = surfaces.transformed(&DAffine3::from_mat3(to_light));
        if self.has_fog {
            receivers.min.z = f64::NEG_INFINITY;
        }
        receivers.intersection(slice_in_light)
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
