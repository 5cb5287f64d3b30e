//! Gathers the primitives of the meshes that a scene uses, and decodes each distinct one once.

use super::{
    Outcome, Source,
    geometry::{Geometry, Recipe},
    limits::Budget,
    list::Uint,
    materials::Materials,
    warnings::Warnings,
};
use crate::assets::{MeshHandle, Primitive};
use rayon::prelude::*;
use std::{
    collections::{BTreeSet, HashMap, hash_map::Entry},
    sync::Arc,
};

pub struct Meshes {
    pub by_index: HashMap<Uint, ImportedMesh>,
    pub asset_count: usize,
}

pub struct ImportedMesh {
    pub primitives: Arc<[Primitive]>,
    pub triangles: u64,
}

struct Job<'a> {
    geometry: Geometry<'a>,
    /// The mesh and primitive that use it first, which give it its name.
    origin: (Uint, usize),
    is_normal_mapped: bool,
}

impl Meshes {
    pub fn import(
        source: &Source,
        used: &BTreeSet<Uint>,
        materials: &mut Materials,
        budget: &mut Budget,
        warnings: &mut Warnings,
    ) -> Outcome<Self> {
        let mut jobs: Vec<Job> = Vec::new();
        let mut job_of_recipe = HashMap::new();
        let mut plans = Vec::new();
        for &mesh in used {
            let mut plan = Vec::new();
            for (number, primitive) in source.document.meshes.get(mesh)?.primitives.iter().enumerate() {
                let origin = (mesh, number);
                let Some(recipe) = Recipe::of(primitive, warnings).map_err(at(origin))? else { continue };
                let job = match job_of_recipe.entry(recipe) {
                    Entry::Occupied(known) => *known.get(),
                    Entry::Vacant(new) => {
                        let geometry = recipe.open(source, budget).map_err(at(origin))?;
                        jobs.push(Job { geometry, origin, is_normal_mapped: false });
                        *new.insert(jobs.len() - 1)
                    }
                };
                let material = materials.get(source, primitive.material, warnings).map_err(at(origin))?;
                jobs[job].is_normal_mapped |= material.get().normal_texture.is_some();
                plan.push((job, material));
            }
            plans.push((mesh, plan));
        }

        let handles = decode(source, &jobs)?;
        let by_index = plans.into_iter().map(|(mesh, plan)| {
            let primitives = plan.into_iter().map(|(job, material)| Primitive { mesh: handles[job].clone(), material });
            let primitives: Arc<[Primitive]> = primitives.collect();
            let triangles = primitives.iter().map(|primitive| primitive.mesh.get().triangle_count() as u64).sum();
            (mesh, ImportedMesh { primitives, triangles })
        });
        Ok(Self { by_index: by_index.collect(), asset_count: handles.len() })
    }
}

fn decode(source: &Source, jobs: &[Job]) -> Outcome<Vec<MeshHandle>> {
    let meshes: Vec<_> = jobs.par_iter().map(|job| job.geometry.decode(job.is_normal_mapped)).collect();
    // In order, so that a file with several faults always reports the same one.
    let name = |(mesh, number)| format!("{}#mesh{mesh}/{number}", source.name);
    jobs.iter()
        .zip(meshes)
        .map(|(job, mesh)| Ok(MeshHandle::named(name(job.origin), mesh.map_err(at(job.origin))?)))
        .collect()
}

fn at((mesh, number): (Uint, usize)) -> impl Fn(String) -> String {
    move |reason| format!("mesh {mesh}, primitive {number}: {reason}")
}
