//! Where the editor puts its cameras, and new entities.

use crate::{
    editor::{
        layout::Tab,
        state::Editor,
        viewport::{Facing, Viewport},
    },
    framing,
};
use farview::{Bounds, Entity, Transform, glam::DVec3};

impl Editor {
    /// Places the cameras for a newly opened scene: at its camera if it has one, or else to show all of it.
    pub fn reset_cameras(&mut self) {
        let scene = self.scene_bounds();
        for index in 0..self.viewports.len() {
            let viewport = &mut self.viewports[index];
            *viewport = Viewport { size: viewport.size, ..Viewport::new(viewport.facing) };
            viewport.set_range(scene);
            viewport.aim(scene.center(), 1.0, viewport.facing.rotation());
            viewport.frame(scene);
            if let Some(camera) = self.document.catalog().camera.filter(|_| viewport.facing == Facing::Perspective) {
                self.look_through(index, camera);
            }
        }
    }

    pub fn look_through(&mut self, index: usize, camera: Entity) {
        if let Some((lens, pose)) = self.document.snapshot().camera(camera) {
            let scene = self.scene_bounds();
            let subject = self.median_depth(pose);
            self.viewports[index].set_range(scene);
            self.viewports[index].look_through(lens, pose, scene, subject);
        }
    }

    /// The median depth of the meshes within 45 degrees of a camera's direction.
    fn median_depth(&self, pose: Transform) -> Option<f64> {
        let depth = |bounds: Bounds| {
            let local = pose.rotation.inverse() * (bounds.center() - pose.translation);
            Some(-local.z).filter(|&depth| depth > local.truncate().length())
        };
        let mut depths = Vec::from_iter(self.document.mesh_bounds(self.document.root()).filter_map(depth));
        depths.sort_by(f64::total_cmp);
        depths.get(depths.len() / 2).copied()
    }

    /// Frames the selection, or the whole scene if nothing is selected.
    pub fn frame_selection(&mut self) {
        let scene = self.scene_bounds();
        let subject = self.selection_bounds().unwrap_or(scene);
        let viewport = &mut self.viewports[self.active];
        viewport.set_range(scene.union(subject));
        viewport.frame(subject);
    }

    /// Extends the depth range of orthographic views to the selection, which an edit may have moved beyond it.
    pub fn keep_selection_in_range(&mut self) {
        if let Some(bounds) = self.selection_bounds() {
            self.viewports.iter_mut().for_each(|viewport| viewport.range = viewport.range.union(bounds));
        }
    }

    /// The bounds of the selection. An entity without a mesh counts as two metres across.
    pub fn selection_bounds(&self) -> Option<Bounds> {
        let document = &self.document;
        let around = |entity| match document.bounds(entity) {
            bounds if bounds.is_empty() || bounds.size() == DVec3::ZERO => {
                around(document.frame(entity).translation, 1.0)
            }
            bounds => bounds,
        };
        let all = document.selected_roots().into_iter().map(around).reduce(Bounds::union);
        all.filter(|bounds| bounds.size().length().is_normal())
    }

    /// Where to put a new entity: at round coordinates in the middle of the view, and on the ground if that is near.
    pub fn ground(&self) -> DVec3 {
        let controls = &self.viewports[self.active].controls;
        let pivot = controls.pivot();
        let span = controls.height_at_pivot();
        let per_metre = 10_f64.powf(-(span / 2.0).log10().floor());
        let place = if pivot.y.abs() < span { pivot.with_y(0.0) } else { pivot };
        // Adding 0 turns -0 into 0.
        (place * per_metre).round() / per_metre + 0.0
    }

    /// The viewport that play takes: a perspective one if there is one on show.
    pub fn main_viewport(&mut self) -> usize {
        let shown =
            || [self.active].into_iter().chain(0..self.viewports.len()).filter(|&it| self.viewports[it].is_shown());
        let best = shown().find(|&it| self.viewports[it].facing == Facing::Perspective).or(shown().next());
        best.unwrap_or_else(|| {
            self.layout.reveal(Tab::Viewport(0));
            0
        })
    }

    /// Selects a clicked entity. For a part of a model it selects the whole model, because parts cannot be edited.
    pub fn select_in_viewport(&mut self, entity: Option<Entity>, extends: bool) {
        self.document.select(entity.map(|entity| self.document.owner(entity)), extends);
    }

    /// An empty scene counts as a few metres across.
    fn scene_bounds(&self) -> Bounds {
        let bounds = self.document.bounds(self.document.root());
        if bounds.is_empty() || !bounds.size().length().is_finite() {
            return around(DVec3::Y * 0.5, 2.0);
        }
        framing::usable_bounds(bounds, DVec3::ZERO)
    }
}

fn around(middle: DVec3, reach: f64) -> Bounds {
    Bounds { min: middle - reach, max: middle + reach }
}
