//! Bloom from a pyramid of progressive downsamples and upsamples (Jimenez 2014, "Next Generation Post Processing in
//! Call of Duty: Advanced Warfare"). It has no threshold: every scale of blur gets an equal share of the light.

use super::post_color::PostColor;
use crate::{
    Result,
    render::{
        frame_view::FrameView,
        gpu,
        graph::{Graph, ImageDesc, ViewImages, Views},
        shaders,
    },
    vulkan::Format,
};
use glam::UVec2;

const LEVEL: ImageDesc = ImageDesc::storage("bloom pyramid", Format::RGBA16_FLOAT);
/// The widest blur has at least this many texels along a side.
const MIN_LEVEL_SIZE: u32 = 4;

/// Builds the blurred image. The next pass that reads the colour mixes it in; see [`PostColor`].
pub(super) fn add(graph: &mut Graph, views: &Views, mut color: PostColor) -> Result<PostColor> {
    debug_assert!(color.blend.is_empty(), "only one image can wait to be mixed in");
    let level_count = views.iter().map(|view| level_sizes(view).count()).max().unwrap_or(0);
    let mut levels: Vec<ViewImages> = Vec::new();
    for index in 0..level_count {
        let level = graph.transient_images(LEVEL, views, |view| level_sizes(view).nth(index))?;
        let covered = views.sized(|view| level.size(view));
        match levels.last() {
            None => blur(graph, &covered, &color.radiance, &color.unlit_share, &level, |_| 0.0)?,
            Some(finer) => blur(graph, &covered, finer, &ViewImages::default(), &level, |_| 0.0)?,
        }
        levels.push(level);
    }
    for index in (1..level_count).rev() {
        let finer = &levels[index - 1];
        let coarser = &levels[index];
        let covered = views.sized(|view| finer.size(view).filter(|_| coarser.has(view)));
        // The result is the mean of this level and all the coarser ones, so this level keeps one share of it.
        let kept_share = |view: &FrameView| 1.0 / (level_sizes(view).skip(index).count() + 1) as f32;
        blur(graph, &covered, coarser, &ViewImages::default(), finer, kept_share)?;
    }

    if let Some(finest) = levels.first() {
        color.blend = finest.clone();
        views.iter().for_each(|view| color.pending[view.index].blend_weight = view.settings().bloom.strength);
    }
    Ok(color)
}

/// From half the view's size down. A view without bloom has no level.
fn level_sizes(view: &FrameView) -> impl Iterator<Item = UVec2> {
    let halved = |size: UVec2| size.map(|pixels| pixels.div_ceil(2));
    let first = (view.settings().bloom.strength > 0.0).then(|| halved(view.size()));
    std::iter::successors(first, move |&size| Some(halved(size)).filter(|next| next.min_element() >= MIN_LEVEL_SIZE))
}

/// Resamples the lit part of `source` into `level`, and keeps a share of what that holds.
fn blur(
    graph: &mut Graph,
    views: &Views,
    source: &ViewImages,
    unlit_share: &ViewImages,
    level: &ViewImages,
    kept_share: impl Fn(&FrameView) -> f32,
) -> Result<()> {
    let mut pass = graph.pass_over("bloom", views);
    let constants = gpu::BloomConstants {
        source: pass.read(source),
        level: pass.write(level),
        unlit_share: pass.read(unlit_share),
        kept_shares: pass.per_view(kept_share),
    };
    pass.dispatch_pixels(shaders::BLOOM_COMP, &constants)
}
