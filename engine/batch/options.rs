//! What a batch is made with.

use crate::{
    assets::{Color, Lens, Lidar, MaterialHandle, MeshHandle},
    render::BatchOutput,
    settings::{AmbientOcclusion, AntiAliasing, Bloom, GiMode, LocalShadows, RenderViewSettings, ShadowSettings},
    world::Labels,
};
use derive_setters::Setters;
use glam::UVec2;
use hecs::Entity;

/// The options for making a [`Batch`](crate::Batch).
#[derive(Clone, Debug, Setters)]
#[non_exhaustive]
#[setters(prefix = "with_", into, strip_option)]
pub struct BatchOptions {
    /// How many worlds there are.
    #[setters(skip)]
    pub worlds: u32,
    /// The width and height of every picture.
    #[setters(skip)]
    pub size: UVec2,
    /// The entities that each step poses. A body keeps its scale, and its descendants follow it unless they are bodies too.
    pub bodies: Vec<Entity>,
    /// The cameras that are drawn. By default they are all the world's, in the order of their entities' indices.
    pub cameras: Option<Vec<Entity>>,
    /// The lenses of those cameras that have one.
    pub lenses: Vec<(Entity, Lens)>,
    /// Each lidar with the entity that carries it, for [`BatchOutput::Ranges`].
    pub lidars: Vec<(Entity, Lidar)>,
    /// What each step gives. By default that is colours.
    pub outputs: Vec<BatchOutput>,
    /// The settings of every view. What they leave out is the project's. See [`BatchOptions::new`] for the default.
    pub settings: RenderViewSettings,
    /// What shows behind a world that has no background of its own, unless the settings show the sky. By default it is black.
    pub background: Color,
    /// What [`WorldValue::Mesh`](crate::WorldValue::Mesh) chooses from.
    pub meshes: Vec<MeshHandle>,
    /// What [`WorldValue::Material`](crate::WorldValue::Material) chooses from.
    pub materials: Vec<MaterialHandle>,
    /// The ids and classes of the objects.
    pub labels: Labels,
    /// The ids that get boxes and poses. By default all do.
    pub labelled_ids: Option<Vec<u32>>,
    /// The seed of any noise in the pictures, which is the same in every world and step.
    #[setters(into = false)]
    pub seed: u64,
}

impl BatchOptions {
    /// Options whose settings are for speed: raster, with no anti-aliasing, ambient occlusion, bloom or dither.
    ///
    /// Each sun has one cascade, twice as wide as the picture, and more in a large scene. Its shadows have no distance, and
    /// in a batch that fits its cascades to the shadows of each world. A lamp's maps are as wide as the picture.
    pub fn new(worlds: u32, width: u32, height: u32) -> Self {
        let side = width.max(height);
        let settings = RenderViewSettings::default()
            .with_gi(GiMode::Raster)
            .with_reference(false)
            .with_anti_aliasing(AntiAliasing::None)
            .with_ambient_occlusion(AmbientOcclusion::OFF)
            .with_bloom(Bloom::OFF)
            .with_dither(false)
            .with_shadows(ShadowSettings::new(1, side.saturating_mul(2).clamp(256, 2048), ShadowSettings::UNLIMITED))
            .with_local_shadows(LocalShadows::new(LocalShadows::default().count, side.clamp(128, 512)));
        Self {
            worlds,
            size: UVec2::new(width, height),
            bodies: Vec::new(),
            cameras: None,
            lenses: Vec::new(),
            lidars: Vec::new(),
            outputs: vec![BatchOutput::Color],
            settings,
            background: Color::BLACK,
            meshes: Vec::new(),
            materials: Vec::new(),
            labels: Labels::default(),
            labelled_ids: None,
            seed: 0,
        }
    }
}
