//! The traits that programs may rely on, and that a private field could take away. A break here is a compile error.

use farview::*;

const fn sent<T: Send + 'static>() {}
const fn shared<T: Send + Sync + 'static>() {}

const _: () = {
    sent::<(EngineSession, Renderer)>();
    shared::<(World, RendererOptions, Snapshot, Error)>();
    shared::<(Ticket<f32>, Statistics, ValidationLog, DeviceInfo, RenderObject, RenderLight)>();
    shared::<(MeshHandle, MaterialHandle, TextureHandle, EnvironmentHandle)>();
    shared::<(AnimationLayer, AnimationMask, AnimationPlayer)>();
    shared::<(Model, Animation, LoadOptions, SpawnedModel, Scene, SpawnedScene, FrozenScene)>();
    #[cfg(feature = "text")]
    shared::<(Font, TextStyle, Layer2d, Overlay)>();
};
