//! Outlines and diagnostic views: found while a view's visibility buffer lasts, and drawn once it is tone mapped.

use super::{Lazy, folded, spirv, tiles_of};
use crate::{
    Result,
    render::{batch::ReadyView, describe::Batch, gpu},
    settings::DebugView,
    vulkan::{Image, PipelineLayout, Recorder},
};
use std::sync::Arc;

pub(super) struct Marks {
    find: Lazy,
    find_with_colors: Lazy,
    show: Lazy,
}

impl Marks {
    pub fn new(layout: &Arc<PipelineLayout>) -> Self {
        let lazy = |name, spirv| Lazy::new(layout, name, spirv);
        Self {
            find: lazy("mark", spirv::MARK_COMP),
            find_with_colors: lazy("mark with colours", spirv::MARK_COMP_TEXTURED),
            show: lazy("show marks", spirv::SHOW_MARKS_COMP),
        }
    }

    pub fn find(&self, recorder: &mut Recorder, batch: &Batch, constants: gpu::ViewConstants) -> Result<()> {
        if batch.views.iter().any(|view| view.mark_image != gpu::NONE) {
            let has_colors = batch.views.iter().any(|view| view.debug_view != gpu::DEBUG_OFF);
            let find = if has_colors { &self.find_with_colors } else { &self.find };
            recorder.pass("marks");
            recorder.dispatch(find.get()?, &constants, folded(constants.tile_count));
        }
        Ok(())
    }

    pub fn show(&self, recorder: &mut Recorder, views: &[ReadyView<'_>], target: &Image) -> Result<()> {
        for view in views.iter().filter(|view| !view.visible.is_empty()) {
            let shows_colors = view.stack.effective.settings.debug_view != DebugView::Off;
            let is_shown = shows_colors || !view.overlay.outlined.is_empty();
            let Some(marks) = view.images.marks.as_ref().filter(|_| is_shown) else { continue };
            let constants = gpu::MarkConstants {
                outline: view.overlay.outline_color.to_stored().into(),
                marks: marks.storage_index(),
                target: target.storage_index(),
                shows_colors: shows_colors.into(),
                corner: view.viewport.corner(),
                visible_min: view.visible.corner(),
                visible_max: view.visible.corner() + view.visible.size().as_ivec2(),
            };
            recorder.pass("marks");
            recorder.dispatch(self.show.get()?, &constants, tiles_of(view.visible.size()));
        }
        Ok(())
    }
}
