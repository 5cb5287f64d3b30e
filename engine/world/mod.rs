//! Everything that exists: entities, their frames and their components. Nothing here touches the GPU.
//!
//! Scene files are read and written in `files`, and `extraction` turns a world into snapshots.

mod animate;
mod blending;
mod changes;
mod components;
mod deformers;
mod extraction;
mod files;
mod frames;
mod joints;
mod kinematics;
mod labels;
mod parts;
mod query;
mod reparent;
mod revert;
mod rig;
mod shader_inputs;
mod spawn_model;
mod store;

pub use blending::{AnimationLayer, AnimationMask, AnimationPlayer, LayerMode, ReferencePose};
pub use components::{Geometry, MeshRenderer, Name, RaytracingExcluded, Visibility};
pub use deformers::{MorphWeights, Skin};
pub use files::{FrozenScene, LoadedFile, ProjectSettings, Scene, SpawnedFile, SpawnedScene, load_file, load_scene};
pub use joints::JointValues;
pub use kinematics::Kinematics;
pub use labels::Labels;
pub use parts::ModelPart;
pub(crate) use rig::Rigger;
pub use shader_inputs::{ObjectValue, Simulated};
pub use spawn_model::SpawnedModel;
pub use store::World;
