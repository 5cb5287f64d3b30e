//! Tone maps each view, puts it over its background, and encodes it as sRGB into its part of the target.

use super::{
    post_color::PostColor,
    target::Target,
    worlds::{GroupOutputs, PosedWorlds},
};
use crate::{
    Result,
    render::{
        frame_view::FrameView,
        gpu,
        graph::{Graph, ViewImages, Views},
        shaders,
    },
    settings::{Background, ToneMap},
};

pub(super) fn draw(
    graph: &mut Graph,
    views: &Views,
    color: &PostColor,
    transmittance: &ViewImages,
    target: &Target,
) -> Result<()> {
    let views = &views.only(|view| view.world.is_none_or(|world| world.row.colors.first != gpu::NONE));
    let mut pass = graph.pass_over("tone map", views);
    if views.iter().any(|view| view.world.is_some()) {
        pass.read(&PosedWorlds);
        pass.write(&GroupOutputs);
    }
    let constants = gpu::ToneMapConstants {
        color: pass.read(color),
        transmittance: pass.read(transmittance),
        displays: pass.per_view(display),
        target: pass.write(target),
    };
    pass.dispatch_pixel_runs(shaders::TONE_MAP_COMP, &constants)
}

fn display(view: &FrameView) -> gpu::Display {
    let absent = gpu::Table { storage: 0, first: gpu::NONE };
    let background = match view.settings().background {
        Background::Target | Background::Sky => None,
        Background::Color(color) => Some(color.to_stored()),
    };
    // A batch's radiance has no alpha of its own. Without a tone curve its colours are data too, and carry that alpha.
    let is_data = view.world.is_some_and(|world| world.has_radiance) && view.settings().tone_map == ToneMap::None;
    gpu::Display {
        alpha_is_coverage: is_data.into(),
        background: background.unwrap_or_default().into(),
        has_background: (background.is_some() || view.world.is_some()).into(),
        own_background: view.world.map_or(absent, |world| world.background),
        pixels: view.world.map_or(absent, |world| world.row.colors),
        // The shift keeps a seed from being taken for NONE.
        dither_seed: if view.settings().dither { view.stack.subframes.seed >> 1 } else { gpu::NONE },
    }
}
