//! Compares what a device drew with what the formula expects.
//!
//! Every comparison asks whether an error is small, and not whether it is large, so that a NaN fails it.

use super::{
    draw::{Measured, Seen},
    expected::{Expected, displayed},
    scene::Tolerance,
};
use farview::glam::DVec3;

/// The error that each component of a unit normal may have. Normals are stored compressed.
const NORMAL_TOLERANCE: f64 = 0.01;
/// A pixel's tolerance is relative to its radiance plus this many nits, so that black need not be exact.
const BLACK_LEVEL: f64 = 0.05;

/// Fails with a sentence that says what was expected and what was measured. Both lists hold the pixels of each view.
pub fn judge(expected: &[Vec<Expected>], measured: &[Vec<Measured>], tolerance: Tolerance) -> Result<(), String> {
    let views = || expected.iter().zip(measured).map(|(expected, measured)| judged_pixels(expected, measured));
    let mut faults = views().flatten().filter_map(|(expected, measured)| {
        judge_pixel(expected, measured, tolerance.pixel).err().map(|fault| (expected.position, fault))
    });
    if let Some((position, fault)) = faults.next() {
        let count = 1 + faults.count();
        let total = views().flatten().count();
        return Err(format!("{count} of {total} pixels, first at ({}, {}): {fault}", position.x, position.y));
    }
    for (view, pixels) in views().enumerate() {
        judge_mean(pixels, tolerance.mean).map_err(|fault| format!("view {view}: {fault}"))?;
    }
    Ok(())
}

fn judged_pixels<'a>(
    expected: &'a [Expected],
    measured: &'a [Measured],
) -> impl Iterator<Item = (&'a Expected, &'a Measured)> {
    expected.iter().zip(measured).filter(|(expected, _)| expected.is_judged)
}

fn judge_pixel(expected: &Expected, measured: &Measured, tolerance: f64) -> Result<(), String> {
    let answer = &expected.answer;
    let seen = answer.object.map_or(Seen::Background, Seen::Object);
    if measured.seen != seen {
        return Err(format!("expected {}, measured {}", describe(seen), describe(measured.seen)));
    }
    if let Some(depth) = answer.depth {
        let is_right = measured.depth == depth || (measured.depth - depth).abs() <= expected.depth_slack;
        if !is_right {
            return Err(format!("expected depth {depth:.5} m, measured {:.5}", measured.depth));
        }
    }
    if let Some(normal) = answer.normal
        && !measured.normal.abs_diff_eq(normal, NORMAL_TOLERANCE)
    {
        return Err(format!("expected normal {normal:.3}, measured {:.3}", measured.normal));
    }
    let slack = (answer.radiance + BLACK_LEVEL) * tolerance;
    if !is_near(measured.radiance, answer.radiance, slack) {
        return Err(format!("expected {:.4} nits, measured {:.4}", answer.radiance, measured.radiance));
    }
    // The radiance has passed, so a fault here comes from tone mapping or from placing the view on its target.
    let darkest = displayed(answer.radiance - slack).map(|byte| byte.saturating_sub(1));
    let brightest = displayed(answer.radiance + slack).map(|byte| byte.saturating_add(1));
    if !(0..3).all(|channel| (darkest[channel]..=brightest[channel]).contains(&measured.color[channel])) {
        return Err(format!("expected sRGB {:?}, measured {:?}", displayed(answer.radiance), measured.color));
    }
    Ok(())
}

fn judge_mean<'a>(pixels: impl Iterator<Item = (&'a Expected, &'a Measured)>, tolerance: f64) -> Result<(), String> {
    let mut expected_sum = DVec3::ZERO;
    let mut measured_sum = DVec3::ZERO;
    let mut count = 0.0;
    for (expected, measured) in pixels {
        expected_sum += expected.answer.radiance;
        measured_sum += measured.radiance;
        count += 1.0;
    }
    let expected = expected_sum / count;
    let measured = measured_sum / count;
    if !is_near(measured, expected, expected * tolerance) {
        return Err(format!("expected a mean of {expected:.4} nits, measured {measured:.4}"));
    }
    Ok(())
}

fn is_near(measured: DVec3, expected: DVec3, slack: DVec3) -> bool {
    (measured - expected).abs().cmple(slack).all()
}

fn describe(seen: Seen) -> String {
    match seen {
        Seen::Background => "the background".into(),
        Seen::Object(entity) => format!("object {}", entity.id()),
        Seen::Unknown(id) => format!("the unknown id {id}"),
    }
}
