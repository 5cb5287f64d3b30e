//! Keeps a snapshot's asset tables up to date as objects come and go and assets are replaced.

use super::{
    AssetEntry, AssetTables, MaterialEntry, Mover, ShaderEntry,
    slots::{Owner, Slots},
};
use crate::assets::{
    Handle, Inbox, Material, MaterialHandle, MaterialTexture, Mesh, MeshHandle, SimulationHandle, Texture,
};
use std::{collections::BTreeMap, sync::Arc};

#[derive(Default)]
pub(crate) struct AssetUsers {
    meshes: Slots<Mesh>,
    materials: Slots<Material>,
    textures: Slots<Texture>,
    /// By mesh slot.
    simulations: BTreeMap<u32, SimulationHandle>,
    pub replaced: Inbox,
}

/// An object, as far as its assets are concerned.
#[derive(Clone, Copy)]
pub(crate) struct AssetUse<'a> {
    pub object: u32,
    pub mesh: &'a MeshHandle,
    pub material: &'a MaterialHandle,
    /// Whether it has a skin or morph weights.
    pub is_posed: bool,
    pub simulation: Option<&'a SimulationHandle>,
}

/// Whether a material's shader moves vertices, and if so whether it may move each object's differently.
fn displacement_of(entry: Option<&MaterialEntry>) -> Option<bool> {
    Some(entry?.code_of("vertex")?.mentions(&["value", "to_world"]))
}

impl AssetUsers {
    /// The slots of a new object's mesh and material.
    pub fn acquire(&mut self, tables: &mut AssetTables, used: AssetUse) -> (u32, u32) {
        let material = self.acquire_material(tables, used.material);
        let displacement = displacement_of(tables.materials.get(material as usize));
        let owner = Owner {
            object: (used.is_posed || displacement == Some(true)).then_some(used.object),
            material: displacement.map(|_| material),
            simulation: used.simulation.map(Handle::id),
        };
        let mesh = self.acquire_owned_mesh(tables, used.mesh, owner);
        if (owner.material.is_some() || owner.simulation.is_some()) && tables.movers.get(mesh as usize).is_none() {
            self.simulations.extend(used.simulation.map(|simulation| (mesh, simulation.clone())));
            let simulation = used.simulation.map(|simulation| self.entry(simulation));
            *tables.movers.slot_mut(mesh as usize) =
                Some(Mover { material: owner.material, object: owner.object, simulation });
        }
        (mesh, material)
    }

    pub(super) fn acquire_mesh(&mut self, tables: &mut AssetTables, mesh: &MeshHandle) -> u32 {
        self.acquire_owned_mesh(tables, mesh, Owner::default())
    }

    fn acquire_owned_mesh(&mut self, tables: &mut AssetTables, mesh: &MeshHandle, owner: Owner) -> u32 {
        let (slot, is_new) = self.meshes.acquire(mesh, owner);
        if is_new {
            *tables.meshes.slot_mut(slot as usize) = Some(self.entry(mesh));
        }
        slot
    }

    pub(super) fn acquire_material(&mut self, tables: &mut AssetTables, material: &MaterialHandle) -> u32 {
        let (slot, is_new) = self.materials.acquire(material, Owner::default());
        if is_new {
            self.set_material(tables, slot, Some(material));
        }
        slot
    }

    pub fn release(&mut self, tables: &mut AssetTables, mesh: u32, material: u32) {
        if self.meshes.release(mesh) {
            *tables.meshes.slot_mut(mesh as usize) = None;
            tables.poses.set_unless_empty(mesh as usize, None);
            tables.movers.set_unless_empty(mesh as usize, None);
            self.simulations.remove(&mesh);
        }
        if self.materials.release(material) {
            self.set_material(tables, material, None);
        }
    }

    /// Stores the new version of a replaced asset, if that asset is still in use. Returns the slots of the materials whose
    /// objects have to acquire their assets again.
    pub fn refresh(&mut self, tables: &mut AssetTables, handle_id: u64) -> Vec<u32> {
        for (slot, mesh) in self.meshes.find(handle_id) {
            *tables.meshes.slot_mut(slot as usize) = Some(self.entry(&mesh));
        }
        for (slot, texture) in self.textures.find(handle_id) {
            *tables.textures.slot_mut(slot as usize) = Some(self.entry(&texture));
        }
        for (&slot, simulation) in self.simulations.iter().filter(|(_, simulation)| simulation.id() == handle_id) {
            tables
                .movers
                .slot_mut(slot as usize)
                .iter_mut()
                .for_each(|it| it.simulation = Some(self.entry(simulation)));
        }

        let uses_it =
            |entry: &MaterialEntry| entry.version.value.shader.as_ref().is_some_and(|it| it.code.id() == handle_id);
        let shaded = tables.shaded().filter(|(_, entry)| uses_it(entry)).map(|(slot, _)| slot as u32);
        let mut materials = self.materials.find(handle_id);
        materials.extend(shaded.filter_map(|slot| Some((slot, self.materials.handle(slot)?.clone()))));
        materials.retain(|(slot, material)| {
            let before = displacement_of(tables.materials.get(*slot as usize));
            self.set_material(tables, *slot, Some(material));
            before != displacement_of(tables.materials.get(*slot as usize))
        });
        materials.into_iter().map(|(slot, _)| slot).collect()
    }

    fn entry<T>(&self, handle: &Handle<T>) -> AssetEntry<T> {
        AssetEntry { handle_id: handle.id(), version: handle.watch(&self.replaced) }
    }

    fn acquire_texture(&mut self, tables: &mut AssetTables, used: Option<&MaterialTexture>) -> Option<u32> {
        let texture = &used?.texture;
        let (slot, is_new) = self.textures.acquire(texture, Owner::default());
        if is_new {
            *tables.textures.slot_mut(slot as usize) = Some(self.entry(texture));
        }
        Some(slot)
    }

    fn set_material(&mut self, tables: &mut AssetTables, slot: u32, material: Option<&MaterialHandle>) {
        // The new textures are acquired before the old are released, so that those in both keep their slots.
        let entry = material.map(|material| {
            let version = material.watch(&self.replaced);
            let textures = version.value.textures().map(|used| self.acquire_texture(tables, used));
            let shader = version.value.shader.as_ref().map(|used| {
                let version = used.code.watch(&self.replaced);
                let names = version.value.textures().iter();
                let textures = names.map(|name| self.acquire_texture(tables, used.texture(name))).collect();
                Arc::new(ShaderEntry { version, textures })
            });
            MaterialEntry { version, textures, shader }
        });
        if entry.as_ref().is_some_and(|entry| entry.shader.is_some()) {
            Arc::make_mut(&mut tables.shaded_materials).insert(slot);
        } else if tables.shaded_materials.contains(&slot) {
            Arc::make_mut(&mut tables.shaded_materials).remove(&slot);
        }
        let old = std::mem::replace(tables.materials.slot_mut(slot as usize), entry);
        for texture in old.iter().flat_map(MaterialEntry::texture_slots) {
            if self.textures.release(texture) {
                *tables.textures.slot_mut(texture as usize) = None;
            }
        }
    }
}
