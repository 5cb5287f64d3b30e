//! Blurs a view at every scale from two pixels to most of its size, with an equal share of the light in each.

use super::{spirv, tiles_of};
use crate::{
    Result,
    render::{batch::ReadyView, gpu},
    vulkan::{Image, Pipeline, PipelineLayout, Recorder},
};

pub(super) struct Bloom(Pipeline);

impl Bloom {
    pub fn new(layout: &PipelineLayout) -> Result<Self> {
        layout.compute("bloom", spirv::BLOOM_COMP).map(Self)
    }

    pub fn run(&self, recorder: &mut Recorder, views: &[ReadyView<'_>], filtering: u32) {
        let Some(depth @ 1..) = views.iter().map(|view| view.stack.bloom.len()).max() else { return };
        let step = |recorder: &mut Recorder, from: &Image, to: &Image, kept: f32| {
            let (source, image) = (from.texture_index(), to.storage_index());
            let constants = gpu::BloomConstants { source, filtering, image, kept };
            recorder.dispatch(&self.0, &constants, tiles_of(to.size()));
        };
        recorder.pass("bloom");
        for level in 0..depth {
            for view in views.iter().filter(|view| level < view.stack.bloom.len()) {
                let finer = level.checked_sub(1).map_or(view.true_radiance(), |finer| &view.stack.bloom[finer]);
                step(recorder, finer, &view.stack.bloom[level], 0.0);
            }
            recorder.barrier();
        }
        for level in (0..depth - 1).rev() {
            for levels in views.iter().map(|view| &view.stack.bloom).filter(|levels| level + 1 < levels.len()) {
                step(recorder, &levels[level + 1], &levels[level], 1.0 / (levels.len() - level) as f32);
            }
            recorder.barrier();
        }
    }
}
