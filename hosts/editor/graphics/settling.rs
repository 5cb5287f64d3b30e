//! Which frames draw the scene: those that follow a change, until the picture can get no better.

use farview::{AntiAliasing, EffectiveRenderStack, Frame, GiPath, RayTracingReadiness};
use std::time::{Duration, Instant};

/// So that the slower, complete frame does not fall between two moves of the pointer.
const PAUSE: Duration = Duration::from_millis(150);
/// Time runs faster while nothing changes, so that metered exposure arrives within the frames that settle.
const SECONDS_A_STILL_FRAME: f64 = 0.25;
const TAA_FRAMES: u32 = 16;
const TRACED_FRAMES: u32 = 64;
const REFERENCE_FRAMES: u32 = 1024;
/// The UI is painted this often afterwards, for the pass times and thumbnails that arrive late.
const LATE_FRAMES: u32 = 3;

#[derive(Clone, Copy, PartialEq)]
enum Phase {
    /// With the frames that have been drawn since the last change.
    Realtime(u32),
    CompleteAt(Instant),
    /// With the late frames that are still owed.
    Settled(u32),
}

pub struct Settling {
    phase: Phase,
    opened: Instant,
    skipped_seconds: f64,
}

impl Default for Settling {
    fn default() -> Self {
        Self { phase: Phase::Realtime(0), opened: Instant::now(), skipped_seconds: 0.0 }
    }
}

impl Settling {
    pub fn time(&self) -> f64 {
        self.opened.elapsed().as_secs_f64() + self.skipped_seconds
    }

    pub fn next_frame(&self) -> Option<Instant> {
        match self.phase {
            Phase::CompleteAt(due) => Some(due),
            Phase::Settled(0) => None,
            Phase::Realtime(_) | Phase::Settled(_) => Some(Instant::now()),
        }
    }

    /// Whether the times of the last frame that drew the scene are in, with one frame left to show them.
    pub fn is_finishing(&self) -> bool {
        self.phase == Phase::Settled(1)
    }

    /// The frame to draw the scene in, unless its picture can stay.
    pub fn begin(&mut self, has_changed: bool, wants_thumbnails: bool) -> Option<Frame> {
        match self.phase {
            _ if has_changed => self.phase = Phase::Realtime(0),
            Phase::Realtime(_) => self.skipped_seconds += SECONDS_A_STILL_FRAME,
            _ if wants_thumbnails => self.phase = Phase::Realtime(0),
            Phase::CompleteAt(due) => return (due <= Instant::now()).then(|| Frame::complete(self.time())),
            Phase::Settled(owed) => {
                self.phase = Phase::Settled(owed.saturating_sub(1));
                return None;
            }
        }
        Some(Frame::realtime(self.time()))
    }

    /// `stacks` is `None` after a failure, which only a change can mend.
    pub fn end<const N: usize>(
        &mut self,
        stacks: Option<&[Option<EffectiveRenderStack>; N]>,
        pending_assets: u64,
        is_software: bool,
    ) {
        let (Some(stacks), Phase::Realtime(drawn)) = (stacks, self.phase) else {
            return self.phase = Phase::Settled(LATE_FRAMES);
        };
        let stacks = || stacks.iter().flatten();
        let needed = stacks().map(frames_to_settle).max().unwrap_or(0);
        // A complete frame takes all of its samples at once, for which a CPU would hold the UI up for seconds.
        let is_complete_quick = needed == 0 || (needed == TAA_FRAMES && !is_software);
        self.phase = if pending_assets > 0 || stacks().any(|it| it.ray_tracing == RayTracingReadiness::WarmingUp) {
            Phase::Realtime(0)
        } else if is_complete_quick {
            Phase::CompleteAt(Instant::now() + PAUSE)
        } else if drawn < needed {
            Phase::Realtime(drawn + 1)
        } else {
            Phase::Settled(LATE_FRAMES)
        };
    }
}

fn frames_to_settle(stack: &EffectiveRenderStack) -> u32 {
    match (stack.effective_gi, stack.settings.anti_aliasing) {
        (GiPath::RayTraced, _) if stack.settings.reference => REFERENCE_FRAMES.max(stack.settings.samples),
        (GiPath::RayTraced, _) => TRACED_FRAMES.max(stack.settings.samples),
        (_, AntiAliasing::Taa) => TAA_FRAMES,
        _ => 0,
    }
}
