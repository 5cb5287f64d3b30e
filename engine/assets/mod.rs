//! What files are loaded into: meshes, materials, textures, models, and the cameras and lights that a model holds.
//! Nothing here touches the GPU.

mod animation;
mod basis;
mod bounds;
mod choice;
pub(crate) mod closure;
mod codec;
mod collada;
mod color;
mod components;
pub(crate) mod cube;
mod deformation;
mod destination;
mod environment;
mod file_finder;
mod gltf;
mod handle;
mod handle_serde;
mod import;
mod joint;
mod lens;
pub(crate) mod linked_file;
mod load;
mod lobes;
mod material;
mod material_extensions;
mod material_origin;
mod material_texture;
mod mesh;
pub(crate) mod meshlets;
mod model;
mod obj;
pub(crate) mod paths;
mod picture_files;
mod ply;
mod reading;
mod shapes;
mod stl;
mod studio;
mod tangents;
mod texture;
mod up_axis;
mod urdf;
mod user_shaders;

pub use animation::Animation;
pub(crate) use animation::{Property, Track};
pub use bounds::Bounds;
pub use choice::Choice;
pub use color::Color;
pub use components::{
    Atmosphere, Camera, DirectionalLight, Fog, Layers, Lighting, Orthographic, Perspective, Pinhole, PlanetAnchor,
    PointLight, ShadowCasting, SpotLight, Transform,
};
pub use deformation::MorphTarget;
pub use destination::FileDestination;
pub use environment::{Environment, EnvironmentHandle};
pub use gltf::{load_gltf, load_gltf_slice, load_gltf_with};
pub use handle::Handle;
pub(crate) use handle::{Inbox, Origin, Version, WeakHandle, unique_id};
pub use import::{LoadOptions, LoadProgress};
pub use joint::{Joint, JointKind, Mimic};
pub use lens::{Lens, Lidar};
pub use load::{MODEL_EXTENSIONS, load_model, load_model_with};
pub(crate) use lobes::Lobe;
pub(crate) use material::TextureRole;
pub use material::{AlphaMode, Material, MaterialHandle};
pub use material_extensions::{Anisotropy, Clearcoat, Iridescence, Sheen, Specular, Transmission};
pub use material_texture::MaterialTexture;
pub use mesh::{Mesh, MeshHandle, Topology, Vertex};
pub(crate) use model::{Instances, ModelLight, ModelNode, Primitive};
pub use model::{Model, ModelInstance, ModelObject, ModelSummary};
pub(crate) use reading::read_file;
pub use shapes::PrimitiveShape;
pub(crate) use texture::TextureSource;
pub use texture::{ColorSpace, Filter, Sampler, Texture, TextureHandle, Wrap};
pub use up_axis::UpAxis;
pub(crate) use user_shaders::{Arguments, EntryPoint, Interface, MAX_TEXTURES, MAX_WORDS, UserCode};
pub use user_shaders::{
    MaterialShader, ShaderHandle, ShaderParameter, ShaderValue, Simulation, SimulationHandle, SurfaceShader,
};
