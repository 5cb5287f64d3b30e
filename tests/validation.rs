//! That the harness sees what the validation layer finds.

use crate::support::*;

#[test]
#[should_panic(expected = "SYNC-HAZARD-WRITE-AFTER-WRITE")]
fn a_planted_hazard_fails_its_test() {
    Gpu::new().renderer.inject_hazard().unwrap();
}

#[test]
#[should_panic(expected = "SYNC-HAZARD-WRITE-AFTER-WRITE")]
fn a_planted_hazard_is_seen_in_a_shader_too() {
    Gpu::new().renderer.inject_shader_hazard().unwrap();
}

#[test]
fn a_frame_without_targets_submits_nothing() {
    let mut gpu = Gpu::new();
    gpu.frame();
    let statistics = gpu.renderer.statistics();
    assert_eq!((statistics.frames, statistics.submissions), (1, 0));
}
