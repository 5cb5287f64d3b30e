//! The buffers that passes hand to each other.

use super::OutputPlan;
use crate::{
    Result,
    render::{describe::BatchPages, gpu, reflectance, scene::GpuScene, scratch::Scratch},
    vulkan::{Device, Memory, Recorder},
};

pub(super) struct Buffers {
    pub pages: BatchPages,
    pub raster_views: Scratch,
    /// Whether they fit a uniform buffer.
    pub has_few_raster_views: bool,
    pub views: Scratch,
    pub suns: Scratch,
    pub lamp_shadows: Scratch,
    pub environments: Scratch,
    pub counters: Scratch,
    pub groups: Scratch,
    pub triangles: Scratch,
    pub tile_kinds: Scratch,
    pub pictures: Scratch,
    pub overlay: Scratch,
    pub output: Scratch,
    output_jobs: Scratch,
    reflectance: Scratch,
}

impl Buffers {
    pub fn new(device: &Device) -> Self {
        let scratch = |name| Scratch::new(name, Memory::Device);
        Self {
            pages: BatchPages::new(device),
            raster_views: scratch("raster views"),
            has_few_raster_views: false,
            views: scratch("views"),
            suns: scratch("suns"),
            lamp_shadows: scratch("lamp shadows"),
            environments: scratch("environments"),
            counters: scratch("list counters"),
            groups: scratch("visible meshlet groups"),
            triangles: scratch("listed triangles"),
            tile_kinds: scratch("material kinds by tile"),
            pictures: scratch("pictures"),
            overlay: scratch("overlay vertices"),
            output: scratch("a view's output"),
            output_jobs: scratch("output jobs"),
            reflectance: scratch("the reflectance of lobes"),
        }
    }

    pub fn fit_outputs(&mut self, recorder: &mut Recorder, plan: &OutputPlan<'_>) -> Result<()> {
        self.output.fit(recorder.device(), plan.scratch_bytes())?;
        self.output_jobs.upload(recorder, &plan.jobs)
    }

    /// Gives the passes of a batch their buffers, which must all have been fitted.
    pub fn bind_for_batch(&mut self, recorder: &mut Recorder, scene: &GpuScene) -> Result<()> {
        self.reflectance.upload(recorder, &reflectance::LOBES)?;
        let own = [
            (gpu::BIND_RASTER_VIEWS, self.raster_views.buffer()),
            (gpu::BIND_VIEWS, self.views.buffer()),
            (gpu::BIND_SUNS, self.suns.buffer()),
            (gpu::BIND_LAMP_SHADOWS, self.lamp_shadows.buffer()),
            (gpu::BIND_ENVIRONMENTS, self.environments.buffer()),
            (gpu::BIND_COUNTERS, self.counters.buffer()),
            (gpu::BIND_GROUPS, self.groups.buffer()),
            (gpu::BIND_TRIANGLES, self.triangles.buffer()),
            (gpu::BIND_TILE_KINDS, self.tile_kinds.buffer()),
            (gpu::BIND_OUTPUT, self.output.buffer()),
            (gpu::BIND_OUTPUT_JOBS, self.output_jobs.buffer()),
            (gpu::BIND_REFLECTANCE, self.reflectance.buffer()),
        ];
        recorder.use_buffers(&[&own[..], &scene.bindings()].concat())
    }

    /// The same for the passes over whole pictures.
    pub fn bind_for_pictures(&self, recorder: &mut Recorder) -> Result<()> {
        recorder.use_buffers(&[
            (gpu::BIND_PICTURES, self.pictures.buffer()),
            (gpu::BIND_OVERLAY, self.overlay.buffer()),
            (gpu::BIND_OUTPUT, self.output.buffer()),
            (gpu::BIND_OUTPUT_JOBS, self.output_jobs.buffer()),
        ])
    }

    pub fn for_each(&mut self, action: fn(&mut Scratch)) {
        let own = [
            &mut self.raster_views,
            &mut self.views,
            &mut self.suns,
            &mut self.lamp_shadows,
            &mut self.environments,
            &mut self.counters,
            &mut self.groups,
            &mut self.triangles,
            &mut self.tile_kinds,
            &mut self.pictures,
            &mut self.overlay,
            &mut self.output,
            &mut self.output_jobs,
            &mut self.reflectance,
        ];
        own.into_iter().chain(self.pages.all().into_iter().flat_map(|pages| &mut pages.buffers)).for_each(action);
    }
}
