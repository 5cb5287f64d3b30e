//! Each view's hierarchical Z-buffer (HZB; Greene, Kass and Miller 1993, "Hierarchical Z-Buffer Visibility").
//!
//! Level 0 has the depth of every pixel, because distant objects hide each other within a pixel or two. Each further
//! level has the farthest of 4x4 texels of the last. A view keeps two in its history, and writes them in turn.

use crate::{
    Result,
    render::{
        gpu,
        graph::{Graph, Pass, Region, RenderConfig, Resource},
        passes::view_batch::{Band, ViewBatch},
        projection::ViewProjection,
        shaders,
    },
    vulkan::{Access, Buffer, Memory, ResourceName},
};
use glam::UVec2;

const HZB: ResourceName = "HZB";
/// With fewer triangles for each pixel, finding what is hidden costs more than drawing it. The count is the whole
/// scene's, with every instance and level of detail.
const MIN_TRIANGLES_PER_PIXEL: u64 = 4;

/// The HZBs of a batch, by band. A band without occlusion culling has `None`.
pub(super) struct Hzbs(Vec<Option<ViewHzb>>);

/// Indices into the bindless table of buffers.
#[derive(Clone, Copy)]
pub(super) struct ViewHzb {
    /// The one that this subframe builds.
    pub current: u32,
    /// The one that the view's last subframe built, and the projection that it had then.
    pub previous: Option<(u32, ViewProjection)>,
}

struct HzbHistory {
    /// The one that was built last comes first.
    buffers: [Buffer; 2],
    projection: ViewProjection,
}

impl Hzbs {
    /// Moves each view's history on by one subframe.
    pub fn advance(config: &RenderConfig, batch: &ViewBatch) -> Result<Self> {
        let advance = |band: &Band| is_worth_culling(config, batch, band).then(|| advance(config, band)).transpose();
        batch.bands.iter().map(advance).collect::<Result<_>>().map(Self)
    }

    pub fn get(&self, band: usize) -> Option<ViewHzb> {
        self.0[band]
    }

    /// Whether any view has an HZB from last time. If none has, the early stage draws everything.
    pub fn has_previous(&self) -> bool {
        self.0.iter().flatten().any(|hzb| hzb.previous.is_some())
    }
}

impl Resource for Hzbs {
    /// Shaders find them through each `RasterView`.
    type Binding = ();

    fn declare(&self, pass: &mut Pass<'_, '_>, access: Access) {
        pass.access(HZB, access);
    }
}

/// A view that is drawn in bands never has all its depths at once, so it has no HZB. Nor has one in a batch of
/// worlds, which shows another world each time.
fn is_worth_culling(config: &RenderConfig, batch: &ViewBatch, band: &Band) -> bool {
    let is_whole = band.shaded.size() == band.view.size();
    let threshold = config.limits.occlusion_culling_from.unwrap_or(MIN_TRIANGLES_PER_PIXEL);
    band.view.world.is_none() && is_whole && batch.scenes.triangle_count() / band.shaded.pixel_count() >= threshold
}

fn advance(config: &RenderConfig, band: &Band) -> Result<ViewHzb> {
    let projection = band.view.projection;
    let mut history = band.view.stack.history.entry::<Option<HzbHistory>>(HZB);
    if let Some(kept) = history.as_mut().filter(|kept| kept.projection.size == projection.size) {
        kept.buffers.swap(0, 1);
        let previous_projection = std::mem::replace(&mut kept.projection, projection);
        return Ok(ViewHzb {
            current: kept.buffers[0].index(),
            previous: Some((kept.buffers[1].index(), previous_projection)),
        });
    }
    let texels: u64 =
        (0..gpu::HZB_LEVELS).map(|level| level_size(projection.size, level).as_u64vec2().element_product()).sum();
    let buffer = || Buffer::new(&config.device, HZB, texels * 4, Memory::Bindless);
    let made = history.insert(HzbHistory { buffers: [buffer()?, buffer()?], projection });
    Ok(ViewHzb { current: made.buffers[0].index(), previous: None })
}

/// Builds the current HZBs from the depths in the visibility buffers. The pass for level 1 also copies level 0.
pub(super) fn build(
    graph: &mut Graph,
    batch: &ViewBatch,
    visibility: &impl Resource<Binding = gpu::ViewBuffer>,
    hzbs: &Hzbs,
) -> Result<()> {
    if hzbs.0.iter().all(Option::is_none) {
        return Ok(());
    }
    for level in 1..gpu::HZB_LEVELS {
        let size_of = |band: &Band| Region::whole(level_size(band.view.size(), level));
        let views = batch.views_covering(|band| is_worth_culling(graph.config(), batch, band).then(|| size_of(band)));
        let mut pass = graph.pass_over("build HZB", &views);
        pass.write(hzbs);
        let constants = gpu::HzbConstants { visibility: pass.read(visibility), level };
        pass.dispatch_pixels(shaders::BUILD_HZB_COMP, &constants)?;
    }
    Ok(())
}

fn level_size(view_size: UVec2, level: u32) -> UVec2 {
    view_size.map(|pixels| pixels.div_ceil((gpu::HZB_REDUCTION as u32).pow(level)))
}
