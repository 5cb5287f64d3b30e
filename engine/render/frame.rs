//! The frame boundary, and one frame on one target.

use super::{
    Frame, Layer2d, Rect, RenderTargetId, RenderViewId, Renderer, ViewProjection,
    batch::{self, ReadyView},
    pyramids::Pyramids,
    readback::{Readback, Request},
    scene::SceneId,
    stack::StackRequest,
};
use crate::{
    Error, Result,
    settings::{
        ActiveCameraRenderProfile, AntiAliasing, EffectiveRenderStack, GiFallback, GiPath, RayTracingReadiness,
    },
    snapshot::Snapshot,
    vulkan::{Image, Recorder},
};
use glam::UVec2;
use std::{
    collections::{HashMap, VecDeque},
    ops::Range,
    time::Instant,
};

const FRAMES_IN_FLIGHT: usize = 2;

#[derive(Default)]
pub(super) struct Clock {
    /// Of the frame that is being drawn; the first is 1.
    pub number: u64,
    frame: Frame,
    /// The last submission of each recent frame.
    ends: VecDeque<u64>,
}

/// A view that has its images and its scene, apart from any borrow of the renderer.
struct PreparedView {
    id: RenderViewId,
    scene: SceneId,
    projection: ViewProjection,
    viewport: Rect,
    visible: Rect,
    /// Among those of its target.
    readbacks: Range<usize>,
}

impl Renderer {
    /// The frame boundary: paces the CPU, frees what has retired, and applies requested sizes.
    /// [`EngineSession::run_frame`](crate::EngineSession::run_frame) calls it for you.
    pub fn begin_frame(&mut self, frame: Frame) -> Result<()> {
        (self.clock.number, self.clock.frame) = (self.clock.number + 1, frame);
        self.clock.ends.push_back(self.queue.submitted());
        if self.clock.ends.len() == FRAMES_IN_FLIGHT {
            let oldest = self.clock.ends.pop_front().unwrap_or_default();
            self.pace(oldest)?;
        }
        #[cfg(feature = "shader-reload")]
        self.reload_shaders()?;
        let resized = self.apply_sizes();
        self.tidy()?;
        self.passes.forget_peaks();
        self.readback_pool.end_frame();
        self.scenes.begin_frame(frame.complete);
        resized
    }

    /// Draws one target once in this frame: acquires, clears, draws its views in order, submits and presents.
    /// [`EngineSession::run_frame`](crate::EngineSession::run_frame) calls it for you.
    ///
    /// A view that fails is left out, and the first error is returned once the rest are drawn.
    pub fn render_target(&mut self, target: RenderTargetId, snapshot: &Snapshot) -> Result<()> {
        let state = self.targets.get_mut(target.0).ok_or(Error::StaleTarget)?;
        if std::mem::replace(&mut state.last_frame, self.clock.number) == self.clock.number {
            return Err(Error::invalid("frame", "call `begin_frame` before each time that a target is drawn"));
        }
        if state.target.is_suspended() {
            return Ok(());
        }

        let mut recorder = self.queue.record()?;
        let acquired = match state.swapchain.as_mut().map(|swapchain| swapchain.acquire(&mut recorder)) {
            None => None,
            Some(Ok(Some(index))) => Some(index),
            Some(skipped) => return self.queue.submit(recorder).and(skipped.map(drop)),
        };
        // Whatever fails from here on, uploads must still be submitted and an acquired image presented.
        let (mut readbacks, mut view_errors) = (Vec::new(), Ok(()));
        let mut outcome = self.draw_target(&mut recorder, target, snapshot, &mut readbacks, &mut view_errors);
        let state = self.targets.get_mut(target.0).ok_or(Error::StaleTarget)?;
        if let (Some(swapchain), Some(index)) = (&state.swapchain, acquired) {
            outcome = outcome.and(self.passes.composite(&mut recorder, state.image.as_ref(), swapchain, index));
        }
        self.queue.submit(recorder)?;
        if outcome.is_ok() {
            readbacks
                .into_iter()
                .flatten()
                .for_each(|readback| readback.deliver(self.queue.submitted(), self.clock.frame.time));
        } else {
            // Their history now claims a picture that may not have been drawn.
            for view in &state.views {
                self.views.get_mut(view.0).into_iter().for_each(super::ViewState::release);
            }
        }
        if let (Some(swapchain), Some(index)) = (&mut state.swapchain, acquired) {
            swapchain.present(&mut self.queue, index)?;
        }
        outcome.and(view_errors)
    }

    /// Waits until the GPU has drawn all that was submitted, frees what has retired, and lets go of the windows of
    /// destroyed targets. A frame loop needs no such call; a benchmark ends with one.
    pub fn finish(&mut self) -> Result<()> {
        if !self.closing.is_empty() {
            // A lost device is idle too.
            let idle = self.queue.wait_idle();
            self.closing.clear();
            idle?;
        }
        self.pace(self.queue.submitted())?;
        self.tidy()
    }

    fn pace(&mut self, submission: u64) -> Result<()> {
        let started = Instant::now();
        self.device.wait_for(submission, &self.device.counters.pacing_waits)?;
        self.totals.pacing_seconds += started.elapsed().as_secs_f64();
        Ok(())
    }

    /// However many swapchains are rebuilt or closed, they share one queue wait.
    fn apply_sizes(&mut self) -> Result<()> {
        let (mut stale, mut outcome) = (Vec::new(), Ok(()));
        for state in self.targets.values_mut() {
            match state.settle_size() {
                Ok(true) => stale.push(state),
                settled => outcome = outcome.and(settled.map(drop)),
            }
        }
        self.closing.retain_mut(|swapchain| swapchain.is_finished() != Some(true));
        let in_use = stale.iter().any(|state| state.swapchain.as_ref().is_some_and(|swapchain| swapchain.has_images()));
        // A new swapchain may be for the window that a closing one still holds.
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
                self.views.get_mut(view.0).into_iter().for_each(super::ViewState::release);
            }
        }
        outcome
    }

    /// Takes in what completed submissions report, and lets go of what nothing needs.
    fn tidy(&mut self) -> Result<()> {
        for completed in self.queue.take_completed()? {
            for (pass, time) in completed.passes {
                *self.totals.gpu_pass_seconds.entry(pass).or_default() += time.as_secs_f64();
            }
            if let Some(words) = completed.feedback {
                self.totals.list_overflows += self.passes.take_feedback(&words);
            }
        }
        self.views.values_mut().for_each(|view| view.requests.retain(|request| request.is_wanted()));
        self.scenes.retain(self.views.iter().filter_map(|(_, view)| view.scene));
        self.passes.trim();
        self.device.collect_garbage()
    }

    fn draw_target(
        &mut self,
        recorder: &mut Recorder,
        target: RenderTargetId,
        snapshot: &Snapshot,
        readbacks: &mut Vec<Option<Readback>>,
        view_errors: &mut Result<()>,
    ) -> Result<()> {
        let mut target_textures = HashMap::new();
        for state in self.targets.values_mut().filter(|state| state.is_sampled()) {
            if state.published.is_none() {
                state.publish(recorder)?;
            }
            target_textures.extend(state.published.as_ref().map(|image| (state.key, image.texture_index())));
        }

        recorder.pass("upload");
        let state = self.targets.get_mut(target.0).ok_or(Error::StaleTarget)?;
        state.fit_image(recorder)?;
        if let Some(image) = &state.image {
            self.passes.clear.run(recorder, image, state.target.clear_color.to_stored());
        }
        let (size, mut prepared) = (state.target.size(), Vec::with_capacity(state.views.len()));
        let mut wanted = Vec::new();
        self.scenes.begin_target();
        for view in state.views.clone() {
            match self.prepare_view(recorder, view, snapshot, size, &target_textures, &mut wanted) {
                Ok(view) => prepared.extend(view),
                Err(error) if view_errors.is_ok() => *view_errors = Err(error),
                Err(_) => {}
            }
        }

        let state = self.targets.get_mut(target.0).ok_or(Error::StaleTarget)?;
        let of_views = wanted.len();
        wanted.extend(state.requests.drain(..).filter(Request::is_wanted).map(|request| (request, size)));
        *readbacks = self.readback_pool.place(&self.device, wanted, view_errors);
        let image: &Image = state.image.as_ref().expect("the image was just fitted");
        self.passes.begin_target(self.clock.frame.complete);
        for run in prepared.chunk_by(|a, b| a.scene == b.scene) {
            let scene = self.scenes.get(run[0].scene);
            let ready = |prepared| PreparedView::ready(prepared, &self.views, readbacks);
            let views: Vec<ReadyView<'_>> = run.iter().filter_map(ready).collect();
            // Such a frame can take minutes, and a system resets a GPU that does not answer for seconds.
            let is_long = self.clock.frame.complete && views.iter().any(|view| view.stack.tracing.is_some());
            let (queue, device, progress) = (&mut self.queue, &self.device, &mut self.progress);
            self.passes.draw_views(recorder, scene, &views, image, |recorder, done, all| {
                if is_long && done > 0 && !recorder.presents() {
                    queue.submit_part(recorder)?;
                    device.wait_for(queue.submitted() - 1, &device.counters.pacing_waits)?;
                    progress.iter_mut().for_each(|report| report(done - 1, all));
                }
                Ok(())
            })?;
        }
        self.passes.end_target(recorder);
        if let layer @ Layer2d { draws, .. } = &state.target.layer
            && !layer.is_empty()
        {
            recorder.pass("upload");
            let textures = draws.iter().map(|draw| draw.texture.as_ref());
            let textures = self.scenes.textures_at_once(recorder, textures, &target_textures)?;
            self.passes.draw_layer(recorder, (layer, &textures), image)?;
        }

        for readback in readbacks[of_views..].iter().flatten() {
            recorder.pass("read back");
            recorder.copy_from_image(image, &readback.buffer, readback.offset);
        }
        if state.is_sampled() {
            state.publish(recorder)?;
        }
        Ok(())
    }

    /// `None` for a view that nothing would be seen of.
    fn prepare_view(
        &mut self,
        recorder: &mut Recorder,
        id: RenderViewId,
        frame_snapshot: &Snapshot,
        target_size: UVec2,
        target_textures: &HashMap<u64, u32>,
        wanted: &mut Vec<(Request, UVec2)>,
    ) -> Result<Option<PreparedView>> {
        let state = self.views.get_mut(id.0).ok_or(Error::StaleView)?;
        let viewport = state.view.viewport.within(target_size);
        let visible =
            viewport.intersection(Rect::of_size(target_size)).intersection(state.view.scissor.unwrap_or(viewport));
        if viewport.is_empty() || (visible.is_empty() && state.requests.is_empty()) {
            state.release();
            return Ok(None);
        }
        // Taken first, so that the tickets of a view that fails say so instead of waiting for ever.
        let requests = std::mem::take(&mut state.requests);
        let (widest, most) = (viewport.size().max_element(), self.passes.max_view_size());
        Error::check_limit("a viewport", widest.into(), "pixels along a side on this device", most.into())?;
        let projection = state.view.projection(frame_snapshot, viewport.size())?;
        let snapshot = state.view.snapshot_or(frame_snapshot);
        let profile = ActiveCameraRenderProfile::new(snapshot, projection.origin, &state.view.settings);
        let resolve = |is_warm| EffectiveRenderStack::resolve(&profile, &self.capabilities, snapshot, is_warm);
        let mut effective = resolve(false)?;
        batch::check_lights(&effective, snapshot, self.device.info())?;

        let scene = self.scenes.prepare(recorder, snapshot, state.scene, target_textures)?;
        state.scene = Some(scene);
        let is_complete = self.clock.frame.complete;
        if effective.ray_tracing == RayTracingReadiness::WarmingUp {
            // A complete frame prepares whatever it needs itself, so one that falls back prepares nothing for the next.
            if is_complete && effective.gi_fallback != Some(GiFallback::WarmingUp) {
                self.scenes.keep_rays(scene);
            } else {
                self.passes.trace.prepare(self.scenes.get(scene), is_complete);
                self.scenes.prepare_rays(recorder, scene)?;
            }
            effective = resolve(self.passes.trace.is_compiled() && self.scenes.is_warm(Some(scene)))?;
        }
        let (is_traced, fill) = (effective.effective_gi == GiPath::RayTraced, self.passes.trace.top_level_instances());
        let rays = is_traced.then(|| self.scenes.ray_source(recorder, scene, fill, (&projection, effective.layers)));
        let rays = rays.transpose()?;
        if is_traced || effective.settings.anti_aliasing == AntiAliasing::Taa {
            self.scenes.want_motion(scene);
        }
        let (resident, owner) = (self.scenes.get(scene), state.view.owner(frame_snapshot));
        let wants_geometry =
            requests.iter().any(|request| request.output.is_geometry()) || state.view.has_marks(&effective);
        let (frame, snapshot) = (self.clock.frame, resident.snapshot().clone());
        let is_whole = if is_traced { self.scenes.is_whole(scene) } else { resident.pending_assets() == 0 };
        let request = StackRequest { owner, effective, projection, frame, wants_geometry, rays, snapshot, is_whole };
        state.advance(id, recorder, resident, &request)?;
        let last = state.pyramids.take();
        if let Some(stack) = &mut state.stack {
            let next = || Pyramids::next(last, &self.device, projection, stack.takes.count());
            state.pyramids = self.passes.limits.culls_hidden(resident, projection.size).then(next).transpose()?;
            self.passes.air.prepare(recorder, &mut stack.air, (&effective, &projection), resident.snapshot())?;
        }
        let first = wanted.len();
        let sized = |request: Request| request.output.size_in(viewport.size()).map(|size| (request, size));
        wanted.extend(requests.into_iter().filter_map(sized));
        let readbacks = first..wanted.len();
        Ok(Some(PreparedView { id, scene, projection, viewport, visible, readbacks }))
    }
}

impl PreparedView {
    fn ready<'a>(
        &'a self,
        views: &'a super::Slots<super::ViewState>,
        readbacks: &'a [Option<Readback>],
    ) -> Option<ReadyView<'a>> {
        let (state, &Self { projection, viewport, visible, .. }) = (views.get(self.id.0)?, self);
        let (stack, overlay, images) = (state.stack.as_ref()?, &state.view.overlay, state.images.as_ref()?);
        Some(ReadyView {
            projection,
            stack,
            viewport,
            visible,
            images,
            pyramids: state.pyramids.as_ref(),
            overlay,
            readbacks: &readbacks[self.readbacks.clone()],
        })
    }
}
