//! The frame loop: pacing with two frames in flight, resizing, and recording, submitting and presenting each target.

use super::{
    allowances::Allowances,
    gpu,
    graph::Graph,
    ids::RenderTargetId,
    options::Frame,
    passes::{self, setup},
    programs::Recipe,
    readback::Request,
    renderer::Renderer,
    target_frame::TargetFrame,
    view::ViewState,
};
use crate::{Error, Result, snapshot::Snapshot};
use std::time::Instant;

const FRAMES_IN_FLIGHT: usize = 2;
/// Asking the driver for the memory budget is too slow for every frame.
const FRAMES_PER_BUDGET_CHECK: u64 = 64;

impl Renderer {
    /// Starts a frame. It waits if the CPU is two frames ahead of the GPU, frees retired resources, and applies
    /// requested sizes. [`EngineSession::run_frame`](crate::EngineSession::run_frame) calls it for you.
    pub fn begin_frame(&mut self, frame: Frame) -> Result<()> {
        self.clock.number += 1;
        self.clock.frame = frame;
        self.clock.last_submissions.push_back(self.queue.submitted());
        if self.clock.last_submissions.len() == FRAMES_IN_FLIGHT {
            let oldest = self.clock.last_submissions.pop_front().unwrap_or_default();
            self.wait_for_submission(oldest)?;
        }
        #[cfg(feature = "shader-reload")]
        self.reload_shaders();
        let resized = self.apply_sizes();
        self.prepare_device(frame)?;
        self.collect_completed()?;
        self.graph.pool.begin_frame();
        self.readback_pool.end_frame();
        self.scenes.begin_frame(frame.complete);
        resized
    }

    /// Draws one target once in this frame: acquires, clears, draws its views in order, submits and presents.
    /// [`EngineSession::run_frame`](crate::EngineSession::run_frame) calls it for you.
    ///
    /// A view that fails is left out, and the first error is returned once the rest are drawn.
    ///
    /// While a renderer with a window is still building its pipelines, a realtime frame draws nothing, so the window
    /// keeps its last picture and the application goes on answering input. [`Statistics::pending_assets`] is above 0
    /// meanwhile. A frame with a ticket waits for the pipelines instead.
    ///
    /// [`Statistics::pending_assets`]: crate::Statistics::pending_assets
    pub fn render_target(&mut self, target: RenderTargetId, snapshot: &Snapshot) -> Result<()> {
        let state = self.targets.get_mut(target.0).ok_or(Error::StaleTarget)?;
        if std::mem::replace(&mut state.last_frame, self.clock.number) == self.clock.number {
            return Err(Error::invalid("frame", "call `begin_frame` before each time that a target is drawn"));
        }
        if state.target.is_suspended() {
            return Ok(());
        }
        self.warm_up_programs(target, snapshot);
        if self.is_held_back() {
            return Ok(());
        }
        self.warmups.views.wait();

        let state = self.targets.get_mut(target.0).ok_or(Error::StaleTarget)?;
        let mut graph = Graph::begin(&mut self.graph, &mut self.queue, self.clock.frame, &mut self.callbacks)?;
        let acquired = match state.swapchain.as_mut().map(|swapchain| swapchain.acquire(graph.recorder())) {
            None => None,
            Some(Ok(Some(index))) => Some(index),
            Some(skipped) => return graph.submit().and(skipped.map(drop)),
        };
        // Whatever fails from here on, uploads must still be submitted and an acquired image presented.
        let mut frame = TargetFrame {
            snapshot,
            views: &mut self.views,
            scenes: &mut self.scenes,
            ray_pipelines: &mut self.warmups.rays,
            readback_pool: &mut self.readback_pool,
            capabilities: self.capabilities,
            readbacks: Vec::new(),
            view_outcome: Ok(()),
        };
        let mut outcome = frame.record(&mut graph, &mut self.targets, target);
        let TargetFrame { readbacks, view_outcome, .. } = frame;
        let state = self.targets.get_mut(target.0).ok_or(Error::StaleTarget)?;
        if let Some((swapchain, index)) = state.swapchain.as_ref().zip(acquired) {
            let picture = state.image.as_ref().map(passes::Target);
            outcome = outcome.and(passes::composite::draw(&mut graph, picture.as_ref(), swapchain, index));
        }
        graph.submit()?;

        if outcome.is_ok() {
            for readback in readbacks.into_iter().flatten() {
                readback.deliver(self.queue.submitted(), self.clock.frame.time);
            }
        } else {
            // Discard the views' history, because it refers to a frame that may not have been drawn.
            for view in &state.views {
                self.views.get_mut(view.0).into_iter().for_each(ViewState::release);
            }
        }
        if let Some((swapchain, index)) = state.swapchain.as_mut().zip(acquired) {
            swapchain.present(&mut self.queue, index)?;
        }
        outcome.and(view_outcome)
    }

    /// Waits for all submitted work, frees retired resources, and releases the windows of destroyed targets. A frame
    /// loop does not need this, but a benchmark should end with it.
    pub fn finish(&mut self) -> Result<()> {
        if !self.closing.is_empty() {
            // Close them even if the wait fails, because a lost device counts as idle.
            let idle = self.queue.wait_idle();
            self.closing.clear();
            idle?;
        }
        self.wait_and_collect()
    }

    pub(super) fn wait_and_collect(&mut self) -> Result<()> {
        self.wait_for_submission(self.queue.submitted())?;
        self.collect_completed()
    }

    /// Brings what is known of the device up to date: its pipelines, its speeds and its memory budget.
    fn prepare_device(&mut self, frame: Frame) -> Result<()> {
        if !frame.complete && self.has_window() {
            let formats =
                Vec::from_iter(self.targets.iter().filter_map(|(_, target)| Some(target.swapchain.as_ref()?.format())));
            self.warmups.start_views(&self.graph);
            self.warmups.scenes.start(&self.graph.pipelines, || setup::scene_pipelines(&self.graph.config, &formats));
        }
        self.warmups.poll();
        self.warmups.unready_programs = 0;
        if !frame.complete && !self.is_waiting_for_pipelines() {
            self.calibrate()?;
        }
        self.capabilities.has_slow_rays = !frame.complete && self.graph.config.speeds.has_slow_rays == Some(true);

        if self.clock.number.is_multiple_of(FRAMES_PER_BUDGET_CHECK) {
            let budget = self.device.memory_budget();
            // Some drivers never fail an allocation, and move memory off the card instead.
            if budget.used > budget.available / 8 * 7 {
                self.scenes.evict_unused_assets();
            }
            let resident_bytes = budget.used.saturating_sub(self.graph.pool.bytes());
            self.graph.config.allowances = Allowances::of(budget.available.saturating_sub(resident_bytes));
        }
        Ok(())
    }

    /// Starts building the pipelines for the users' code that a window's views have.
    fn warm_up_programs(&mut self, target: RenderTargetId, snapshot: &Snapshot) {
        let state = self.targets.get(target.0).filter(|_| !self.clock.frame.complete && self.has_window());
        for view in state.iter().flat_map(|state| &state.views).filter_map(|id| self.views.get(id.0)) {
            let assets = &view.view.snapshot_or(snapshot).0.assets;
            for recipe in Recipe::of_assets(assets).chain(view.view.passes.iter().map(Recipe::of_pass)) {
                let descs = || setup::pipelines_for_user_code(&self.graph.config, self.warmups.rays.is_started());
                let is_ready = self.scenes.programs().warm_up(&self.graph.pipelines, recipe, descs);
                self.warmups.unready_programs += u64::from(!is_ready);
            }
        }
    }

    fn is_waiting_for_pipelines(&self) -> bool {
        !self.clock.frame.complete && self.warmups.pending() > 0 && self.has_window()
    }

    fn is_held_back(&self) -> bool {
        let of_targets = self.targets.iter().flat_map(|(_, target)| &target.requests);
        let of_views = self.views.iter().flat_map(|(_, view)| &view.requests);
        self.is_waiting_for_pipelines() && !of_targets.chain(of_views).any(Request::is_wanted)
    }

    fn wait_for_submission(&mut self, submission: u64) -> Result<()> {
        let started = Instant::now();
        self.device.wait_for(submission, &self.device.counters.pacing_waits)?;
        self.totals.pacing_seconds += started.elapsed().as_secs_f64();
        Ok(())
    }

    /// Applies requested sizes, and rebuilds or closes swapchains. All of them share a single wait for the queue.
    fn apply_sizes(&mut self) -> Result<()> {
        let mut stale = Vec::new();
        let mut outcome = Ok(());
        for state in self.targets.values_mut() {
            match state.apply_requested_size() {
                Ok(true) => stale.push(state),
                result => outcome = outcome.and(result.map(drop)),
            }
        }
        self.closing.retain_mut(|swapchain| swapchain.is_finished() != Some(true));
        let in_use = stale.iter().any(|state| state.swapchain.as_ref().is_some_and(|swapchain| swapchain.has_images()));
        // Close old swapchains before any rebuild, because a new one may be for the same window.
        let must_close =
            self.closing.iter_mut().any(|swapchain| !stale.is_empty() || swapchain.is_finished().is_none());
        let idle = (in_use || must_close).then(|| self.queue.wait_idle()).transpose()?;
        if idle.is_some() {
            self.closing.clear();
        }
        for state in stale {
            outcome = outcome.and(state.rebuild_swapchain(idle.as_ref()));
        }
        for state in self.targets.values_mut().filter(|state| state.target.is_suspended()) {
            state.image = None;
            state.requests.retain(|request| request.is_wanted());
            for view in &state.views {
                self.views.get_mut(view.0).into_iter().for_each(ViewState::release);
            }
        }
        outcome
    }

    /// Collects the timings and feedback of completed submissions, and frees unused resources.
    pub(super) fn collect_completed(&mut self) -> Result<()> {
        for completed in self.queue.take_completed()? {
            for (pass, time) in completed.passes {
                *self.totals.gpu_pass_seconds.entry(pass).or_default() += time.as_secs_f64();
            }
            for feedback in completed.feedback {
                let feedback: gpu::Feedback = bytemuck::pod_read_unaligned(&feedback);
                passes::apply_feedback(&mut self.graph, &feedback);
                self.totals.list_overflows += u64::from(feedback.overflows);
                self.totals.non_finite_poses += u64::from(feedback.non_finite_poses);
            }
        }
        self.views.values_mut().for_each(|view| view.requests.retain(|request| request.is_wanted()));
        self.scenes.retain(self.views.iter().filter_map(|(_, view)| view.scene));
        self.graph.pool.trim();
        self.device.collect_garbage()
    }
}
