//! The generational ids of views and targets.

use super::slots::SlotId;

/// Names a target. Once the target is destroyed, its id gives [`Error::StaleTarget`](crate::Error::StaleTarget) for ever.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct RenderTargetId(pub(super) SlotId);

/// Names a view. Once the view is destroyed, its id gives [`Error::StaleView`](crate::Error::StaleView) for ever.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct RenderViewId(pub(super) SlotId);

impl RenderViewId {
    /// Its slot, which a later view may reuse. A target's views are drawn in ascending order of this.
    pub fn index(self) -> u32 {
        self.0.index
    }

    /// How many views have had this slot, this one included.
    pub fn generation(self) -> u32 {
        self.0.generation
    }
}
