//! Describes whole views to the passes that take their radiance to the target.

use super::{batch::ReadyView, gpu, takes::Sampling};
use crate::{
    settings::{AntiAliasing, Background, ToneMap},
    vulkan::Image,
};

/// Cuts views, in their order, into runs in which none overlaps another.
pub(super) fn apart<'a>(mut views: &'a [ReadyView<'a>]) -> impl Iterator<Item = &'a [ReadyView<'a>]> {
    std::iter::from_fn(move || {
        // Tiles laid row by row are each below all the earlier rows, and need be compared with their own only.
        let (mut row_start, mut bottom) = (0, i64::MIN);
        let mut above = bottom;
        let overlapping = (0..views.len()).find(|&index| {
            let rect = views[index].visible;
            if i64::from(rect.y) >= bottom {
                (row_start, above) = (index, bottom);
            }
            bottom = bottom.max(i64::from(rect.y) + i64::from(rect.height));
            let rivals = &views[if i64::from(rect.y) >= above { row_start } else { 0 }..index];
            rivals.iter().any(|other| !other.visible.intersection(rect).is_empty())
        });
        let run;
        (run, views) = views.split_at(overlapping.unwrap_or(views.len()));
        (!run.is_empty()).then_some(run)
    })
}

/// The pictures, and how many tiles they have together.
pub(super) fn describe(views: &[ReadyView<'_>]) -> (Vec<gpu::Picture>, u32) {
    let mut tile_count = 0;
    let numbered = |view: &ReadyView<'_>| {
        let first_tile = tile_count;
        tile_count += view.viewport.size().map(|pixels| pixels.div_ceil(gpu::TILE)).element_product();
        picture(view, first_tile)
    };
    (views.iter().map(numbered).collect(), tile_count)
}

fn picture(view: &ReadyView<'_>, first_tile: u32) -> gpu::Picture {
    let (stack, settings) = (view.stack, view.stack.effective.settings);
    let background = match settings.background {
        Background::Target | Background::Sky => None,
        Background::Color(color) => Some(color.to_stored()),
    };
    let (smoothing, history_weight) = match stack.takes.sampling {
        Sampling::Temporal { history_weight, .. } => (gpu::SMOOTH_TAA, history_weight),
        _ if settings.anti_aliasing == AntiAliasing::Fxaa => (gpu::SMOOTH_FXAA, 0.0),
        _ => (gpu::SMOOTH_NONE, 0.0),
    };
    gpu::Picture {
        size: view.viewport.size().as_ivec2(),
        first_tile,
        exposure: stack.exposures[0],
        previous_exposure: stack.exposures[1],
        meter: stack.meter.as_ref().map_or(gpu::NONE, |meter| meter.buffer.index()),
        radiance_image: view.images.radiance.storage_index(),
        smoothing,
        smooth_image: view.smooth().storage_index(),
        true_image: view.true_radiance().storage_index(),
        motion_image: stack.motion.as_ref().map_or(gpu::NONE, Image::storage_index),
        history: stack.history.as_ref().map_or(gpu::NONE, Image::texture_index),
        history_weight,
        bloom: stack.bloom.first().map_or(gpu::NONE, Image::texture_index),
        bloom_strength: settings.bloom.strength,
        tint_image: view.images.tint.as_ref().filter(|_| !settings.reference).map_or(gpu::NONE, Image::storage_index),
        tone_map: match settings.tone_map {
            ToneMap::Neutral => gpu::TONE_MAP_NEUTRAL,
            ToneMap::Agx => gpu::TONE_MAP_AGX,
            ToneMap::Aces => gpu::TONE_MAP_ACES,
            ToneMap::None => gpu::TONE_MAP_NONE,
        },
        dither: if settings.dither { stack.takes.seed >> 1 } else { gpu::NONE },
        has_background: background.is_some().into(),
        background: background.unwrap_or_default().into(),
        corner: view.viewport.corner(),
        visible_min: view.visible.corner(),
        visible_max: view.visible.corner() + view.visible.size().as_ivec2(),
    }
}
