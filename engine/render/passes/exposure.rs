//! Exposure: a fixed one, or automatic exposure from a histogram of log luminance.
//!
//! Automatic exposure stays on the GPU, so nothing waits for it. Each frame is measured, and the next one adapts to that
//! measurement. A view that has none yet is measured in a pre-pass.

use super::{view_batch::ViewBatch, visibility::Visibility};
use crate::{
    Result,
    render::{
        frame_view::FrameView,
        gpu,
        graph::{Graph, Pass, PerView, Resource, ViewImages, Views, folded},
        shaders,
    },
    settings::{AutoExposure, Exposure},
    vulkan::{Access, Buffer, Memory, ResourceName},
};
use bytemuck::Zeroable;
use glam::UVec2;

const METERS: ResourceName = "exposure meters";
/// What a view is measured with before anything is known of its light. Half floats reach 16 stops either way from it.
const FIRST_EV100: f32 = 5.0;

/// Each view's exposure in this frame.
pub(super) struct Exposures {
    rows: PerView<gpu::ViewExposure>,
    /// By [`FrameView::index`]; `None` for a fixed exposure.
    adaptations: Vec<Option<gpu::Adaptation>>,
}

#[derive(Default)]
struct MeterHistory {
    /// Holds a [`gpu::Meter`].
    buffer: Option<Buffer>,
    /// The last frame's compensation and limits.
    aim: [f32; 3],
}

pub(super) fn prepare(graph: &mut Graph, views: &Views) -> Result<Exposures> {
    let mut rows = Vec::with_capacity(views.len());
    let mut adaptations = Vec::with_capacity(views.len());
    let mut pass = graph.pass("upload");
    pass.access(METERS, Access::Write);
    for view in views.iter() {
        match view.settings().exposure {
            Exposure::Ev100(ev100) => {
                let scale = exposure_scale(ev100);
                let previous = view.stack.history.entry::<Option<f32>>("fixed exposure").replace(scale);
                rows.push(gpu::ViewExposure { scale, change: scale / previous.unwrap_or(scale), meter: gpu::NONE });
                adaptations.push(None);
            }
            // The faces of one lens are metered together, or their seams would show.
            Exposure::Auto(_) if view.world.is_some_and(|world| world.row.face > 0) => {
                rows.extend(rows.last().copied());
                adaptations.push(None);
            }
            Exposure::Auto(settings) => {
                let adaptation = prepare_meter(&mut pass, view, settings)?;
                rows.push(gpu::ViewExposure { meter: adaptation.meter, ..Zeroable::zeroed() });
                adaptations.push(Some(adaptation));
            }
        }
    }
    Ok(Exposures { rows: PerView::new(views, rows), adaptations })
}

fn prepare_meter(pass: &mut Pass, view: &FrameView, settings: AutoExposure) -> Result<gpu::Adaptation> {
    let AutoExposure { compensation, min_ev100, max_ev100, seconds } = settings;
    let recorder = pass.transfer()?;
    let mut history = view.stack.history.entry::<MeterHistory>(METERS);
    let aim = [compensation, min_ev100, max_ev100];
    let is_new_aim = std::mem::replace(&mut history.aim, aim) != aim;
    let meter = match &mut history.buffer {
        Some(meter) => meter,
        none => none.insert(Buffer::new(recorder.device(), METERS, size_of::<gpu::Meter>() as u64, Memory::Bindless)?),
    };
    if view.stack.resets_exposure {
        let exposure = exposure_scale(FIRST_EV100.clamp(min_ev100, max_ev100));
        recorder.upload(meter, &[gpu::Meter { exposure, ..Zeroable::zeroed() }])?;
    }
    let time_constants = view.stack.elapsed as f32 / seconds;
    // A paused host would otherwise never see its new settings.
    let is_instant = view.stack.resets_exposure || time_constants.is_nan() || time_constants == 0.0 && is_new_aim;
    Ok(gpu::Adaptation {
        meter: meter.index(),
        gain: compensation.exp2(),
        min_exposure: exposure_scale(max_ev100),
        max_exposure: exposure_scale(min_ev100),
        step: if is_instant { 1.0 } else { 1.0 - (-time_constants).exp() },
    })
}

/// Moves the automatic exposure of each view that takes its first sample in this subframe towards what was measured.
pub(super) fn adapt(graph: &mut Graph, views: &Views, subframe: u32, exposures: &Exposures) -> Result<()> {
    let starts = |view: &&FrameView| view.stack.subframes.get(subframe).is_some_and(|it| it.sample == Some(0));
    let adaptations: Vec<_> =
        views.iter().filter(starts).filter_map(|view| exposures.adaptations[view.index]).collect();
    let count = adaptations.len() as u32;
    let mut pass = graph.pass("auto exposure");
    pass.access(METERS, Access::Write);
    let constants = gpu::AdaptConstants { adaptations: pass.table(&adaptations), count };
    pass.dispatch(shaders::ADAPT_EXPOSURE_COMP, &constants, folded(count))
}

/// Adds the batch's radiance to the histograms.
pub(super) fn measure(
    graph: &mut Graph,
    batch: &ViewBatch,
    visibility: &Visibility,
    radiance: &ViewImages,
    exposures: &Exposures,
) -> Result<()> {
    let meters =
        batch.rows(|band| if band.subframe.is_metered { exposures.rows.get(band.view).meter } else { gpu::NONE });
    if meters.iter().all(|&meter| meter == gpu::NONE) {
        return Ok(());
    }
    let mut pass = graph.pass_over("auto exposure", &batch.views);
    pass.write(exposures);
    let constants = gpu::HistogramConstants {
        visibility: pass.read(visibility),
        color: pass.read(radiance),
        meters: pass.table(&meters),
    };
    let workgroups = UVec2::splat(gpu::METER_GRID / gpu::TILE).extend(batch.views.len() as u32);
    pass.dispatch(shaders::LUMINANCE_HISTOGRAM_COMP, &constants, workgroups)
}

impl Resource for Exposures {
    type Binding = gpu::Table;

    fn declare(&self, pass: &mut Pass<'_, '_>, access: Access) -> gpu::Table {
        pass.access(METERS, access);
        pass.read(&self.rows)
    }
}

/// What radiance in nits is multiplied by.
fn exposure_scale(ev100: f32) -> f32 {
    1.0 / (1.2 * ev100.exp2())
}
