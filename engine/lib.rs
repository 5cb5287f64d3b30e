//! A data-oriented ECS renderer on raw Vulkan.
//!
//! Data flows one way: a [`World`] of f64 frames is extracted into an immutable [`Snapshot`], and
//! any number of views draw that snapshot into their targets.
//!
//! Units are metres, seconds, lux and nits. Frames are right-handed with +Y up, and cameras look along -Z.
//!
//! A program that uses what is documented here keeps compiling with later releases. Structs and enums that are
//! `#[non_exhaustive]` may grow: start from a constructor or the default, set fields or chain their `with_*` methods,
//! and give a `match` a `_` arm.

#![deny(unsafe_code)]

mod assets;
mod batch;
mod error;
mod parallel;
mod prefetch;
mod render;
mod session;
mod settings;
mod snapshot;
mod vulkan;
mod world;

pub use {glam, hecs, raw_window_handle};

pub use assets::{
    AlphaMode, Animation, Anisotropy, Atmosphere, Bounds, Camera, Choice, Clearcoat, Color, ColorSpace,
    DirectionalLight, Environment, EnvironmentHandle, FileDestination, Filter, Fog, Handle, Iridescence, Joint,
    JointKind, Layers, Lens, Lidar, Lighting, LoadOptions, LoadProgress, MODEL_EXTENSIONS, Material, MaterialHandle,
    MaterialShader, MaterialTexture, Mesh, MeshHandle, Mimic, Model, ModelInstance, ModelObject, ModelSummary,
    MorphTarget, Orthographic, Perspective, Pinhole, PlanetAnchor, PointLight, PrimitiveShape, Sampler, ShaderHandle,
    ShaderParameter, ShaderValue, ShadowCasting, Sheen, Simulation, SimulationHandle, Specular, SpotLight,
    SurfaceShader, Texture, TextureHandle, Topology, Transform, Transmission, UpAxis, Vertex, Wrap, load_gltf,
    load_gltf_slice, load_gltf_with, load_model, load_model_with,
};
pub use batch::{Batch, BatchOptions};
pub use error::{Error, Result};
pub use hecs::Entity;
pub use render::{
    BatchOutput, Frame, Layer2d, Overlay, PassDesc, PassImage, PassPoint, Pick, Picture, Pictures, Pixels, Poses,
    Rasterizer, Rect, RenderTarget, RenderTargetId, RenderTargetKind, RenderView, RenderViewId, Renderer,
    RendererOptions, SharedBuffer, SharedSemaphore, Statistics, Step, Ticket, Vertex2d, ViewCamera, ViewPass,
    ViewProjection, Viewport, WorldValue, pipeline_statistics,
};
#[cfg(feature = "text")]
pub use render::{Font, TextAlign, TextAnchor, TextStyle};
pub use session::EngineSession;
pub use settings::*;
pub use snapshot::{LeftOut, ObjectSource, RenderLight, RenderLightKind, RenderObject, SectionPlane, Snapshot};
pub use vulkan::{
    DeviceInfo, DeviceKind, DeviceSelector, PipelineStatistics, RenderingCapabilities, ValidationLog, devices,
};
pub use world::{
    AnimationLayer, AnimationMask, AnimationPlayer, FrozenScene, Geometry, JointValues, Kinematics, Labels, LayerMode,
    LoadedFile, MeshRenderer, ModelPart, MorphWeights, Name, ObjectValue, ProjectSettings, RaytracingExcluded,
    ReferencePose, Scene, Simulated, Skin, SpawnedFile, SpawnedModel, SpawnedScene, Visibility, World, load_file,
    load_scene,
};

/// For farview's own tests. These, and `RendererOptions::test_limits`, may change or go in any release.
#[cfg(feature = "test-hooks")]
#[doc(hidden)]
pub mod test_hooks {
    pub use crate::{
        render::{InjectFaults, TestLimits},
        vulkan::SurfaceFault,
    };
}

/// What a first program needs.
pub mod prelude {
    pub use crate::{
        Camera, Color, DirectionalLight, EngineSession, Entity, Frame, Lighting, Material, Mesh, MeshRenderer, Name,
        PointLight, PrimitiveShape, RenderSettings, RendererOptions, SpotLight, Transform, Visibility, World,
        load_gltf, load_model, load_scene,
    };
    pub use glam::{DQuat, DVec3};
}

/// Keeps the README's example compiling.
#[cfg(doctest)]
#[doc = include_str!("../README.md")]
struct Readme;

/// Compiles and runs the example in the manual's page on shaders.
#[cfg(all(doctest, feature = "user-shaders"))]
#[doc = include_str!("../docs/shaders.md")]
struct Shaders;

/// Compiles and runs the examples in the manual's page on passes.
#[cfg(all(doctest, feature = "user-shaders"))]
#[doc = include_str!("../docs/passes.md")]
struct Passes;

/// Compiles and runs the examples in the manual's page on text.
#[cfg(all(doctest, feature = "text"))]
#[doc = include_str!("../docs/text.md")]
struct Text;

/// Compiles and runs the tutorial.
#[cfg(doctest)]
#[doc = include_str!("../docs/tutorial.md")]
struct Tutorial;

/// Compiles and runs the example in the manual's page on batches.
#[cfg(doctest)]
#[doc = include_str!("../docs/batches.md")]
struct Batches;

/// Compiles the examples in the manual's page on animation.
#[cfg(doctest)]
#[doc = include_str!("../docs/animation.md")]
struct AnimationPage;
