//! Ground-truth ambient occlusion (GTAO; Jimenez et al. 2016, "Practical Real-Time Strategies for Accurate Indirect
//! Occlusion"), from the visibility buffer's depths. The result is noisy, and shading filters it as it reads it.

use super::{view_batch::ViewBatch, visibility::Visibility};
use crate::{
    Result,
    render::{
        frame_view::FrameView,
        gpu,
        graph::{Graph, Pass, PerView, RenderConfig, Resource, ViewBuffers},
        shaders,
    },
    vulkan::Access,
};

/// In pixels. The filter's block is four across, and a pixel on the view's edge is on the block's edge too.
const FILTER_REACH: u32 = 3;

/// The default is for a batch in which no view has ambient occlusion.
#[derive(Default)]
pub(super) struct Gtao(Option<(ViewBuffers, PerView<gpu::GtaoSettings>)>);

impl Gtao {
    pub fn is_used(&self) -> bool {
        self.0.is_some()
    }
}

pub(super) fn compute(graph: &mut Graph, batch: &ViewBatch, visibility: &Visibility) -> Result<Gtao> {
    if !batch.bands.iter().any(|band| is_enabled(band.view)) {
        return Ok(Gtao::default());
    }
    let views = batch.views_covering(|band| is_enabled(band.view).then(|| band.cropped(&band.rasterized)));
    let pixels = batch.rows(|band| if is_enabled(band.view) { band.rasterized.pixel_count() } else { 0 });
    let occlusion = graph.transient_view_buffers::<u32>("ambient occlusion", &views, pixels)?;
    let settings = PerView::new(&views, views.iter().map(|view| settings(graph.config(), view)));

    let mut pass = graph.pass_over("GTAO", &views);
    let constants = gpu::GtaoConstants {
        visibility: pass.read(visibility),
        occlusion: pass.write(&occlusion),
        settings: pass.read(&settings),
    };
    pass.dispatch_pixels(shaders::GTAO_COMP, &constants)?;
    Ok(Gtao(Some((occlusion, settings))))
}

/// How far above and below a pixel the search and the filter look.
pub(super) fn reach_in_rows(view: &FrameView) -> u32 {
    let search = (view.size().y / gpu::GTAO_HEIGHT_DIVISOR).min(gpu::GTAO_MAX_PIXELS);
    match (is_enabled(view), view.settings().environment_shadows) {
        (true, _) => search.max(2) + FILTER_REACH,
        (false, true) => FILTER_REACH,
        (false, false) => 0,
    }
}

fn is_enabled(view: &FrameView) -> bool {
    view.settings().ambient_occlusion.strength > 0.0
}

fn settings(config: &RenderConfig, view: &FrameView) -> gpu::GtaoSettings {
    let settings = view.settings().ambient_occlusion;
    // Each subframe turns the slices, so a frame that accumulates several needs fewer in each.
    let slices = if view.stack.subframes.samples() >= 4 { 1 } else { 2 };
    let fits_filter = view.size().min_element() > FILTER_REACH;
    let is_checkered = config.profile.checkers_occlusion && view.stack.subframes.has_many_samples() && fits_filter;
    gpu::GtaoSettings {
        slices,
        radius: settings.radius,
        strength: settings.strength,
        is_checkered: is_checkered.into(),
    }
}

impl Resource for Gtao {
    type Binding = gpu::Gtao;

    fn declare(&self, pass: &mut Pass<'_, '_>, access: Access) -> gpu::Gtao {
        match &self.0 {
            Some((occlusion, settings)) => {
                gpu::Gtao { occlusion: occlusion.declare(pass, access), settings: pass.read(settings) }
            }
            None => gpu::Gtao { occlusion: pass.read(&ViewBuffers::default()), settings: pass.absent_table() },
        }
    }
}
