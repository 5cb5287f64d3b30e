//! Puts frames, meshes and materials together as a model.

use super::{Geometry, LoadOptions, Map, Outcome, Piece, Surface, Warnings, frames_of, limits, textures::Textures};
use crate::assets::{
    Color, Joint, Material, MaterialHandle, Mesh, MeshHandle, Model, ModelNode, ModelSummary, Origin, Primitive,
    Transform, UpAxis, file_finder::FileFinder, paths, unique_id,
};
use glam::{DAffine3, DVec3};
use std::{
    collections::{BTreeSet, HashMap},
    path::{Path, PathBuf},
    sync::Arc,
};

/// The most trailing parts of a path from another machine that are tried as a relative path.
const MAX_TAIL_PARTS: usize = 4;

pub struct ModelBuilder<'a> {
    pub path: &'a Path,
    pub options: &'a LoadOptions,
    pub warnings: Warnings,
    /// The other files that the model names.
    pub files: BTreeSet<PathBuf>,
    pub joints: Vec<Joint>,
    pub finder: FileFinder,
    nodes: Vec<ModelNode>,
    entities: u64,
    geometries: usize,
    surfaces: Vec<(Surface, MaterialHandle)>,
    /// For meshes without vertex colours, and with them.
    default_materials: [MaterialHandle; 2],
}

impl<'a> ModelBuilder<'a> {
    pub fn new(path: &'a Path, options: &'a LoadOptions) -> Self {
        let default_materials = [Color::rgb(0.5, 0.5, 0.5), Color::WHITE].map(|albedo| {
            let name = format!("{}#default-material", path.display());
            let handle = MaterialHandle::build(
                Some(name),
                Origin::Model(String::new()),
                Material { albedo, ..Surface::new("").material },
            );
            handle.keep_original();
            handle
        });
        Self {
            path,
            options,
            warnings: Warnings::default(),
            files: BTreeSet::new(),
            joints: Vec::new(),
            finder: FileFinder::default(),
            nodes: Vec::new(),
            entities: 0,
            geometries: 0,
            surfaces: Vec::new(),
            default_materials,
        }
    }

    /// Adds the frame that turns the file's coordinates to +Y up and metres, if they need one.
    pub fn add_root(&mut self, up: UpAxis, metres_per_unit: f64) -> Outcome<Option<usize>> {
        let transform = self.options.up.unwrap_or(up).to_y_up().with_scale(DVec3::splat(metres_per_unit));
        (transform != Transform::IDENTITY).then(|| self.add_frame(None, "", transform)).transpose()
    }

    /// Returns the frame's index. An empty name is no name.
    pub fn add_frame(&mut self, parent: Option<usize>, name: &str, transform: Transform) -> Outcome<usize> {
        self.count_entities(1)?;
        let to_model = parent.map_or(DAffine3::IDENTITY, |parent| self.nodes[parent].to_model) * transform.to_affine();
        if !to_model.is_finite() {
            return Err("a transform is too large to be finite".into());
        }
        let name = (!name.is_empty()).then(|| name[..name.floor_char_boundary(limits::NAME_BYTES)].into());
        self.nodes.push(ModelNode { parent, name, transform, to_model, ..ModelNode::default() });
        Ok(self.nodes.len() - 1)
    }

    /// The same from a matrix, which gets an extra parent frame if it shears.
    pub fn add_matrix_frame(&mut self, mut parent: Option<usize>, name: &str, matrix: DAffine3) -> Outcome<usize> {
        let (outer, transform) = frames_of(matrix);
        if let Some(outer) = outer {
            parent = Some(self.add_frame(parent, "", outer)?);
        }
        self.add_frame(parent, name, transform)
    }

    fn count_entities(&mut self, count: usize) -> Outcome<()> {
        self.entities += count as u64;
        limits::check("entities", self.entities, limits::ENTITIES)
    }

    pub fn cut(&mut self, geometry: Geometry) -> Outcome<Vec<Piece>> {
        self.geometries += 1;
        geometry.into_pieces(&format!("{}#mesh{}", self.path.display(), self.geometries - 1))
    }

    /// Sets what is drawn in a frame. A piece without a material gets the default one.
    pub fn draw(&mut self, frame: usize, pieces: &[(Piece, Option<MaterialHandle>)]) -> Outcome<()> {
        for neighbours in pieces.chunk_by(|a, b| a.0.origin == b.0.origin) {
            let origin = neighbours[0].0.origin;
            let is_in_place = origin == DVec3::ZERO && neighbours.len() == pieces.len();
            let frame =
                if is_in_place { frame } else { self.add_frame(Some(frame), "", Transform::from_translation(origin))? };
            let primitives = neighbours.iter().map(|(piece, material)| self.primitive(&piece.mesh, material.as_ref()));
            self.set_primitives(frame, primitives.collect())?;
        }
        Ok(())
    }

    pub fn primitive(&self, mesh: &MeshHandle, material: Option<&MaterialHandle>) -> Primitive {
        let default = || &self.default_materials[usize::from(mesh.get().colors().is_some())];
        Primitive { mesh: mesh.clone(), material: material.unwrap_or_else(default).clone() }
    }

    pub fn set_primitives(&mut self, frame: usize, primitives: Arc<[Primitive]>) -> Outcome<()> {
        self.count_entities(primitives.len().saturating_sub(1))?;
        self.nodes[frame].primitives = primitives;
        Ok(())
    }

    /// The handle gets its value in [`finish`](Self::finish), which decodes all textures together.
    pub fn add_material(&mut self, surface: Surface) -> MaterialHandle {
        let name = format!("{}#material{}", self.path.display(), self.surfaces.len());
        let handle = MaterialHandle::build(Some(name), Origin::Model(surface.name.clone()), Material::default());
        self.surfaces.push_mut((surface, handle)).1.clone()
    }

    /// The file that a file in `folder` calls `name`. Exporters write absolute paths of the machine that they ran on, so if
    /// there is no such file, the ends of the path are tried in `folder`. A URL or a network path is only tried that way.
    pub fn find_file(&mut self, folder: &Path, name: &str) -> PathBuf {
        let is_remote = name.contains("://") || matches!(name.as_bytes(), [b'/' | b'\\', b'/' | b'\\', ..]);
        let parts = Vec::from_iter(name.split(['/', '\\']).filter(|part| !part.is_empty()));
        let first_tail = parts.len().saturating_sub(MAX_TAIL_PARTS);
        let tails = (first_tail..parts.len()).map(|first| parts[first..].join("/"));
        let names = (!is_remote).then(|| name.to_owned()).into_iter().chain(tails);
        let tried = Vec::from_iter(names.map(|name| self.finder.find(folder, &name)));
        let found = tried.iter().find(|path| path.is_file()).or(tried.first());
        let path = paths::absolute(found.map_or(folder, PathBuf::as_path));
        self.files.insert(path.clone());
        path
    }

    /// A map whose image the model's own file names.
    pub fn find_map(&mut self, name: &str) -> Map {
        Map::new(self.find_file(&paths::folder_of(self.path), name))
    }

    pub fn finish(mut self) -> Outcome<Model> {
        let surfaces = Vec::from_iter(self.surfaces.iter().map(|(surface, _)| surface));
        let name = self.path.display().to_string();
        let textures = Textures::load(&surfaces, &name, &self.options.progress, &mut self.warnings)?;
        for (surface, handle) in &self.surfaces {
            handle.replace(textures.material(surface));
            handle.keep_original();
        }
        let primitives = Vec::from_iter(self.nodes.iter().flat_map(|node| node.primitives.iter()));
        primitives.iter().copied().for_each(add_tangents);
        if primitives.is_empty() {
            self.warnings.add("it has nothing to draw");
        }
        Ok(Model {
            id: unique_id(),
            summary: ModelSummary { nodes: self.nodes.len() as u64, ..summarize(&primitives) },
            nodes: self.nodes.into(),
            skins: [].into(),
            animations: [].into(),
            joints: self.joints.into(),
            files: self.files.into_iter().collect(),
            warnings: self.warnings.finish(),
            scenes: [].into(),
            variants: [].into(),
            source: Some(self.options.instance_of(self.path)),
        })
    }
}

fn add_tangents(Primitive { mesh, material }: &Primitive) {
    let plain = mesh.get();
    if material.get().normal_texture.is_some() && plain.tangents().is_none() && plain.uvs().is_some() {
        mesh.replace(Mesh::clone(&plain).with_generated_tangents());
        mesh.mark_loaded();
    }
}

fn summarize(primitives: &[&Primitive]) -> ModelSummary {
    let materials: HashMap<_, _> = primitives.iter().map(|it| (it.material.id(), it.material.get())).collect();
    let textures = materials.values().flat_map(|material| material.texture_handles()).map(|texture| texture.id());
    ModelSummary {
        meshes: BTreeSet::from_iter(primitives.iter().map(|it| it.mesh.id())).len() as u64,
        materials: materials.len() as u64,
        textures: BTreeSet::from_iter(textures).len() as u64,
        triangles: primitives.iter().map(|it| it.mesh.get().triangle_count() as u64).sum(),
        ..ModelSummary::default()
    }
}
