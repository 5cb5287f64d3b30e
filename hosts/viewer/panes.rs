//! The views that share the window, each with controls of its own.

use crate::{framing, stage::Stage, windowing::controls::Controls};
use anyhow::{Context, Result};
use farview::{
    EffectiveRenderStack, Entity, RenderTargetId, RenderViewId, Transform, ViewCamera, Viewport,
    glam::{DVec2, UVec2},
};

/// The right half of a split view starts this far around the scene.
const SPLIT_DEGREES: f64 = 40.0;

/// Equal cells, filled row by row as `render` tiles its cameras.
pub struct Panes {
    grid: UVec2,
    panes: Vec<Pane>,
    /// The pane that the pointer was last over.
    active: usize,
}

struct Pane {
    view: RenderViewId,
    controls: Controls,
    /// The camera that it started from, and where that was last seen.
    camera: Entity,
    camera_pose: Transform,
}

impl Panes {
    /// Columns and rows.
    pub fn grid(stage: &Stage, split: bool) -> UVec2 {
        stage.scene.grid() * UVec2::new(if split { 2 } else { 1 }, 1)
    }

    pub fn new(stage: &mut Stage, target: RenderTargetId, split: bool) -> Result<Self> {
        let mut panes = Self { grid: Self::grid(stage, split), panes: Vec::new(), active: 0 };
        let snapshot = stage.session.world.snapshot();
        for entity in stage.scene.cameras.clone() {
            let (camera, pose) = snapshot.camera(entity).context("its camera has no pose")?;
            let camera = stage.options.fov.map_or(camera, |degrees| camera.with_fov_y_degrees(degrees));
            let mut controls = Controls::new(camera, pose, stage.scene.bounds);
            panes.push(stage, target, entity, pose, controls)?;
            if split {
                controls.orbit(DVec2::NEG_X * SPLIT_DEGREES.to_radians());
                panes.push(stage, target, entity, pose, controls)?;
            }
        }
        if stage.scene.player.is_some() {
            stage.warn_of_fallbacks(panes.panes.iter().map(|pane| pane.view))?;
        }
        Ok(panes)
    }

    fn push(
        &mut self,
        stage: &mut Stage,
        target: RenderTargetId,
        camera: Entity,
        camera_pose: Transform,
        controls: Controls,
    ) -> Result<()> {
        let index = self.panes.len() as u32;
        let view = stage.add_view(target, camera)?;
        let share = self.grid.as_dvec2().recip();
        let DVec2 { x, y } = UVec2::new(index % self.grid.x, index / self.grid.x).as_dvec2() * share;
        stage.session.renderer.view_mut(view)?.viewport = Viewport::Fraction { x, y, width: share.x, height: share.y };
        self.panes.push(Pane { view, controls, camera, camera_pose });
        Ok(())
    }

    /// The pixels of one pane in a window of this size.
    fn cell(&self, window: UVec2) -> DVec2 {
        window.max(UVec2::ONE).as_dvec2() / self.grid.as_dvec2()
    }

    /// The height in pixels of the active camera's own picture. In a narrow pane it is less than the pane's.
    pub fn picture_height(&self, window: UVec2) -> f64 {
        let cell = self.cell(window);
        let aspect_ratio = self.panes[self.active].controls.camera().aspect_ratio();
        aspect_ratio.map_or(cell.y, |ratio| cell.y.min(cell.x / ratio))
    }

    pub fn activate_at(&mut self, pointer: DVec2, window: UVec2) {
        let cell = (pointer / self.cell(window)).as_uvec2().min(self.grid - 1);
        self.active = ((cell.y * self.grid.x + cell.x) as usize).min(self.panes.len() - 1);
    }

    pub fn active(&mut self) -> &mut Controls {
        &mut self.panes[self.active].controls
    }

    /// The effective stack of each pane, starting with the active one.
    pub fn stacks(&self, stage: &mut Stage) -> farview::Result<Vec<EffectiveRenderStack>> {
        let snapshot = stage.session.world.snapshot();
        let (before, rest) = self.panes.split_at(self.active);
        rest.iter().chain(before).map(|pane| stage.session.renderer.effective_stack(pane.view, &snapshot)).collect()
    }

    /// Shows the whole scene in the active pane. The projection is replaced too, because a file's camera may not see
    /// that far.
    pub fn frame_scene(&mut self, stage: &Stage, window: UVec2) {
        let cell = self.cell(window);
        let fov = stage.options.fov.unwrap_or(framing::FOV_DEGREES);
        let (camera, pose) = framing::frame(stage.scene.bounds, fov, cell.x / cell.y);
        *self.active() = Controls::new(camera, pose, stage.scene.bounds);
    }

    /// Sets each pose on its view. The world is left as it is.
    pub fn apply(&mut self, stage: &mut Stage) -> Result<()> {
        let snapshot = stage.session.world.snapshot();
        for Pane { view, controls, camera, camera_pose } in &mut self.panes {
            // A pane follows an animated camera until the user moves it away.
            if let Some((_, now)) = snapshot.camera(*camera).filter(|(_, now)| now != camera_pose)
                && std::mem::replace(camera_pose, now) == controls.pose()
            {
                *controls = Controls::new(controls.camera(), now, stage.scene.bounds);
            }
            let pose = controls.pose();
            stage.apply_options(*view, pose.translation)?;
            let view = stage.session.renderer.view_mut(*view)?;
            view.camera = ViewCamera::Fixed(controls.camera(), pose);
            view.pose_override = Some(pose);
        }
        Ok(())
    }

    pub fn keep_cameras_of(&mut self, old: &Self) {
        self.panes.iter_mut().zip(&old.panes).for_each(|(pane, old)| pane.controls = old.controls);
        self.active = old.active.min(self.panes.len() - 1);
    }

    pub fn destroy_views(&self, stage: &mut Stage) -> farview::Result<()> {
        self.panes.iter().try_for_each(|pane| stage.session.renderer.destroy_view(pane.view))
    }
}
