//! The viewports' cameras, and what is drawn over their pictures.

mod gizmo;
mod grab;
mod grid;
pub mod icons;
mod sight;
mod state;
mod tools;

pub use gizmo::{Gizmo, Handle};
pub use grab::Grab;
pub use sight::Sight;
pub use state::{Facing, VIEWPORTS, Viewport};
pub use tools::{Tool, Tools};

use super::{document::Document, theme};
use farview::{ObjectSource, Overlay, ViewProjection};

/// The grid, the icons, the selection's outline and the gizmo.
pub fn draw_overlay(
    overlay: &mut Overlay,
    document: &Document,
    viewport: &Viewport,
    projection: ViewProjection,
    tools: &Tools,
) {
    let sight = Sight::new(projection, viewport.scale);
    if tools.shows_grid {
        grid::draw(overlay, &sight, viewport);
    }
    icons::draw(overlay, &sight, document);
    if !document.selection.is_empty() {
        let selected = document.selected_tops().into_iter().flat_map(|top| document.tree(top));
        overlay.outline(selected.map(ObjectSource::Entity), theme::linear(theme::SELECTED));
    }
    if let Some(gizmo) = Gizmo::of(document, &sight, tools) {
        gizmo.draw(overlay, &sight, viewport.lit_handle);
    }
}
