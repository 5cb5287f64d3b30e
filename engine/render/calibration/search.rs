//! Decides which probes to time, and what their times mean. Each search stops early on a slow device.

use crate::{Result, render::gpu};
use glam::UVec2;
use std::time::{Duration, Instant};

/// No probe is started once a search has taken this long.
const TIME_LIMIT: Duration = Duration::from_millis(50);

/// The sides of the probes' quads in pixels, from the largest triangles down.
const QUAD_SIDES: [u32; 5] = [32, 16, 8, 4, 2];

/// Rays are too slow for a window if a frame of this size would take longer than this, which is 20 frames a second.
const WINDOW_SIZE: UVec2 = UVec2::new(1920, 1080);
const MAX_FRAME_TIME: Duration = Duration::from_millis(50);

/// Returns the pixels for each triangle from which the hardware rasteriser is faster. `time` draws quads of a side, with
/// such a threshold.
pub(super) fn find_hardware_area(mut time: impl FnMut(u32, f32) -> Result<Duration>) -> Result<f32> {
    let started = Instant::now();
    let mut area = gpu::NO_HARDWARE;
    for side in QUAD_SIDES {
        // An idle GPU takes a while to speed up, so the hardware goes first: it must win against the odds.
        if time(side, 0.0)? >= time(side, gpu::NO_HARDWARE)? {
            break;
        }
        // Culling's box around a flat meshlet has about a whole quad for each triangle. Half of that lies midway to the
        // next size.
        area = side.pow(2) as f32 / 2.0;
        if started.elapsed() > TIME_LIMIT {
            break;
        }
    }
    Ok(area)
}

/// `time` traces a view of a size. A small view overstates the time for each pixel, since it does not fill the GPU. So
/// it can prove that rays are fast, and a larger one is tried if it does not.
pub(super) fn has_slow_rays(mut time: impl FnMut(UVec2) -> Result<Duration>) -> Result<bool> {
    let started = Instant::now();
    let mut divisor = 8;
    loop {
        let elapsed = time(WINDOW_SIZE / divisor)?;
        if elapsed * divisor.pow(2) <= MAX_FRAME_TIME {
            return Ok(false);
        }
        // The largest probe is a quarter of a window. If this one is too slow for that already, it is only repeated, in
        // case the GPU had not yet reached its full clock rate.
        if divisor > 2 && elapsed * 4 <= MAX_FRAME_TIME {
            divisor /= 2;
        } else if started.elapsed() > TIME_LIMIT {
            return Ok(true);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_threshold_lies_between_the_smallest_size_that_the_hardware_wins_and_the_next() {
        let threshold = |hardware_wins_from: u32| {
            let time = |side, area| {
                Ok(Duration::from_micros(if (area == 0.0) == (side >= hardware_wins_from) { 1 } else { 2 }))
            };
            find_hardware_area(time).unwrap()
        };
        assert_eq!([1, 8, 32, 64].map(threshold), [2.0, 32.0, 512.0, gpu::NO_HARDWARE]);
    }

    #[test]
    fn rays_are_judged_by_a_whole_window_and_not_by_the_latency_of_a_small_view() {
        let is_slow = |latency_ms: f64, window_ms: f64| {
            let share = |size: UVec2| f64::from(size.element_product()) / f64::from(WINDOW_SIZE.element_product());
            has_slow_rays(|size| Ok(Duration::from_secs_f64((latency_ms + window_ms * share(size)) / 1000.0))).unwrap()
        };
        assert!(!is_slow(0.1, 10.0));
        assert!(!is_slow(3.0, 30.0));
        assert!(is_slow(1.0, 60.0));
        assert!(is_slow(5.0, 2000.0));
    }
}
