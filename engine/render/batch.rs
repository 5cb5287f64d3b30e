//! Gathers views that can be drawn together.

use super::{
    Overlay, Rect, ViewProjection, gpu,
    pyramids::Pyramids,
    readback::Readback,
    scene::{GpuScene, Need},
    stack::ViewStack,
    takes::Take,
    tracing::ViewTracing,
    view::ViewImages,
};
use crate::{
    Error, Result,
    settings::EffectiveRenderStack,
    snapshot::Snapshot,
    vulkan::{DeviceInfo, Image},
};
use glam::UVec2;
use std::ops::Range;

/// Further suns give light without shadows.
pub(super) const MOST_SHADOWED_SUNS: usize = 4;
pub(super) const PEEL_BYTES: u64 = size_of::<gpu::Peel>() as u64;

/// Refuses one view what would otherwise fail its whole batch, or keep the GPU busy for minutes.
pub(super) fn check_lights(stack: &EffectiveRenderStack, snapshot: &Snapshot, device: &DeviceInfo) -> Result<()> {
    const MOST_SUNS: u64 = 256;
    const MOST_ENVIRONMENTS: u64 = 64;
    const MOST_LAMP_SHADOW_BYTES: u64 = 4 << 30;
    let (around, settings) = (&snapshot.0.surroundings, stack.settings);
    let (suns, widest) = (around.suns.len() as u64, (device.capabilities.max_buffer_bytes / 4).isqrt());
    Error::check_limit("the scene", suns, "directional lights", MOST_SUNS)?;
    Error::check_limit("the scene", around.environments.iter().count() as u64, "environments", MOST_ENVIRONMENTS)?;
    let size = if suns > 0 && settings.shadows.cascades > 0 { settings.shadows.size } else { 0 };
    Error::check_limit("the shadow size", size.into(), "texels across a cascade on this device", widest)?;
    let bytes = lamp_maps(stack, snapshot) * map_bytes(settings.local_shadows.size);
    Error::check_limit("the budget for local shadows", bytes, "bytes of shadow maps", MOST_LAMP_SHADOW_BYTES)
}

pub(super) fn map_bytes(size: u32) -> u64 {
    u64::from(size).pow(2) * 4
}

/// The most shadow maps that a view's point and spot lights can have.
fn lamp_maps(stack: &EffectiveRenderStack, snapshot: &Snapshot) -> u64 {
    u64::from(snapshot.0.lamps.casting_count(stack.layers).min(stack.settings.local_shadows.count)) * 6
}

/// A view that is ready to draw in this frame.
pub(super) struct ReadyView<'a> {
    pub projection: ViewProjection,
    pub stack: &'a ViewStack,
    pub viewport: Rect,
    /// The part of the viewport inside the scissor and the target.
    pub visible: Rect,
    pub images: &'a ViewImages,
    pub pyramids: Option<&'a Pyramids>,
    pub overlay: &'a Overlay,
    /// `None` for a ticket that no memory was found for.
    pub readbacks: &'a [Option<Readback>],
}

impl ReadyView<'_> {
    /// Its radiance after anti-aliasing.
    pub fn smooth(&self) -> &Image {
        self.stack.smooth.as_ref().unwrap_or(&self.images.radiance)
    }

    /// The same, but where samples were accumulated their plain mean, which keeps all of the light.
    pub fn true_radiance(&self) -> &Image {
        if self.stack.sums[0].is_some() { &self.images.radiance } else { self.smooth() }
    }

    pub fn has_occlusion(&self) -> bool {
        self.stack.effective.settings.ambient_occlusion.strength > 0.0
    }

    /// Rays make them needless, except for translucent layers that are not traced.
    pub fn has_shadow_maps(&self, scene: &GpuScene) -> bool {
        self.stack.tracing.is_none() || scene.needs(Need::Translucent) && !self.stack.effective.settings.reference
    }

    /// The most shadow maps that it can have, and their bytes.
    fn most_shadows(&self, scene: &GpuScene) -> (u64, u64) {
        if !self.has_shadow_maps(scene) {
            return (0, 0);
        }
        let (stack, snapshot) = (&self.stack.effective, scene.snapshot());
        let suns = snapshot.0.surroundings.suns(stack.layers).filter(|sun| sun.value.casts_shadows);
        let cascades = suns.take(MOST_SHADOWED_SUNS).count() as u64 * u64::from(stack.settings.shadows.cascades);
        let (faces, settings) = (lamp_maps(stack, snapshot), stack.settings);
        (cascades + faces, cascades * map_bytes(settings.shadows.size) + faces * map_bytes(settings.local_shadows.size))
    }

    /// The rows beyond a band that ambient occlusion and its filter look at.
    fn apron(&self) -> u32 {
        let search = (self.viewport.height / gpu::OCCLUSION_HEIGHTS).min(gpu::OCCLUSION_PIXELS);
        if self.has_occlusion() { search.max(2) + 2 } else { 0 }
    }
}

/// Some rows of one take of a view: all of them, unless it is too large for one buffer.
pub(super) struct Band<'a> {
    pub view: &'a ReadyView<'a>,
    pub take: Take,
    /// Those that are shaded.
    pub rows: Range<u32>,
}

impl Band<'_> {
    /// `None` in a rehearsal whose light nobody sees.
    pub fn tracing(&self) -> Option<&ViewTracing> {
        self.view.stack.tracing.as_ref().filter(|_| self.take.sample.is_some() || self.take.is_metered)
    }

    /// A reference's rehearsal is denoised, since noise would mislead its meter.
    pub fn is_reference(&self) -> bool {
        self.view.stack.effective.settings.reference && self.take.sample.is_some()
    }

    pub fn size(&self) -> UVec2 {
        UVec2::new(self.view.viewport.width, self.rows.len() as u32)
    }

    pub fn rasterized_rows(&self) -> Range<u32> {
        let apron = self.view.apron();
        self.rows.start.saturating_sub(apron)..self.view.viewport.height.min(self.rows.end + apron)
    }

    pub fn rasterized_size(&self) -> UVec2 {
        UVec2::new(self.view.viewport.width, self.rasterized_rows().len() as u32)
    }

    pub fn tile_count(&self, tile: u32) -> u32 {
        self.size().map(|pixels| pixels.div_ceil(tile)).element_product()
    }

    pub fn peel_bytes(&self, scene: &GpuScene) -> u64 {
        self.size().as_u64vec2().element_product() * PEEL_BYTES * u64::from(scene.needs(Need::Translucent))
    }

    pub fn occlusion_bytes(&self) -> u64 {
        self.rasterized_pixels() * 4 * u64::from(self.view.has_occlusion())
    }

    pub fn cluster_bytes(&self, scene: &GpuScene) -> u64 {
        u64::from(self.tile_count(gpu::CLUSTER_TILE) * gpu::CLUSTER_WORDS) * 4 * u64::from(scene.lamp_count() > 0)
    }

    fn rasterized_pixels(&self) -> u64 {
        self.rasterized_size().as_u64vec2().element_product()
    }

    /// All but its shadow maps.
    fn bytes(&self, scene: &GpuScene) -> u64 {
        self.rasterized_pixels() * 8 + self.peel_bytes(scene) + self.occlusion_bytes() + self.cluster_bytes(scene)
    }
}

#[derive(Clone, Copy)]
pub(super) struct BatchLimits {
    pub bytes: u64,
    /// Cameras and shadow maps, unless one view alone has more.
    pub raster_views: u64,
    pub band_pixels: u32,
    /// The same, in a scene with translucent surfaces.
    pub peeled_band_pixels: u32,
    /// With fewer triangles than this for each pixel, finding what is hidden costs more than drawing it.
    pub occlusion_culling_from: u64,
}

impl BatchLimits {
    fn band_pixels(&self, scene: &GpuScene) -> u32 {
        if scene.needs(Need::Translucent) { self.peeled_band_pixels } else { self.band_pixels }
    }

    /// Whether a view of this size culls what is hidden. One that is drawn in bands does not.
    pub fn culls_hidden(&self, scene: &GpuScene, size: UVec2) -> bool {
        let pixels = size.as_u64vec2().element_product();
        pixels <= self.band_pixels(scene).into() && scene.triangle_count() / pixels >= self.occlusion_culling_from
    }
}

/// Cuts the views that have a take of this number into runs that fit the scratch memory.
pub(super) fn split<'a>(
    views: &'a [ReadyView<'a>],
    take: u32,
    scene: &GpuScene,
    limits: BatchLimits,
) -> Vec<Vec<Band<'a>>> {
    let (mut batches, mut bytes, mut raster_views) = (Vec::<Vec<Band<'a>>>::new(), 0, 0);
    for (view, take) in views.iter().filter_map(|view| Some((view, view.stack.takes.get(take)?))) {
        let (height, rows_in) = (view.viewport.height, |pixels: u32| (pixels / view.viewport.width).max(1));
        let apron = if rows_in(limits.band_pixels) < height { 2 * view.apron() } else { 0 };
        let rows = rows_in(limits.band_pixels).saturating_sub(apron).max(8).min(rows_in(limits.band_pixels(scene)));
        let (maps, shadow_bytes) = view.most_shadows(scene);
        for first in (0..height).step_by(rows as usize) {
            let band = Band { view, take, rows: first..height.min(first + rows) };
            let needed = band.bytes(scene) + shadow_bytes;
            let has_room = bytes + needed <= limits.bytes && raster_views + maps < limits.raster_views && first == 0;
            // Translucent layers are peeled for a whole batch, and a reference traces its own.
            let is_alike = |batch: &&mut Vec<Band<'_>>| batch[0].is_reference() == band.is_reference();
            if let Some(batch) = batches.last_mut().filter(|_| has_room).filter(is_alike) {
                batch.push(band);
                (bytes, raster_views) = (bytes + needed, raster_views + maps + 1);
            } else {
                batches.push(vec![band]);
                (bytes, raster_views) = (needed, maps + 1);
            }
        }
    }
    batches
}
