//! The `Document` type: how it is made and loaded, and what it can be asked.

use super::{Catalog, Components, Spawned, history::History, templates, tree};
use crate::{
    editor::{
        checksum::checksum,
        file_names::{has_extension, name_of, stem_of},
    },
    framing,
    messages::escape_controls,
};
use anyhow::{Result, bail};
use farview::{
    Bounds, Entity, Exposure, LoadOptions, LoadedFile, MaterialHandle, MeshRenderer, Model, MorphWeights, Scene,
    Snapshot, Transform, Visibility, World,
    glam::{DAffine3, DVec3},
    load_file,
};
use std::path::{Path, PathBuf};

pub struct Document {
    pub(super) world: World,
    /// The frame of the file's coordinates. It gives the top entities an order.
    pub(super) root: Entity,
    /// A hidden frame that holds deleted entities, so that undo brings back the same entities.
    pub(super) trash: Entity,
    pub(super) history: History,
    pub(super) catalog: Catalog,
    /// `revision` counts all changes, and `structure` those that show in the hierarchy or the catalog.
    pub(super) revision: u64,
    pub(super) structure: u64,
    pub(super) played_seconds: Option<f64>,
    /// The pose of each part of an animated model from before play.
    pub(super) rest_poses: Vec<(Entity, Transform, Option<MorphWeights>)>,
    /// The checksum of the scene's file when it was last opened or saved.
    pub(super) on_disk: Option<u32>,
    /// The selected entities. The last one is the active one, at which the gizmo stands.
    pub selection: Vec<Entity>,
    pub path: Option<PathBuf>,
    /// The files that the scene uses, which a save must not overwrite.
    pub sources: Vec<PathBuf>,
}

impl Document {
    /// A camera, a sun and a sky, with nothing to see yet.
    pub fn new() -> Self {
        let mut document = Self::empty();
        *document.world.project_settings_mut() = templates::starting_settings();
        for components in templates::starting_entities() {
            document.spawn(document.root, &components);
        }
        document.restructure();
        document
    }

    /// A new scene that holds a model, with the camera turned on it.
    fn around(model: &Model, name: &str) -> Result<Self> {
        let mut document = Self::new();
        let camera = document.catalog.camera;
        let entity = document.add_model(model, name, DVec3::ZERO)?;
        let bounds = framing::usable_bounds(document.bounds(entity), DVec3::ZERO);
        if let Some(camera) = camera {
            let (lens, pose) = framing::frame(bounds, framing::FOV_DEGREES, 1.3);
            document.edit_one("Edit", camera, |it| {
                it.camera = Some(lens);
                it.transform = pose;
            })?;
            let settings = document.world.project_settings_mut();
            settings.shadows.distance = (4.0 * bounds.size().length()).clamp(1e-20, 1e20);
            settings.ambient_occlusion.radius = framing::occlusion_radius(bounds, pose.translation);
        }
        document.forget_history();
        Ok(document)
    }

    /// Opens a scene, or a model in a new scene. Returns the file's warnings too.
    pub fn open(path: &Path, options: &LoadOptions) -> Result<(Self, Vec<String>)> {
        // This is read first, so that a change during the load is noticed too.
        let on_disk = has_extension(path, &["ron"]).then(|| checksum(path)).flatten();
        match load_file(path, options)? {
            LoadedFile::Scene(scene) => Self::of_scene(&scene, path, on_disk),
            LoadedFile::Model(model) => Ok((Self::around(&model, &stem_of(path))?, model.warnings().to_vec())),
            _ => bail!("cannot edit {}: it is neither a scene nor a model", path.display()),
        }
    }

    fn of_scene(scene: &Scene, path: &Path, on_disk: Option<u32>) -> Result<(Self, Vec<String>)> {
        let mut document = Self { on_disk, ..Self::empty() };
        for (model, spawned) in document.world.spawn_scene(scene, Some(document.root))?.models {
            document.world.insert(spawned.root, (Spawned(model, spawned),))?;
        }
        let mut warnings = scene.warnings().to_vec();
        if scene.project_settings().is_none() && scene.project_file().is_none() {
            document.world.set_fallback_settings(templates::starting_settings().with_exposure(Exposure::AUTO));
            warnings.push("it has no project settings, so it is shown with a new scene's, and metered exposure".into());
        }
        document.path = Some(std::path::absolute(path)?);
        document.sources = scene.external_files().to_vec();
        document.restructure();
        Ok((document, warnings))
    }

    fn empty() -> Self {
        let mut world = World::new();
        let root = world.spawn(());
        let trash = world.spawn((Visibility::Hidden,));

        Self {
            world,
            root,
            trash,
            history: History::default(),
            catalog: Catalog::default(),
            revision: 0,
            structure: 0,
            played_seconds: None,
            rest_poses: Vec::new(),
            on_disk: None,
            selection: Vec::new(),
            path: None,
            sources: Vec::new(),
        }
    }

    pub fn is_unsaved(&self) -> bool {
        self.history.is_unsaved()
    }

    /// Marks the scene as unsaved, as a recovered one is.
    pub fn mark_unsaved(&mut self) {
        self.history.mark_unsaved();
    }

    /// Clears the undo history, and marks the scene as saved.
    pub fn forget_history(&mut self) {
        self.history = History::default();
    }

    /// Identifies the current point in the undo history.
    pub fn state(&self) -> u64 {
        self.history.state()
    }

    pub fn title(&self) -> String {
        self.path.as_deref().map_or("Untitled".into(), name_of)
    }

    pub fn world(&self) -> &World {
        &self.world
    }

    pub fn snapshot(&mut self) -> Snapshot {
        self.world.snapshot()
    }

    pub fn root(&self) -> Entity {
        self.root
    }

    pub fn components(&self, entity: Entity) -> Components {
        Components::read(&self.world, entity)
    }

    /// A material's label: its file's name, its own name, or else the name of an entity that uses it.
    pub fn material_label(&self, material: &MaterialHandle, user: Entity) -> String {
        let own = material.path().map(name_of).or(material.name().map(escape_controls));
        own.unwrap_or_else(|| self.components(user).label())
    }

    pub fn catalog(&self) -> &Catalog {
        &self.catalog
    }

    pub fn revision(&self) -> u64 {
        self.revision
    }

    /// Has the scene drawn again, for a change that is no edit.
    pub fn note_outside_change(&mut self) {
        self.revision += 1;
    }

    pub fn structure(&self) -> u64 {
        self.structure
    }

    pub fn active(&self) -> Option<Entity> {
        self.selection.last().copied()
    }

    /// Selects an entity, or nothing. With `extends`, the entity is added to the selection, or removed if it was
    /// selected.
    pub fn select(&mut self, entity: Option<Entity>, extends: bool) {
        let was_selected = entity.is_some_and(|entity| self.selection.contains(&entity));
        self.selection.retain(|&other| extends && Some(other) != entity);
        let joins = entity.filter(|&entity| !(extends && was_selected) && self.contains(entity));
        self.selection.extend(joins);
    }

    /// Whether it is in the scene, and not deleted.
    pub fn contains(&self, entity: Entity) -> bool {
        self.self_and_ancestors(entity).last() == Some(self.root)
    }

    /// Whether the entity is part of a model, and so can be changed only by overrides.
    pub fn is_part(&self, entity: Entity) -> bool {
        tree::is_part(&self.world, entity)
    }

    /// The entity itself, or the root of the model that it is part of.
    pub fn owner(&self, entity: Entity) -> Entity {
        self.self_and_ancestors(entity).find(|&entity| !self.is_part(entity)).unwrap_or(entity)
    }

    pub fn is_hidden(&self, entity: Entity) -> bool {
        tree::is_hidden(&self.world, entity)
    }

    /// Whether it is hidden by itself, and not only through an ancestor.
    pub fn hides(&self, entity: Entity) -> bool {
        tree::hides(&self.world, entity)
    }

    /// The entity, then each of its ancestors.
    pub fn self_and_ancestors(&self, entity: Entity) -> impl Iterator<Item = Entity> {
        crate::entities::self_and_ancestors(&self.world, entity)
    }

    /// The entity and its descendants, in the hierarchy's order.
    pub fn tree(&self, top: Entity) -> impl Iterator<Item = Entity> {
        tree::depth_first(&self.world, top)
    }

    /// From the entity's frame to the world's.
    pub fn frame(&self, entity: Entity) -> DAffine3 {
        self.world.world_transform(entity).unwrap_or(DAffine3::IDENTITY)
    }

    pub fn parent_frame(&self, entity: Entity) -> DAffine3 {
        self.frame(self.world.parent(entity).unwrap_or(self.root))
    }

    pub fn transform(&self, entity: Entity) -> Transform {
        self.world.get::<Transform>(entity).map_or(Transform::IDENTITY, |transform| *transform)
    }

    /// The world-space bounds of the meshes of an entity and its visible descendants.
    pub fn bounds(&self, top: Entity) -> Bounds {
        self.mesh_bounds(top).fold(Bounds::EMPTY, Bounds::union)
    }

    /// The world-space bounds of each mesh of an entity and its visible descendants.
    pub fn mesh_bounds(&self, top: Entity) -> impl Iterator<Item = Bounds> {
        let mut waiting = vec![(top, self.frame(top))];
        let frames = std::iter::from_fn(move || {
            let (entity, frame) = waiting.pop()?;
            let shown = self.world.children(entity).filter(|&child| !self.hides(child));
            waiting.extend(shown.map(|child| (child, frame * self.transform(child).to_affine())));
            Some((entity, frame))
        });
        frames.filter_map(|(entity, frame)| {
            let local = self.world.get::<MeshRenderer>(entity)?.geometry.mesh().get().bounds();
            let middle = frame.transform_point3(local.center());
            let half = frame.matrix3.abs() * local.size() / 2.0;
            (middle.is_finite() && half.is_finite()).then_some(Bounds { min: middle - half, max: middle + half })
        })
    }

    pub(super) fn restructure(&mut self) {
        self.structure += 1;
        self.catalog = Catalog::of(&self.world, self.root);
    }

    pub(super) fn spawn(&mut self, parent: Entity, components: &Components) -> Entity {
        let entity = self.world.spawn_child(parent, ()).expect("the parent is the document's own");
        components.write(&mut self.world, entity);
        entity
    }
}
