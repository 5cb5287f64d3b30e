//! A device's speeds are measured once, steer realtime frames, and leave complete frames alone.

use crate::support::*;
use farview::{GiFallback, GiPath, RenderViewId, prelude::*};
use std::{fs, path::Path};

/// A yard on a device that counts as a GPU.
fn open(cache: &Path) -> (Gpu, RenderViewId) {
    let mut gpu = Gpu::with(|options| {
        options.pipeline_cache = Some(cache.into());
        options.test_limits.calibrates = Some(true);
        options.test_limits.chooses_like_software = Some(false);
    });
    let yard = gpu.world.add_yard(Transform::IDENTITY);
    let view = gpu.lone_view(32, yard.camera);
    gpu.view(view).settings.samples = Some(1);
    (gpu, view)
}

/// Whether the hardware rasteriser drew in a frame.
fn uses_hardware(gpu: &mut Gpu, frame: Frame) -> bool {
    let seconds = |gpu: &mut Gpu| {
        gpu.renderer.finish().unwrap();
        gpu.renderer.statistics().gpu_pass_seconds.get("hardware raster").copied()
    };
    let before = seconds(gpu);
    gpu.run_frame(frame).unwrap();
    seconds(gpu) != before
}

#[test]
fn speeds_are_measured_once_and_steer_only_realtime_frames() {
    let cache = tempfile::tempdir().unwrap();
    let (mut gpu, view) = open(cache.path());
    let complete = gpu.color(view);
    assert_eq!(gpu.renderer.statistics().calibration_seconds, 0.0, "a complete frame needs no measurement");
    gpu.run_frame(Frame::realtime(0.0)).unwrap();
    let measured = gpu.renderer.statistics().calibration_seconds;
    assert!(measured > 0.0);
    gpu.run_frame(Frame::realtime(0.0)).unwrap();
    assert_eq!(gpu.renderer.statistics().calibration_seconds, measured);
    drop(gpu);

    // The real answers depend on the machine, so each possible one is planted in their file.
    let files = fs::read_dir(cache.path()).unwrap().map(|entry| entry.unwrap().path());
    let files = Vec::from_iter(files.filter(|path| path.to_string_lossy().contains("speeds")));
    let [file] = &files[..] else { panic!("{files:?}") };
    for (hardware_area, has_slow_rays) in [(8.0, true), (f32::MAX, false)] {
        let speeds = serde_json::json!({ "hardware_area": hardware_area, "has_slow_rays": has_slow_rays }).to_string();
        let checksum = crc32fast::hash(&[file.file_name().unwrap().as_encoded_bytes(), speeds.as_bytes()].concat());
        fs::write(file, [&checksum.to_le_bytes(), speeds.as_bytes()].concat()).unwrap();
        let (mut gpu, view) = open(cache.path());
        assert_same(&gpu.color(view), &complete, "a complete frame");
        assert_eq!(gpu.stack(view).effective_gi, GiPath::RayTraced);

        assert_eq!(uses_hardware(&mut gpu, Frame::realtime(0.0)), hardware_area == 8.0);
        assert_eq!(gpu.stack(view).gi_fallback, has_slow_rays.then_some(GiFallback::SlowRays));
        assert_eq!(gpu.renderer.statistics().calibration_seconds, 0.0);
        assert!(!uses_hardware(&mut gpu, Frame::complete(0.0)));

        gpu.view(view).settings.gi = Some(farview::GiMode::RayTraced);
        gpu.run_frame(Frame::realtime(0.0)).unwrap();
        assert_eq!(gpu.stack(view).effective_gi, GiPath::RayTraced, "slow rays can still be asked for");
    }
}
