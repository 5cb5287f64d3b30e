//! Loads the assets that records name, each file once. One that cannot be loaded gives a warning and a placeholder that
//! keeps its path.

use super::{
    Checked, Mistake, ProjectSettings,
    document::Document,
    material_changes::{MaterialChanges, is_the_models},
    schema::Tessellation,
};
use crate::{
    Error, Result,
    assets::{
        ColorSpace, Environment, EnvironmentHandle, LoadOptions, Material, MaterialHandle, MaterialShader, Mesh,
        MeshHandle, Model, ModelInstance, Origin, ShaderHandle, SurfaceShader, Texture, TextureHandle, TextureRole,
        linked_file::Link, load_model_with, paths,
    },
    settings::RenderSettings,
};
use std::{
    collections::{BTreeSet, HashMap},
    path::{Path, PathBuf},
};

/// The most quads in all of a scene's distinct spheres. Without a limit, a few lines could ask for any amount of
/// memory.
const MAX_SPHERE_QUADS: u64 = 1 << 23;

#[derive(Default)]
pub struct AssetCache {
    textures: HashMap<(PathBuf, TextureRole), TextureHandle>,
    environments: HashMap<PathBuf, EnvironmentHandle>,
    materials: HashMap<PathBuf, MaterialHandle>,
    models: HashMap<ModelInstance, Option<Model>>,
    shaders: HashMap<PathBuf, ShaderHandle>,
    spheres: HashMap<Tessellation, MeshHandle>,
    pub files: BTreeSet<PathBuf>,
    pub missing: BTreeSet<PathBuf>,
    pub warnings: Vec<String>,
}

impl AssetCache {
    /// Loads the textures and the shader that a material's record names.
    pub fn load_textures(&mut self, mut material: Material, folder: &Path) -> Checked<Material> {
        for (field, role, texture) in material.textures_mut() {
            *texture = self.load_texture(field, role, texture, folder)?;
        }
        material.shader.iter_mut().try_for_each(|shader| self.load_shader(shader, folder))?;
        Ok(material)
    }

    /// The same for the changes to a model's material, whose own textures need no loading.
    pub fn load_changed_textures(&mut self, changes: &MaterialChanges, folder: &Path) -> Checked<MaterialChanges> {
        let mut loaded = changes.map_textures(|field, role, texture| match is_the_models(texture) {
            true => Ok(texture.clone()),
            false => self.load_texture(field, role, texture, folder),
        })?;
        loaded.shader_mut().map_or(Ok(()), |shader| self.load_shader(shader, folder))?;
        Ok(loaded)
    }

    /// A mistake in the code is an error, so that whoever reloads a scene keeps its last good version.
    fn load_shader(&mut self, shader: &mut MaterialShader, folder: &Path) -> Checked {
        let mistake = |reason| Mistake::new("code", reason).within("shader");
        let path = paths::resolve(folder, shader.code.name().unwrap_or_default()).map_err(mistake)?;
        if !self.shaders.contains_key(&path) {
            let loaded = match ShaderHandle::load(&path) {
                Err(error @ Error::Shader { .. }) => return Err(mistake(error.to_string())),
                loaded => self.record(&path, loaded),
            };
            let handle = loaded.unwrap_or_else(|| ShaderHandle::of_file(&path, SurfaceShader::default()));
            self.shaders.insert(path.clone(), handle);
        }
        shader.code = self.shaders[&path].clone();
        self.warnings.extend(shader.misfits().iter().map(Error::to_string));
        Ok(())
    }

    fn load_texture(
        &mut self,
        field: &str,
        role: TextureRole,
        record: &TextureHandle,
        folder: &Path,
    ) -> Checked<TextureHandle> {
        let path = paths::resolve(folder, record.name().unwrap_or_default());
        Ok(self.texture(path.map_err(|reason| Mistake::new("texture", reason).within(field))?, role))
    }

    fn texture(&mut self, path: PathBuf, role: TextureRole) -> TextureHandle {
        let key = (path, role);
        if let Some(known) = self.textures.get(&key) {
            return known.clone();
        }
        let (space, without_effect) = match role {
            TextureRole::Color => (ColorSpace::Srgb, [255; 4]),
            TextureRole::Factors => (ColorSpace::Linear, [255; 4]),
            TextureRole::Normals => (ColorSpace::Linear, [128, 128, 255, 255]),
            TextureRole::Directions => (ColorSpace::Linear, [255, 128, 255, 255]),
        };
        let placeholder = || Texture::from_rgba8(1, 1, without_effect.into(), space).unwrap_or_default();
        let handle = self.record(&key.0, TextureHandle::load(&key.0, space));
        let handle = handle.unwrap_or_else(|| TextureHandle::of_file(&key.0, placeholder()));
        self.textures.entry(key).or_insert(handle).clone()
    }

    pub fn environment(&mut self, path: PathBuf) -> EnvironmentHandle {
        if let Some(known) = self.environments.get(&path) {
            return known.clone();
        }
        let handle = self.record(&path, EnvironmentHandle::load(&path));
        let handle = handle.unwrap_or_else(|| EnvironmentHandle::of_file(&path, Environment::default()));
        self.environments.entry(path).or_insert(handle).clone()
    }

    pub fn read_material(&mut self, path: &Path) -> Result<Material> {
        let document = Document::read(path)?;
        self.load_textures(document.parse()?, &document.folder()).map_err(|mistake| document.locate(mistake))
    }

    pub fn material(&mut self, path: PathBuf) -> Result<MaterialHandle> {
        if let Some(known) = self.materials.get(&path) {
            return Ok(known.clone());
        }
        let material = self.read_material(&path);
        let handle = MaterialHandle::of_file(&path, self.record_unless_mistake(&path, material)?.unwrap_or_default());
        Ok(self.materials.entry(path).or_insert(handle).clone())
    }

    pub fn project(&mut self, path: &Path) -> Result<Option<ProjectSettings>> {
        let parsed = Document::read(path).and_then(|document| {
            let (values, links) = document.parse_with_links()?;
            Ok((ProjectSettings { values, given: document.given_fields::<RenderSettings>(|_| true)? }, links))
        });
        let Some((settings, links)) = self.record_unless_mistake(path, parsed)? else { return Ok(None) };
        self.record_links(links);
        Ok(Some(settings))
    }

    pub fn record_links(&mut self, links: Vec<Link>) {
        for Link { path, loaded } in links {
            self.record(&path, loaded);
        }
    }

    pub fn model(&mut self, instance: &ModelInstance) -> Option<Model> {
        if let Some(known) = self.models.get(instance) {
            return known.clone();
        }
        let path = &instance.path;
        let model = self.record(path, load_model_with(path, &LoadOptions::of_instance(instance)));
        if let Some(model) = &model {
            self.files.extend(model.external_files().iter().cloned());
            self.warnings.extend(model.warnings().iter().map(|warning| format!("{}: {warning}", path.display())));
        }
        self.models.entry(instance.clone()).or_insert(model).clone()
    }

    pub fn sphere(&mut self, tessellation: Tessellation) -> Result<MeshHandle, String> {
        if let Some(known) = self.spheres.get(&tessellation) {
            return Ok(known.clone());
        }
        let all = self.spheres.keys().chain([&tessellation]);
        let quads: u64 = all.map(|sphere| u64::from(sphere.sectors) * u64::from(sphere.stacks)).sum();
        if quads > MAX_SPHERE_QUADS {
            return Err(format!("the scene's spheres need {quads} quads, and the limit is {MAX_SPHERE_QUADS}"));
        }
        let Tessellation { sectors, stacks } = tessellation;
        let name = format!("sphere of {sectors}x{stacks}");
        let origin = Origin::UvSphere { sectors, stacks };
        let handle = MeshHandle::build(Some(name), origin, Mesh::uv_sphere(0.5, sectors, stacks));
        Ok(self.spheres.entry(tessellation).or_insert(handle).clone())
    }

    /// Records that a file was read, and turns a failure into a warning.
    fn record<T>(&mut self, path: &Path, loaded: Result<T>) -> Option<T> {
        self.files.insert(path.into());
        if let Err(error) = &loaded
            && self.missing.insert(path.into())
        {
            self.warnings.push(error.to_string());
        }
        loaded.ok()
    }

    /// Like `record`, except that a mistake in the file's text stays an error.
    fn record_unless_mistake<T>(&mut self, path: &Path, loaded: Result<T>) -> Result<Option<T>> {
        match loaded {
            Err(mistake @ Error::Mistake { .. }) => Err(mistake),
            loaded => Ok(self.record(path, loaded)),
        }
    }
}
