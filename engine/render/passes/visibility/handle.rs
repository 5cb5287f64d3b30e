//! The handle to a batch's visibility buffers, and the tables that describe its cameras to the shaders.

use super::{attachments::Attachments, hzb::Hzbs, rounds::ViewDemand};
use crate::{
    Result,
    render::{
        gpu,
        graph::{BoundTable, Graph, Pass, Resource, ViewBuffers},
        passes::{
            lights::ShadowMaps,
            raster_view::RasterView,
            split::Split,
            view_batch::{Band, ViewBatch},
        },
        projection::ViewProjection,
        scene::{GpuScene, SceneSet},
    },
    settings::Background,
    snapshot::Layers,
    vulkan::Access,
};
use glam::{DVec2, DVec3, IVec2, UVec2, Vec2, Vec3};

/// The mean of samples all over a pixel filters textures too, so each sample can be sharper.
const JITTERED_FOOTPRINT: f32 = 0.6;

/// A triangle id and a depth for each pixel. They mean nothing without the scene and the cameras, so a pass that declares
/// this handle gets those too.
pub(in crate::render::passes) struct Visibility<'a> {
    pub(super) buffers: ViewBuffers,
    pub(super) hzbs: Hzbs,
    pub attachments: Attachments,
    pub(super) split: Split,
    pub(super) has_sections: bool,
    pub(super) demand: ViewDemand,
    /// The greatest width and height among the cameras.
    pub(super) extent: UVec2,
    scenes: &'a SceneSet<'a>,
    cameras: BoundTable,
    /// The cameras in the order of the bands, and then the shadow maps.
    raster_views: BoundTable,
}

impl<'a> Visibility<'a> {
    /// Its contents are undefined.
    pub fn new(graph: &mut Graph, batch: &ViewBatch<'a>, shadow_maps: &ShadowMaps) -> Result<Self> {
        let pixel_counts = batch.rows(|band| band.rasterized.pixel_count());
        let buffers = graph.transient_view_buffers::<u64>("visibility buffers", &batch.views, pixel_counts)?;
        let hzbs = Hzbs::advance(graph.config(), batch)?;

        let mut cameras = Vec::with_capacity(batch.bands.len());
        let mut raster_views = Vec::with_capacity(batch.bands.len() + shadow_maps.views.len());
        for (index, band) in batch.bands.iter().enumerate() {
            let scene = batch.scenes.of(band.view);
            // The bounds of a posed world are not known here.
            let mut projection =
                band.view.world.map_or_else(|| fit_depth_range(band.view.projection, &scene), |_| band.view.projection);
            projection.principal -= band.subframe.jitter;
            let origin = projection.origin;
            let lens = band.view.settings().depth_of_field;
            if !projection.is_parallel && band.view.world.is_none() {
                projection = projection
                    .through_lens(band.subframe.lens * f64::from(lens.aperture) / 2.0, lens.focus_distance.into());
            }
            cameras.push(describe_camera(band, &projection, origin));

            let raster_view =
                RasterView::of_camera(&projection, band.rasterized.rows.clone(), band.view.stack.effective.layers)
                    .with_origin(origin);
            let mut encoded = raster_view.encode(scene, band.view.stack.detail_error);
            let texels = buffers.locate(band.view);
            encoded.storage = texels.storage;
            encoded.first_texel = texels.first;
            if let Some(hzb) = hzbs.get(index) {
                encoded.hzb = hzb.current;
                if let Some((previous_hzb, seen_by)) = hzb.previous {
                    let previous_view = RasterView::of_camera(&fit_depth_range(seen_by, &scene), 0..0, Layers::ALL);
                    encoded.previous_hzb = previous_hzb;
                    encoded.to_previous_clip = previous_view.to_clip_from(origin);
                }
            }
            raster_views.push(encoded);
        }
        raster_views.extend(&shadow_maps.views);
        let mut demand = ViewDemand::default();
        // Among many small shadow maps, the few large views do not decide how many fit a round.
        let map_texels = shadow_maps.slots.iter().map(|slot| u64::from(slot.size).pow(2));
        let pixel_counts = batch.bands.iter().map(|band| band.rasterized.pixel_count()).chain(map_texels);
        let mean_pixels = pixel_counts.clone().sum::<u64>() / pixel_counts.clone().count() as u64;
        let pixels = pixel_counts.max().unwrap_or(0).min(2 * mean_pixels);
        for band in &batch.bands {
            // A shadow map allows less error than its camera.
            demand = demand.including(pixels, band.view.stack.detail_error.min(1.0) / 2.0);
        }
        let split = Split::choose(graph.config(), graph.frame.complete);
        let attachments = Attachments::new(graph, batch, shadow_maps, split, &mut raster_views)?;
        Ok(Self {
            buffers,
            hzbs,
            attachments,
            split,
            has_sections: batch.views.iter().any(|view| !batch.scenes.of(view).snapshot().0.sections.is_empty()),
            demand,
            extent: batch.views.iter().fold(UVec2::ZERO, |extent, view| extent.max(view.size())),
            scenes: batch.scenes,
            cameras: graph.bound_table(gpu::BIND_VIEWS, &cameras, gpu::UNIFORM_VIEWS)?,
            raster_views: graph.bound_table(gpu::BIND_RASTER_VIEWS, &raster_views, gpu::UNIFORM_VIEWS)?,
        })
    }
}

impl Resource for Visibility<'_> {
    type Binding = gpu::ViewBuffer;

    fn declare(&self, pass: &mut Pass<'_, '_>, access: Access) -> gpu::ViewBuffer {
        pass.read(self.scenes);
        pass.read(&self.cameras);
        pass.read(&self.raster_views);
        self.buffers.declare(pass, access)
    }
}

/// Orthographic depth is linear, so a far plane well beyond the scene would only cost precision.
fn fit_depth_range(mut projection: ViewProjection, scene: &GpuScene) -> ViewProjection {
    let bounds = scene.bounds();
    let forward = projection.forward();
    if projection.is_parallel && !bounds.is_empty() {
        let farthest = (bounds.center() - projection.origin).dot(forward) + bounds.size().dot(forward.abs()) / 2.0;
        // A power of two, so that depths do not change with every small move of the scene.
        let range = (farthest - projection.near).max(1e-6).log2().ceil().exp2() * 2.0;
        projection.far = projection.far.min(projection.near + range);
    }
    projection
}

fn describe_camera(band: &Band, projection: &ViewProjection, render_origin: DVec3) -> gpu::View {
    let origin_at = |pixel| projection.relative_point(pixel, 0.0);
    let [origin, origin_dx, origin_dy] = linear_over_pixels(origin_at);
    let [direction, direction_dx, direction_dy] =
        linear_over_pixels(|pixel| projection.relative_point(pixel, 1.0) - origin_at(pixel));
    let near = projection.near as f32;
    let far = projection.far as f32;
    let is_jittered = band.subframe.sample.is_some() && band.view.stack.subframes.is_jittered();
    let sky_flag = if band.view.settings().background == Background::Sky { gpu::VIEW_SHOWS_SKY } else { 0 };
    let traced_flag = if band.is_traced() { gpu::VIEW_IS_TRACED } else { 0 };
    let reference_flag = if band.is_reference() { gpu::VIEW_IS_REFERENCE } else { 0 };
    gpu::View {
        origin: origin + (projection.origin - render_origin).as_vec3(),
        origin_dx,
        origin_dy,
        direction,
        direction_dx,
        direction_dy,
        depth_to_metres: if projection.is_parallel { Vec2::new(far, near - far) } else { Vec2::new(near, 0.0) },
        footprint: if is_jittered { JITTERED_FOOTPRINT } else { 1.0 },
        flags: sky_flag | traced_flag | reference_flag,
        noise: band.subframe.noise,
        mip_dither: band.view.stack.subframes.mip_dither(band.subframe).unwrap_or(0.0),
        rows: IVec2::new(band.shaded.rows.start as i32, band.shaded.rows.end as i32),
        jitter: band.subframe.jitter.as_vec2(),
    }
}

/// A linear function's value at pixel (0, 0), and its steps to the next column and to the next row.
fn linear_over_pixels(value_at: impl Fn(DVec2) -> DVec3) -> [Vec3; 3] {
    let at_corner = value_at(DVec2::ZERO);
    [at_corner, value_at(DVec2::X) - at_corner, value_at(DVec2::Y) - at_corner].map(|value| value.as_vec3())
}
