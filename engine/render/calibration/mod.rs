//! Measures what Vulkan has no way to ask about: which rasteriser is faster on which triangles, and whether rays are
//! fast enough for a window.
//!
//! Each is measured once for a model of device and a driver, when a realtime frame first needs it, and is kept beside
//! the pipeline cache. The probes are small scenes that the ordinary passes draw. Complete frames use neither answer.

mod scenes;
mod search;

use super::{
    device_profile::DeviceSpeeds,
    graph::RenderConfig,
    options::{Frame, Rasterizer},
    passes::{Split, setup},
    renderer::Renderer,
    scene::Scenes,
};
use crate::{Result, vulkan::CacheFile};
use scenes::Probe;
use std::{
    mem::{replace, take},
    path::Path,
    time::{Duration, Instant},
};

/// Change it with the probes or with the speed of what they time, so that old answers are measured again.
const FILE_EXTENSION: &str = "speeds-1";

fn cache_file(config: &RenderConfig, folder: Option<&Path>) -> Option<CacheFile> {
    folder.filter(|_| config.is_calibrated()).map(|folder| config.device.cache_file(folder, FILE_EXTENSION))
}

pub(super) fn stored_speeds(config: &RenderConfig, folder: Option<&Path>) -> DeviceSpeeds {
    let stored = cache_file(config, folder).and_then(|file| file.read());
    stored.and_then(|bytes| serde_json::from_slice(&bytes).ok()).unwrap_or_default()
}

impl Renderer {
    /// Measures what a realtime frame needs to know and does not yet. It is called between frames.
    pub(super) fn calibrate(&mut self) -> Result<()> {
        let config = &self.graph.config;
        let before = config.speeds;
        if !config.is_calibrated() {
            return Ok(());
        }
        let may_mix = config.rasterizer == Rasterizer::Auto && Split::widest(config).is_mixed();
        if may_mix && before.hardware_area.is_none() {
            // Building the pipelines is not part of the measurement.
            for desc in setup::solid_pipelines(config) {
                self.graph.pipelines.get(desc)?;
            }
            let area = self
                .apart(|renderer| search::find_hardware_area(|side, area| renderer.time(&Probe::grids(side, area)?)))?;
            self.graph.config.speeds.hardware_area = Some(area);
        }
        if self.warmups.rays.is_finished() && !self.capabilities.is_software && before.has_slow_rays.is_none() {
            let is_slow = self.apart(|renderer| search::has_slow_rays(|size| renderer.time(&Probe::room(size)?)))?;
            self.graph.config.speeds.has_slow_rays = Some(is_slow);
        }

        let config = &self.graph.config;
        if config.speeds != before
            && let Some(file) = cache_file(config, self.options.pipeline_cache.as_deref())
            && let Err(error) =
                serde_json::to_vec(&config.speeds).map_err(Into::into).and_then(|bytes| file.write(&bytes))
        {
            tracing::debug!("the device's speeds were not saved in {}: {error}", file.path().display());
        }
        Ok(())
    }

    /// Runs a measurement with the application's targets, views, scenes and statistics set aside.
    fn apart<T>(&mut self, measure: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        self.warmups.views.wait();
        self.wait_and_collect()?;
        let started = Instant::now();
        let views = take(&mut self.views);
        let targets = take(&mut self.targets);
        let closing = take(&mut self.closing);
        let scenes = replace(&mut self.scenes, Scenes::new(&self.device, false));
        let clock = take(&mut self.clock);
        let totals = take(&mut self.totals);
        let limits = self.graph.config.limits;
        let answer = measure(self);
        self.views = views;
        self.targets = targets;
        self.closing = closing;
        self.scenes = scenes;
        self.clock = clock;
        self.totals = totals;
        self.graph.config.limits = limits;
        self.totals.calibration_seconds += started.elapsed().as_secs_f64();
        answer
    }

    /// The GPU time of a probe's second frame. The first also uploads its scene.
    fn time(&mut self, probe: &Probe) -> Result<Duration> {
        self.graph.config.limits.hardware_area = probe.hardware_area;
        let target = self.create_offscreen_target(probe.size.x, probe.size.y)?;
        let view = self.create_view(target, probe.camera)?;
        self.view_mut(view)?.settings = probe.settings.into();
        for _ in 0..2 {
            self.totals.gpu_pass_seconds.clear();
            self.begin_frame(Frame::complete(0.0))?;
            self.render_target(target, &probe.snapshot)?;
            self.wait_and_collect()?;
        }
        self.destroy_target(target)?;
        Ok(Duration::from_secs_f64(self.totals.gpu_pass_seconds.values().sum()))
    }
}
