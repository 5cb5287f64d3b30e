//! Each pixel's normal, depth, motion and id as images, for the few passes that cannot use the visibility buffer.

use super::{
    outputs::flow_projections,
    view_batch::{Band, ViewBatch},
    visibility::Visibility,
};
use crate::{
    Result,
    render::{
        frame_view::FrameView,
        gpu,
        graph::{Graph, ImageDesc, ViewImages, Views},
        shaders,
        view_pass::{PassImage, PassPoint},
    },
    vulkan::Format,
};

const SHAPES: ImageDesc = ImageDesc::storage("normals and depths", Format::RGBA32_FLOAT);
const MOTIONS: ImageDesc = ImageDesc::storage("motion and ids", Format::RGBA32_FLOAT);

pub(super) struct GBuffer {
    pub shapes: ViewImages,
    pub motions: ViewImages,
    /// Whether it is for the passes that run in each subframe, before translucent surfaces.
    is_opaque: bool,
}

impl GBuffer {
    /// For the passes after opaque shading, or else for those after the last subframe.
    pub fn new(graph: &mut Graph, views: &Views, is_opaque: bool) -> Result<Self> {
        let is_needed = |view: &FrameView| {
            let is_blurred = view.filters_depth_of_field() || view.has_motion_blur();
            reads(view, is_opaque).any(PassImage::is_geometry) || !is_opaque && is_blurred
        };
        let size_of = |view: &FrameView| is_needed(view).then(|| view.size());
        let shapes = graph.transient_images(SHAPES, views, size_of)?;
        Ok(Self { shapes, motions: graph.transient_images(MOTIONS, views, size_of)?, is_opaque })
    }

    pub fn fill(&self, graph: &mut Graph, batch: &ViewBatch, visibility: &Visibility) -> Result<()> {
        if self.shapes.is_empty() {
            return Ok(());
        }
        let is_due = |band: &Band| self.shapes.has(band.view) && (self.is_opaque || band.subframe.index == 0);
        let views = batch.views_where(is_due);
        let has_normals = views.iter().any(|view| reads(view, self.is_opaque).any(|image| image == PassImage::Normals));
        let mut pass = graph.pass_over("G-buffer", &views);
        let constants = gpu::GBufferConstants {
            visibility: pass.read(visibility),
            shapes: pass.write(&self.shapes),
            motions: pass.write(&self.motions),
            projections: pass.per_view(flow_projections),
        };
        pass.dispatch_pixels(
            if has_normals { shaders::G_BUFFER_COMP_TEXTURED } else { shaders::G_BUFFER_COMP },
            &constants,
        )
    }
}

fn reads<'a>(view: &'a FrameView, is_opaque: bool) -> impl Iterator<Item = PassImage> + 'a {
    let descs = view.passes.iter().map(|prepared| &prepared.pass.desc);
    descs
        .filter(move |desc| (desc.point == PassPoint::AfterOpaque) == is_opaque)
        .flat_map(|desc| desc.reads.iter().copied())
}
