//! Meshes, materials and textures on the CPU, and glTF import. Nothing here touches the GPU.

mod animation;
mod basis;
mod bounds;
mod codec;
mod color;
mod deformation;
mod environment;
mod gltf;
mod handle;
mod material;
mod material_layers;
mod mesh;
pub(crate) mod meshlets;
mod model;
mod shapes;
mod studio;
mod tangents;
mod texture;

pub use animation::Animation;
pub(crate) use animation::{Property, Track};
pub use bounds::Bounds;
pub use color::Color;
pub use deformation::MorphTarget;
pub use environment::Environment;
pub use gltf::{Choice, LoadOptions, LoadProgress, load_gltf, load_gltf_slice, load_gltf_with};
pub use handle::{EnvironmentHandle, Handle, MaterialHandle, MeshHandle, TextureHandle};
pub(crate) use handle::{Inbox, Version, unique_id};
pub use material::{AlphaMode, Material, MaterialTexture};
pub use material_layers::{Anisotropy, Clearcoat, Iridescence, Sheen, Specular, Transmission};
pub use mesh::{Mesh, Topology, Vertex};
pub(crate) use model::{Instances, ModelLight, ModelNode, Primitive};
pub use model::{Model, ModelObject, ModelSummary};
pub use shapes::PrimitiveShape;
pub(crate) use texture::TextureSource;
pub use texture::{ColorSpace, Filter, Sampler, Texture, Wrap};
