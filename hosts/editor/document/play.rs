//! Play mode. It moves only the parts of models and allows no edits, so stopping restores the scene exactly.

use super::{Document, Spawned};
use anyhow::{Result, ensure};
use farview::{Animation, SpawnedModel, World};

impl Document {
    pub fn is_playing(&self) -> bool {
        self.played_seconds.is_some()
    }

    /// Whether the scene moves by itself now.
    pub fn is_animating(&self) -> bool {
        self.is_playing() && !self.catalog.animated.is_empty()
    }

    pub fn play(&mut self) {
        self.played_seconds = Some(0.0);
        self.advance(0.0);
    }

    /// Loops the first animation of each model.
    pub fn advance(&mut self, seconds: f64) {
        let Some(now) = self.played_seconds.map(|played| played + seconds) else { return };
        self.played_seconds = Some(now);
        self.pose_models(|world, spawned, animation| {
            world.animate(spawned, animation, if animation.duration() > 0.0 { now % animation.duration() } else { 0.0 })
        });
    }

    pub fn stop(&mut self) {
        self.played_seconds = None;
        self.pose_models(World::restore_rest_pose);
    }

    pub(super) fn check_stopped(&self) -> Result<()> {
        ensure!(!self.is_playing(), "the scene cannot be edited while it plays; F5 stops it");
        Ok(())
    }

    fn pose_models(&mut self, pose: impl Fn(&mut World, &SpawnedModel, &Animation)) {
        for &root in &self.catalog.animated {
            // The component is removed and put back, because posing borrows the world mutably and a clone could be
            // large.
            if let Some(Spawned(model, spawned)) = self.world.remove(root) {
                model.animations().iter().take(1).for_each(|animation| pose(&mut self.world, &spawned, animation));
                let _ = self.world.insert(root, (Spawned(model, spawned),));
                self.revision += 1;
            }
        }
    }
}
