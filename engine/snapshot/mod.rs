//! The immutable copy of a world that the renderer draws. Nothing here touches the GPU, or knows about `World`.
//!
//! A world writes its snapshots in `world/extraction`. `list.rs` makes one from a plain list of objects.

mod asset_tables;
mod asset_users;
mod contents;
mod left_out;
mod light_changes;
mod list;
mod local_lights;
mod object;
mod pose;
mod recycling;
mod rig;
mod section_plane;
mod sections;
mod shadow_anchors;
mod shared_vec;
mod slots;
mod surroundings;
mod view_settings;

pub(crate) use asset_tables::{AssetEntry, AssetTables, MaterialEntry, Mover, ShaderEntry};
pub(crate) use asset_users::{AssetUse, AssetUsers};
pub use contents::Snapshot;
pub(crate) use contents::{Contents, PlacedCamera};
pub use left_out::LeftOut;
pub use list::{RenderLight, RenderLightKind, RenderObject};
pub(crate) use local_lights::{LightKind, LocalLight, LocalLightSlots};
pub use object::ObjectSource;
pub(crate) use object::{CHUNK, Chunk, Object, ShaderInputs};
pub(crate) use pose::Pose;
pub(crate) use recycling::Recycler;
pub use section_plane::SectionPlane;
pub(crate) use sections::ViewSnapshot;
pub(crate) use shared_vec::{PAGE, SharedVec};
pub(crate) use surroundings::{ByIndex, Placed};

// The plain values that a snapshot carries.
pub(crate) use crate::assets::{Atmosphere, Camera, DirectionalLight, Fog, Layers, ShadowCasting, Transform};
pub(crate) use rig::{Mount, Rig, RigBuilder, RigLight, RigLightKind, RigObject};
