//! A raster view: the projection and frustum of a camera or shadow map, as culling and rasterisation need them.

use crate::{
    assets::Bounds,
    render::{gpu, projection::ViewProjection, scene::SceneCopy},
    snapshot::Layers,
};
use bytemuck::Zeroable;
use glam::{DVec2, DVec3, DVec4, IVec2, UVec2, Vec2};
use std::ops::Range;

const NO_TABLE: gpu::Table = gpu::Table { storage: 0, first: gpu::NONE };

pub(super) struct RasterView {
    /// The world position that all other positions here are relative to.
    pub origin: DVec3,
    /// The rows of the projection matrix. After the divide by w, x and y are in pixels from the centre, and z is depth.
    pub to_pixels: [DVec4; 4],
    /// Instances that are entirely on the negative side of this plane are culled.
    pub far_plane: DVec4,
    pub forward: DVec3,
    pub size: UVec2,
    /// The range of pixel rows to rasterise.
    pub rows: Range<u32>,
    pub layers: Layers,
    pub flags: u32,
    /// The place of its first pixel on a grid that is fixed in the world, if there is one.
    pub noise_origin: IVec2,
    /// The slot of an object that it leaves out.
    pub skipped_slot: Option<u32>,
}

impl RasterView {
    pub fn of_camera(projection: &ViewProjection, rows: Range<u32>, layers: Layers) -> Self {
        let to_clip = projection.relative_to_clip();
        let half = projection.size.as_dvec2() / 2.0;
        let forward = projection.forward();
        Self {
            origin: projection.origin,
            to_pixels: [to_clip.row(0) * half.x, to_clip.row(1) * half.y, to_clip.row(2), to_clip.row(3)],
            far_plane: if projection.far.is_finite() { (-forward).extend(projection.far) } else { DVec4::W },
            forward,
            size: projection.size,
            rows,
            layers,
            flags: if projection.is_parallel { gpu::VIEW_ORTHOGRAPHIC } else { 0 },
            noise_origin: IVec2::ZERO,
            skipped_slot: None,
        }
    }

    /// The same view of positions that are relative to another point of its lens.
    pub fn with_origin(self, origin: DVec3) -> Self {
        let shift = (origin - self.origin).extend(1.0);
        let flags = self.flags | if origin == self.origin { 0 } else { gpu::VIEW_HAS_LENS };
        Self { origin, to_pixels: self.to_pixels.map(|row| row.with_w(row.dot(shift))), flags, ..self }
    }

    /// The frustum planes, facing inwards and relative to the origin. The last is the far plane.
    pub fn planes(&self) -> [DVec4; gpu::PLANE_COUNT as usize] {
        let [x, y, depth, w] = self.to_pixels;
        // A margin of one pixel on each side allows for jitter, vertex snapping and rounding.
        let half = self.size.as_dvec2() / 2.0;
        let top = f64::from(self.rows.start) - half.y - 1.0;
        let bottom = f64::from(self.rows.end) - half.y + 1.0;
        let near = if self.flags == gpu::VIEW_SHADOW | gpu::VIEW_ORTHOGRAPHIC { DVec4::W } else { w - depth };
        let normalized = |plane: DVec4| Some(plane / plane.truncate().length()).filter(|plane| plane.is_finite());
        [w * (half.x + 1.0) + x, w * (half.x + 1.0) - x, y - w * top, w * bottom - y, near, self.far_plane]
            .map(|plane| normalized(plane).unwrap_or(DVec4::W))
    }

    /// Whether any of these boxes in the world may reach into its frustum.
    pub fn sees_any(&self, boxes: &[Bounds]) -> bool {
        if boxes.is_empty() {
            return false;
        }
        let planes = self.planes();
        boxes.iter().any(|bounds| {
            let center = (bounds.center() - self.origin).extend(1.0);
            planes.iter().all(|plane| plane.dot(center) + plane.truncate().abs().dot(bounds.size()) / 2.0 >= 0.0)
        })
    }

    /// The rows of the clip matrix that shaders use, for positions relative to `origin` instead of the view's own.
    pub fn to_clip_from(&self, origin: DVec3) -> [[f32; 4]; 4] {
        let [x, y, depth, w] = self.to_pixels;
        let unit = f64::from(gpu::CLIP_UNIT);
        let shift = (origin - self.origin).extend(1.0);
        [x / unit, y / unit, depth, w].map(|row| row.with_w(row.dot(shift)).as_vec4().into())
    }

    /// The maximum projected length of one metre at w = 1, in pixels. It occurs in a corner of the view, for a step
    /// towards that corner.
    fn pixels_per_metre(&self) -> f64 {
        let [x, y, _, w] = self.to_pixels.map(DVec4::truncate);
        let half = self.size.as_dvec2() / 2.0;
        // Separate the focal lengths from the shift of an off-centre projection.
        let focal = [x, y].map(|row| (row - w * row.dot(w)).length());
        let shift = [x, y].map(|row| row.dot(w).abs());
        let slope = (half + DVec2::from(shift)) / DVec2::from(focal) * w.length();
        focal[0].max(focal[1]) * slope.extend(1.0).length()
    }

    /// Encodes the view for the GPU, except for its storage locations. `detail_error` is the LOD error threshold, in
    /// pixels.
    pub fn encode(&self, scene: SceneCopy, detail_error: f32) -> gpu::RasterView {
        let (cell, offset) = scene.grid().locate(self.origin);
        gpu::RasterView {
            to_clip: self.to_clip_from(self.origin),
            planes: self.planes().map(|plane| plane.as_vec4().into()),
            cell,
            offset,
            flags: self.flags,
            layers: self.layers.0,
            forward: self.forward.as_vec3(),
            first_row: self.rows.start as i32,
            end_row: self.rows.end as i32,
            size: self.size.as_ivec2(),
            pitch: self.size.x as i32,
            stale_tiles: NO_TABLE,
            lod_tolerance: (f64::from(detail_error) / self.pixels_per_metre()) as f32,
            hzb: gpu::NONE,
            previous_hzb: gpu::NONE,
            texel: Vec2::from([0, 1].map(|axis| self.to_pixels[axis].truncate().length_recip() as f32)),
            noise_origin: self.noise_origin,
            skipped_slot: self.skipped_slot.unwrap_or(gpu::NONE),
            first_chunk: scene.first_chunk,
            first_light: scene.first_light,
            absorption: NO_TABLE,
            nearest_absorber: NO_TABLE,
            farthest_absorber: NO_TABLE,
            ..Zeroable::zeroed()
        }
    }
}
