//! The clock of the animation that loops in the window.

use std::time::Instant;

#[derive(Default)]
pub struct Playback {
    /// What the window shows.
    seconds: f64,
    /// When that was, while it runs.
    shown_at: Option<Instant>,
    is_paused: bool,
}

impl Playback {
    pub fn is_paused(&self) -> bool {
        self.is_paused
    }

    pub fn toggle_pause(&mut self) {
        (self.is_paused, self.shown_at) = (!self.is_paused, None);
    }

    pub fn rewind(&mut self) {
        (self.seconds, self.shown_at) = (0.0, None);
    }

    /// Returns the moment to show `now`, in a loop of `duration` seconds.
    pub fn advance(&mut self, now: Instant, duration: f64) -> f64 {
        if !self.is_paused && duration > 0.0 {
            let step = now - self.shown_at.replace(now).unwrap_or(now);
            self.seconds = (self.seconds + step.as_secs_f64()) % duration;
        }
        self.seconds
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use std::time::Duration;

    #[test]
    fn it_loops_and_does_not_count_a_pause() {
        let (mut playback, start) = (Playback::default(), Instant::now());
        let at = |playback: &mut Playback, seconds| playback.advance(start + Duration::from_secs(seconds), 5.0);
        assert_eq!([1, 4, 8].map(|seconds| at(&mut playback, seconds)), [0.0, 3.0, 2.0]);
        playback.toggle_pause();
        assert_eq!(at(&mut playback, 9), 2.0);
        playback.toggle_pause();
        assert_eq!([20, 21].map(|seconds| at(&mut playback, seconds)), [2.0, 3.0]);
    }
}
