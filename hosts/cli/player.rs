//! Spawned models, and which of their animations is on.

use crate::content::Content;
use anyhow::Result;
use farview::{Animation, Bounds, Choice, Model, SpawnedModel, World};

/// The animation to begin with.
#[derive(Clone, Debug)]
pub enum InitialAnimation {
    Rest,
    /// The first animation, or the rest pose if the file has none.
    First,
    Chosen(Choice),
}

pub struct Player {
    pub spawned: Vec<SpawnedModel>,
    /// The animations of all the models. Each one moves all copies of its model.
    animations: Vec<Animation>,
    current: Option<usize>,
}

impl Player {
    pub fn new(content: &Content, initial_animation: &InitialAnimation) -> Result<Self> {
        let animations = Vec::from_iter(content.distinct_models().flat_map(Model::animations).cloned());
        let names = Vec::from_iter(animations.iter().map(Animation::name));
        let current = match initial_animation {
            InitialAnimation::Rest => None,
            InitialAnimation::First => animations.first().map(|_| 0),
            InitialAnimation::Chosen(choice) => Some(choice.find("animation", &names)?),
        };
        let spawned = content.models.iter().map(|(_, spawned)| spawned.clone()).collect();
        Ok(Self { spawned, animations, current })
    }

    /// The current animation and its index.
    pub fn current(&self) -> Option<(usize, &Animation)> {
        self.current.map(|index| (index, &self.animations[index]))
    }

    pub fn pose(&self, world: &mut World, seconds: f64) {
        if let Some((_, animation)) = self.current() {
            self.spawned.iter().for_each(|spawned| world.animate(spawned, animation, seconds));
        }
    }

    /// Changes to the animation at `index`, which wraps around.
    pub fn select(&mut self, world: &mut World, index: usize) {
        if let Some((_, animation)) = self.current() {
            self.spawned.iter().for_each(|spawned| world.restore_rest_pose(spawned, animation));
            self.current = Some(index % self.animations.len());
        }
    }

    /// The bounds of the scene over the whole animation, sampled at even intervals. The world is left at time 0.
    pub fn swept_bounds(&self, world: &mut World) -> Bounds {
        const STEPS: u32 = 64;
        let duration = self.current().map_or(0.0, |(_, animation)| animation.duration());
        let bounds_at = |step| {
            self.pose(world, duration * f64::from(step) / f64::from(STEPS));
            world.snapshot().bounds()
        };
        (0..=if duration > 0.0 { STEPS } else { 0 }).rev().map(bounds_at).fold(Bounds::EMPTY, Bounds::union)
    }
}
