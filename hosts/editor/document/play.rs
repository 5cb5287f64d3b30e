//! Play mode. It moves only the parts of models and allows no edits, so stopping restores the scene exactly.

use super::{Document, Spawned};
use anyhow::{Result, ensure};
use farview::MorphWeights;

impl Document {
    pub fn is_playing(&self) -> bool {
        self.played_seconds.is_some()
    }

    /// Whether the scene moves by itself now.
    pub fn is_animating(&self) -> bool {
        self.is_playing() && !self.catalog.animated.is_empty()
    }

    pub fn play(&mut self) {
        let entities = self.catalog.animated.iter().flat_map(|&root| self.tree(root));
        let pose = |part| (part, self.transform(part), self.world.get::<MorphWeights>(part).as_deref().cloned());
        self.rest_poses = entities.filter(|&entity| self.is_part(entity)).map(pose).collect();
        self.played_seconds = Some(0.0);
        self.advance(0.0);
    }

    /// Loops the first animation of each model.
    pub fn advance(&mut self, seconds: f64) {
        let Some(now) = self.played_seconds.map(|played| played + seconds) else { return };
        self.played_seconds = Some(now);
        for &root in &self.catalog.animated {
            // The component is removed and put back, because posing borrows the world mutably and a clone could be
            // large.
            let Some(Spawned(model, spawned)) = self.world.remove(root) else { continue };
            if let Some(animation) = model.animations().first() {
                let seconds = if animation.duration() > 0.0 { now % animation.duration() } else { 0.0 };
                self.world.animate(&spawned, animation, seconds);
            }
            let _ = self.world.insert(root, (Spawned(model, spawned),));
            self.revision += 1;
        }
    }

    pub fn stop(&mut self) {
        self.restore_rest_poses();
        self.rest_poses.clear();
        self.played_seconds = None;
    }

    pub(super) fn check_stopped(&self) -> Result<()> {
        ensure!(!self.is_playing(), "the scene cannot be edited while it plays; F5 stops it");
        Ok(())
    }

    /// Puts the parts back as they were before play. The model's own rest pose would lose their overrides.
    pub(super) fn restore_rest_poses(&mut self) {
        for (part, transform, weights) in &self.rest_poses {
            let _ = self.world.insert(*part, (*transform,));
            if let Some(weights) = weights {
                let _ = self.world.insert(*part, (weights.clone(),));
            }
            self.revision += 1;
        }
    }
}
