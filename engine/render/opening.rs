//! Creates a renderer, recreates it after device loss, and applies hot-reloaded shaders.

use super::{
    graph::GraphState, options::RendererOptions, passes::setup, renderer::Renderer, scene::Scenes,
    statistics::Statistics,
};
use crate::{
    Result,
    vulkan::{Device, Queue, ValidationLog},
};
use std::mem::swap;

impl Renderer {
    /// Opens a device and builds the pipelines. It needs no display.
    pub fn new(options: RendererOptions) -> Result<Self> {
        Self::open(options, &ValidationLog::default())
    }

    /// Recreates the device after [`Error::DeviceLost`](crate::Error::DeviceLost). Targets and views keep their ids and
    /// fields, and the next frame uploads what it draws. Temporal history, statistics and unread tickets are lost.
    ///
    /// If it fails, as it may while the driver is still being reset, nothing has changed and it can be tried again.
    pub fn reopen_device(&mut self) -> Result<()> {
        let mut fresh = Self::open(self.options.clone(), self.device.validation_log())?;
        if self.targets.iter().any(|(_, target)| target.swapchain.is_some()) {
            fresh.device.check_presentation()?;
        }
        // The error is ignored because a lost device counts as idle.
        let _ = self.queue.wait_idle();
        swap(&mut self.targets, &mut fresh.targets);
        swap(&mut self.views, &mut fresh.views);
        fresh.progress = self.progress.take();
        fresh.clock.number = self.clock.number;
        fresh.targets.values_mut().for_each(|target| target.move_to_device(&fresh.device));
        for view in fresh.views.values_mut() {
            view.release();
            view.requests.clear();
        }
        *self = fresh;
        Ok(())
    }

    fn open(options: RendererOptions, log: &ValidationLog) -> Result<Self> {
        let validation = options.validation.then_some(log);
        let limits = options.limits();
        let device = Device::new(&options.device, validation, options.pipeline_cache.as_deref(), |capabilities| {
            capabilities.ray_tracing &= limits.ray_tracing;
            capabilities.atomics_64 &= limits.atomics_64;
            capabilities.mesh_shaders &= limits.mesh_shaders;
            capabilities.block_compression &= limits.block_compression;
        })?;
        let graph = GraphState::new(&device, &options)?;
        setup::preload_pipelines(&graph)?;
        let mut capabilities = device.info().capabilities;
        capabilities.is_software = limits.chooses_like_software.unwrap_or(capabilities.is_software);
        Ok(Self {
            views: Default::default(),
            targets: Default::default(),
            closing: Vec::new(),
            queue: Queue::new(&device, &graph.pipelines.layout, graph.config.profile.timestamps_need_barrier),
            scenes: Scenes::new(&device, !options.skips_levels_of_detail),
            graph,
            ray_pipelines: Default::default(),
            readback_pool: Default::default(),
            clock: Default::default(),
            totals: Statistics::default(),
            capabilities,
            progress: None,
            #[cfg(feature = "shader-reload")]
            shader_watch: options.shader_folder.as_deref().map(super::shader_watch::ShaderWatch::new).transpose()?,
            options,
            device,
        })
    }

    /// If any shaders have changed, rebuilds the pipelines and discards what the old shaders produced.
    #[cfg(feature = "shader-reload")]
    pub(super) fn reload_shaders(&mut self) -> Result<()> {
        match self.shader_watch.as_mut().map(|watch| watch.changes()) {
            Some(Ok(changes)) if !changes.is_empty() => {
                self.device.reloaded_shaders.lock().extend(changes);
                self.ray_pipelines = Default::default();
                self.graph.pipelines = super::graph::Pipelines::new(self.graph.pipelines.layout.clone());
                // The GPU scenes and every view's history were computed by the old shaders.
                self.scenes = Scenes::new(&self.device, !self.options.skips_levels_of_detail);
                self.views.values_mut().for_each(|view| view.release());
                setup::preload_pipelines(&self.graph)?;
            }
            Some(Err(error)) => tracing::error!("the last good shaders stay in use: {error}"),
            _ => {}
        }
        Ok(())
    }
}
