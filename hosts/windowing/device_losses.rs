//! Opens a lost device again, and knows when to stop.

use std::time::{Duration, Instant};

const MOST_LOSSES: usize = 3;
const REMEMBERED_FOR: Duration = Duration::from_secs(120);

/// A loss shows only some frames after its cause, so frames that seem to work prove nothing.
#[derive(Default)]
pub struct Losses(Vec<Instant>);

impl Losses {
    /// Fails once losses come so often that going on would only keep resetting the GPU.
    pub fn reopen(&mut self, renderer: &mut farview::Renderer) -> farview::Result<()> {
        self.note(Instant::now())?;
        renderer.reopen_device()
    }

    fn note(&mut self, now: Instant) -> farview::Result<()> {
        self.0.retain(|&earlier| now - earlier < REMEMBERED_FOR);
        self.0.push(now);
        if self.0.len() < MOST_LOSSES { Ok(()) } else { Err(farview::Error::DeviceLost) }
    }
}

#[cfg(test)]
#[test]
fn rare_losses_are_survived_and_frequent_ones_are_not() {
    let (mut losses, start) = (Losses::default(), Instant::now());
    let survived = [0, 10, 200, 400, 410, 420].map(|seconds| losses.note(start + Duration::from_secs(seconds)).is_ok());
    assert_eq!(survived, [true, true, true, true, true, false]);
}
