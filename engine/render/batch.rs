//! Gathers views that can be drawn together, and describes them to the shaders.

use super::{
    Overlay, Rect, ViewProjection,
    cascades::CascadeFit,
    gpu,
    raster_view::RasterView,
    readback::Readback,
    scene::{GpuScene, Need},
    scratch::Pages,
    view::ViewImages,
};
use crate::{
    Error, Result,
    settings::{Background, EffectiveRenderStack, RenderViewSettings, ToneMap},
    snapshot::{DirectionalLight, Placed, Snapshot},
    vulkan::{DeviceInfo, Image},
};
use bytemuck::Zeroable;
use glam::{DVec2, DVec3, DVec4, UVec2, Vec2, Vec3};
use std::ops::Range;

/// Further suns give light without shadows.
const MOST_SHADOWED_SUNS: usize = 4;
pub(super) const PEEL_BYTES: u64 = size_of::<gpu::Peel>() as u64;
const _: () = assert!(EffectiveRenderStack::MAX_CASCADES == gpu::MAX_CASCADES);

/// Refuses one view what would otherwise fail its whole batch, or keep the GPU busy for minutes.
pub(super) fn check_lights(stack: &EffectiveRenderStack, snapshot: &Snapshot, device: &DeviceInfo) -> Result<()> {
    const MOST_SUNS: u64 = 256;
    let (suns, widest) =
        (snapshot.0.surroundings.suns.len() as u64, (device.capabilities.max_buffer_bytes / 4).isqrt());
    Error::check_limit("the scene", suns, "directional lights", MOST_SUNS)?;
    let size = if suns > 0 && stack.settings.shadows.cascades > 0 { stack.settings.shadows.size } else { 0 };
    Error::check_limit("the shadow size", size.into(), "texels across a cascade on this device", widest)
}

/// A view that is ready to draw in this frame.
pub(super) struct ReadyView<'a> {
    pub projection: ViewProjection,
    pub stack: EffectiveRenderStack,
    pub settings: &'a RenderViewSettings,
    pub viewport: Rect,
    /// The part of the viewport inside the scissor and the target.
    pub visible: Rect,
    pub images: &'a ViewImages,
    pub overlay: &'a Overlay,
    pub readbacks: &'a [Readback],
}

impl ReadyView<'_> {
    fn suns<'s>(&self, scene: &'s GpuScene) -> impl Iterator<Item = &'s Placed<DirectionalLight>> + use<'s> {
        scene.snapshot().0.surroundings.suns(self.stack.layers)
    }

    fn exposure_scale(&self) -> f32 {
        let ev100 = if let crate::Exposure::Ev100(ev100) = self.stack.settings.exposure { ev100 } else { 5.0 };
        1.0 / (1.2 * ev100.exp2())
    }

    fn cascade_bytes(&self) -> u64 {
        u64::from(self.stack.settings.shadows.size).pow(2) * 4
    }
}

/// Some rows of a view: all of them, unless it is too large for one buffer.
pub(super) struct Band<'a> {
    pub view: &'a ReadyView<'a>,
    pub rows: Range<u32>,
}

impl Band<'_> {
    pub fn size(&self) -> UVec2 {
        UVec2::new(self.view.viewport.width, self.rows.len() as u32)
    }

    pub fn tile_count(&self) -> u32 {
        self.size().map(|pixels| pixels.div_ceil(gpu::TILE)).element_product()
    }

    /// Whether the view's picture is whole once this band is drawn.
    pub fn is_last(&self) -> bool {
        self.rows.end == self.view.viewport.height
    }

    fn most_bytes(&self, scene: &GpuScene) -> u64 {
        let shadowed = self.view.suns(scene).filter(|sun| sun.value.casts_shadows).take(MOST_SHADOWED_SUNS).count();
        let shadows =
            shadowed as u64 * u64::from(self.view.stack.settings.shadows.cascades) * self.view.cascade_bytes();
        self.size().as_u64vec2().element_product() * 8 + shadows + self.peel_bytes(scene)
    }

    fn peel_bytes(&self, scene: &GpuScene) -> u64 {
        self.size().as_u64vec2().element_product() * PEEL_BYTES * u64::from(scene.needs(Need::Translucent))
    }
}

#[derive(Clone, Copy)]
pub(super) struct BatchLimits {
    pub bytes: u64,
    pub band_pixels: u32,
    /// The same, in a scene with translucent surfaces.
    pub peeled_band_pixels: u32,
}

/// Cuts views, in their order, into runs that fit the scratch memory and in which none overlaps another.
pub(super) fn split<'a>(views: &'a [ReadyView<'a>], scene: &GpuScene, limits: BatchLimits) -> Vec<Vec<Band<'a>>> {
    /// With all their cascades, this many still fit one dispatch.
    const MOST_BANDS: usize = 1024;
    let (mut batches, mut bytes) = (Vec::<Vec<Band<'a>>>::new(), 0);
    let band_pixels = if scene.needs(Need::Translucent) { limits.peeled_band_pixels } else { limits.band_pixels };
    for view in views {
        let (height, rows) = (view.viewport.height, (band_pixels / view.viewport.width).max(1));
        for first in (0..height).step_by(rows as usize) {
            let band = Band { view, rows: first..height.min(first + rows) };
            let needed = band.most_bytes(scene);
            let overlaps = |other: &Band<'_>| !other.view.visible.intersection(view.visible).is_empty();
            let has_room =
                |batch: &&mut Vec<_>| batch.len() < MOST_BANDS && bytes + needed <= limits.bytes && first == 0;
            if let Some(batch) = batches.last_mut().filter(has_room).filter(|batch| !batch.iter().any(overlaps)) {
                batch.push(band);
                bytes += needed;
            } else {
                batches.push(vec![band]);
                bytes = needed;
            }
        }
    }
    batches
}

/// What the shaders need to know of a batch's bands. `views` is in the order of the bands.
#[derive(Default)]
pub(super) struct Batch {
    pub raster_views: Vec<gpu::RasterView>,
    pub views: Vec<gpu::View>,
    pub suns: Vec<gpu::Sun>,
    pub tile_count: u32,
    /// The greatest width and height among the raster views.
    pub extent: UVec2,
}

impl Batch {
    /// Each raster view's `storage` and `peel_storage` are left as the numbers of their pages.
    pub fn describe(bands: &[Band<'_>], scene: &GpuScene, pages: &mut Pages, peels: &mut Pages) -> Self {
        pages.reset();
        peels.reset();
        let mut batch = Self::default();
        for band in bands {
            let projection = fit_depth_range(band.view.projection, scene);
            let camera = camera_view(band, &projection);
            let raster_view = batch.add_raster_view(&camera, camera.bytes(), scene, pages);
            if let bytes @ 1.. = band.peel_bytes(scene) {
                let ((page, offset), camera) =
                    (peels.place(bytes, bytes), &mut batch.raster_views[raster_view as usize]);
                (camera.peel_storage, camera.first_peel) = (page as u32, (offset / PEEL_BYTES) as u32);
            }
            let first_sun = batch.suns.len() as u32;
            batch.add_suns(band.view, scene, pages);
            let sun_count = batch.suns.len() as u32 - first_sun;
            let view = describe_view(band.view, &projection, scene);
            batch.views.push(gpu::View { raster_view, first_tile: batch.tile_count, first_sun, sun_count, ..view });
            batch.tile_count += band.tile_count();
        }
        batch
    }

    fn add_raster_view(&mut self, view: &RasterView, most_bytes: u64, scene: &GpuScene, pages: &mut Pages) -> u32 {
        let (page, offset) = pages.place(view.bytes(), most_bytes);
        let (storage, first_texel) = (page as u32, (offset / view.texel_bytes()) as u32);
        self.extent = self.extent.max(view.size);
        self.raster_views.push(gpu::RasterView { storage, first_texel, ..view.encode(scene.grid()) });
        self.raster_views.len() as u32 - 1
    }

    fn add_suns(&mut self, view: &ReadyView<'_>, scene: &GpuScene, pages: &mut Pages) {
        let fit = CascadeFit {
            projection: &view.projection,
            settings: view.stack.settings.shadows,
            layers: view.settings.layers,
            scene: scene.bounds(),
            landmark: scene.snapshot().0.landmarks.nearest(view.projection.origin),
        };
        let mut shadowed = 0;
        for Placed { value: light, pose, .. } in view.suns(scene) {
            let direction = &pose.forward();
            let illuminance = light.color.to_light(light.illuminance) * view.exposure_scale();
            let mut sun = gpu::Sun { to_light: -direction.as_vec3(), illuminance, ..Zeroable::zeroed() };
            shadowed += usize::from(light.casts_shadows);
            if light.casts_shadows && shadowed <= MOST_SHADOWED_SUNS {
                sun.cascade_count = view.stack.settings.shadows.cascades;
                for (index, cascade) in fit.cascades(*direction).enumerate() {
                    sun.cascade_ends[index] = cascade.end as f32;
                    sun.cascade_views[index] = match &cascade.view {
                        Some(raster) => self.add_raster_view(raster, view.cascade_bytes(), scene, pages),
                        None => {
                            // Its room is still kept, so that memory does not change as the camera turns.
                            pages.place(0, view.cascade_bytes());
                            gpu::NONE
                        }
                    };
                }
            }
            self.suns.push(sun);
        }
    }
}

/// Parallel depth is linear, so a far plane well beyond the scene would only cost precision.
fn fit_depth_range(mut projection: ViewProjection, scene: &GpuScene) -> ViewProjection {
    let (bounds, forward) = (scene.bounds(), projection.forward());
    if projection.is_parallel && !bounds.is_empty() {
        let farthest = (bounds.center() - projection.origin).dot(forward) + bounds.size().dot(forward.abs()) / 2.0;
        // A power of two, so that depths do not change with every small move of the scene.
        let range = (farthest - projection.near).max(1e-6).log2().ceil().exp2() * 2.0;
        projection.far = projection.far.min(projection.near + range);
    }
    projection
}

fn camera_view(band: &Band<'_>, projection: &ViewProjection) -> RasterView {
    let (to_clip, half) = (projection.relative_to_clip(), projection.size.as_dvec2() / 2.0);
    let forward = projection.forward();
    RasterView {
        origin: projection.origin,
        to_pixels: [to_clip.row(0) * half.x, to_clip.row(1) * half.y, to_clip.row(2), to_clip.row(3)],
        far_plane: if projection.far.is_finite() { (-forward).extend(projection.far) } else { DVec4::W },
        forward,
        size: projection.size,
        rows: band.rows.clone(),
        layers: band.view.settings.layers,
        flags: if projection.is_parallel { gpu::VIEW_ORTHOGRAPHIC } else { 0 },
    }
}

/// All but its places in the batch's lists.
fn describe_view(view: &ReadyView<'_>, projection: &ViewProjection, scene: &GpuScene) -> gpu::View {
    let ray = |pixel| (projection.relative_point(pixel, 0.0), projection.relative_point(pixel, 1.0));
    let [origins, directions] = {
        let rays = [DVec2::ZERO, DVec2::X, DVec2::Y].map(ray);
        let steps = |[at, right, below]: [DVec3; 3]| [at, right - at, below - at].map(|step| step.as_vec3());
        [steps(rays.map(|(start, _)| start)), steps(rays.map(|(start, ahead)| ahead - start))]
    };
    let (near, far, exposure) = (projection.near as f32, projection.far as f32, view.exposure_scale());
    let ambients = scene
        .snapshot()
        .0
        .surroundings
        .ambients
        .values()
        .map(|placed| &placed.value)
        .filter(|lighting| lighting.layers.intersects(view.settings.layers));
    let background = match view.stack.settings.background {
        Background::Target | Background::Sky => None,
        Background::Color(color) => Some(color.to_stored()),
    };
    gpu::View {
        origin: origins[0],
        origin_dx: origins[1],
        origin_dy: origins[2],
        direction: directions[0],
        direction_dx: directions[1],
        direction_dy: directions[2],
        depth_to_metres: if projection.is_parallel { Vec2::new(far, near - far) } else { Vec2::new(near, 0.0) },
        ambient: ambients.map(|lighting| lighting.color.to_light(lighting.intensity)).sum::<Vec3>() * exposure,
        exposure,
        radiance_image: view.images.radiance.storage_index(),
        backdrop: view.images.backdrop.as_ref().map_or(gpu::NONE, Image::texture_index),
        tone_map: match view.stack.settings.tone_map {
            ToneMap::Neutral | ToneMap::Agx | ToneMap::Aces => gpu::TONE_MAP_NEUTRAL,
            ToneMap::None => gpu::TONE_MAP_NONE,
        },
        has_background: background.is_some().into(),
        background: background.unwrap_or_default().into(),
        corner: view.viewport.corner(),
        visible_min: view.visible.corner(),
        visible_max: view.visible.corner() + view.visible.size().as_ivec2(),
        ..Zeroable::zeroed()
    }
}
