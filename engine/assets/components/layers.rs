//! Which views see an object, and whether it casts shadows.

use serde::{Deserialize, Serialize};

/// A set of the 32 layers. A view sees the objects and lights that share a layer with it.
///
/// ```
/// # use farview::{Layers, RenderViewSettings, prelude::*};
/// const MARKERS: Layers = Layers(1 << 3);
/// let marker = MeshRenderer::with_material(PrimitiveShape::Sphere, Material::default()).with_layers(MARKERS);
/// let without_markers = RenderViewSettings::default().with_layers(Layers(!MARKERS.0));
/// assert_eq!(marker.layers.0 & without_markers.layers.0, 0);
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Layers(pub u32);

impl Layers {
    /// Layer 0, where objects and lights start.
    pub const DEFAULT: Self = Self(1);
    /// Every layer, which a view starts with.
    pub const ALL: Self = Self(u32::MAX);

    /// Whether the two have a layer in common.
    pub(crate) const fn intersects(self, other: Self) -> bool {
        self.0 & other.0 != 0
    }
}

impl Default for Layers {
    fn default() -> Self {
        Self::DEFAULT
    }
}

/// Whether an object is seen, casts shadows, or both.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum ShadowCasting {
    /// Seen, and casts shadows.
    #[default]
    On,
    /// Seen, and casts none.
    Off,
    /// Casts shadows, and is not seen.
    Only,
}
