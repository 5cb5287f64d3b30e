//! The emissive objects of a scene, as tables from which paths pick a triangle.

use crate::{
    Result,
    assets::{Mesh, Topology},
    render::gpu,
    snapshot::{CHUNK, Object, ShadowCasting, Snapshot},
    vulkan::{Buffer, Memory, Recorder},
};
use glam::{UVec3, Vec3};
use std::{
    collections::{BTreeMap, HashMap},
    sync::{Arc, Weak},
};

/// A mesh's triangles, for picking by area.
struct Triangles {
    buffer: Buffer,
    count: u32,
    area: f64,
}

struct Emitter {
    slot: u32,
    triangles: Arc<Triangles>,
    /// The sum of its emission's channels, times its area.
    power: f64,
}

#[derive(Default)]
pub(super) struct Emitters {
    by_chunk: BTreeMap<usize, Vec<Emitter>>,
    /// By mesh version.
    triangles: HashMap<u64, Weak<Triangles>>,
    pub table: Option<Buffer>,
    pub count: u32,
    pub power: f64,
}

impl Emitters {
    /// `is_drawn` says whether a mesh slot is on the GPU as `now` has it. Without `before`, all objects are visited.
    pub fn update(
        &mut self,
        recorder: &mut Recorder,
        before: Option<&Snapshot>,
        now: &Snapshot,
        is_drawn: impl Fn(usize) -> bool,
    ) -> Result<()> {
        let assets = &now.0.assets;
        let chunks = &now.0.chunks;
        let is_alike = |before: &&Snapshot| {
            let mut restyled =
                assets.materials.differences(&before.0.assets.materials, |a, b| a.emission() == b.emission());
            restyled.all(|slot| {
                let entries = [assets, &before.0.assets].map(|assets| assets.materials.get(slot));
                entries.into_iter().flatten().all(|entry| entry.emission() == Vec3::ZERO)
            })
        };
        let changed: Vec<usize> = match before.filter(is_alike) {
            Some(before) => chunks.differences(&before.0.chunks, Arc::ptr_eq).collect(),
            None => (0..chunks.capacity().max(self.by_chunk.keys().next_back().map_or(0, |last| last + 1))).collect(),
        };
        if changed.is_empty() || self.by_chunk.is_empty() && !now.has_emission() {
            return Ok(());
        }

        let mut is_stale = false;
        for index in changed {
            let objects = chunks.get(index).into_iter().flat_map(|chunk| chunk.iter().enumerate());
            let mut found = Vec::new();
            for (place, object) in objects.filter_map(|(place, object)| Some((place, object.as_ref()?))) {
                if is_drawn(object.mesh as usize) {
                    found.extend(self.emitter(recorder, now, (index * CHUNK + place) as u32, object)?);
                }
            }
            let old = self.by_chunk.remove(&index).unwrap_or_default();
            let facts = |it: &Emitter| (it.slot, Arc::as_ptr(&it.triangles), it.power);
            is_stale |= !old.iter().map(facts).eq(found.iter().map(facts));
            self.by_chunk.extend((!found.is_empty()).then_some((index, found)));
        }
        if is_stale { self.upload(recorder) } else { Ok(()) }
    }

    fn emitter(
        &mut self,
        recorder: &mut Recorder,
        snapshot: &Snapshot,
        slot: u32,
        object: &Object,
    ) -> Result<Option<Emitter>> {
        let assets = &snapshot.0.assets;
        let nits = assets.materials.get(object.material as usize).map_or(Vec3::ZERO, |entry| entry.emission());
        let is_met = object.is_traced && object.shadows != ShadowCasting::Only && object.is_finite();
        let mesh = assets.meshes.get(object.mesh as usize).filter(|_| is_met && nits != Vec3::ZERO);
        let Some(mesh) = mesh.map(|entry| &entry.version).filter(|mesh| mesh.value.topology() == Topology::Triangles)
        else {
            return Ok(None);
        };
        let triangles = match self.triangles.get(&mesh.id).and_then(Weak::upgrade) {
            Some(triangles) => triangles,
            None => Arc::new(Triangles::of(recorder, &mesh.value)?),
        };
        self.triangles.insert(mesh.id, Arc::downgrade(&triangles));

        // Its area is stretched as that of its box is.
        let linear = object.linear.as_dmat3();
        let size = mesh.value.bounds().size();
        let faces = [(1, 2), (2, 0), (0, 1)].map(|(u, v)| (size[u] * size[v], linear.col(u).cross(linear.col(v))));
        let stretched: f64 = faces.iter().map(|(area, normal)| area * normal.length()).sum();
        let power =
            nits.as_dvec3().element_sum() * triangles.area * stretched / faces.iter().map(|face| face.0).sum::<f64>();
        Ok((power > 0.0 && power.is_finite()).then_some(Emitter { slot, triangles, power }))
    }

    fn upload(&mut self, recorder: &mut Recorder) -> Result<()> {
        self.triangles.retain(|_, triangles| triangles.strong_count() > 0);
        let all = || self.by_chunk.values().flatten();
        self.power = all().map(|emitter| emitter.power).sum();
        let encode = |(emitter, end): (&Emitter, u32)| {
            let Triangles { buffer, count, .. } = &*emitter.triangles;
            gpu::Emitter { end, slot: emitter.slot, triangles: buffer.index(), triangle_count: *count }
        };
        let entries: Vec<_> = all().zip(ends(all().map(|emitter| emitter.power), self.power)).map(encode).collect();
        self.table = None;
        self.count = 0;
        if !entries.is_empty() {
            self.table = Some(table_of(recorder, "the scene's emitters", &entries)?);
            self.count = entries.len() as u32;
        }
        Ok(())
    }
}

impl Triangles {
    fn of(recorder: &mut Recorder, mesh: &Mesh) -> Result<Self> {
        let triangles = mesh.indices().as_chunks::<3>().0;
        let area_of = |corners: &[u32; 3]| {
            let [a, b, c] = corners.map(|vertex| Vec3::from(mesh.positions()[vertex as usize]).as_dvec3());
            (b - a).cross(c - a).length() / 2.0
        };
        let area = triangles.iter().map(area_of).sum();
        let encode = |(&corners, end)| gpu::EmitterTriangle { end, vertices: UVec3::from_array(corners) };
        let entries: Vec<_> = triangles.iter().zip(ends(triangles.iter().map(area_of), area)).map(encode).collect();
        Ok(Self { buffer: table_of(recorder, "an emitter's triangles", &entries)?, count: entries.len() as u32, area })
    }
}

/// Divides the 32-bit numbers by these weights.
fn ends(weights: impl Iterator<Item = f64>, total: f64) -> impl Iterator<Item = u32> {
    weights.scan(0.0, move |sum, weight| {
        *sum += weight;
        Some((*sum / total * f64::from(u32::MAX)) as u32)
    })
}

fn table_of<T: bytemuck::Pod>(recorder: &mut Recorder, name: &str, entries: &[T]) -> Result<Buffer> {
    let buffer = Buffer::new(recorder.device(), name, size_of_val(entries) as u64, Memory::Bindless)?;
    recorder.upload(&buffer, entries).map(|()| buffer)
}
