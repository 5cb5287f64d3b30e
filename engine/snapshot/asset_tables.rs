//! The asset versions that a snapshot saw, in slots that stay put while anything uses them.

use super::SharedVec;
use crate::assets::{Handle, Inbox, Material, MaterialHandle, Mesh, MeshHandle, Texture, Version};
use std::{collections::HashMap, sync::Arc};

#[derive(Clone, Default)]
pub(crate) struct AssetTables {
    pub meshes: SharedVec<AssetEntry<Mesh>>,
    pub materials: SharedVec<MaterialEntry>,
    pub textures: SharedVec<AssetEntry<Texture>>,
}

impl AssetTables {
    pub fn mesh(&self, slot: u32) -> &Mesh {
        &self.meshes.get(slot as usize).expect("objects keep their meshes in the table").version.value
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

#[derive(Clone)]
pub(crate) struct MaterialEntry {
    pub version: Arc<Version<Material>>,
    /// Slots in the texture table.
    pub textures: [Option<u32>; Material::TEXTURE_COUNT],
}

/// Gives each asset in use a slot, and counts its users.
struct Slots<T> {
    by_handle: HashMap<u64, u32>,
    users: Vec<Option<(Handle<T>, usize)>>,
    free: Vec<u32>,
}

impl<T> Slots<T> {
    /// The asset's slot, and whether this is its first user.
    fn acquire(&mut self, handle: &Handle<T>) -> (u32, bool) {
        let slot = *self.by_handle.entry(handle.id()).or_insert_with(|| {
            self.free.pop().unwrap_or_else(|| {
                self.users.push(None);
                self.users.len() as u32 - 1
            })
        });
        let (_, count) = self.users[slot as usize].get_or_insert_with(|| (handle.clone(), 0));
        *count += 1;
        (slot, *count == 1)
    }

    /// Whether that was its last user.
    fn release(&mut self, slot: u32) -> bool {
        let Some((handle, count)) = &mut self.users[slot as usize] else { return false };
        *count -= 1;
        if *count > 0 {
            return false;
        }
        self.by_handle.remove(&handle.id());
        self.users[slot as usize] = None;
        self.free.push(slot);
        true
    }

    fn find(&self, handle_id: u64) -> Option<(u32, Handle<T>)> {
        let slot = *self.by_handle.get(&handle_id)?;
        Some((slot, self.users[slot as usize].as_ref()?.0.clone()))
    }
}

impl<T> Default for Slots<T> {
    fn default() -> Self {
        Self { by_handle: HashMap::new(), users: Vec::new(), free: Vec::new() }
    }
}

/// Keeps [`AssetTables`] up to date as objects come and go and assets are replaced.
#[derive(Default)]
pub(super) struct AssetUsers {
    meshes: Slots<Mesh>,
    materials: Slots<Material>,
    textures: Slots<Texture>,
    pub replaced: Inbox,
}

impl AssetUsers {
    /// The slots of a new object's mesh and material.
    pub fn acquire(&mut self, tables: &mut AssetTables, mesh: &MeshHandle, material: &MaterialHandle) -> (u32, u32) {
        let (mesh_slot, is_new) = self.meshes.acquire(mesh);
        if is_new {
            *tables.meshes.slot_mut(mesh_slot as usize) = Some(self.entry(mesh));
        }
        let (material_slot, is_new) = self.materials.acquire(material);
        if is_new {
            self.set_material(tables, material_slot, Some(material));
        }
        (mesh_slot, material_slot)
    }

    pub fn release(&mut self, tables: &mut AssetTables, mesh: u32, material: u32) {
        if self.meshes.release(mesh) {
            *tables.meshes.slot_mut(mesh as usize) = None;
        }
        if self.materials.release(material) {
            self.set_material(tables, material, None);
        }
    }

    /// Takes up the new version of a replaced asset, if it is still in use.
    pub fn refresh(&mut self, tables: &mut AssetTables, handle_id: u64) {
        if let Some((slot, mesh)) = self.meshes.find(handle_id) {
            *tables.meshes.slot_mut(slot as usize) = Some(self.entry(&mesh));
        } else if let Some((slot, texture)) = self.textures.find(handle_id) {
            *tables.textures.slot_mut(slot as usize) = Some(self.entry(&texture));
        } else if let Some((slot, material)) = self.materials.find(handle_id) {
            self.set_material(tables, slot, Some(&material));
        }
    }

    fn entry<T>(&self, handle: &Handle<T>) -> AssetEntry<T> {
        AssetEntry { handle_id: handle.id(), version: handle.watch(&self.replaced) }
    }

    fn set_material(&mut self, tables: &mut AssetTables, slot: u32, material: Option<&MaterialHandle>) {
        // The new textures are acquired before the old are released, so that those in both keep their slots.
        let entry = material.map(|material| {
            let version = material.watch(&self.replaced);
            let textures = version.value.textures().map(|used| {
                let texture = &used?.texture;
                let (slot, is_new) = self.textures.acquire(texture);
                if is_new {
                    *tables.textures.slot_mut(slot as usize) = Some(self.entry(texture));
                }
                Some(slot)
            });
            MaterialEntry { version, textures }
        });
        let old = std::mem::replace(tables.materials.slot_mut(slot as usize), entry);
        for texture in old.into_iter().flat_map(|old| old.textures).flatten() {
            if self.textures.release(texture) {
                *tables.textures.slot_mut(texture as usize) = None;
            }
        }
    }
}
