//! The renderer's public API: its targets, its views and their tickets.

use super::{
    gpu,
    graph::{Callbacks, GraphState},
    ids::{RenderTargetId, RenderViewId},
    options::{Frame, RendererOptions},
    projection::ViewProjection,
    readback::{Output, Pick, Ticket},
    readback_pool::ReadbackPool,
    scene::Scenes,
    slots::Slots,
    statistics::Statistics,
    target::{RenderTarget, TargetState},
    view::{RenderView, ViewCamera, ViewState},
    warmups::Warmups,
};
use crate::{
    Error, Result,
    assets::{MeshHandle, TextureHandle},
    settings::{ActiveCameraRenderProfile, EffectiveRenderStack},
    snapshot::Snapshot,
    vulkan::{Device, DeviceInfo, Queue, RenderingCapabilities, Swapchain, ValidationLog},
};
use glam::UVec2;
use raw_window_handle::{HasDisplayHandle, HasWindowHandle};
use std::{
    collections::VecDeque,
    sync::{Arc, atomic::Ordering::Relaxed},
};

/// Draws snapshots. It owns the device, the targets and their views, and whatever is resident on the GPU.
///
/// It has no current camera and no settings of its own: each view says what it sees and how.
///
/// ```
/// # use farview::{Renderer, prelude::*};
/// let mut renderer = Renderer::new(RendererOptions::default().with_validation(true))?;
/// let target = renderer.create_offscreen_target(8, 8)?;
/// let view = renderer.create_view(target, Transform::from_xyz(0.0, 0.0, 3.0))?;
///
/// let mut world = World::new();
/// let cube = MeshRenderer::with_material(PrimitiveShape::Cube, Material::diffuse(Color::WHITE));
/// world.spawn((Transform::IDENTITY, cube));
///
/// let depth = renderer.read_depth(view)?;
/// renderer.begin_frame(Frame::complete(0.0))?;
/// renderer.render_target(target, &world.snapshot())?;
/// // The front of the unit cube is 2.5 m from the camera.
/// assert!((depth.wait()?.get(4, 4).unwrap() - 2.5).abs() < 1e-3);
/// # assert_eq!(renderer.validation_log().findings(), Vec::<String>::new());
/// # Ok::<(), farview::Error>(())
/// ```
pub struct Renderer {
    pub(super) views: Slots<ViewState>,
    pub(super) targets: Slots<TargetState>,
    /// The swapchains of destroyed targets, until their last presents have finished.
    pub(super) closing: Vec<Swapchain>,
    pub(super) scenes: Scenes,
    pub(super) graph: GraphState,
    pub(super) warmups: Warmups,
    pub(super) readback_pool: ReadbackPool,
    pub(super) clock: Clock,
    pub(super) totals: Statistics,
    /// The device's, as the choice of GI sees them in this frame.
    pub(super) capabilities: RenderingCapabilities,
    pub(super) callbacks: Callbacks,
    #[cfg(feature = "shader-reload")]
    pub(super) shader_watch: Option<super::shader_watch::ShaderWatch>,
    pub(super) options: RendererOptions,
    pub(super) queue: Queue,
    pub(super) device: Arc<Device>,
}

#[derive(Default)]
pub(super) struct Clock {
    /// Of the frame that is being drawn; the first is 1.
    pub number: u64,
    pub frame: Frame,
    /// The last submission of each recent frame.
    pub last_submissions: VecDeque<u64>,
}

impl Renderer {
    /// The device that it draws on.
    pub fn device(&self) -> &DeviceInfo {
        self.device.info()
    }

    /// What the validation layer has found; always empty without [`RendererOptions::validation`].
    pub fn validation_log(&self) -> ValidationLog {
        self.device.validation_log().clone()
    }

    /// Adds a target that can be read back or sampled. A width or height of 0 starts it suspended.
    pub fn create_offscreen_target(&mut self, width: u32, height: u32) -> Result<RenderTargetId> {
        let size = self.checked_size(width, height)?;
        Ok(RenderTargetId(self.targets.insert(TargetState::new(size, None))))
    }

    /// Adds a target that presents to a window, whose drawable is now `width` by `height` physical pixels.
    ///
    /// The renderer keeps the window alive until the target has been destroyed and its last frame shown.
    ///
    /// If the device cannot present to a renderer's first window, the renderer moves to the best one that can and that
    /// its [`DeviceSelector`](crate::DeviceSelector) allows, as [`reopen_device`](Self::reopen_device) would.
    pub fn create_surface_target<W>(&mut self, window: Arc<W>, width: u32, height: u32) -> Result<RenderTargetId>
    where
        W: HasWindowHandle + HasDisplayHandle + Send + Sync + 'static,
    {
        let size = self.checked_size(width, height)?;
        let swapchain = self.open_swapchain(window)?;
        Ok(RenderTargetId(self.targets.insert(TargetState::new(size, Some(swapchain)))))
    }

    /// Asks for a new size in physical pixels, from the next frame on; the last request wins.
    /// A width or height of 0 suspends the target.
    pub fn resize_target(&mut self, target: RenderTargetId, width: u32, height: u32) -> Result<()> {
        let size = self.checked_size(width, height)?;
        self.target_state(target)?.requested_size = Some(size);
        Ok(())
    }

    /// Removes a target and its views.
    pub fn destroy_target(&mut self, target: RenderTargetId) -> Result<()> {
        let state = self.targets.remove(target.0).ok_or(Error::StaleTarget)?;
        self.closing.extend(state.swapchain);
        for view in state.views {
            self.views.remove(view.0);
        }
        Ok(())
    }

    /// The targets, in order of creation.
    pub fn targets(&self) -> Vec<RenderTargetId> {
        let mut targets: Vec<_> = self.targets.iter().map(|(id, state)| (state.key, RenderTargetId(id))).collect();
        targets.sort_unstable_by_key(|&(key, _)| key);
        targets.into_iter().map(|(_, id)| id).collect()
    }

    /// A target's kind, size and clear colour.
    pub fn target(&self, target: RenderTargetId) -> Result<&RenderTarget> {
        Ok(&self.targets.get(target.0).ok_or(Error::StaleTarget)?.target)
    }

    /// The same, to change it.
    pub fn target_mut(&mut self, target: RenderTargetId) -> Result<&mut RenderTarget> {
        Ok(&mut self.target_state(target)?.target)
    }

    /// A texture that shows what an offscreen target last drew, for materials to sample.
    ///
    /// Targets created later see this frame's picture; earlier ones, and the target itself, see the last frame's.
    pub fn target_texture(&mut self, target: RenderTargetId) -> Result<TextureHandle> {
        self.target_state(target)?.texture()
    }

    /// Adds a view that fills `target`. It takes the lowest free index, and views are stacked by index.
    pub fn create_view(&mut self, target: RenderTargetId, camera: impl Into<ViewCamera>) -> Result<RenderViewId> {
        let state = self.targets.get_mut(target.0).ok_or(Error::StaleTarget)?;
        let view = RenderViewId(self.views.insert(ViewState::new(target, camera.into())));
        state.views.insert(view);
        Ok(view)
    }

    /// Removes a view. Its id is dead at once, and its GPU resources retire.
    pub fn destroy_view(&mut self, view: RenderViewId) -> Result<()> {
        let state = self.views.remove(view.0).ok_or(Error::StaleView)?;
        self.target_state(state.target)?.views.remove(&view);
        Ok(())
    }

    /// A view's camera, rectangle, settings and overlay.
    pub fn view(&self, view: RenderViewId) -> Result<&RenderView> {
        Ok(&self.views.get(view.0).ok_or(Error::StaleView)?.view)
    }

    /// The same, to change them.
    pub fn view_mut(&mut self, view: RenderViewId) -> Result<&mut RenderView> {
        Ok(&mut self.views.get_mut(view.0).ok_or(Error::StaleView)?.view)
    }

    /// How a view would see `snapshot`, or the one that it was given, at its target's present size.
    pub fn projection(&self, view: RenderViewId, snapshot: &Snapshot) -> Result<ViewProjection> {
        let state = self.views.get(view.0).ok_or(Error::StaleView)?;
        let viewport = state.view.viewport.within(self.target(state.target)?.size());
        state.view.projection(snapshot, viewport.size().max(UVec2::ONE))
    }

    /// What is requested for a view in `snapshot`, or in the one that it was given.
    pub fn profile(&self, view: RenderViewId, snapshot: &Snapshot) -> Result<ActiveCameraRenderProfile> {
        let eye = self.projection(view, snapshot)?.origin;
        let view = self.view(view)?;
        Ok(ActiveCameraRenderProfile::new(view.snapshot_or(snapshot), eye, &view.settings))
    }

    /// What the view really gets there, with ray tracing as ready as the last frame left it.
    pub fn effective_stack(&self, view: RenderViewId, snapshot: &Snapshot) -> Result<EffectiveRenderStack> {
        let profile = self.profile(view, snapshot)?;
        let snapshot = self.view(view)?.snapshot_or(snapshot);
        let scene = self.views.get(view.0).and_then(|state| state.scene);
        let is_warm = self.warmups.rays.is_finished() && self.scenes.is_warm(scene);
        EffectiveRenderStack::resolve(&profile, &self.capabilities, snapshot, is_warm)
    }

    /// Has complete frames that trace rays call `report` as they go, with the samples that
    /// are done and the number of all.
    pub fn on_progress(&mut self, report: impl FnMut(u32, u32) + Send + Sync + 'static) {
        self.callbacks.progress = Some(Box::new(report));
    }

    /// Has long work ask `is_cancelled` as it goes: between the samples of a complete frame that traces rays, and between the
    /// groups of a [`Batch`](crate::Batch). If it returns true, the work stops with [`Error::Cancelled`].
    pub fn cancel_if(&mut self, is_cancelled: impl FnMut() -> bool + Send + Sync + 'static) {
        self.callbacks.is_cancelled = Some(Box::new(is_cancelled));
    }

    /// Asks for an offscreen or surface target's next picture: sRGB, premultiplied by alpha.
    pub fn read_target(&mut self, target: RenderTargetId) -> Result<Ticket<[u8; 4]>> {
        let (ticket, request) = Ticket::new(Output::Color, &self.device);
        self.target_state(target)?.requests.push(request);
        Ok(ticket)
    }

    /// Asks for a view's viewport as the next frame leaves it, before higher views are drawn: sRGB,
    /// premultiplied by alpha, and zero outside the scissor and the target.
    pub fn read_color(&mut self, view: RenderViewId) -> Result<Ticket<[u8; 4]>> {
        self.request(view, Output::Color)
    }

    /// Asks for a view's next radiance in nits, before exposure, bloom and tone mapping. Alpha is coverage,
    /// and a background that is not the sky is all zeros.
    pub fn read_radiance(&mut self, view: RenderViewId) -> Result<Ticket<[f32; 4]>> {
        self.request(view, Output::Radiance)
    }

    /// Asks for a view's next depths: metres along its axis, and infinity for the background.
    pub fn read_depth(&mut self, view: RenderViewId) -> Result<Ticket<f32>> {
        self.request(view, Output::Depth)
    }

    /// Asks for a view's next shading normals, in the world's axes; zero for the background.
    pub fn read_normals(&mut self, view: RenderViewId) -> Result<Ticket<[f32; 3]>> {
        self.request(view, Output::Normal)
    }

    /// Asks for a view's next object ids; 0 for the background. [`Snapshot::object`] tells what they stand for.
    pub fn read_ids(&mut self, view: RenderViewId) -> Result<Ticket<u32>> {
        self.request(view, Output::Id)
    }

    /// Asks for a view's next optical flow: the pixels, right and down, that each pixel's surface has moved since the view's
    /// last frame. It is zero for the background, in a view's first frame, and after [`RenderView::cut_history`].
    pub fn read_flow(&mut self, view: RenderViewId) -> Result<Ticket<[f32; 2]>> {
        self.request(view, Output::Flow)
    }

    /// Asks what a view's next frame shows at the centre of one pixel of its viewport, as a picture of one pixel. For a
    /// pixel outside the viewport, the ticket fails with [`Error::NotDrawn`].
    pub fn pick(&mut self, view: RenderViewId, x: u32, y: u32) -> Result<Ticket<Pick>> {
        self.request(view, Output::Pick(UVec2::new(x, y)))
    }

    /// Takes a mesh off the GPU. It is uploaded again when next drawn.
    pub fn evict_mesh(&mut self, mesh: &MeshHandle) {
        self.scenes.evict_mesh(mesh);
    }

    /// What it has done, and what it holds.
    pub fn statistics(&self) -> Statistics {
        let counters = &self.device.counters;
        let mut statistics = Statistics {
            frames: self.clock.number,
            submissions: counters.submissions.load(Relaxed),
            dispatches: counters.dispatches.load(Relaxed),
            shadow_texels: counters.shadow_texels.load(Relaxed),
            pipelines: counters.pipelines.load(Relaxed),
            acquires: counters.acquires.load(Relaxed),
            presents: counters.presents.load(Relaxed),
            queue_waits: counters.queue_waits.load(Relaxed),
            pacing_waits: counters.pacing_waits.load(Relaxed),
            readback_waits: counters.readback_waits.load(Relaxed),
            live_resources: counters.live_resources.load(Relaxed),
            retiring_resources: self.device.retiring_count() + self.closing.len() as u64,
            gpu_bytes: counters.live_bytes.load(Relaxed),
            staging_bytes: counters.host_bytes.load(Relaxed),
            hardware_raster_from: self.graph.config.speeds.hardware_area.filter(|&area| area < gpu::NO_HARDWARE),
            ..self.totals.clone()
        };
        self.scenes.report(&mut statistics);
        statistics.pending_assets += if self.has_window() { self.warmups.pending() } else { 0 };
        statistics
    }

    fn request<T: bytemuck::Pod>(&mut self, view: RenderViewId, output: Output) -> Result<Ticket<T>> {
        let (ticket, request) = Ticket::new(output, &self.device);
        self.views.get_mut(view.0).ok_or(Error::StaleView)?.requests.push(request);
        Ok(ticket)
    }

    pub(super) fn target_state(&mut self, target: RenderTargetId) -> Result<&mut TargetState> {
        self.targets.get_mut(target.0).ok_or(Error::StaleTarget)
    }

    pub(super) fn has_window(&self) -> bool {
        self.targets.iter().any(|(_, target)| target.swapchain.is_some())
    }

    fn checked_size(&self, width: u32, height: u32) -> Result<UVec2> {
        let most = self.device().capabilities.max_image_size;
        Error::check_limit("a target", width.max(height).into(), "pixels along a side on this device", most.into())?;
        Ok(UVec2::new(width, height))
    }
}

impl Drop for Renderer {
    fn drop(&mut self) {
        // Swapchains may be destroyed only once nothing draws or presents them. A lost device is idle too.
        let _ = self.queue.wait_idle();
    }
}
