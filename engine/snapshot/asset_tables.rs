//! The versions of the assets that a snapshot uses. Each asset keeps its slot for as long as anything uses it.

use super::{Pose, SharedVec};
use crate::assets::{Bounds, Handle, Inbox, Material, MaterialHandle, Mesh, MeshHandle, Texture, Version};
use hecs::Entity;
use std::{collections::BTreeMap, sync::Arc};

#[derive(Clone, Default)]
pub(crate) struct AssetTables {
    pub meshes: SharedVec<AssetEntry<Mesh>>,
    /// Indexed by mesh slot. An object that deforms has a mesh slot of its own.
    pub poses: SharedVec<Arc<Pose>>,
    pub materials: SharedVec<MaterialEntry>,
    pub textures: SharedVec<AssetEntry<Texture>>,
}

impl AssetTables {
    pub fn bounds(&self, slot: u32) -> Bounds {
        self.poses.get(slot as usize).map_or_else(|| self.mesh(slot).bounds(), |pose| pose.bounds)
    }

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

impl MaterialEntry {
    /// The emitted radiance in nits, before the emissive texture is applied.
    pub fn emission(&self) -> glam::Vec3 {
        self.version.value.emissive.to_light(self.version.value.emissive_intensity)
    }
}

/// A handle's id, and the entity that owns the slot if the slot is not shared.
type Key = (u64, Option<Entity>);

/// Gives each asset in use a slot, and counts its users.
struct Slots<T> {
    by_handle: BTreeMap<Key, u32>,
    users: Vec<Option<(Handle<T>, Key, usize)>>,
    free: Vec<u32>,
    /// The slot that was acquired last. It is tried first, because consecutive objects usually share their assets.
    last: u32,
}

impl<T> Slots<T> {
    /// The asset's slot, and whether this is its first user.
    fn acquire(&mut self, handle: &Handle<T>, owner: Option<Entity>) -> (u32, bool) {
        let key = (handle.id(), owner);
        if let Some(Some((_, last_key, count))) = self.users.get_mut(self.last as usize)
            && *last_key == key
        {
            *count += 1;
            return (self.last, false);
        }
        let slot = *self.by_handle.entry(key).or_insert_with(|| {
            self.free.pop().unwrap_or_else(|| {
                self.users.push(None);
                self.users.len() as u32 - 1
            })
        });
        let (_, _, count) = self.users[slot as usize].get_or_insert_with(|| (handle.clone(), key, 0));
        *count += 1;
        self.last = slot;
        (slot, *count == 1)
    }

    /// Removes one user of a slot. Returns whether that was the last.
    fn release(&mut self, slot: u32) -> bool {
        let Some((_, key, count)) = &mut self.users[slot as usize] else { return false };
        *count -= 1;
        if *count > 0 {
            return false;
        }
        self.by_handle.remove(key);
        self.users[slot as usize] = None;
        self.free.push(slot);
        true
    }

    fn find(&self, handle_id: u64) -> Vec<(u32, Handle<T>)> {
        let slots = self.by_handle.range((handle_id, None)..(handle_id + 1, None));
        slots.filter_map(|(_, &slot)| Some((slot, self.users[slot as usize].as_ref()?.0.clone()))).collect()
    }
}

impl<T> Default for Slots<T> {
    fn default() -> Self {
        Self { by_handle: BTreeMap::new(), users: Vec::new(), free: Vec::new(), last: 0 }
    }
}

/// Keeps [`AssetTables`] up to date as objects come and go and assets are replaced.
#[derive(Default)]
pub(crate) struct AssetUsers {
    meshes: Slots<Mesh>,
    materials: Slots<Material>,
    textures: Slots<Texture>,
    pub replaced: Inbox,
}

impl AssetUsers {
    /// The slots of a new object's mesh and material. An `owner` shares its mesh slot with no other object.
    pub fn acquire(
        &mut self,
        tables: &mut AssetTables,
        mesh: &MeshHandle,
        material: &MaterialHandle,
        owner: Option<Entity>,
    ) -> (u32, u32) {
        (self.acquire_mesh(tables, mesh, owner), self.acquire_material(tables, material))
    }

    pub(super) fn acquire_mesh(&mut self, tables: &mut AssetTables, mesh: &MeshHandle, owner: Option<Entity>) -> u32 {
        let (slot, is_new) = self.meshes.acquire(mesh, owner);
        if is_new {
            *tables.meshes.slot_mut(slot as usize) = Some(self.entry(mesh));
        }
        slot
    }

    pub(super) fn acquire_material(&mut self, tables: &mut AssetTables, material: &MaterialHandle) -> u32 {
        let (slot, is_new) = self.materials.acquire(material, None);
        if is_new {
            self.set_material(tables, slot, Some(material));
        }
        slot
    }

    pub fn release(&mut self, tables: &mut AssetTables, mesh: u32, material: u32) {
        if self.meshes.release(mesh) {
            *tables.meshes.slot_mut(mesh as usize) = None;
            if tables.poses.get(mesh as usize).is_some() {
                *tables.poses.slot_mut(mesh as usize) = None;
            }
        }
        if self.materials.release(material) {
            self.set_material(tables, material, None);
        }
    }

    /// Stores the new version of a replaced asset, if that asset is still in use.
    pub fn refresh(&mut self, tables: &mut AssetTables, handle_id: u64) {
        for (slot, mesh) in self.meshes.find(handle_id) {
            *tables.meshes.slot_mut(slot as usize) = Some(self.entry(&mesh));
        }
        for (slot, texture) in self.textures.find(handle_id) {
            *tables.textures.slot_mut(slot as usize) = Some(self.entry(&texture));
        }
        for (slot, material) in self.materials.find(handle_id) {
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
                let (slot, is_new) = self.textures.acquire(texture, None);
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
