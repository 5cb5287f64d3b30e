//! The devices that the tests can simulate. tools/test-devices names them in `FARVIEW_SIMULATE`, with commas between.

use farview::test_hooks::TestLimits;

const MIB: u64 = 1 << 20;

pub fn simulate_chosen_devices(limits: &mut TestLimits) {
    let names = std::env::var("FARVIEW_SIMULATE").unwrap_or_default();
    for name in names.split_terminator(',') {
        match name {
            "gpu-branches" => limits.takes_gpu_branches = true,
            "full-shading" => limits.lean_shading = false,
            "garbage" => limits.fills_with_garbage = true,
            "gpu-assisted" => gpu_assisted(limits),
            "intel" => intel_integrated(limits),
            "small-card" => small_card(limits),
            _ => panic!("FARVIEW_SIMULATE names an unknown device, {name}"),
        }
    }
}

fn gpu_assisted(limits: &mut TestLimits) {
    // Robust access would hide an index that is out of range.
    limits.robust_access = false;
    limits.is_instrumented = true;
}

/// A UHD or Iris Xe with the oldest driver that farview runs on, in a laptop that has little memory to share.
fn intel_integrated(limits: &mut TestLimits) {
    limits.atomics_64 = false;
    limits.mesh_shaders = false;
    limits.ray_tracing = false;
    limits.image_size = 16_384;
    limits.layers = 2048;
    limits.buffer_bytes = 128 * MIB;
    limits.memory_bytes = Some(1024 * MIB);
}

/// A desktop card without resizable BAR, on which the two rasterisers share the work.
fn small_card(limits: &mut TestLimits) {
    limits.hardware_area = Some(32.0);
    limits.addresses = false;
    limits.image_size = 16_384;
    limits.layers = 2048;
    limits.memory_bytes = Some(4096 * MIB);
    limits.mappable_bytes = Some(256 * MIB);
}
