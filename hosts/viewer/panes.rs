//! The views that share the window, each with controls of its own.

use super::controls::Controls;
use crate::{framing, stage::Stage};
use anyhow::{Context, Result};
use farview::{
    Camera, Entity, RenderTargetId, RenderViewId, ViewCamera, Viewport,
    glam::{DVec2, UVec2},
};

/// How far round the scene the right half of a split starts.
const SPLIT_DEGREES: f64 = 40.0;

/// Equal cells, filled row by row as `render` tiles its cameras.
pub struct Panes {
    grid: UVec2,
    panes: Vec<(RenderViewId, Controls)>,
    /// The last one that the pointer was over.
    active: usize,
}

impl Panes {
    /// Columns and rows.
    pub fn grid(stage: &Stage, split: bool) -> UVec2 {
        let count = stage.cameras.len() as u32;
        let columns = f64::from(count).sqrt().ceil() as u32;
        UVec2::new(columns * if split { 2 } else { 1 }, count.div_ceil(columns))
    }

    pub fn new(stage: &mut Stage, target: RenderTargetId, split: bool) -> Result<Self> {
        let mut panes = Self { grid: Self::grid(stage, split), panes: Vec::new(), active: 0 };
        let snapshot = stage.session.world.snapshot();
        for entity in stage.cameras.clone() {
            let (mut camera, pose) = snapshot.camera(entity).context("its camera has no pose")?;
            if let (Camera::Perspective(lens), Some(degrees)) = (&mut camera, stage.options.fov) {
                lens.fov_y_degrees = degrees;
            }
            let mut controls = Controls::new(camera, pose, stage.bounds);
            panes.push(stage, target, entity, controls)?;
            if split {
                controls.orbit(DVec2::NEG_X * SPLIT_DEGREES.to_radians());
                panes.push(stage, target, entity, controls)?;
            }
        }
        Ok(panes)
    }

    fn push(&mut self, stage: &mut Stage, target: RenderTargetId, camera: Entity, controls: Controls) -> Result<()> {
        let (index, view) = (self.panes.len() as u32, stage.add_view(target, camera)?);
        let share = self.grid.as_dvec2().recip();
        let DVec2 { x, y } = UVec2::new(index % self.grid.x, index / self.grid.x).as_dvec2() * share;
        stage.session.renderer.view_mut(view)?.viewport = Viewport::Fraction { x, y, width: share.x, height: share.y };
        self.panes.push((view, controls));
        Ok(())
    }

    /// The pixels of one pane in a window of this size.
    pub fn cell(&self, window: UVec2) -> DVec2 {
        window.max(UVec2::ONE).as_dvec2() / self.grid.as_dvec2()
    }

    pub fn activate_at(&mut self, pointer: DVec2, window: UVec2) {
        let cell = (pointer / self.cell(window)).as_uvec2().min(self.grid - 1);
        self.active = ((cell.y * self.grid.x + cell.x) as usize).min(self.panes.len() - 1);
    }

    pub fn active(&mut self) -> &mut Controls {
        &mut self.panes[self.active].1
    }

    /// Shows the whole scene in the active pane. A file's camera may not reach that far, so the lens is new too.
    pub fn frame_scene(&mut self, stage: &Stage, window: UVec2) {
        let (cell, fov) = (self.cell(window), stage.options.fov.unwrap_or(framing::FOV_DEGREES));
        let camera = Camera::perspective(fov).with_depth_range(framing::near_plane(stage.bounds), None);
        *self.active() = Controls::new(camera, framing::frame(stage.bounds, fov, cell.x / cell.y), stage.bounds);
    }

    /// Sets each pose on its view. The world is left as it is.
    pub fn apply(&self, stage: &mut Stage) -> Result<()> {
        for (view, controls) in &self.panes {
            let (pose, shadows) = (controls.pose(), stage.shadows_from(controls.pose().translation));
            let view = stage.session.renderer.view_mut(*view)?;
            view.camera = ViewCamera::Fixed(controls.camera(), pose);
            (view.pose_override, view.settings.shadows) = (Some(pose), Some(shadows));
        }
        Ok(())
    }
}
