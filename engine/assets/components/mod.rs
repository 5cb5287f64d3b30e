//! The components that are plain values: transforms, cameras, lights, air and layer masks.
//!
//! Models, worlds and snapshots all carry these, so they are defined below all three.

mod air;
mod camera;
mod layers;
mod lights;
mod transform;

pub use air::{Atmosphere, Fog, PlanetAnchor};
pub use camera::{Camera, Orthographic, Perspective, Pinhole};
pub use layers::{Layers, ShadowCasting};
pub use lights::{DirectionalLight, Lighting, PointLight, SpotLight};
pub use transform::Transform;
pub(super) use transform::unit_rotation;
