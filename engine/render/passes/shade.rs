//! Shades each opaque pixel of each view once, kind of material by kind.

use super::{Lazy, folded, spirv::*};
use crate::{
    Result,
    render::{
        describe::Batch,
        gpu,
        scene::{GpuScene, Need},
    },
    vulkan::{PipelineLayout, Recorder},
};
use std::sync::Arc;

/// A name, what needs it, and its shaders for storage and for uniform buffers.
type Kind = (&'static str, Need, [crate::vulkan::Shader; 2]);

const KINDS: [Kind; 3] = [
    ("shade plain", Need::Plain, [SHADE_COMP, SHADE_COMP_UNIFORM]),
    ("shade textured", Need::Textured, [SHADE_COMP_TEXTURED, SHADE_COMP_TEXTURED_UNIFORM]),
    ("shade layered", Need::Layered, [SHADE_COMP_TEXTURED_LAYERED, SHADE_COMP_TEXTURED_LAYERED_UNIFORM]),
];

const _: () = {
    let (bytes, views, lights) =
        (gpu::UNIFORM_BYTES as usize, gpu::UNIFORM_VIEWS as usize, gpu::UNIFORM_LIGHTS as usize);
    assert!(size_of::<gpu::View>() * views <= bytes && size_of::<gpu::RasterView>() * views <= bytes);
    assert!(size_of::<gpu::Sun>() * lights <= bytes && size_of::<gpu::Lamp>() * lights <= bytes);
    assert!(gpu::UNIFORM_LOBES == gpu::REFLECTANCE_SIZE.pow(2));
};

pub(super) struct Shade {
    /// For each kind, one that reads storage buffers and one that reads uniform buffers.
    pipelines: [[Lazy; 2]; 3],
    has_uniforms: bool,
}

impl Shade {
    pub fn new(layout: &Arc<PipelineLayout>, has_uniforms: bool) -> Result<Self> {
        let pipelines = KINDS.map(|(name, _, variants)| variants.map(|spirv| Lazy::new(layout, name, spirv)));
        // A first texture must not hold a frame up.
        pipelines[..2].iter().try_for_each(|variants| variants[usize::from(has_uniforms)].get().map(drop))?;
        Ok(Self { pipelines, has_uniforms })
    }

    pub fn run(
        &self,
        recorder: &mut Recorder,
        scene: &GpuScene,
        batch: &Batch,
        constants: gpu::ViewConstants,
    ) -> Result<()> {
        let lights =
            [batch.suns.len(), batch.lamp_shadows.len(), batch.environments.len(), constants.lamp_count as usize];
        let fits = batch.has_few_raster_views() && lights.iter().all(|&count| count <= gpu::UNIFORM_LIGHTS as usize);
        let needed = KINDS.map(|(_, need, _)| scene.needs(need));
        // A scene without materials still has a background.
        let first = needed.iter().position(|&is_needed| is_needed).unwrap_or(0);
        for kind in (0..KINDS.len()).filter(|&kind| needed[kind] || kind == first) {
            let (name, variants) = (KINDS[kind].0, &self.pipelines[kind]);
            let pipeline = variants[usize::from(self.has_uniforms && fits)].get()?;
            recorder.pass(name);
            let starts = batch.views.iter().map(|view| view.first_tile);
            for (view, tiles) in super::dispatches(recorder, starts, constants.tile_count) {
                let (first_sun, is_first_kind) = (batch.views[view as usize].first_sun, (kind == first).into());
                let constants =
                    gpu::ViewConstants { view, first_sun, is_first_kind, tile_count: tiles.end, ..constants };
                recorder.dispatch(pipeline, &constants, folded(tiles.len() as u32));
            }
        }
        Ok(())
    }
}
