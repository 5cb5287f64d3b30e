//! Draws on demand: after a change, frames are scheduled until temporal accumulation has converged, and then none are.

use farview::{AntiAliasing, EffectiveRenderStack, Frame, GiFallback, GiPath, RayTracingReadiness};
use std::time::{Duration, Instant};

/// The delay before the slower, complete frame, so that it does not fall between two moves of the pointer.
const PAUSE: Duration = Duration::from_millis(150);
/// Time runs faster while nothing changes, so that auto-exposure converges before drawing stops.
const SECONDS_PER_STILL_FRAME: f64 = 0.25;
const TAA_FRAMES: u32 = 16;
const TRACED_FRAMES: u32 = 64;
const REFERENCE_FRAMES: u32 = 1024;

#[derive(Clone, Copy, PartialEq)]
enum Phase {
    Realtime,
    /// A complete frame is due at this time. The final picture is a complete one if possible, because a realtime frame
    /// may lack deep translucent surfaces.
    CompleteAt(Instant),
    Settled,
}

pub struct RedrawSchedule {
    phase: Phase,
    /// The number of frames drawn since the last change.
    still_frames: u32,
    completes_taa: bool,
    opened: Instant,
    skipped_seconds: f64,
}

impl RedrawSchedule {
    /// A complete frame takes all its samples at once, and the window does not respond meanwhile. So ray tracing always
    /// accumulates over realtime frames, and TAA does too unless `completes_taa` is set.
    pub fn new(completes_taa: bool) -> Self {
        Self { phase: Phase::Realtime, still_frames: 0, completes_taa, opened: Instant::now(), skipped_seconds: 0.0 }
    }

    pub fn time(&self) -> f64 {
        self.opened.elapsed().as_secs_f64() + self.skipped_seconds
    }

    /// `None` once the picture has settled.
    pub fn next_frame(&self) -> Option<Instant> {
        match self.phase {
            Phase::Realtime => Some(Instant::now()),
            Phase::CompleteAt(due) => Some(due),
            Phase::Settled => None,
        }
    }

    pub fn note_change(&mut self) {
        self.phase = Phase::Realtime;
        self.still_frames = 0;
    }

    /// Returns the frame to draw. A frame that was not scheduled is realtime, so it keeps the accumulated samples.
    pub fn begin(&mut self) -> Frame {
        match self.phase {
            Phase::CompleteAt(due) if due <= Instant::now() => return Frame::complete(self.time()),
            Phase::Realtime if self.still_frames > 0 => self.skipped_seconds += SECONDS_PER_STILL_FRAME,
            _ => self.phase = Phase::Realtime,
        }
        Frame::realtime(self.time())
    }

    /// Call it after a frame was presented, with the effective stacks of its views.
    pub fn end(&mut self, stacks: &[EffectiveRenderStack], pending_assets: u64) {
        if self.phase != Phase::Realtime {
            return self.phase = Phase::Settled;
        }
        if pending_assets > 0 || stacks.iter().any(|stack| stack.ray_tracing == RayTracingReadiness::WarmingUp) {
            return self.note_change();
        }
        let needed = stacks.iter().map(frames_to_settle).max().unwrap_or(0);
        self.still_frames = self.still_frames.saturating_add(1);
        // A complete frame would trace rays there after all.
        let has_slow_rays = stacks.iter().any(|stack| stack.gi_fallback == Some(GiFallback::SlowRays));
        if !has_slow_rays && (needed == 0 || (needed == TAA_FRAMES && self.completes_taa)) {
            self.phase = Phase::CompleteAt(Instant::now() + PAUSE);
        } else if self.still_frames > needed {
            self.phase = Phase::Settled;
        }
    }

    /// Call it after a frame failed. No frame is scheduled until something changes.
    #[cfg(feature = "editor")]
    pub fn give_up(&mut self) {
        self.phase = Phase::Settled;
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
