//! Reopens a lost device, unless it is lost too often.

use std::time::{Duration, Instant};

const MAX_LOSSES: usize = 3;
const REMEMBERED_FOR: Duration = Duration::from_secs(120);

/// The times of recent losses. A loss is reported some frames after its cause, so successful frames do not reset the
/// count.
#[derive(Default)]
pub struct DeviceLosses(Vec<Instant>);

impl DeviceLosses {
    /// Fails once losses come so often that going on would only keep resetting the GPU.
    pub fn reopen(&mut self, renderer: &mut farview::Renderer) -> farview::Result<()> {
        self.note(Instant::now())?;
        renderer.reopen_device()
    }

    fn note(&mut self, now: Instant) -> farview::Result<()> {
        self.0.retain(|&earlier| now - earlier < REMEMBERED_FOR);
        self.0.push(now);
        if self.0.len() < MAX_LOSSES { Ok(()) } else { Err(farview::Error::DeviceLost) }
    }
}

#[cfg(test)]
#[test]
fn rare_losses_are_survived_and_frequent_ones_are_not() {
    let mut device_losses = DeviceLosses::default();
    let start = Instant::now();
    let survived =
        [0, 10, 200, 400, 410, 420].map(|seconds| device_losses.note(start + Duration::from_secs(seconds)).is_ok());
    assert_eq!(survived, [true, true, true, true, true, false]);
}
