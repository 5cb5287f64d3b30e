//! Order-independent transparency (OIT) by per-pixel linked lists (Yang et al. 2010, "Real-Time Concurrent Linked List
//! Construction on the GPU").
//!
//! The blended and transmissive surfaces are rasterised once, into a list for each pixel. The lists are then sorted and
//! shaded. So the order is right in every pixel, within a mesh too. shaders/translucency/fragment_lists.glsl says what happens
//! when there are more fragments than there is room for.

mod pool;

pub(super) use pool::FRAGMENTS_PER_PIXEL;

use super::{
    lighting::Lighting,
    view_batch::{Band, ViewBatch},
    visibility::{FragmentLists, GeometryPass, Visibility, WorkLists, draw_geometry},
};
use crate::{
    Result,
    render::{
        gpu,
        graph::{BufferDesc, BufferHandle, Graph, ImageDesc, ViewBuffers, ViewImages, Views},
        scene::{Need, SceneSet},
        shaders,
        subframes::Sampling,
    },
    vulkan::{Format, ImageUse, Indirect, Work},
};
use pool::PoolPlan;

const FRAGMENTS: BufferDesc = BufferDesc::bindless("translucent fragments");
const HAZES: BufferDesc = BufferDesc::bindless("haze of translucent fragments");
const TRANSMITTANCE: ImageDesc = ImageDesc::storage("transmittance to the background", Format::RGBA16_FLOAT);
const BACKDROP: ImageDesc =
    ImageDesc { name: "refraction backdrop", format: Format::RGBA16_FLOAT, usage: ImageUse::Texture };

/// Depths, normals and ids are those of the surface at which a pixel gets this opaque, which is about where it shows.
const LABEL_OPACITY: f32 = 0.01;
/// Motion vectors follow the surface that gives a pixel most of its colour.
const MOTION_OPACITY: f32 = 0.5;

/// The images that translucent surfaces are blended into.
#[derive(Clone, Copy)]
pub(super) struct Blended<'a> {
    pub radiance: &'a ViewImages,
    pub unlit_share: &'a ViewImages,
    pub transmittance: &'a ViewImages,
}

/// A flat background is composited after tone mapping. These images hold the tint that transmissive surfaces give it.
pub(super) fn transmittance_images(graph: &mut Graph, scenes: &SceneSet, views: &Views) -> Result<ViewImages> {
    let is_needed = scenes.needs(Need::Backdrop);
    graph.transient_images(TRANSMITTANCE, views, |view| (is_needed && !view.settings().reference).then(|| view.size()))
}

/// Blends the translucent surfaces over the opaque ones, and puts the nearest that shows in the visibility buffer.
/// `traced_light` is the indirect light of the opaque surfaces behind, for each unit of albedo.
pub(super) fn draw(
    graph: &mut Graph,
    batch: &ViewBatch,
    visibility: &Visibility,
    lighting: Lighting,
    traced_light: &ViewImages,
    images: Blended,
) -> Result<()> {
    // The reference path tracer follows its camera rays through translucent surfaces itself.
    if !batch.scenes.needs(Need::Translucent) || batch.bands[0].is_reference() {
        return Ok(());
    }
    let passes = ListPasses::new(graph, batch, visibility, lighting, traced_light, images)?;
    let work_lists = &passes.work_lists;
    passes.rasterize(graph, gpu::PHASE_APPEND, false)?;
    work_lists.size_dispatches(graph, "plan lists", &batch.views)?;
    if passes.plan.may_run_out {
        passes.plan_turn(graph, gpu::PLAN_COUNT)?;
        for _ in 0..passes.plan.exact_turns {
            work_lists.start_turn(graph)?;
            passes.plan_turn(graph, gpu::PLAN_ADMIT)?;
            passes.rasterize(graph, gpu::PHASE_APPEND, true)?;
            passes.shade(graph, work_lists.retry_dispatch())?;
        }
        work_lists.start_turn(graph)?;
        passes.plan_turn(graph, gpu::PLAN_RESERVE)?;
        passes.rasterize(graph, gpu::PHASE_NEAREST, true)?;
        passes.plan_turn(graph, gpu::PLAN_THRESHOLD)?;
        passes.rasterize(graph, gpu::PHASE_APPEND, true)?;
    }
    // This serves the first turn, or the merging one if the pool ran out.
    passes.shade(graph, work_lists.tile_dispatch())?;
    if batch.scenes.needs(Need::Backdrop) {
        passes.finish(graph)?;
    }
    work_lists.send_feedback(graph)
}

/// What the passes over one batch's lists share.
struct ListPasses<'a> {
    batch: &'a ViewBatch<'a>,
    visibility: &'a Visibility<'a>,
    lighting: Lighting<'a>,
    traced_light: &'a ViewImages,
    images: Blended<'a>,
    plan: PoolPlan,
    lists: FragmentLists,
    work_lists: WorkLists,
    /// A [`gpu::Haze`] for each fragment, if any view has an atmosphere or fog.
    hazes: Option<BufferHandle>,
    refractions: ViewBuffers,
}

impl<'a> ListPasses<'a> {
    fn new(
        graph: &mut Graph,
        batch: &'a ViewBatch<'a>,
        visibility: &'a Visibility<'a>,
        lighting: Lighting<'a>,
        traced_light: &'a ViewImages,
        images: Blended<'a>,
    ) -> Result<Self> {
        let plan = PoolPlan::new(graph, batch);
        let pixel_counts = batch.rows(|band| band.shaded.pixel_count());
        let list_counts = batch.rows(|band| band.shaded.pixel_count() + u64::from(band.shaded.tile_count(gpu::TILE)));
        let lists = FragmentLists {
            pixels: graph.transient_view_buffers::<gpu::PixelList>("pixel lists", &batch.views, list_counts)?,
            pool: graph.transient_buffer(FRAGMENTS, plan.bytes_of::<gpu::Fragment>())?,
            capacity: plan.capacity,
        };
        let mut pass = graph.pass_over("clear", &batch.views);
        pass.write(&lists.pixels);
        lists.pixels.clear(pass.transfer()?);

        let has_air = batch.views.iter().any(|view| lighting.atmosphere.is_enabled(view));
        let hazes = has_air.then(|| graph.transient_buffer(HAZES, plan.bytes_of::<gpu::Haze>())).transpose()?;
        let refractions = if batch.scenes.needs(Need::Backdrop) {
            graph.transient_view_buffers::<gpu::Refraction>("refractions", &batch.views, pixel_counts)?
        } else {
            ViewBuffers::default()
        };
        let work_lists = WorkLists::new(graph, batch.scenes, visibility, batch.views.len() as u32, false)?;
        Ok(Self { batch, visibility, lighting, traced_light, images, plan, lists, work_lists, hazes, refractions })
    }

    fn rasterize(&self, graph: &mut Graph, phase: u32, is_retry: bool) -> Result<()> {
        let geometry = GeometryPass::Translucent { lists: &self.lists, phase, is_retry };
        draw_geometry(graph, self.batch, self.visibility, &self.work_lists, geometry)
    }

    fn plan_turn(&self, graph: &mut Graph, step: u32) -> Result<()> {
        let mut pass = graph.pass_over("plan lists", &self.batch.views);
        pass.write(&self.work_lists);
        let (pixels, pool) = pass.write(&self.lists);
        let constants = gpu::PlanListsConstants { pixels, pool, step, exact_turns: self.plan.exact_turns };
        pass.dispatch_pixels_indirect(shaders::PLAN_LISTS_COMP, &constants, self.work_lists.retry_dispatch())
    }

    /// Sorts and shades the lists that the last turn filled.
    fn shade(&self, graph: &mut Graph, tiles: Indirect) -> Result<()> {
        let mut pass = graph.pass_over("sort lists", &self.batch.views);
        pass.write(&self.work_lists);
        let (pixels, pool) = pass.write(&self.lists);
        let has_lines = self.batch.scenes.has_lines().into();
        let constants = gpu::SortListsConstants { visibility: pass.read(self.visibility), pixels, pool, has_lines };
        pass.dispatch_pixels_indirect(shaders::SORT_LISTS_COMP, &constants, tiles)?;
        self.find_haze(graph, tiles)?;

        graph.recorder().add_work(Work::PIXEL * self.plan.capacity.into());
        let targets = self.batch.rows(|band| self.targets_of(band));
        let mut pass = graph.pass_over("shade lists", &self.batch.views);
        pass.read(self.lighting.lights);
        pass.read(&self.work_lists);
        pass.read(self.traced_light);
        pass.write(self.images.radiance);
        pass.write(self.images.unlit_share);
        let (pixels, pool) = pass.write(&self.lists);
        let constants = gpu::ShadeListsConstants {
            visibility: pass.write(self.visibility),
            pixels,
            pool,
            clusters: pass.read(self.lighting.clusters),
            exposure: pass.read(self.lighting.exposure),
            atmosphere: pass.read(self.lighting.atmosphere),
            refractions: pass.write(&self.refractions),
            targets: pass.table(&targets),
            // A driver may fetch a descriptor before it takes the branch that avoids it, so this must be a real one.
            hazes: self.hazes.as_ref().map_or(pool.storage, |hazes| pass.read(hazes)),
        };
        let shader = if self.batch.scenes.needs(Need::Extended) {
            shaders::SHADE_LISTS_COMP_TEXTURED_EXTENDED
        } else if self.batch.scenes.needs(Need::Textured) {
            shaders::SHADE_LISTS_COMP_TEXTURED
        } else {
            shaders::SHADE_LISTS_COMP
        };
        pass.dispatch_pixels_indirect(shader, &constants, tiles)
    }

    fn targets_of(&self, band: &Band) -> gpu::ListTargets {
        let storage_index = |images: &ViewImages| images.get(band.view).and_then(|image| image.storage_index());
        let is_temporal = matches!(band.view.stack.subframes.sampling, Sampling::Temporal { .. });
        gpu::ListTargets {
            color: storage_index(self.images.radiance).unwrap_or(gpu::NONE),
            unlit_share: storage_index(self.images.unlit_share).unwrap_or(gpu::NONE),
            traced_light: self.traced_light.get(band.view).map_or(gpu::NONE, |image| image.texture_index()),
            min_opacity: if is_temporal && band.subframe.sample.is_some() { MOTION_OPACITY } else { LABEL_OPACITY },
        }
    }

    /// Finds what the atmosphere and fog do to the light of each fragment.
    fn find_haze(&self, graph: &mut Graph, tiles: Indirect) -> Result<()> {
        let Some(hazes) = &self.hazes else { return Ok(()) };
        let mut pass = graph.pass_over("aerial perspective", &self.batch.views);
        pass.read(self.lighting.lights);
        pass.read(&self.work_lists);
        let (pixels, pool) = pass.read(&self.lists);
        let constants = gpu::HazeListsConstants {
            visibility: pass.read(self.visibility),
            pixels,
            pool,
            exposure: pass.read(self.lighting.exposure),
            atmosphere: pass.read(self.lighting.atmosphere),
            hazes: pass.write(hazes),
        };
        pass.dispatch_pixels_indirect(shaders::HAZE_LISTS_COMP, &constants, tiles)
    }

    fn finish(&self, graph: &mut Graph) -> Result<()> {
        let backdrop = blur_backdrop(graph, self.batch, self.images.radiance)?;
        let earlier_samples = self.batch.rows(|band| band.subframe.sample.unwrap_or(0));
        let mut pass = graph.pass_over("finish lists", &self.batch.views);
        let (pixels, pool) = pass.read(&self.lists);
        let constants = gpu::FinishListsConstants {
            pixels,
            pool,
            refractions: pass.read(&self.refractions),
            color: pass.write(self.images.radiance),
            backdrop: pass.read(&backdrop),
            transmittance: pass.write(self.images.transmittance),
            earlier_samples: pass.table(&earlier_samples),
        };
        pass.dispatch_pixels(shaders::FINISH_LISTS_COMP, &constants)
    }
}

/// Copies the radiance, with mipmaps, for thick and rough glass to refract.
fn blur_backdrop(graph: &mut Graph, batch: &ViewBatch, radiance: &ViewImages) -> Result<ViewImages> {
    let backdrop = graph.transient_images(BACKDROP, &batch.views, |view| Some(view.size()))?;
    let mut pass = graph.pass_over("blur backdrop", &batch.views);
    pass.read(radiance);
    pass.write(&backdrop);
    let recorder = pass.transfer()?;
    for band in &batch.bands {
        if let Some((source, destination)) = radiance.get(band.view).zip(backdrop.get(band.view)) {
            recorder.blit_rows(source, band.shaded.rows.clone(), destination);
            // This places its own barriers.
            recorder.make_mipmaps(destination);
        }
    }
    Ok(backdrop)
}
