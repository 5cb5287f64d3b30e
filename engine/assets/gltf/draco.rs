//! Rewrites the primitives of `KHR_draco_mesh_compression` as plain ones, so that the rest sees only accessors.
//!
//! Each gets new accessors, because a file may share its placeholders between primitives whose data differs.

use super::{
    LoadProgress, Outcome, Phase,
    buffers::Buffers,
    limits::Budget,
    list::Uint,
    meshes::{PrimitiveId, at},
    quoted,
    schema::{Accessor, Document, Draco, Primitive},
};
use crate::assets::codec;
use bytemuck::{BoxBytes, box_bytes_of};
use draco_core::{DataType, DecodeLimits, DecoderBuffer, MeshDecoder, PointAttribute, PointIndex};
use rayon::prelude::*;
use std::collections::{BTreeSet, HashMap, hash_map::Entry};

/// Four 32-bit components: the widest attribute that glTF has.
const ATTRIBUTE_BYTES: usize = 16;
const TRIANGLES: Uint = Uint(4);

/// A compressed stream, and the primitives that use it.
struct Job<'a> {
    draco: &'a Draco,
    limits: DecodeLimits,
    users: Vec<PrimitiveId>,
}

struct Decoded {
    /// `None` for a point cloud.
    indices: Option<Column>,
    attributes: Vec<(String, Column)>,
}

/// The contents of one accessor.
struct Column {
    bytes: BoxBytes,
    count: usize,
    component_type: usize,
    shape: &'static str,
    normalized: bool,
}

pub fn decompress(
    document: &mut Document,
    buffers: &mut Buffers,
    meshes: &BTreeSet<Uint>,
    budget: &mut Budget,
    progress: &LoadProgress,
) -> Outcome<()> {
    let jobs = gather(document, meshes, budget)?;
    let phase = progress.phase(Phase::DRACO, jobs.len() as u64);
    let decoded = jobs.into_par_iter().map(|job| {
        phase.advance(1)?;
        let decoded = codec::catch_panics(|| decode(&job, buffers.view(job.draco.buffer_view)?.bytes));
        Ok((decoded.map_err(at(job.users[0]))?, job.users))
    });
    for outcome in decoded.collect::<Vec<Outcome<_>>>() {
        let (Decoded { indices, attributes }, users) = outcome?;
        let indices = indices.map(|column| add_accessor(document, buffers, column));
        let first = &document.meshes.all()[users[0].mesh.0].primitives[users[0].number];
        let placeholders: Vec<_> = attributes.iter().map(|(name, _)| first.attributes.get(name).copied()).collect();
        let mut accessors = Vec::new();
        for ((name, mut column), placeholder) in attributes.into_iter().zip(placeholders) {
            // The file's accessor decides whether integers are normalised, whatever the stream says.
            if let Some(declared) = placeholder.map(|index| document.accessors.get(index)).transpose()? {
                column.normalized = declared.normalized || (column.normalized && declared.component_type.0 == 5126);
            }
            accessors.push((name, add_accessor(document, buffers, column)));
        }
        for PrimitiveId { mesh, number } in users {
            let primitive = &mut document.meshes.all_mut()[mesh.0].primitives[number];
            primitive.attributes.extend(accessors.iter().cloned());
            primitive.indices = indices;
            // A strip comes out of the decoder as separate triangles.
            if primitive.mode > Some(TRIANGLES) {
                primitive.mode = Some(TRIANGLES);
            }
        }
    }
    Ok(())
}

fn gather<'a>(document: &'a Document, meshes: &BTreeSet<Uint>, budget: &mut Budget) -> Outcome<Vec<Job<'a>>> {
    let mut jobs = Vec::<Job>::new();
    let mut job_of_stream = HashMap::new();
    for &mesh in meshes {
        for (number, primitive) in document.meshes.get(mesh)?.primitives.iter().enumerate() {
            let Some(draco) = &primitive.extensions.draco else { continue };
            let job = match job_of_stream.entry(draco) {
                Entry::Occupied(known) => *known.get(),
                Entry::Vacant(new) => {
                    let limits =
                        charge_budget(document, primitive, budget).map_err(at(PrimitiveId { mesh, number }))?;
                    jobs.push(Job { draco, limits, users: Vec::new() });
                    *new.insert(jobs.len() - 1)
                }
            };
            jobs[job].users.push(PrimitiveId { mesh, number });
        }
    }
    Ok(jobs)
}

/// Charges the budget for the sizes that the accessors declare, and returns limits that hold the stream to about those.
/// Exporters often declare the counts from before Draco split vertices along seams, so the limits allow a vertex for
/// every corner.
fn charge_budget(document: &Document, primitive: &Primitive, budget: &mut Budget) -> Outcome<DecodeLimits> {
    let mut points = 0;
    for &accessor in primitive.attributes.values() {
        points = points.max(document.accessors.get(accessor)?.count.0);
    }
    let corners = primitive.indices.map(|index| document.accessors.get(index)).transpose()?;
    let corners = corners.map_or(points, |accessor| accessor.count.0);
    let listed = primitive.extensions.draco.iter().map(|draco| draco.attributes.len()).sum::<usize>();
    // One attribute is added, because the stream may hold one that the file does not list.
    let vertex_bytes = ATTRIBUTE_BYTES * (primitive.attributes.len().max(listed) + 1);
    budget.spend(corners, size_of::<u32>())?;
    budget.spend(points, vertex_bytes)?;
    codec::check_allocatable(points * vertex_bytes + corners * size_of::<u32>())?;
    let most = corners.max(points) as u64;
    let limits = DecodeLimits::default().with_max_faces(most).with_max_points(most);
    Ok(limits.with_max_decoded_bytes(most * vertex_bytes as u64))
}

fn decode(job: &Job, encoded: &[u8]) -> Outcome<Decoded> {
    let mut mesh = draco_core::Mesh::new();
    MeshDecoder::new()
        .decode(&mut DecoderBuffer::new(encoded).with_limits(job.limits), &mut mesh)
        .map_err(|error| format!("its Draco data cannot be decoded ({})", quoted(&error.to_string())))?;
    let points = mesh.num_points();
    if points as u64 > job.limits.max_points {
        return Err(format!("its Draco data has {points} vertices, more than its accessors declare"));
    }

    let indices = codec::collect(mesh.faces().iter().map(|face| face.map(|point| point.0)))?.into_flattened();
    if indices.iter().any(|&index| index as usize >= points) {
        return Err(format!("its Draco data has an index past its {points} vertices"));
    }
    let indices = (!indices.is_empty()).then(|| Column {
        count: indices.len(),
        bytes: box_bytes_of(indices.into_boxed_slice()),
        component_type: 5125,
        shape: "SCALAR",
        normalized: false,
    });
    let attributes = job.draco.attributes.iter().map(|(name, id)| {
        let attribute = mesh.attribute_by_unique_id(id.0 as u32);
        let attribute = attribute.ok_or_else(|| format!("its Draco data has no attribute {id}"))?;
        let column = column(attribute, points).map_err(|reason| format!("Draco attribute {id}: {reason}"))?;
        Ok((name.clone(), column))
    });
    Ok(Decoded { indices, attributes: attributes.collect::<Outcome<_>>()? })
}

fn column(attribute: &PointAttribute, count: usize) -> Outcome<Column> {
    let component_type = match attribute.data_type() {
        DataType::Int8 => 5120,
        DataType::Uint8 => 5121,
        DataType::Int16 => 5122,
        DataType::Uint16 => 5123,
        DataType::Uint32 | DataType::Int32 => 5125,
        DataType::Float32 => 5126,
        other => return Err(format!("glTF has no type for {other:?}")),
    };
    let components = usize::from(attribute.num_components());
    let shape = ["SCALAR", "VEC2", "VEC3", "VEC4"].get(components.wrapping_sub(1));
    let shape = shape.ok_or_else(|| format!("it has {components} components"))?;
    let size = components * attribute.data_type().byte_length();
    let stride = attribute.byte_stride() as usize;
    let mut bytes = codec::reserve::<u8>(count * size)?;
    for point in 0..count {
        let start = (attribute.mapped_index(PointIndex(point as u32)).0 as usize).saturating_mul(stride);
        let value = attribute.buffer().data().get(start..).and_then(|rest| rest.get(..size));
        bytes.extend_from_slice(value.ok_or_else(|| format!("it has no value for vertex {point}"))?);
    }
    let bytes = box_bytes_of(bytes.into_boxed_slice());
    Ok(Column { bytes, count, component_type, shape, normalized: attribute.normalized() })
}

fn add_accessor(document: &mut Document, buffers: &mut Buffers, column: Column) -> Uint {
    document.accessors.push(Accessor {
        buffer_view: Some(buffers.add_view(column.bytes)),
        byte_offset: Uint(0),
        component_type: Uint(column.component_type),
        normalized: column.normalized,
        count: Uint(column.count),
        shape: column.shape.into(),
        sparse: None,
    })
}
