//! The animation that loops in the window, and its clock.

use crate::{floor, framing, player::Player, stage::Stage};
use farview::Animation;
use std::time::Instant;

#[derive(Default)]
pub struct Playback {
    /// The animation time that the window shows.
    seconds: f64,
    /// The real time at which it was shown, while the animation runs.
    shown_at: Option<Instant>,
    is_paused: bool,
}

impl Playback {
    /// The animation's name, and whether it is paused.
    pub fn describe(&self, stage: &Stage) -> Option<String> {
        let (index, animation) = current_animation(stage)?;
        let name = if animation.name().is_empty() { format!("animation {index}") } else { animation.name().into() };
        Some(name + if self.is_paused { ", paused" } else { "" })
    }

    /// Poses the scene for the current time. Returns whether the animation is running.
    pub fn animate(&mut self, stage: &mut Stage) -> bool {
        let duration = current_animation(stage).map_or(0.0, |(_, animation)| animation.duration());
        stage.pose(self.advance(Instant::now(), duration));
        duration > 0.0 && !self.is_paused
    }

    pub fn toggle_pause(&mut self) {
        self.is_paused = !self.is_paused;
        self.shown_at = None;
    }

    pub fn start_next(&mut self, stage: &mut Stage) {
        select_animation(stage, current_animation(stage).map_or(0, |(index, _)| index + 1));
        self.seconds = 0.0;
        self.shown_at = None;
    }

    /// Returns the moment to show `now`, in a loop of `duration` seconds.
    fn advance(&mut self, now: Instant, duration: f64) -> f64 {
        if !self.is_paused && duration > 0.0 {
            let step = now - self.shown_at.replace(now).unwrap_or(now);
            self.seconds = (self.seconds + step.as_secs_f64()) % duration;
        }
        self.seconds
    }
}

pub fn current_animation(stage: &Stage) -> Option<(usize, &Animation)> {
    stage.scene.player.as_ref()?.current()
}

pub fn select_animation(Stage { session, options, scene }: &mut Stage, index: usize) {
    let is_another = |player: &&mut Player| player.current().is_some_and(|(current, _)| current != index);
    if let Some(player) = scene.player.as_mut().filter(is_another) {
        player.select(&mut session.world, index);
        scene.bounds = framing::usable_bounds(player.swept_bounds(&mut session.world), options.origin);
        scene.shadow_bounds = floor::shadow_bounds(&session.world, scene.bounds);
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use std::time::Duration;

    #[test]
    fn it_loops_and_does_not_count_a_pause() {
        let mut playback = Playback::default();
        let start = Instant::now();
        let at = |playback: &mut Playback, seconds| playback.advance(start + Duration::from_secs(seconds), 5.0);
        assert_eq!([1, 4, 8].map(|seconds| at(&mut playback, seconds)), [0.0, 3.0, 2.0]);
        playback.toggle_pause();
        assert_eq!(at(&mut playback, 9), 2.0);
        playback.toggle_pause();
        assert_eq!([20, 21].map(|seconds| at(&mut playback, seconds)), [2.0, 3.0]);
    }
}
