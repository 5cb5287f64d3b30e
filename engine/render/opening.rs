//! Opens a renderer's device: at first, and again once it is lost.

use super::{
    Renderer, RendererOptions, Statistics,
    passes::{Deform, Passes},
    scene::Scenes,
};
use crate::{
    Result,
    vulkan::{Device, PipelineLayout, Queue, ValidationLog},
};
use std::{mem::swap, sync::Arc};

impl Renderer {
    /// Opens a device and builds the pipelines. It needs no display.
    pub fn new(options: RendererOptions) -> Result<Self> {
        Self::open(options, &ValidationLog::default())
    }

    /// Starts afresh on a device, after [`Error::DeviceLost`](crate::Error::DeviceLost). Targets and views keep their
    /// ids and fields, and the next frame uploads what it draws. History, statistics and unread tickets are lost.
    ///
    /// If it fails, as it may while the driver is still being reset, nothing has changed and it can be tried again.
    pub fn reopen_device(&mut self) -> Result<()> {
        let mut fresh = Self::open(self.options.clone(), self.device.validation_log())?;
        if self.targets.iter().any(|(_, target)| target.swapchain.is_some()) {
            fresh.device.check_presentation()?;
        }
        // A lost device is idle too.
        let _ = self.queue.wait_idle();
        swap(&mut self.targets, &mut fresh.targets);
        swap(&mut self.views, &mut fresh.views);
        (fresh.progress, fresh.clock.number) = (self.progress.take(), self.clock.number);
        fresh.targets.values_mut().for_each(|target| target.move_to(&fresh.device));
        for view in fresh.views.values_mut() {
            view.release();
            view.requests.clear();
        }
        *self = fresh;
        Ok(())
    }

    fn open(options: RendererOptions, log: &ValidationLog) -> Result<Self> {
        let (validation, limits) = (options.validation.then_some(log), options.test_limits);
        let device = Device::new(&options.device, validation, options.pipeline_cache.as_deref(), |capabilities| {
            capabilities.ray_tracing &= limits.ray_tracing;
            capabilities.atomics_64 &= limits.atomics_64;
            capabilities.block_compression &= limits.block_compression;
        })?;
        let (passes, scenes) = Self::equip(&device, Passes::new_layout(&device)?, &options)?;
        let mut capabilities = device.info().capabilities;
        capabilities.is_software = limits.chooses_like_software.unwrap_or(capabilities.is_software);
        Ok(Self {
            views: Default::default(),
            targets: Default::default(),
            closing: Vec::new(),
            queue: Queue::new(&device, passes.layout()),
            scenes,
            passes,
            readback_pool: Default::default(),
            clock: Default::default(),
            totals: Statistics::default(),
            capabilities,
            progress: None,
            #[cfg(feature = "shader-reload")]
            shader_watch: options.shader_folder.as_deref().map(super::reload::ShaderWatch::new).transpose()?,
            options,
            device,
        })
    }

    /// All that holds a pipeline, or what one has made.
    pub(super) fn equip(
        device: &Arc<Device>,
        layout: Arc<PipelineLayout>,
        options: &RendererOptions,
    ) -> Result<(Passes, Scenes)> {
        let passes = Passes::new(device, layout, options)?;
        let scenes =
            Scenes::new(device, Deform::new(passes.layout()), passes.prefilter(), !options.skips_levels_of_detail);
        Ok((passes, scenes))
    }
}
