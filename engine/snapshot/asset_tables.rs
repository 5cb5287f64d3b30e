//! The versions of the assets that a snapshot uses. Each asset keeps its slot for as long as anything uses it.

use super::{Pose, SharedVec};
use crate::assets::{
    AlphaMode, Bounds, Material, MaterialShader, Mesh, Simulation, SurfaceShader, Texture, UserCode, Version,
};
use glam::Vec3;
use std::{collections::BTreeSet, sync::Arc};

#[derive(Clone, Default)]
pub(crate) struct AssetTables {
    pub meshes: SharedVec<AssetEntry<Mesh>>,
    /// Indexed by mesh slot. An object that deforms has a mesh slot of its own.
    pub poses: SharedVec<Arc<Pose>>,
    /// Likewise.
    pub movers: SharedVec<Mover>,
    pub materials: SharedVec<MaterialEntry>,
    /// The slots of the materials that have a shader.
    pub shaded_materials: Arc<BTreeSet<u32>>,
    pub textures: SharedVec<AssetEntry<Texture>>,
}

impl AssetTables {
    /// A box that holds whatever is drawn with this mesh slot, in the frame that the snapshot gives its object.
    pub fn bounds(&self, slot: u32) -> Bounds {
        let shape = self.shape_bounds(slot);
        match self.simulation(slot).filter(|simulation| simulation.places_objects() && !shape.is_empty()) {
            Some(simulation) => simulation.bounds.widened(shape.min.abs().max(shape.max.abs()).length()),
            None => shape,
        }
    }

    /// The same in the mesh's own frame, which differs if a simulation places the object.
    pub fn shape_bounds(&self, slot: u32) -> Bounds {
        let posed = self.poses.get(slot as usize).map_or_else(|| self.mesh(slot).bounds(), |pose| pose.bounds);
        let simulation = self.simulation(slot).filter(|simulation| !simulation.places_objects());
        let material = self.movers.get(slot as usize).and_then(|mover| self.materials.get(mover.material? as usize));
        let reach = material.map_or(0.0, MaterialEntry::max_displacement);
        simulation.map_or(posed, |simulation| simulation.bounds).widened(reach.into())
    }

    pub fn mesh(&self, slot: u32) -> &Mesh {
        &self.meshes.get(slot as usize).expect("objects keep their meshes in the table").version.value
    }

    pub fn simulation(&self, slot: u32) -> Option<&Simulation> {
        Some(&self.movers.get(slot as usize)?.simulation.as_ref()?.version.value)
    }

    /// Whether a pose, a shader or a simulation moves the vertices of what is drawn with this mesh slot.
    pub fn is_moved(&self, slot: usize) -> bool {
        self.movers.get(slot).is_some() || self.poses.get(slot).is_some_and(|pose| pose.deforms())
    }

    pub fn shaded(&self) -> impl Iterator<Item = (usize, &MaterialEntry)> {
        self.shaded_materials.iter().filter_map(|&slot| Some((slot as usize, self.materials.get(slot as usize)?)))
    }
}

pub(crate) struct AssetEntry<T> {
    /// The same for all versions of one asset.
    pub handle_id: u64,
    pub version: Arc<Version<T>>,
}

impl<T> Clone for AssetEntry<T> {
    fn clone(&self) -> Self {
        Self { handle_id: self.handle_id, version: self.version.clone() }
    }
}

/// The user's code that moves what is drawn with a mesh slot.
#[derive(Clone)]
pub(crate) struct Mover {
    /// The slot of a material whose shader moves vertices.
    pub material: Option<u32>,
    /// The slot of the one object that uses it, if it is not shared.
    pub object: Option<u32>,
    pub simulation: Option<AssetEntry<Simulation>>,
}

#[derive(Clone)]
pub(crate) struct MaterialEntry {
    pub version: Arc<Version<Material>>,
    /// Slots in the texture table.
    pub textures: [Option<u32>; Material::TEXTURE_COUNT],
    pub shader: Option<Arc<ShaderEntry>>,
}

pub(crate) struct ShaderEntry {
    pub version: Arc<Version<SurfaceShader>>,
    /// Slots in the texture table, in the order of the shader's declarations.
    pub textures: Vec<Option<u32>>,
}

impl MaterialEntry {
    /// The emitted radiance in nits, before the emissive texture is applied.
    pub fn emission(&self) -> Vec3 {
        self.version.value.emissive.to_light(self.version.value.emissive_intensity)
    }

    /// The part of that which shadow rays are aimed at. What a shader emits is found only by the rays that hit it.
    pub fn sampled_emission(&self) -> Vec3 {
        if self.code_of("surface").is_some() { Vec3::ZERO } else { self.emission() }
    }

    pub fn is_same(&self, other: &Self) -> bool {
        let shader = |entry: &Self| entry.shader.as_ref().map(|shader| (shader.version.id, shader.textures.clone()));
        self.version.id == other.version.id && self.textures == other.textures && shader(self) == shader(other)
    }

    /// The code of its shader, if that defines this function.
    pub fn code_of(&self, function: &str) -> Option<&Arc<UserCode>> {
        self.shader.as_ref()?.version.value.defining(function)
    }

    /// A shader that sets alpha makes an opaque material a cut-out.
    pub fn alpha_mode(&self) -> AlphaMode {
        match self.version.value.alpha_mode {
            AlphaMode::Opaque if self.code_of("surface").is_some_and(|code| code.mentions(&["alpha"])) => {
                AlphaMode::Mask(0.5)
            }
            mode => mode,
        }
    }

    /// The code that decides how much light gets through it, if that depends on its shader.
    pub fn opacity_code(&self) -> Option<&Arc<UserCode>> {
        self.code_of("surface")
            .filter(|_| self.alpha_mode() != AlphaMode::Opaque || self.version.value.transmission.is_some())
    }

    pub fn max_displacement(&self) -> f32 {
        let reach = |(used, entry): (&MaterialShader, &Arc<ShaderEntry>)| used.max_displacement(&entry.version.value);
        self.version.value.shader.as_ref().zip(self.shader.as_ref()).map_or(0.0, reach)
    }

    pub(super) fn texture_slots(&self) -> impl Iterator<Item = u32> {
        self.textures.iter().chain(self.shader.iter().flat_map(|shader| &shader.textures)).flatten().copied()
    }
}
