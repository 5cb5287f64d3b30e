//! Records one frame of one target: readies each of its views, draws them, and adds the target's own 2D layer.

use super::{
    frame_view::{FrameView, PreparedPass},
    graph::{Graph, Views},
    ids::{RenderTargetId, RenderViewId},
    passes::{self, Target, setup},
    programs::Recipe,
    projection::ViewProjection,
    ray_source::RaySource,
    readback::{Output, READBACK, Readback, Request},
    readback_pool::ReadbackPool,
    rect::Rect,
    scene::{Need, SceneId, SceneSet, Scenes, StackPlan, TargetTextures, stack},
    slots::Slots,
    stack::StackRequest,
    target::TargetState,
    view::ViewState,
    view_pass::{PassImage, PassPoint, ViewPass},
    warmup::Warmup,
};
use crate::{
    Error, Result,
    settings::{
        ActiveCameraRenderProfile, AntiAliasing, EffectiveRenderStack, GiFallback, GiPath, RayTracingReadiness,
    },
    snapshot::Snapshot,
    vulkan::{Access, RenderingCapabilities},
};
use glam::UVec2;
use std::{collections::BTreeMap, ops::Range};

/// The parts of the renderer that a target's frame works on, and what it leaves for after the submission.
pub(super) struct TargetFrame<'a> {
    /// What a view draws unless it has a snapshot of its own.
    pub snapshot: &'a Snapshot,
    pub views: &'a mut Slots<ViewState>,
    pub scenes: &'a mut Scenes,
    pub ray_pipelines: &'a mut Warmup,
    pub readback_pool: &'a mut ReadbackPool,
    pub capabilities: RenderingCapabilities,
    /// Those of the views, and then those of the target.
    pub readbacks: Vec<Option<Readback>>,
    /// The first error that cost only one view or one ticket its picture.
    pub view_outcome: Result<()>,
}

/// A view whose scene is resident and whose stack has advanced.
struct PreparedView {
    id: RenderViewId,
    scene: SceneId,
    projection: ViewProjection,
    viewport: Rect,
    visible: Rect,
    rays: Option<RaySource>,
    passes: Vec<PreparedPass>,
    /// Its part of [`TargetFrame::readbacks`].
    readbacks: Range<usize>,
}

impl TargetFrame<'_> {
    /// If memory runs out, it frees all that it can and tries once more.
    pub fn record(
        &mut self,
        graph: &mut Graph,
        targets: &mut Slots<TargetState>,
        target: RenderTargetId,
    ) -> Result<()> {
        // An attempt takes the requests of the target and of its views.
        let state = targets.get_mut(target.0).ok_or(Error::StaleTarget)?;
        let target_requests = state.requests.clone();
        let requests_of = |&id: &RenderViewId| Some((id, self.views.get(id.0)?.requests.clone()));
        let view_requests: Vec<_> = state.views.iter().filter_map(requests_of).collect();
        let outcome = self.attempt(graph, targets, target);
        if ![&outcome, &self.view_outcome].iter().any(|outcome| matches!(outcome, Err(Error::OutOfMemory(_)))) {
            return outcome;
        }

        self.readbacks.clear();
        self.view_outcome = Ok(());
        for (id, requests) in view_requests {
            let view = self.views.get_mut(id.0).ok_or(Error::StaleView)?;
            // Its history refers to a frame that was not finished.
            view.release();
            view.requests = requests;
        }
        targets.get_mut(target.0).ok_or(Error::StaleTarget)?.requests = target_requests;
        *self.readback_pool = ReadbackPool::default();
        self.scenes.evict_undrawn();
        graph.reclaim_memory()?;
        self.attempt(graph, targets, target)
    }

    fn attempt(&mut self, graph: &mut Graph, targets: &mut Slots<TargetState>, target: RenderTargetId) -> Result<()> {
        let target_textures = target_textures(graph, targets)?;
        let state = targets.get_mut(target.0).ok_or(Error::StaleTarget)?;
        state.ensure_image(graph)?;
        let image = Target(state.image.as_ref().expect("the image was just fitted"));
        passes::clear::clear(graph, &image, state.target.clear_color.to_stored())?;

        let size = state.target.size();
        let mut prepared = Vec::with_capacity(state.views.len());
        let mut requests = Vec::new();
        self.scenes.begin_target();
        // Motion needs the transforms of the last frame, which a scene keeps only if it is told before it is updated.
        let shows_motion = |state: &&ViewState| {
            let view = &state.view;
            let project = &view.snapshot_or(self.snapshot).0.project_settings;
            state.requests.iter().any(|request| request.output == Output::Flow)
                || view.settings.motion_blur.unwrap_or(project.motion_blur).shutter > 0.0
                || view.passes.iter().any(|pass| pass.desc.reads.contains(&PassImage::Motion))
        };
        self.views
            .iter()
            .map(|(_, view)| view)
            .filter(shows_motion)
            .filter_map(|view| view.scene)
            .for_each(|scene| self.scenes.want_motion(scene));
        for &view in &state.views {
            match self.prepare_view(graph, view, size, &target_textures, &mut requests) {
                Ok(view) => prepared.extend(view),
                Err(error) if self.view_outcome.is_ok() => self.view_outcome = Err(error),
                Err(_) => {}
            }
        }
        let view_request_count = requests.len();
        requests.extend(state.requests.drain(..).filter(Request::is_wanted).map(|request| (request, size)));
        self.readbacks = self.readback_pool.allocate(&graph.config().device, requests, &mut self.view_outcome);

        let mut waiting = &prepared[..];
        while !waiting.is_empty() {
            let drawn = self.draw_some(graph, waiting, &image)?;
            waiting = &waiting[drawn..];
        }

        let layer = &state.target.layer;
        if !layer.is_empty() {
            let textures = layer.draws.iter().map(|draw| draw.texture.as_ref());
            let textures = self.scenes.upload_textures_now(graph, textures, &target_textures)?;
            passes::layer_2d::draw(graph, layer, &textures, &image)?;
        }
        for readback in self.readbacks[view_request_count..].iter().flatten() {
            let mut pass = graph.pass("read back");
            pass.read(&image);
            pass.access(READBACK, Access::Write);
            pass.transfer()?.copy_from_image(image.0, &readback.buffer, readback.offset);
        }
        if state.is_sampled() {
            state.publish(graph)?;
        }
        Ok(())
    }

    /// Draws as many of these views, from the first, as can share their passes. Returns how many that was.
    fn draw_some(&self, graph: &mut Graph, waiting: &[PreparedView], target: &Target) -> Result<usize> {
        let mut plan = StackPlan::default();
        let mut members = Vec::new();
        let mut copies = BTreeMap::new();
        let mut views: Vec<FrameView> = Vec::new();
        let mut is_traced = false;
        for (index, view) in waiting.iter().enumerate() {
            let is_new = !copies.contains_key(&view.scene);
            // An acceleration structure refers to its own scene's tables, so a scene that is traced is not stacked.
            is_traced |= view.rays.is_some();
            if is_traced && members.len() + usize::from(is_new) > 1 {
                break;
            }
            if is_new {
                let scene = self.scenes.get(view.scene);
                if !plan.try_add(scene) {
                    break;
                }
                copies.insert(view.scene, members.len() as u32);
                members.push(scene);
            }
            views.push(self.frame_view(index, copies[&view.scene], view));
        }

        let stacked = (members.len() > 1).then(|| stack(graph, &members)).transpose()?;
        let scenes = SceneSet::new(members, stacked.as_ref());
        for view in &mut views {
            view.crop = passes::crop::find(graph.config(), &scenes, view);
        }
        passes::draw_views(graph, &scenes, &Views::whole(&views), target)?;
        views.iter().for_each(|view| view.stack.history.end_frame());
        Ok(views.len())
    }

    /// Returns `None` for a view of which nothing would be seen. What its tickets ask for is added to `requests`.
    fn prepare_view(
        &mut self,
        graph: &mut Graph,
        id: RenderViewId,
        target_size: UVec2,
        target_textures: &TargetTextures,
        requests: &mut Vec<(Request, UVec2)>,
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
        let own_requests = std::mem::take(&mut state.requests);
        setup::check_view_size(graph.config(), viewport.size())?;
        let projection = state.view.projection(self.snapshot, viewport.size())?;
        let snapshot = &state.own_snapshot.update(
            state.view.snapshot_or(self.snapshot),
            &state.view.sections,
            projection.origin,
        )?;
        let passes = prepare_passes(graph, self.scenes, &state.view.passes, target_textures)?;
        let profile = ActiveCameraRenderProfile::new(snapshot, projection.origin, &state.view.settings);
        let mut effective = EffectiveRenderStack::resolve(&profile, &self.capabilities, snapshot, false)?;
        setup::check_view(graph.config(), &effective, &projection, snapshot)?;

        let scene = self.scenes.prepare(graph, snapshot, state.scene, target_textures)?;
        state.scene = Some(scene);
        if effective.ray_tracing == RayTracingReadiness::WarmingUp {
            let is_warm = warm_up_rays(graph, self.scenes, self.ray_pipelines, scene, &effective)?;
            effective = EffectiveRenderStack::resolve(&profile, &self.capabilities, snapshot, is_warm)?;
        }
        let is_traced = effective.effective_gi == GiPath::RayTraced;
        let rays =
            is_traced.then(|| self.scenes.ray_source(graph, scene, &projection, effective.layers)).transpose()?;
        let descs = || state.view.passes.iter().map(|pass| &pass.desc);
        if is_traced
            || effective.settings.motion_blur.shutter > 0.0
            || descs().any(|desc| desc.reads.contains(&PassImage::Motion))
            || effective.settings.anti_aliasing == AntiAliasing::Taa
            || own_requests.iter().any(|request| request.output == Output::Flow)
        {
            self.scenes.want_motion(scene);
        }

        let resident = self.scenes.get(scene);
        let reads_geometry = own_requests.iter().any(|request| request.output.is_geometry());
        let mut late_passes = descs().filter(|desc| desc.point != PassPoint::AfterOpaque);
        let passes_read_geometry = late_passes.any(|desc| desc.reads.iter().any(|image| image.is_geometry()));
        let request = StackRequest {
            scene_version: resident.version(),
            owner: state.view.owner(self.snapshot),
            effective,
            projection,
            frame: graph.frame,
            is_cut: state.view.is_cut(),
            wants_geometry: reads_geometry
                || passes_read_geometry
                || passes::needs_mask(&state.view.overlay, &effective.settings),
            reads_geometry,
            snapshot: resident.snapshot(),
            is_fully_resident: if is_traced {
                self.scenes.is_fully_resident(scene)
            } else {
                resident.pending_assets() == 0
            },
        };
        state.advance(graph.recorder(), id, &request)?;

        let first = requests.len();
        let sized = |request: Request| request.output.size_in(viewport.size()).map(|size| (request, size));
        requests.extend(own_requests.into_iter().filter_map(sized));
        Ok(Some(PreparedView {
            id,
            scene,
            projection,
            viewport,
            visible,
            rays,
            passes,
            readbacks: first..requests.len(),
        }))
    }

    fn frame_view<'v>(&'v self, index: usize, copy: u32, prepared: &'v PreparedView) -> FrameView<'v> {
        let state = self.views.get(prepared.id.0).expect("the view was just prepared");
        let (stack, radiance) = state.stack.as_ref().zip(state.radiance.as_ref()).expect("the view has advanced");
        FrameView {
            crop: None,
            number: prepared.id.index(),
            index,
            copy,
            world: None,
            projection: prepared.projection,
            viewport: prepared.viewport,
            visible: prepared.visible,
            stack,
            radiance,
            overlay: &state.view.overlay,
            passes: &prepared.passes,
            rays: prepared.rays,
            readbacks: &self.readbacks[prepared.readbacks.clone()],
        }
    }
}

/// The textures that materials sample targets through. One that has drawn nothing yet gets a transparent one.
fn target_textures(graph: &mut Graph, targets: &mut Slots<TargetState>) -> Result<TargetTextures> {
    let mut textures = TargetTextures::new();
    for state in targets.values_mut().filter(|state| state.is_sampled()) {
        if state.published.is_none() {
            state.publish(graph)?;
        }
        textures.extend(state.published.as_ref().map(|image| (state.key, image.texture_index())));
    }
    Ok(textures)
}

fn prepare_passes(
    graph: &mut Graph,
    scenes: &mut Scenes,
    passes: &[ViewPass],
    target_textures: &TargetTextures,
) -> Result<Vec<PreparedPass>> {
    ViewPass::check_order(passes)?;
    let prepare = |pass: &ViewPass| {
        let arguments = scenes.upload_arguments(graph, &pass.code, &pass.arguments, target_textures)?;
        Ok(PreparedPass {
            pass: pass.clone(),
            program: scenes.programs().get(graph.pipelines(), Recipe::of_pass(pass), true),
            arguments,
        })
    };
    passes.iter().map(prepare).collect()
}

/// Works on the pipelines and acceleration structures that rays need, and returns whether they are ready.
fn warm_up_rays(
    graph: &mut Graph,
    scenes: &mut Scenes,
    pipelines: &mut Warmup,
    scene: SceneId,
    effective: &EffectiveRenderStack,
) -> Result<bool> {
    // A complete frame prepares whatever it needs itself, so one that falls back prepares nothing for the next.
    if graph.frame.complete && effective.gi_fallback != Some(GiFallback::WarmingUp) {
        scenes.keep_rays(scene);
    } else {
        // A window's scene may get a material with extensions at any time.
        let variants =
            if graph.frame.complete { vec![scenes.get(scene).needs(Need::Extended)] } else { vec![false, true] };
        pipelines.start(graph.pipelines(), || passes::ray_pipelines(graph.config(), &variants));
        if graph.frame.complete {
            pipelines.wait();
        }
        scenes.prepare_rays(graph, scene)?;
    }
    Ok(pipelines.is_finished() && scenes.is_warm(Some(scene)))
}
