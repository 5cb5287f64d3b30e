//! Describes a batch's views and their lights to the shaders.

use super::{
    ViewProjection,
    batch::{Band, MOST_SHADOWED_SUNS, PEEL_BYTES, ReadyView, map_bytes},
    cascades::{CascadeFit, map_axes},
    gpu,
    lamp_shadows::LampShadows,
    passes::ViewAir,
    raster_view::RasterView,
    scene::GpuScene,
    scratch::Pages,
    takes::Sampling,
    tracing::ViewTracing,
};
use crate::{
    settings::{Background, DebugView},
    snapshot::{Layers, Placed},
    vulkan::{Buffer, Device, Image},
};
use bytemuck::Zeroable;
use glam::{DVec2, DVec3, IVec2, UVec2, Vec2};
use std::collections::HashMap;

/// The mean of samples all over a pixel filters textures too, so each can be sharper.
const JITTERED_FOOTPRINT: f32 = 0.6;

/// A shadow's bias covers casters that are off by this share of a texel.
const SHADOW_DETAIL: f32 = 0.5;

/// The memory that a batch needs for each of its pixels and texels.
pub(super) struct BatchPages {
    pub visibility: Pages,
    pub shadows: Pages,
    pub peels: Pages,
    /// For what is written whole before it is read.
    pub working: Pages,
}

impl BatchPages {
    pub fn new(device: &Device) -> Self {
        let names = ["visibility buffers", "shadow maps", "translucent layers", "clusters and ambient occlusion"];
        let [visibility, shadows, peels, working] = names.map(|name| Pages::new(device, name));
        Self { visibility, shadows, peels, working }
    }

    pub fn all(&mut self) -> [&mut Pages; 4] {
        [&mut self.visibility, &mut self.shadows, &mut self.peels, &mut self.working]
    }
}

/// What the shaders need to know of a batch's bands. `views` is in the order of the bands.
#[derive(Default)]
pub(super) struct Batch {
    /// The cameras in that order too, and then the shadow maps.
    pub raster_views: Vec<gpu::RasterView>,
    pub views: Vec<gpu::View>,
    pub suns: Vec<gpu::Sun>,
    pub lamp_shadows: Vec<gpu::LampShadow>,
    pub environments: Vec<gpu::Environment>,
    pub tile_count: u32,
    /// The greatest width and height among the raster views.
    pub extent: UVec2,
    /// Views share a lamp's map where it would be the same: by slot, face, size, layers and detail.
    lamp_maps: HashMap<(usize, usize, u32, Layers, u32), u32>,
}

impl Batch {
    /// Wherever it names storage, it has the number of a page until [`Self::use_pages`].
    pub fn describe(bands: &[Band<'_>], scene: &GpuScene, pages: &mut BatchPages) -> Self {
        pages.all().into_iter().for_each(Pages::reset);
        let mut batch = Self::default();
        bands.iter().for_each(|band| batch.add_camera(band, scene, pages));
        for (index, band) in bands.iter().enumerate() {
            let mut view = batch.views[index];
            batch.add_suns(&mut view, band.view, scene, &mut pages.shadows);
            if band.view.has_shadow_maps(scene) {
                batch.add_lamp_shadows(&mut view, band.view, scene, &mut pages.shadows);
            }
            batch.add_surroundings(&mut view, band.view, scene);
            batch.views[index] = view;
        }
        batch
    }

    /// Puts the index of each page's buffer in the place of its number.
    pub fn use_pages(&mut self, pages: &BatchPages) {
        let (cameras, shadows) = self.raster_views.split_at_mut(self.views.len());
        shadows.iter_mut().for_each(|map| map.storage = pages.shadows.index(map.storage));
        for (camera, view) in cameras.iter_mut().zip(&mut self.views) {
            camera.storage = pages.visibility.index(camera.storage);
            camera.peel_storage = pages.peels.index(camera.peel_storage);
            view.cluster_storage = pages.working.index(view.cluster_storage);
            view.occlusion_storage = pages.working.index(view.occlusion_storage);
        }
    }

    /// Whether they fit a uniform buffer.
    pub fn has_few_raster_views(&self) -> bool {
        self.raster_views.len() <= gpu::UNIFORM_VIEWS as usize
    }

    pub fn cameras(&self) -> &[gpu::RasterView] {
        &self.raster_views[..self.views.len()]
    }

    pub fn shadow_maps(&self) -> &[gpu::RasterView] {
        &self.raster_views[self.views.len()..]
    }

    fn add_camera(&mut self, band: &Band<'_>, scene: &GpuScene, pages: &mut BatchPages) {
        let mut projection = fit_depth_range(band.view.projection, scene);
        projection.principal -= band.take.jitter;
        let camera = RasterView::of_camera(&projection, band.rasterized_rows(), band.view.stack.effective.layers);
        let encoded = camera.encode(scene.grid(), band.view.stack.effective.settings.detail_error);
        let raster_view = self.add_raster_view(&camera, encoded, camera.bytes(), &mut pages.visibility);
        let place = |pages: &mut Pages, bytes: u64, element_bytes: u64| {
            let place = (bytes > 0).then(|| pages.place(bytes, bytes));
            place.map_or((gpu::NONE, 0), |(page, offset)| (page as u32, (offset / element_bytes) as u32))
        };
        let camera = &mut self.raster_views[raster_view as usize];
        (camera.peel_storage, camera.first_peel) = place(&mut pages.peels, band.peel_bytes(scene), PEEL_BYTES);
        camera.peel_rows = IVec2::new(band.rows.start as i32, band.rows.end as i32);
        if let Some(pyramids) = band.view.pyramids {
            camera.pyramid = pyramids.made_by(band.take.index);
            if let Some((pyramid, seen_by)) = pyramids.before(band.take.index) {
                let then = RasterView::of_camera(&fit_depth_range(*seen_by, scene), 0..0, Layers::ALL);
                (camera.old_pyramid, camera.to_old_clip) = (pyramid, then.to_clip_from(projection.origin));
            }
        }

        let mut view = gpu::View { first_tile: self.tile_count, ..describe_take(band, &projection) };
        (view.cluster_storage, view.first_cluster_word) = place(&mut pages.working, band.cluster_bytes(scene), 4);
        (view.occlusion_storage, view.first_occlusion) = place(&mut pages.working, band.occlusion_bytes(), 4);
        self.views.push(view);
        self.tile_count += band.tile_count(gpu::TILE);
    }

    fn add_raster_view(
        &mut self,
        view: &RasterView,
        encoded: gpu::RasterView,
        most_bytes: u64,
        pages: &mut Pages,
    ) -> u32 {
        let (page, offset) = pages.place(view.bytes(), most_bytes);
        let (storage, first_texel) = (page as u32, (offset / view.texel_bytes()) as u32);
        self.extent = self.extent.max(view.size);
        self.raster_views.push(gpu::RasterView { storage, first_texel, ..encoded });
        self.raster_views.len() as u32 - 1
    }

    /// The room of a map that is not needed is still kept, so that memory does not change as the camera turns.
    fn add_shadow_map(
        &mut self,
        map: Option<RasterView>,
        (size, detail_error): (u32, f32),
        scene: &GpuScene,
        pages: &mut Pages,
    ) -> u32 {
        if let Some(map) = map {
            return self.add_raster_view(
                &map,
                map.encode(scene.grid(), detail_error.min(1.0) * SHADOW_DETAIL),
                map_bytes(size),
                pages,
            );
        }
        pages.place(0, map_bytes(size));
        gpu::NONE
    }

    fn add_suns(&mut self, out: &mut gpu::View, view: &ReadyView<'_>, scene: &GpuScene, pages: &mut Pages) {
        let (stack, snapshot) = (&view.stack.effective, &scene.snapshot().0);
        let fit = CascadeFit {
            projection: &view.projection,
            settings: stack.settings.shadows,
            layers: stack.layers,
            scene: scene.bounds(),
            landmark: snapshot.landmarks.nearest(view.projection.origin),
        };
        let (first, mut shadowed) = (self.suns.len(), 0);
        for Placed { value: light, pose, .. } in snapshot.surroundings.suns(stack.layers) {
            let illuminance = light.color.to_light(light.illuminance);
            let mut sun = gpu::Sun { to_light: -pose.forward().as_vec3(), illuminance, ..Zeroable::zeroed() };
            shadowed += usize::from(light.casts_shadows);
            sun.is_blocked = (light.casts_shadows && fit.settings.cascades > 0).into();
            if light.casts_shadows && shadowed <= MOST_SHADOWED_SUNS && view.has_shadow_maps(scene) {
                (sun.cascade_count, sun.first_map) = (fit.settings.cascades, self.raster_views.len() as u32);
                let axes = map_axes(pose.forward());
                (sun.right, sun.up) = (axes.x_axis.as_vec3(), axes.y_axis.as_vec3());
                for (index, cascade) in fit.cascades(axes).enumerate() {
                    if index == 0 {
                        sun.first_cascade_end = cascade.end as f32;
                    }
                    let map = self.add_shadow_map(
                        cascade.view,
                        (fit.settings.size, stack.settings.detail_error),
                        scene,
                        pages,
                    );
                    sun.mapped_cascades |= u32::from(map != gpu::NONE) << index;
                }
            }
            self.suns.push(sun);
        }
        (out.first_sun, out.sun_count) = (first as u32, (self.suns.len() - first) as u32);
    }

    fn add_lamp_shadows(&mut self, out: &mut gpu::View, view: &ReadyView<'_>, scene: &GpuScene, pages: &mut Pages) {
        let stack = &view.stack.effective;
        if !stack.has_local_shadows {
            return;
        }
        let (shadows, size) = (LampShadows::new(stack, &view.projection), stack.settings.local_shadows.size);
        let first = self.lamp_shadows.len();
        for (slot, lamp) in shadows.choose(scene.snapshot()) {
            let is_cube = LampShadows::is_cube(lamp);
            let mut faces = [gpu::NONE; 6];
            for (face, map) in shadows.faces(lamp).into_iter().enumerate().take(if is_cube { 6 } else { 1 }) {
                let key = (slot, face, size, stack.layers, stack.settings.detail_error.to_bits());
                let shared = map.as_ref().and_then(|_| self.lamp_maps.get(&key).copied());
                faces[face] = shared
                    .unwrap_or_else(|| self.add_shadow_map(map, (size, stack.settings.detail_error), scene, pages));
                self.lamp_maps.extend((faces[face] != gpu::NONE).then_some((key, faces[face])));
            }
            self.lamp_shadows.push(gpu::LampShadow { lamp: slot as u32, is_cube: is_cube.into(), faces });
        }
        (out.first_lamp_shadow, out.lamp_shadow_count) = (first as u32, (self.lamp_shadows.len() - first) as u32);
    }

    fn add_surroundings(&mut self, out: &mut gpu::View, view: &ReadyView<'_>, scene: &GpuScene) {
        let (around, first) = (&scene.snapshot().0.surroundings, self.environments.len());
        for (slot, Placed { value: lighting, pose, .. }) in around.ambients.values().enumerate() {
            if !lighting.layers.intersects(view.stack.effective.layers) {
                continue;
            }
            let nits = lighting.color.to_light(lighting.intensity);
            match (scene.environment(slot).filter(|_| pose.rotation.is_finite()), around.environments.get(slot)) {
                (Some(map), _) => self.environments.push(map.describe(pose.rotation, nits)),
                // Its mean stands in while it is on its way to the GPU, so that no frame is unlit.
                (None, Some(entry)) => out.ambient += nits * entry.version.value.mean(),
                (None, None) => out.ambient += nits,
            }
        }
        out.shown_environment_count = (self.environments.len() - first) as u32;
        self.environments.extend(view.stack.air.as_ref().and_then(ViewAir::sky_light));
        (out.first_environment, out.environment_count) = (first as u32, (self.environments.len() - first) as u32);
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

/// All but its lights, and its places in the batch's lists.
fn describe_take(band: &Band<'_>, projection: &ViewProjection) -> gpu::View {
    let (&Band { view, take, .. }, stack) = (band, band.view.stack);
    let ray = |pixel| (projection.relative_point(pixel, 0.0), projection.relative_point(pixel, 1.0));
    let [origins, directions] = {
        let rays = [DVec2::ZERO, DVec2::X, DVec2::Y].map(ray);
        let steps = |[at, right, below]: [DVec3; 3]| [at, right - at, below - at].map(|step| step.as_vec3());
        [steps(rays.map(|(start, _)| start)), steps(rays.map(|(start, ahead)| ahead - start))]
    };
    let (near, far, settings) = (projection.near as f32, projection.far as f32, stack.effective.settings);
    let flags = [
        (gpu::SHOWS_SKY, settings.background == Background::Sky),
        (gpu::IS_METERED, take.is_metered && stack.meter.is_some()),
        (gpu::IS_LAST_SAMPLE, take.is_last),
        (gpu::CLAMPS_COLOR, !settings.hdr),
        (gpu::HAS_LAMP_SHADOWS, stack.effective.has_local_shadows),
    ];
    let storage = |image: &Option<Image>| image.as_ref().map_or(gpu::NONE, Image::storage_index);
    let if_kept = |image| if take.sample.is_some() { storage(image) } else { gpu::NONE };
    gpu::View {
        origin: origins[0],
        origin_dx: origins[1],
        origin_dy: origins[2],
        direction: directions[0],
        direction_dx: directions[1],
        direction_dy: directions[2],
        depth_to_metres: if projection.is_parallel { Vec2::new(far, near - far) } else { Vec2::new(near, 0.0) },
        footprint: if take.sample.is_some() && stack.takes.is_jittered() { JITTERED_FOOTPRINT } else { 1.0 },
        flags: flags.into_iter().filter(|&(_, is_set)| is_set).map(|(flag, _)| flag).sum(),
        noise: take.noise,
        rows: IVec2::new(band.rows.start as i32, band.rows.end as i32),
        exposure: stack.exposures[0],
        meter: stack.meter.as_ref().map_or(gpu::NONE, |meter| meter.buffer.index()),
        occlusion_slices: if stack.takes.samples() >= 4 { 1 } else { 2 },
        occlusion_radius: settings.ambient_occlusion.radius,
        occlusion_strength: settings.ambient_occlusion.strength,
        air: stack.air.as_ref().map_or(gpu::NONE, ViewAir::index),
        trace: band.tracing().map_or(gpu::NONE, |tracing| tracing.buffer.index()),
        traced_light: band.tracing().map_or(gpu::NONE, ViewTracing::reflected_light),
        radiance_image: view.images.radiance.storage_index(),
        backdrop: view.images.backdrop.as_ref().map_or(gpu::NONE, Image::texture_index),
        tint_image: storage(&view.images.tint),
        sample_index: take.sample.unwrap_or(0),
        sum_image: if_kept(&stack.sums[0]),
        weighted_sum_image: if_kept(&stack.sums[1]),
        smooth_image: storage(&stack.smooth),
        motion_image: if_kept(&stack.motion),
        mark_image: if take.index == 0 { storage(&view.images.marks) } else { gpu::NONE },
        outlined: view.images.outlined.as_ref().map_or(gpu::NONE, Buffer::index),
        debug_view: match settings.debug_view {
            DebugView::Off => gpu::DEBUG_OFF,
            DebugView::Normals => gpu::DEBUG_NORMALS,
            DebugView::Depth => gpu::DEBUG_DEPTH,
            DebugView::Meshlets => gpu::DEBUG_MESHLETS,
            DebugView::Cascades => gpu::DEBUG_CASCADES,
        },
        jitter: take.jitter.as_vec2(),
        to_previous: match &stack.takes.sampling {
            Sampling::Temporal { previous, .. } => previous.rows_to_pixels(projection.origin),
            _ => Zeroable::zeroed(),
        },
        ..Zeroable::zeroed()
    }
}
