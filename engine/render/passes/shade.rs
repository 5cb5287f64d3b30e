//! Shades each opaque pixel once, from the visibility buffer, in compute.
//!
//! Each kind of material has a pipeline of its own, so that plain ones do not pay for the registers of the others. The
//! first kind to run also writes the background and classifies the tiles, and the later ones skip the tiles without
//! their kind.

use super::{
    gtao::Gtao,
    lighting::Lighting,
    view_batch::{Band, ViewBatch},
    visibility::Visibility,
};
use crate::{
    Result,
    render::{
        gpu,
        graph::{BufferDesc, BufferHandle, Graph, RenderConfig, ViewBuffers, ViewImages, Views},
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
    /// Whether it has pipelines that leave out what a batch does not need.
    can_be_lean: bool,
}

static KINDS: [MaterialKind; 4] = [
    MaterialKind { pass: "shade plain", need: Need::Plain, shader: shaders::SHADE_COMP, can_be_lean: true },
    MaterialKind {
        pass: "shade textured",
        need: Need::Textured,
        shader: shaders::SHADE_COMP_TEXTURED,
        can_be_lean: true,
    },
    MaterialKind {
        pass: "shade extended",
        need: Need::Extended,
        shader: shaders::SHADE_COMP_TEXTURED_EXTENDED,
        can_be_lean: false,
    },
    MaterialKind {
        pass: "catch shadows",
        need: Need::ShadowCatcher,
        shader: shaders::SHADE_COMP_CATCHER,
        can_be_lean: false,
    },
];

pub(super) fn lean_shaders(config: &RenderConfig) -> impl Iterator<Item = Shader> {
    let modes = config.profile.lean_shading;
    KINDS
        .iter()
        .filter(|kind| kind.can_be_lean)
        .flat_map(move |kind| modes.iter().map(|&mode| kind.shader.in_mode(mode)))
}

/// The images that lighting accumulates in.
pub(super) fn radiance_images(views: &Views) -> ViewImages {
    ViewImages::import("radiance", views, |view| Some(view.radiance.clone()))
}

/// What the dispatches of all the kinds share.
pub(super) struct Shading<'a> {
    batch: &'a ViewBatch<'a>,
    /// Covers the pixels that it writes.
    views: Views<'a>,
    /// The `gpu::OMITS_*` of all that the batch does without.
    unneeded: u32,
    visibility: &'a Visibility<'a>,
    lighting: Lighting<'a>,
    occlusion: Gtao,
    environment_shadows: Option<ViewBuffers>,
    radiance: &'a ViewImages,
    tile_kinds: BufferHandle,
}

/// Writes `radiance` in the batch, as far as each band's crop reaches. A traced view gets only the light that needs no ray.
pub(super) fn shade_opaque<'a>(
    graph: &mut Graph,
    batch: &'a ViewBatch,
    visibility: &'a Visibility,
    lighting: Lighting<'a>,
    occlusion: Gtao,
    environment_shadows: Option<ViewBuffers>,
    radiance: &'a ViewImages,
) -> Result<Shading<'a>> {
    let mut kinds: Vec<&MaterialKind> = KINDS.iter().filter(|kind| batch.scenes.needs(kind.need)).collect();
    // A scene without materials still has a background, and the tiles of shadow catchers are needed again after the rays.
    if kinds.first().is_none_or(|kind| matches!(kind.need, Need::ShadowCatcher)) {
        kinds.insert(0, &KINDS[0]);
    }
    let tile_bytes = u64::from(batch.views.tile_count()) * 4;
    let tile_kinds = graph.transient_buffer(TILE_KINDS, tile_bytes)?;
    if kinds.len() > 1 {
        let mut pass = graph.pass(kinds[0].pass);
        pass.write(&tile_kinds);
        pass.transfer()?.zero(&tile_kinds, tile_bytes);
    }
    let views = batch.views_covering(|band| Some(band.cropped(&band.shaded)));
    let unneeded = unneeded_features(batch, lighting, occlusion.is_used() || environment_shadows.is_some());
    let shading =
        Shading { batch, views, unneeded, visibility, lighting, occlusion, environment_shadows, radiance, tile_kinds };
    for (index, kind) in kinds.into_iter().enumerate() {
        shading.dispatch(graph, kind, index == 0, None)?;
    }
    Ok(shading)
}

impl Shading<'_> {
    /// Turns the light that rays found to be kept from shadow catchers into their shadows.
    pub fn catch_traced_shadows(self, graph: &mut Graph, traced_light: &ViewImages) -> Result<()> {
        let [.., catcher] = &KINDS;
        if self.batch.scenes.needs(catcher.need) && self.batch.bands.iter().any(Band::is_traced) {
            self.dispatch(graph, catcher, false, Some(traced_light))?;
        }
        Ok(())
    }

    fn dispatch(
        &self,
        graph: &mut Graph,
        kind: &MaterialKind,
        is_first: bool,
        traced_light: Option<&ViewImages>,
    ) -> Result<()> {
        let lighting = self.lighting;
        let unneeded = if kind.can_be_lean { self.unneeded } else { 0 };
        let mode = graph.config().profile.lean_shading.iter().copied().find(|mode| mode & !unneeded == 0).unwrap_or(0);
        let mut pass = graph.pass_over(kind.pass, &self.views);
        pass.read(lighting.lights);
        let constants = gpu::ShadeConstants {
            visibility: pass.read(self.visibility),
            clusters: pass.read(lighting.clusters),
            gtao: pass.read(&self.occlusion),
            environment_shadows: pass.read(self.environment_shadows.as_ref().unwrap_or(&ViewBuffers::default())),
            exposure: pass.read(lighting.exposure),
            atmosphere: pass.read(lighting.atmosphere),
            color: pass.write(self.radiance),
            tile_kinds: pass.write(&self.tile_kinds),
            is_first_kind: is_first.into(),
            traced_light: pass.write(traced_light.unwrap_or(&ViewImages::default())),
            is_after_rays: traced_light.is_some().into(),
            claims: pass.tile_claims(),
        };
        pass.dispatch_pixel_runs(kind.shader.in_mode(mode), &constants)
    }
}

fn unneeded_features(batch: &ViewBatch, lighting: Lighting, has_occlusion: bool) -> u32 {
    let has_shadow_maps = !lighting.lights.shadow_maps.views.is_empty();
    // The air dims only suns here, and rays bring the light of those.
    let has_air = |band: &Band| !band.is_traced() && lighting.atmosphere.is_enabled(band.view);
    let features = [
        (gpu::OMITS_OCCLUSION, has_occlusion),
        (gpu::OMITS_ATMOSPHERE, batch.bands.iter().any(has_air)),
        (gpu::OMITS_ABSORBERS, has_shadow_maps && batch.scenes.needs(Need::Translucent)),
        (gpu::OMITS_SHADOW_MAPS, has_shadow_maps),
        (gpu::OMITS_LOCAL_LIGHTS, batch.scenes.local_light_count() > 0),
    ];
    features.into_iter().filter_map(|(bit, is_needed)| (!is_needed).then_some(bit)).sum()
}
