//! Light sampling tables for emissive meshes. The path tracer picks an object by power and then a triangle by area,
//! each from a cumulative distribution function (CDF).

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

/// The CDF of a mesh's triangles by area.
struct TriangleCdf {
    buffer: Buffer,
    count: u32,
    area: f64,
}

struct Emitter {
    slot: u32,
    triangles: Arc<TriangleCdf>,
    /// The sum of the emission's RGB channels, times the object's surface area.
    power: f64,
}

#[derive(Default)]
pub(super) struct Emitters {
    by_chunk: BTreeMap<usize, Vec<Emitter>>,
    /// By mesh version.
    triangles: HashMap<u64, Weak<TriangleCdf>>,
    pub table: Option<Buffer>,
    pub count: u32,
    pub power: f64,
}

impl Emitters {
    /// Updates the tables for the chunks that differ from `before`, or for all if it is `None`. `is_drawn` returns
    /// whether a mesh slot holds the version that `now` names.
    pub fn update(
        &mut self,
        recorder: &mut Recorder,
        before: Option<&Snapshot>,
        now: &Snapshot,
        is_drawn: impl Fn(usize) -> bool,
    ) -> Result<()> {
        let assets = &now.0.assets;
        let chunks = &now.0.chunks;
        let has_same_emission = |before: &&Snapshot| {
            let mut changed_materials = assets
                .materials
                .differences(&before.0.assets.materials, |a, b| a.sampled_emission() == b.sampled_emission());
            changed_materials.all(|slot| {
                let entries = [assets, &before.0.assets].map(|assets| assets.materials.get(slot));
                entries.into_iter().flatten().all(|entry| entry.sampled_emission() == Vec3::ZERO)
            })
        };
        let changed: Vec<usize> = match before.filter(has_same_emission) {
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
            for (index_in_chunk, object) in objects.filter_map(|(index, object)| Some((index, object.as_ref()?))) {
                if is_drawn(object.mesh as usize) {
                    found.extend(self.emitter(recorder, now, (index * CHUNK + index_in_chunk) as u32, object)?);
                }
            }
            let old = self.by_chunk.remove(&index).unwrap_or_default();
            let identity = |it: &Emitter| (it.slot, Arc::as_ptr(&it.triangles), it.power);
            is_stale |= !old.iter().map(identity).eq(found.iter().map(identity));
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
        let nits = assets.materials.get(object.material as usize).map_or(Vec3::ZERO, |entry| entry.sampled_emission());
        let can_be_hit = object.is_traced && object.shadows != ShadowCasting::Only && object.is_finite();
        let mesh = assets.meshes.get(object.mesh as usize).filter(|_| can_be_hit && nits != Vec3::ZERO);
        let Some(mesh) = mesh.map(|entry| &entry.version).filter(|mesh| mesh.value.topology() == Topology::Triangles)
        else {
            return Ok(None);
        };
        let triangles = match self.triangles.get(&mesh.id).and_then(Weak::upgrade) {
            Some(triangles) => triangles,
            None => Arc::new(TriangleCdf::new(recorder, &mesh.value)?),
        };
        self.triangles.insert(mesh.id, Arc::downgrade(&triangles));

        // Estimate how much the transform scales the surface area from how it scales that of the bounding box.
        let linear = object.linear.as_dmat3();
        let size = mesh.value.bounds().size();
        let faces = [(1, 2), (2, 0), (0, 1)].map(|(u, v)| (size[u] * size[v], linear.col(u).cross(linear.col(v))));
        let scaled_box_area: f64 = faces.iter().map(|(area, normal)| area * normal.length()).sum();
        let power = nits.as_dvec3().element_sum() * triangles.area * scaled_box_area
            / faces.iter().map(|face| face.0).sum::<f64>();
        Ok((power > 0.0 && power.is_finite()).then_some(Emitter { slot, triangles, power }))
    }

    fn upload(&mut self, recorder: &mut Recorder) -> Result<()> {
        self.triangles.retain(|_, triangles| triangles.strong_count() > 0);
        let all = || self.by_chunk.values().flatten();
        self.power = all().map(|emitter| emitter.power).sum();
        let encode = |(emitter, end): (&Emitter, u32)| {
            let TriangleCdf { buffer, count, .. } = &*emitter.triangles;
            gpu::Emitter { end, slot: emitter.slot, triangles: buffer.index(), triangle_count: *count }
        };
        let entries: Vec<_> = all().zip(cdf(all().map(|emitter| emitter.power), self.power)).map(encode).collect();
        self.table = None;
        self.count = 0;
        if !entries.is_empty() {
            self.table = Some(upload_table(recorder, "the scene's emitters", &entries)?);
            self.count = entries.len() as u32;
        }
        Ok(())
    }
}

impl TriangleCdf {
    fn new(recorder: &mut Recorder, mesh: &Mesh) -> Result<Self> {
        let triangles = mesh.indices().as_chunks::<3>().0;
        let area_of = |corners: &[u32; 3]| {
            let [a, b, c] = corners.map(|vertex| Vec3::from(mesh.positions()[vertex as usize]).as_dvec3());
            (b - a).cross(c - a).length() / 2.0
        };
        let area = triangles.iter().map(area_of).sum();
        let encode = |(&corners, end)| gpu::EmitterTriangle { end, vertices: UVec3::from_array(corners) };
        let entries: Vec<_> = triangles.iter().zip(cdf(triangles.iter().map(area_of), area)).map(encode).collect();
        Ok(Self {
            buffer: upload_table(recorder, "an emitter's triangles", &entries)?,
            count: entries.len() as u32,
            area,
        })
    }
}

/// The cumulative distribution of `weights`, scaled to the range of `u32`.
fn cdf(weights: impl Iterator<Item = f64>, total: f64) -> impl Iterator<Item = u32> {
    weights.scan(0.0, move |sum, weight| {
        *sum += weight;
        Some((*sum / total * f64::from(u32::MAX)) as u32)
    })
}

fn upload_table<T: bytemuck::Pod>(recorder: &mut Recorder, name: &str, entries: &[T]) -> Result<Buffer> {
    let buffer = Buffer::new(recorder.device(), name, size_of_val(entries) as u64, Memory::Bindless)?;
    recorder.upload(&buffer, entries).map(|()| buffer)
}
