//! Plays one animation after another, with cross-fades.

use super::{AnimationLayer, LayerMode};
use crate::assets::Animation;
use std::sync::Arc;

/// Keeps the clocks of one model's animations, and cross-fades between them. Pass its [`layers`](Self::layers) to
/// [`World::animate_layers`](crate::World::animate_layers).
///
/// A new animation fades in over all that is playing, and that goes on playing and fading beneath it. So the pose never
/// jumps, even if a fade is interrupted.
#[derive(Clone, Debug, Default)]
pub struct AnimationPlayer {
    /// The oldest is first.
    playing: Vec<Playback>,
    /// Those that have faded out. They stay in the layers at no weight, which puts what only they moved at rest.
    ended: Vec<Animation>,
}

#[derive(Clone, Debug)]
struct Playback {
    animation: Animation,
    loops: bool,
    /// Seconds since it started.
    elapsed: f64,
    fade_seconds: f64,
}

impl AnimationPlayer {
    /// A player that plays nothing.
    pub fn new() -> Self {
        Self::default()
    }

    /// Starts an animation in a loop, and fades to it over `fade_seconds`. A fade that is not positive is a cut.
    pub fn play(&mut self, animation: &Animation, fade_seconds: f64) {
        self.start(Playback { animation: animation.clone(), loops: true, elapsed: 0.0, fade_seconds });
    }

    /// The same for an animation that plays once, and then holds its last pose.
    pub fn play_once(&mut self, animation: &Animation, fade_seconds: f64) {
        self.start(Playback { animation: animation.clone(), loops: false, elapsed: 0.0, fade_seconds });
    }

    /// Fades to the rest pose.
    pub fn stop(&mut self, fade_seconds: f64) {
        if let Some(rest) = self.playing.last().map(|last| last.animation.without_tracks()) {
            self.play_once(&rest, fade_seconds);
        }
    }

    /// Moves the animations and their fades on. A step that is negative or not finite is ignored.
    pub fn advance(&mut self, seconds: f64) {
        if seconds.is_finite() && seconds > 0.0 {
            self.playing.iter_mut().for_each(|playback| playback.elapsed = (playback.elapsed + seconds).min(f64::MAX));
            self.end_covered();
        }
    }

    /// Whether the latest fade is over, and the latest animation has played to an end. One that loops has none.
    pub fn is_finished(&self) -> bool {
        let has_ended = |last: &Playback| !last.loops && last.elapsed >= last.animation.duration();
        self.playing.last().is_none_or(|last| has_ended(last) && last.weight() == 1.0)
    }

    /// The present pose, as [`LayerMode::Override`] layers. Push masked or additive ones after them.
    pub fn layers(&self) -> Vec<AnimationLayer> {
        let ended = self.ended.iter().map(|animation| AnimationLayer::new(animation, 0.0).with_weight(0.0));
        let playing =
            self.playing.iter().map(|it| AnimationLayer::new(&it.animation, it.time()).with_weight(it.weight()));
        ended.chain(playing).map(|layer| layer.with_mode(LayerMode::Override)).collect()
    }

    fn start(&mut self, playback: Playback) {
        self.playing.push(playback);
        self.end_covered();
    }

    /// Drops all that is beneath an animation which has faded in fully.
    fn end_covered(&mut self) {
        let covered = self.playing.iter().rposition(|playback| playback.weight() == 1.0).unwrap_or(0);
        for Playback { animation, .. } in self.playing.drain(..covered) {
            let is_known = self.ended.iter().any(|ended| Arc::ptr_eq(&ended.tracks, &animation.tracks));
            if !is_known && !animation.tracks.is_empty() {
                self.ended.push(animation);
            }
        }
    }
}

impl Playback {
    fn time(&self) -> f64 {
        let duration = self.animation.duration();
        if self.loops && duration > 0.0 { self.elapsed % duration } else { self.elapsed }
    }

    /// It eases in and out (smoothstep), so that a fade changes no velocity abruptly either.
    fn weight(&self) -> f64 {
        let t = if self.elapsed < self.fade_seconds { self.elapsed / self.fade_seconds } else { 1.0 };
        t * t * (3.0 - 2.0 * t)
    }
}
