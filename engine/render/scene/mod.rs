//! Keeps snapshots resident on the GPU, uploading only what differs from the last one.
//!
//! Some compute passes complete an upload, and so are here too: simulating, deforming meshes, prefiltering environment maps,
//! stacking scenes, and writing the instances of a top-level acceleration structure (TLAS). Their shaders are in shaders/scene.

mod arguments;
mod asset_slots;
mod blas;
mod deform;
mod drift;
mod emitters;
mod encoding;
mod gpu_environment;
mod gpu_mesh;
mod gpu_scene;
mod gpu_texture;
mod grid;
mod ground;
mod host_mipmaps;
mod instances;
mod invalidation;
mod local_lights;
mod materials;
mod movers;
mod object_bounds;
mod overlaps;
mod placed_objects;
mod posed_mesh;
mod premultiplied;
mod ray_scene;
mod residency;
mod resident_table;
mod scene_set;
mod scenes;
mod shader_state;
mod shared_assets;
mod simulations;
mod stacking;
mod world_copies;
mod world_rays;

pub(super) use encoding::DrawLoad;
pub(super) use gpu_environment::GpuEnvironment;
pub(super) use gpu_scene::GpuScene;
pub(super) use gpu_texture::TargetTextures;

pub(super) use ground::Ground;
pub(super) use instances::CHUNKS_PER_PAGE;
pub(super) use materials::Need;
pub(super) use scene_set::{SceneCopy, SceneSet};
pub(super) use scenes::{ResidentTexture, SceneId, Scenes};
pub(super) use stacking::{StackPlan, stack};
pub(super) use world_copies::WorldCopies;
pub(super) use world_rays::WorldRays;
