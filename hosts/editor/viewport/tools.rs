//! The tool settings that all viewports share.

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Tool {
    Move,
    Rotate,
    Scale,
}

/// What the toolbar sets, for all viewports.
#[derive(Clone, Copy, PartialEq)]
pub struct Tools {
    pub tool: Tool,
    /// Whether the gizmo has the entity's axes, and not the world's.
    pub is_local: bool,
    pub snaps: bool,
    /// The snap step of each tool: metres, degrees and a scale factor.
    pub snap_steps: [f64; 3],
    pub is_flying: bool,
    pub shows_overlays: bool,
    pub shows_grid: bool,
}

impl Default for Tools {
    fn default() -> Self {
        Self {
            tool: Tool::Move,
            is_local: false,
            snaps: false,
            snap_steps: [0.25, 15.0, 0.1],
            is_flying: false,
            shows_overlays: true,
            shows_grid: true,
        }
    }
}
