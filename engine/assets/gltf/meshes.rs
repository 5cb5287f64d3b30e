//! Gathers the primitives of the meshes that a scene uses, and decodes each distinct one once.

use super::{
    Outcome, Phase, Source, Warnings,
    geometry::{Geometry, MeshKey},
    limits::Budget,
    list::Uint,
    materials::Materials,
    variants,
};
use crate::assets::{Material, MeshHandle, Primitive};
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

/// One primitive of one of the file's meshes.
#[derive(Clone, Copy)]
pub struct PrimitiveId {
    pub mesh: Uint,
    pub number: usize,
}

struct Job<'a> {
    geometry: Geometry<'a>,
    /// The mesh and primitive that use it first, which give it its name.
    origin: PrimitiveId,
    tangent_uv_set: Option<u32>,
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
        let mut job_of_key = HashMap::new();
        let mut plans = Vec::new();
        for &mesh in used {
            let mut plan = Vec::new();
            for (number, primitive) in source.document.meshes.get(mesh)?.primitives.iter().enumerate() {
                let origin = PrimitiveId { mesh, number };
                let Some(key) = MeshKey::of(primitive, warnings).map_err(at(origin))? else { continue };
                let material = variants::material(primitive, source.variant);
                let (material, uv_sets) = materials.get(source, material, warnings).map_err(at(origin))?;
                let key = key.with_uv_sets(primitive, uv_sets);
                let uv_set = tangent_uv_set(&material.get());
                // One mesh cannot have tangents along both UV sets.
                let job = match job_of_key.entry((key.clone(), uv_set.unwrap_or(0))) {
                    Entry::Occupied(known) => *known.get(),
                    Entry::Vacant(new) => {
                        let geometry = key.open(source, budget).map_err(at(origin))?;
                        jobs.push(Job { geometry, origin, tangent_uv_set: None });
                        *new.insert(jobs.len() - 1)
                    }
                };
                jobs[job].tangent_uv_set = jobs[job].tangent_uv_set.or(uv_set);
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

/// The UV set that tangents must follow, if the material needs any.
fn tangent_uv_set(material: &Material) -> Option<u32> {
    let coat = material.clearcoat.as_ref().and_then(|coat| coat.normal_texture.as_ref());
    let anisotropy =
        material.anisotropy.as_ref().map(|extension| extension.texture.as_ref().map_or(0, |slot| slot.uv_set));
    material.normal_texture.as_ref().or(coat).map(|slot| slot.uv_set).or(anisotropy)
}

fn decode(source: &Source, jobs: &[Job]) -> Outcome<Vec<MeshHandle>> {
    let phase = source.progress.phase(Phase::MESHES, jobs.iter().map(|job| job.geometry.weight()).sum());
    let decode =
        |job: &Job| phase.advance(job.geometry.weight()).and_then(|()| job.geometry.decode(job.tangent_uv_set));
    let meshes: Vec<_> = jobs.par_iter().map(decode).collect();
    // The results are checked in order, so that a file with several faults always reports the same one.
    let name = |PrimitiveId { mesh, number }| format!("{}#mesh{mesh}/{number}", source.name);
    jobs.iter()
        .zip(meshes)
        .map(|(job, mesh)| Ok(MeshHandle::named(name(job.origin), mesh.map_err(at(job.origin))?)))
        .collect()
}

/// A function that puts the name of a primitive before an error's reason.
pub fn at(id: PrimitiveId) -> impl Fn(String) -> String {
    move |reason| format!("mesh {}, primitive {}: {reason}", id.mesh, id.number)
}
