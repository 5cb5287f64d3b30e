//! The GPU's time in each pass, as a mean over the last run of frames that drew the scene.

use farview::Statistics;
use std::collections::BTreeMap;

/// A longer run is reported in parts.
const LONGEST_RUN: u32 = 30;
/// These passes also run in frames that paint only the UI.
const UI_PASSES: [&str; 2] = ["2D layer", "composite"];

#[derive(Default)]
pub struct PassTimes {
    /// Seconds a frame, longest first.
    pub means: Vec<(&'static str, f64)>,
    totals_before: BTreeMap<&'static str, f64>,
    frames: u32,
    /// `Statistics::frames` when the run began.
    frames_before: u64,
}

impl PassTimes {
    pub fn note_scene_frame(&mut self) {
        self.frames += 1;
    }

    /// Updates the means when a run has ended or grown long. A frame's times arrive two frames late, so the caller says
    /// when it has ended.
    pub fn update(&mut self, statistics: &Statistics, has_run_ended: bool) {
        if self.frames >= if has_run_ended { 1 } else { LONGEST_RUN } {
            let before = |pass| self.totals_before.get(pass).copied().unwrap_or(0.0);
            let means = statistics.gpu_pass_seconds.iter().map(|(&pass, total)| (pass, total - before(pass)));
            let all_frames = (statistics.frames - self.frames_before) as f64;
            let frames = |pass| if UI_PASSES.contains(&pass) { all_frames } else { self.frames.into() };
            self.means = means.filter(|mean| mean.1 > 0.0).map(|(pass, sum)| (pass, sum / frames(pass))).collect();
            self.means.sort_by(|a, b| b.1.total_cmp(&a.1));
            self.frames = 0;
        }
        if self.frames == 0 {
            self.restart(statistics);
        }
    }

    /// Begins a run.
    pub fn restart(&mut self, statistics: &Statistics) {
        self.totals_before.clone_from(&statistics.gpu_pass_seconds);
        self.frames = 0;
        self.frames_before = statistics.frames;
    }
}
