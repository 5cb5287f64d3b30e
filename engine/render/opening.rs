//! Creates a renderer, recreates it after device loss, and applies hot-reloaded shaders.

use super::{
    calibration, graph::GraphState, options::RendererOptions, renderer::Renderer, scene::Scenes,
    statistics::Statistics, warmups::Warmups,
};
use crate::{
    Result,
    vulkan::{Device, DeviceSelector, Queue, Swapchain, ValidationLog, Window, presenting_devices},
};
use std::{mem::swap, sync::Arc};

impl Renderer {
    /// Opens a device, and starts building the pipelines in the background. It needs no display.
    pub fn new(options: RendererOptions) -> Result<Self> {
        Self::open(options, &ValidationLog::default())
    }

    /// Recreates the device after [`Error::DeviceLost`](crate::Error::DeviceLost). Targets and views keep their ids and
    /// fields, and the next frame uploads what it draws. Temporal history, statistics and unread tickets are lost.
    ///
    /// If it fails, as it may while the driver is still being reset, nothing has changed and it can be tried again.
    pub fn reopen_device(&mut self) -> Result<()> {
        self.move_to(self.options.clone())
    }

    /// Makes a window's surface. If the device cannot present to a first window, and was not chosen by its index, the
    /// renderer moves to the best one that can.
    pub(super) fn open_swapchain(&mut self, window: Arc<dyn Window>) -> Result<Swapchain> {
        let error = match Swapchain::new(&self.device, window.clone()) {
            Err(error) if !self.has_window() => error,
            outcome => return outcome,
        };
        let devices = presenting_devices(&*window).unwrap_or_default();
        let Ok(chosen) = self.options.device.choose(&devices) else { return Err(error) };
        self.move_to(self.options.clone().with_device(DeviceSelector::Index(chosen.index)))?;
        Swapchain::new(&self.device, window)
    }

    fn move_to(&mut self, options: RendererOptions) -> Result<()> {
        let mut fresh = Self::open(options, self.device.validation_log())?;
        if self.has_window() {
            fresh.device.check_presentation()?;
        }
        // The error is ignored because a lost device counts as idle.
        let _ = self.queue.wait_idle();
        swap(&mut self.targets, &mut fresh.targets);
        swap(&mut self.views, &mut fresh.views);
        fresh.callbacks = std::mem::take(&mut self.callbacks);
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
        let cache_folder = options.pipeline_cache.as_deref();
        let device = Device::new(&options.device, validation, cache_folder, &limits.restrictions(&options.device))?;
        let mut graph = GraphState::new(&device, &options)?;
        graph.config.speeds = calibration::stored_speeds(&graph.config, cache_folder);
        let mut capabilities = device.info().capabilities;
        capabilities.is_software = limits.chooses_like_software.unwrap_or(capabilities.is_software);
        Ok(Self {
            views: Default::default(),
            targets: Default::default(),
            closing: Vec::new(),
            queue: Queue::new(&device, &graph.pipelines.layout, graph.config.profile.timestamps_need_barrier),
            scenes: Scenes::new(&device, !options.skips_levels_of_detail),
            warmups: Warmups::start(&graph, &options),
            graph,
            readback_pool: Default::default(),
            clock: Default::default(),
            totals: Statistics::default(),
            capabilities,
            callbacks: Default::default(),
            #[cfg(feature = "shader-reload")]
            shader_watch: options.shader_folder.as_deref().map(super::shader_watch::ShaderWatch::new).transpose()?,
            options,
            device,
        })
    }

    /// If any shaders have changed, rebuilds the pipelines and discards what the old shaders produced.
    #[cfg(feature = "shader-reload")]
    pub(super) fn reload_shaders(&mut self) {
        match self.shader_watch.as_mut().map(|watch| watch.changes()) {
            Some(Ok(changes)) if !changes.is_empty() => {
                self.device.reloaded_shaders.lock().extend(changes);
                self.graph.pipelines = super::pipelines::Pipelines::new(self.graph.pipelines.layout.clone());
                // The GPU scenes and every view's history were computed by the old shaders.
                self.scenes = Scenes::new(&self.device, !self.options.skips_levels_of_detail);
                self.views.values_mut().for_each(|view| view.release());
                self.warmups = Warmups::start(&self.graph, &self.options);
            }
            Some(Err(error)) => tracing::error!("the last good shaders stay in use: {error}"),
            _ => {}
        }
    }
}
