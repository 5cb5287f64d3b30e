//! Adds the caps of cut objects to a snapshot, as objects of their own that have the same ids.

use super::cap::{Solid, cap_of};
use crate::{
    assets::{Color, Material, MaterialHandle, MeshHandle, closure::watertight_triangles},
    snapshot::{AssetEntry, CHUNK, Contents, MaterialEntry, Object, Pose, SectionPlane},
};
use glam::DVec4;
use rayon::prelude::*;
use std::{
    collections::{HashMap, HashSet},
    sync::Arc,
};

/// What the last snapshot's caps were made of, so that those which have not changed are not made and uploaded again.
#[derive(Default)]
pub struct Caps {
    /// By mesh version.
    watertight: HashMap<u64, Vec<[u32; 3]>>,
    /// By the slot of their object.
    made: HashMap<usize, (Recipe, Vec<Option<MeshHandle>>)>,
    materials: Vec<(Color, MaterialHandle)>,
}

#[derive(PartialEq)]
struct Recipe {
    mesh_version: u64,
    pose: Option<Arc<Pose>>,
    is_double_sided: bool,
    /// In the mesh's frame.
    planes: Vec<DVec4>,
}

impl Caps {
    /// `cut` has the slots of the objects that its planes may pass through.
    pub fn add(&mut self, contents: &mut Contents, cut: &[usize]) {
        // The host does not know where a shader or a simulation puts a mesh.
        let objects = cut.iter().filter_map(|&slot| Some((slot, *contents.slot(slot)?)));
        let objects =
            Vec::from_iter(objects.filter(|(_, object)| contents.assets.movers.get(object.mesh as usize).is_none()));
        self.update(contents, &objects);

        let first_material = contents.assets.materials.end();
        self.add_materials(contents, first_material);
        let mut slot = contents.chunks.end() * CHUNK;
        let first_mesh = contents.assets.meshes.end();
        let mut mesh_slot = first_mesh;
        for (own_slot, object) in objects {
            let planes = Vec::from_iter(planes_for(contents, &object).copied());
            for (plane, mesh) in planes.iter().zip(&self.made[&own_slot].1) {
                let Some(mesh) = mesh else { continue };
                *contents.assets.meshes.slot_mut(mesh_slot) =
                    Some(AssetEntry { handle_id: mesh.id(), version: mesh.version() });
                let colored = self.materials.iter().position(|&(color, _)| Some(color) == plane.cap_color);
                let material = colored.map_or(object.material, |index| (first_material + index) as u32);
                let chunk = contents.chunks.slot_mut(slot / CHUNK).get_or_insert_with(|| Arc::new([None; CHUNK]));
                Arc::make_mut(chunk)[slot % CHUNK] =
                    Some(Object { mesh: mesh_slot as u32, material, is_cut: false, ..object });
                let inputs = contents.shader_inputs.get(own_slot).copied();
                contents.shader_inputs.set_unless_empty(slot, inputs);
                slot += 1;
                mesh_slot += 1;
            }
        }
        contents.caps = first_mesh..mesh_slot;
    }

    fn update(&mut self, contents: &Contents, objects: &[(usize, Object)]) {
        let assets = &contents.assets;
        let version_of = |object: &Object| assets.meshes.get(object.mesh as usize).map_or(0, |entry| entry.version.id);
        let versions = HashSet::<u64>::from_iter(objects.iter().map(|(_, object)| version_of(object)));
        self.watertight.retain(|version, _| versions.contains(version));
        let mut old = std::mem::take(&mut self.made);
        let mut stale = Vec::new();
        for &(slot, object) in objects {
            let recipe = Recipe {
                mesh_version: version_of(&object),
                pose: assets.poses.get(object.mesh as usize).filter(|pose| pose.deforms()).cloned(),
                is_double_sided: assets
                    .materials
                    .get(object.material as usize)
                    .is_some_and(|it| it.version.value.double_sided),
                planes: planes_for(contents, &object).map(|plane| plane.in_frame(&object.transform())).collect(),
            };
            let mesh = assets.mesh(object.mesh);
            self.watertight.entry(recipe.mesh_version).or_insert_with(|| watertight_triangles(mesh));
            match old.remove(&slot).filter(|(old, _)| *old == recipe) {
                Some(kept) => _ = self.made.insert(slot, kept),
                None => stale.push((slot, recipe, mesh)),
            }
        }
        self.made.par_extend(stale.into_par_iter().map(|(slot, recipe, mesh)| {
            let posed = recipe.pose.as_ref().map(|pose| pose.positions(mesh).map(Into::into).collect::<Vec<_>>());
            let positions = posed.as_deref().unwrap_or(mesh.positions());
            let triangles = &self.watertight[&recipe.mesh_version];
            let solid = Solid { mesh, positions, triangles, is_double_sided: recipe.is_double_sided };
            let cap = |index: usize| {
                let mut others = recipe.planes.clone();
                let plane = others.remove(index);
                cap_of(&solid, plane, &others).map(MeshHandle::new)
            };
            let caps = (0..recipe.planes.len()).map(cap).collect();
            (slot, (recipe, caps))
        }));
    }

    fn add_materials(&mut self, contents: &mut Contents, first_slot: usize) {
        let material_of = |color| {
            let known = self.materials.iter().find(|&&(other, _)| other == color).cloned();
            known.unwrap_or_else(|| (color, Material::diffuse(color).into()))
        };
        self.materials = contents.sections.iter().filter_map(|plane| plane.cap_color).map(material_of).collect();
        for (slot, (_, material)) in (first_slot..).zip(&self.materials) {
            let entry = MaterialEntry { version: material.version(), textures: Default::default(), shader: None };
            *contents.assets.materials.slot_mut(slot) = Some(entry);
        }
    }
}

fn planes_for<'a>(contents: &'a Contents, object: &Object) -> impl Iterator<Item = &'a SectionPlane> {
    contents.sections.iter().filter(|plane| plane.layers.intersects(object.layers))
}
