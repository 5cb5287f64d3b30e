//! Batches: many worlds that are made from one, and drawn together. `render/worlds/` is their half on the GPU.

mod describe;
mod options;

pub use options::BatchOptions;

use crate::{
    Result,
    render::{BatchOutput, GpuWorlds, Pictures, Renderer, Step, ViewProjection, WorldValue},
    settings::EffectiveRenderStack,
    world::World,
};
use hecs::Entity;

/// Many worlds that share one [`World`]'s assets, and differ in their bodies' poses and in arrays of [`WorldValue`]s.
///
/// It keeps that world as it was when the batch was made. A picture does not depend on the other worlds, nor, flow aside, on
/// earlier steps.
///
/// ```
/// # use farview::{Batch, BatchOptions, BatchOutput, Renderer, prelude::*};
/// let mut renderer = Renderer::new(RendererOptions::default().with_validation(true))?;
/// let mut world = World::new();
/// let cube = world.spawn((MeshRenderer::default(),));
/// world.spawn((Camera::default(), Transform::from_xyz(0.0, 0.0, 5.0)));
///
/// let options = BatchOptions::new(2, 8, 8).with_bodies([cube]).with_outputs([BatchOutput::Depth]);
/// let mut batch = Batch::new(&mut renderer, &mut world, &options)?;
/// let poses: [[f32; 7]; 2] = [[0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 1.0], [0.0, 0.0, 2.0, 0.0, 0.0, 0.0, 1.0]];
/// let pictures = batch.render(&mut renderer, &poses[..])?;
///
/// let depths: &[[[f32; 8]; 8]] = pictures.get(BatchOutput::Depth)?;
/// assert!((depths[0][4][4] - 4.5).abs() < 1e-4 && (depths[1][4][4] - 2.5).abs() < 1e-4);
/// # assert_eq!(renderer.validation_log().findings(), Vec::<String>::new());
/// # Ok::<(), farview::Error>(())
/// ```
pub struct Batch {
    gpu: GpuWorlds,
    cameras: Vec<Entity>,
    labels: Vec<(u32, Entity)>,
}

impl Batch {
    /// Uploads the world's assets. The batch is then drawn by this renderer alone.
    pub fn new(renderer: &mut Renderer, world: &mut World, options: &BatchOptions) -> Result<Self> {
        let (desc, cameras) = describe::describe(world, options)?;
        let labels = desc.rig.labels.iter().map(|&(id, _)| (id, world.entity_at(id - 1))).collect();
        Ok(Self { gpu: GpuWorlds::new(renderer, desc)?, cameras, labels })
    }

    /// Draws one step. It returns once the last worlds have been submitted.
    pub fn render<'a>(&mut self, renderer: &mut Renderer, step: impl Into<Step<'a>>) -> Result<Pictures> {
        self.gpu.render(renderer, &step.into())
    }

    /// Gives some worlds, or with `None` all, a value of their own from the next step on. `numbers` has an entry of
    /// [`value_shape`](Self::value_shape) for each of those worlds.
    pub fn set(
        &mut self,
        renderer: &mut Renderer,
        value: WorldValue,
        worlds: Option<&[u32]>,
        numbers: &[f32],
    ) -> Result<()> {
        self.gpu.set(renderer, value, worlds, numbers)
    }

    /// Makes the next flow of some worlds, or with `None` of all, zero, as a reset of a simulation requires.
    pub fn cut_history(&mut self, renderer: &mut Renderer, worlds: Option<&[u32]>) -> Result<()> {
        self.gpu.cut_history(renderer, worlds)
    }

    /// The dimensions of an output in one world.
    pub fn shape(&self, output: BatchOutput) -> Vec<usize> {
        self.gpu.desc.shape(output)
    }

    /// The bytes of an output in one world.
    pub fn bytes_per_world(&self, output: BatchOutput) -> u64 {
        self.gpu.desc.bytes_per_world(output)
    }

    /// The dimensions of a value in one world.
    pub fn value_shape(&self, value: WorldValue) -> Vec<usize> {
        self.gpu.value_shape(value)
    }

    /// The cameras, in the order of the outputs.
    pub fn cameras(&self) -> &[Entity] {
        &self.cameras
    }

    /// The entity of each light, in the order of the values: the suns, then the light from all around, then the lamps.
    pub fn lights(&self) -> Vec<Entity> {
        self.gpu.desc.rig.lights.iter().map(|light| light.entity).collect()
    }

    /// The ids that get boxes and poses, in ascending order, each with its entity.
    pub fn labels(&self) -> &[(u32, Entity)] {
        &self.labels
    }

    /// How one of the cameras sees the world at rest, without its lens.
    pub fn projection(&self, camera: usize) -> Option<ViewProjection> {
        self.gpu.projection(camera)
    }

    /// What one of the cameras is drawn with, if the batch has colours or radiance.
    pub fn effective_stack(&self, camera: usize) -> Option<EffectiveRenderStack> {
        self.gpu.effective_stack(camera)
    }
}

impl std::fmt::Debug for Batch {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Batch").field("worlds", &self.gpu.desc.worlds).finish_non_exhaustive()
    }
}
