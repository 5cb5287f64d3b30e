//! What is requested for a view, and the one place that decides what it gets. Nothing here touches the GPU.
//!
//! The decisions depend on a few facts about the scene. `snapshot/view_settings.rs` gathers those and passes them in.

mod camera_blur;
mod color_grading;
mod effects;
mod profile;
mod render_settings;
mod stack;
mod volume;

// Globs here and in the crate's root export the type of a new setting without a change to either file.
pub use camera_blur::*;
pub use color_grading::*;
pub use effects::*;
pub use profile::ActiveCameraRenderProfile;
pub use render_settings::*;
pub(crate) use stack::SceneFacts;
pub use stack::{EffectiveRenderStack, GiFallback, GiPath, RayTracingReadiness};
pub use volume::{PostProcessVolume, VolumeShape};
