//! Shades each opaque pixel once, from the visibility buffer, in compute.
//!
//! Each kind of material has a pipeline of its own, so that plain ones do not pay for the registers of the others. The
//! first kind to run also writes the background and classifies the tiles, and the later ones skip the tiles without
//! their kind.

use super::{gtao::Gtao, lighting::Lighting, view_batch::ViewBatch, visibility::Visibility};
use crate::{
    Result,
    render::{
        gpu,
        graph::{BufferDesc, Graph, RenderConfig, ViewImages, Views},
        scene::Need,
        shaders,
    },
    vulkan::Shader,
};

const TILE_KINDS: BufferDesc = BufferDesc::bindless("material kinds by tile");

struct MaterialKind {
    pass: &'static str,
    need: Need,
    shader: Shader,
    /// The variant without effects, and the one that has no shadow maps either.
    lean: Option<[Shader; 2]>,
}

static KINDS: [MaterialKind; 3] = [
    MaterialKind {
        pass: "shade plain",
        need: Need::Plain,
        shader: shaders::SHADE_COMP,
        lean: Some([shaders::SHADE_COMP_NO_EFFECTS, shaders::SHADE_COMP_NO_EFFECTS_NO_SHADOW_MAPS]),
    },
    MaterialKind {
        pass: "shade textured",
        need: Need::Textured,
        shader: shaders::SHADE_COMP_TEXTURED,
        lean: Some([shaders::SHADE_COMP_TEXTURED_NO_EFFECTS, shaders::SHADE_COMP_TEXTURED_NO_EFFECTS_NO_SHADOW_MAPS]),
    },
    MaterialKind {
        pass: "shade extended",
        need: Need::Extended,
        shader: shaders::SHADE_COMP_TEXTURED_EXTENDED,
        lean: None,
    },
];

pub(super) fn lean_shaders(config: &RenderConfig) -> impl Iterator<Item = Shader> {
    KINDS.iter().filter_map(|kind| kind.lean.filter(|_| config.profile.has_lean_shading)).flatten()
}

/// The images that lighting accumulates in.
pub(super) fn radiance_images(views: &Views) -> ViewImages {
    ViewImages::import("radiance", views, |view| Some(view.radiance.clone()))
}

/// Writes every pixel of `radiance` in the batch. A traced view gets only the light that needs no ray.
pub(super) fn shade_opaque(
    graph: &mut Graph,
    batch: &ViewBatch,
    visibility: &Visibility,
    lighting: Lighting,
    occlusion: &Gtao,
    radiance: &ViewImages,
) -> Result<()> {
    let mut kinds: Vec<&MaterialKind> = KINDS.iter().filter(|kind| batch.scenes.needs(kind.need)).collect();
    if kinds.is_empty() {
        // A scene without materials still has a background.
        kinds.push(&KINDS[0]);
    }
    let tile_bytes = u64::from(batch.views.tile_count()) * 4;
    let tile_kinds = graph.transient_buffer(TILE_KINDS, tile_bytes)?;
    if kinds.len() > 1 {
        let mut pass = graph.pass(kinds[0].pass);
        pass.write(&tile_kinds);
        pass.transfer()?.zero(&tile_kinds, tile_bytes);
    }

    let has_effects = occlusion.is_used()
        || batch.scenes.needs(Need::Translucent)
        || batch.views.iter().any(|view| lighting.atmosphere.is_enabled(view));
    let is_lean = graph.config().profile.has_lean_shading && !has_effects;
    let variant = usize::from(lighting.lights.shadow_maps.views.is_empty());
    for (index, kind) in kinds.into_iter().enumerate() {
        let mut pass = graph.pass_over(kind.pass, &batch.views);
        pass.read(lighting.lights);
        let constants = gpu::ShadeConstants {
            visibility: pass.read(visibility),
            clusters: pass.read(lighting.clusters),
            gtao: pass.read(occlusion),
            exposure: pass.read(lighting.exposure),
            atmosphere: pass.read(lighting.atmosphere),
            color: pass.write(radiance),
            tile_kinds: pass.write(&tile_kinds),
            is_first_kind: (index == 0).into(),
        };
        let shader = kind.lean.filter(|_| is_lean).map_or(kind.shader, |lean| lean[variant]);
        pass.dispatch_pixel_runs(shader, &constants)?;
    }
    Ok(())
}
