//! The viewports' cameras, and what is drawn over their pictures.

mod gizmo;
mod gizmo_drag;
mod grid;
pub mod icons;
mod screen_projection;
mod state;
mod tools;

pub use gizmo::{Gizmo, Handle};
pub use gizmo_drag::GizmoDrag;
pub use screen_projection::ScreenProjection;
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
    let screen = ScreenProjection::new(projection, viewport.scale);
    if tools.shows_grid {
        grid::draw(overlay, &screen, viewport);
    }
    icons::draw(overlay, &screen, document);
    if !document.selection.is_empty() {
        let selected = document.selected_roots().into_iter().flat_map(|top| document.tree(top));
        overlay.outline(selected.map(ObjectSource::Entity), theme::linear(theme::SELECTED));
    }
    if let Some(gizmo) = Gizmo::of(document, &screen, tools) {
        gizmo.draw(overlay, &screen, viewport.highlighted_handle);
    }
}
