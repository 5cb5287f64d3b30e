//! One exposure for a whole turn. Metering each frame would make the picture pulse as pale and dark sides come round.

use crate::{
    shot::{Wanted, shoot},
    stage::{Stage, Tile},
};
use anyhow::Result;
use farview::{AutoExposure, Exposure, Labels, Rect, RenderTargetId, glam::Vec3};

/// The moments of a turn that are metered.
const MOMENTS: u32 = 8;
/// These are the renderer's own rules: about this many points across and down, and the mean of the stops between two
/// percentiles becomes middle grey.
const GRID: u32 = 128;
const PERCENTILES: [f64; 2] = [0.4, 0.95];
const MIDDLE_GREY: f32 = 0.18;
const LUMINANCE: Vec3 = Vec3::new(0.2126, 0.7152, 0.0722);

/// Gives each camera whose exposure is automatic a fixed one, which is metered over this many seconds.
pub fn hold_exposures(stage: &mut Stage, target: RenderTargetId, tiles: &[Tile], seconds: f64) -> Result<()> {
    let snapshot = stage.session.world.snapshot();
    let mut meters = Vec::new();
    for tile in tiles {
        if let Exposure::Auto(limits) = stage.session.renderer.effective_stack(tile.view, &snapshot)?.settings.exposure
        {
            meters.push((tile, limits, Vec::new()));
        }
    }
    if meters.is_empty() {
        return Ok(());
    }
    let samples = stage.options.effects.samples.replace(1);
    let wanted = Wanted { radiance: true, ..Wanted::default() };
    for moment in 0..MOMENTS {
        let time = seconds * f64::from(moment) / f64::from(MOMENTS);
        let shot = shoot(stage, target, tiles, time, wanted, &Labels::default())?;
        for (tile, _, stops) in &mut meters {
            stops.extend(stops_within(&shot.radiance, shot.size.x, tile.rect));
        }
    }
    stage.options.effects.samples = samples;
    let exposures = meters.into_iter().map(|(tile, limits, stops)| (tile.camera, exposure_for(stops, limits)));
    stage.scene.held_exposures.extend(exposures);
    Ok(())
}

/// The base 2 logarithm of the luminance at each point of a grid that shows something lit.
fn stops_within(radiance: &[[f32; 4]], width: u32, rect: Rect) -> impl Iterator<Item = f32> {
    let points =
        |start: i32, count: u32| (start as usize..).take(count as usize).step_by(count.div_ceil(GRID) as usize);
    let row = move |y: usize| points(rect.x, rect.width).map(move |x| radiance[y * width as usize + x]);
    let covered = points(rect.y, rect.height).flat_map(row).filter(|&[.., coverage]| coverage >= 0.5);
    let stops = covered.map(|[r, g, b, coverage]| (Vec3::new(r, g, b).dot(LUMINANCE) / coverage).log2());
    stops.filter(|stops| stops.is_finite())
}

fn exposure_for(mut stops: Vec<f32>, limits: AutoExposure) -> Exposure {
    stops.sort_unstable_by(f32::total_cmp);
    let [darkest, brightest] = PERCENTILES.map(|share| share * stops.len() as f64);
    let counted = &stops[darkest as usize..brightest.ceil() as usize];
    let mean = counted.iter().copied().map(f64::from).sum::<f64>() / counted.len().max(1) as f64;
    let ev100 = mean as f32 - (1.2 * MIDDLE_GREY).log2() - limits.compensation;
    Exposure::Ev100(ev100.max(limits.min_ev100).min(limits.max_ev100))
}
