//! Builds a cluster level-of-detail (LOD) hierarchy, as in Nanite (Karis, Stubbe and Wihlidal, "A Deep Dive into Nanite
//! Virtualized Geometry", SIGGRAPH 2021).
//!
//! Neighbouring meshlets are grouped, and each group is simplified to half its triangles with its border locked. That
//! is repeated level by level. A cut through the hierarchy has no cracks if it takes each group whole, either before or
//! after its simplification.

use super::{LodError, MAX_VERTICES, Meshlet, Meshlets, borders::lock_open_edges, deviation::deviation};
use crate::assets::Mesh;
use glam::Vec3;
use meshopt::{ClodMesh, VertexDataAdapter, clod_build, clod_default_config};
use rayon::prelude::*;
use std::{collections::HashSet, ops::Range};

/// The weights of a change of normal, colour or UV, relative to a change of position.
const NORMAL_WEIGHT: f32 = 0.5;
const COLOR_WEIGHT: f32 = 1.0;
const UV_WEIGHT: f32 = 1.0;
/// A group's error exceeds those of its sources by this factor, so that their order survives rounding on the GPU.
const ERROR_GROWTH: f32 = 1.001;

struct Cluster {
    indices: Vec<u32>,
    /// The group whose simplification produced this cluster, or `None` for original triangles.
    source: Option<usize>,
}

struct Group {
    clusters: Range<usize>,
    /// The error and bounds of the group's simplified form. The error is infinite if there is none.
    simplified: LodError,
}

pub(super) fn build(mesh: &Mesh, positions: &VertexDataAdapter<'_>, max_triangles: usize) -> Meshlets {
    let welded = meshopt::generate_position_remap(positions);
    let (mut clusters, mut groups) = simplify(mesh, positions, &welded, max_triangles);
    undo_cracking_steps(&mut clusters, &mut groups, &welded);
    measure_errors(mesh, &clusters, &mut groups);

    let mut built = Meshlets::default();
    // The mesh's own triangles come first, so that a triangle's number says whether it is one of them.
    for are_original in [true, false] {
        for group in &groups {
            for cluster in clusters[group.clusters.clone()]
                .iter()
                .filter(|cluster| cluster.source.is_none() == are_original && !cluster.indices.is_empty())
            {
                let meshlet =
                    built.add(&cluster.indices, &meshopt::compute_cluster_bounds(&cluster.indices, positions));
                let lod = cluster.source.map_or(LodError::ORIGINAL, |source| groups[source].simplified);
                *meshlet = Meshlet { lod, parent_lod: group.simplified, ..meshlet.clone() };
            }
        }
    }
    built.meshlets.sort_by(|a, b| a.parent_lod.error.total_cmp(&b.parent_lod.error));
    built
}

fn simplify(
    mesh: &Mesh,
    positions: &VertexDataAdapter<'_>,
    welded: &[u32],
    max_triangles: usize,
) -> (Vec<Cluster>, Vec<Group>) {
    let mut config = clod_default_config(max_triangles);
    config.max_vertices = MAX_VERTICES;
    // The sloppy fallback would open closed meshes.
    config.simplify_fallback_sloppy = false;
    config.optimize_clusters = false;
    let attributes = Attributes::of(mesh);
    let locks = lock_open_edges(mesh.indices(), welded);
    let input = ClodMesh {
        vertex_attributes: &attributes.values,
        vertex_attributes_stride: size_of_val(&*attributes.weights),
        vertex_lock: Some(&locks),
        attribute_weights: &attributes.weights,
        attribute_protect_mask: attributes.seams,
        ..ClodMesh::new(mesh.indices(), positions)
    };
    let mut clusters = Vec::new();
    let mut groups = Vec::new();
    clod_build(config, &input, |group, members| {
        let first = clusters.len();
        let cluster = |member: &meshopt::ClodCluster<'_>| Cluster {
            indices: member.indices.to_vec(),
            source: member.refined.try_into().ok(),
        };
        clusters.extend(members.iter().map(cluster));
        let meshopt::ClodBounds { center, radius, error } = group.simplified;
        let error = if error < f32::MAX { error } else { f32::INFINITY };
        groups.push(Group {
            clusters: first..clusters.len(),
            simplified: LodError { center: center.into(), radius, error },
        });
        groups.len() as i32 - 1
    });
    (clusters, groups)
}

/// The indices of what each group was simplified into.
fn results(clusters: &[Cluster], group_count: usize) -> Vec<Vec<u32>> {
    let mut results = vec![Vec::new(); group_count];
    for (source, cluster) in clusters.iter().filter_map(|cluster| Some((cluster.source?, cluster))) {
        results[source].extend(&cluster.indices);
    }
    results
}

/// Undoes the simplifications that would open cracks, and all that were built on them. When the simplifier cannot halve
/// a group, it forgets that group and later moves its neighbours' side of their shared border. The clusters that are
/// removed here are left empty.
fn undo_cracking_steps(clusters: &mut [Cluster], groups: &mut [Group], welded: &[u32]) {
    let results = results(clusters, groups.len());
    let mut is_locked = vec![false; welded.len()];
    for index in 0..groups.len() {
        let members = &mut clusters[groups[index].clusters.clone()];
        let mut is_last = groups[index].simplified.error.is_infinite();
        for cluster in members
            .iter_mut()
            .filter(|cluster| cluster.source.is_some_and(|source| groups[source].simplified.error.is_infinite()))
        {
            cluster.indices = Vec::new();
            is_last = true;
        }
        let vertices =
            || members.iter().flat_map(|cluster| &cluster.indices).map(|&vertex| welded[vertex as usize] as usize);
        let mut locked: HashSet<usize> = vertices().filter(|&vertex| is_locked[vertex]).collect();
        if !locked.is_empty() {
            results[index].iter().for_each(|&kept| _ = locked.remove(&(welded[kept as usize] as usize)));
        }
        if is_last || !locked.is_empty() {
            groups[index].simplified.error = f32::INFINITY;
            vertices().for_each(|vertex| is_locked[vertex] = true);
        }
    }
}

/// The simplifier reports mean errors over an area. This raises each to a bound: the sum of the worst measured
/// deviation of every step that led to the group.
fn measure_errors(mesh: &Mesh, clusters: &[Cluster], groups: &mut [Group]) {
    let results = results(clusters, groups.len());
    let step = |(group, after): (&Group, &Vec<u32>)| {
        let before = clusters[group.clusters.clone()].iter().flat_map(|cluster| &cluster.indices).copied();
        if after.is_empty() { f32::INFINITY } else { deviation(mesh, &before.collect::<Vec<_>>(), after) }
    };
    let steps: Vec<f32> = groups.par_iter().zip(&results).map(step).collect();
    let mut measured = Vec::<f32>::with_capacity(groups.len());
    for (index, step) in steps.into_iter().enumerate() {
        let sources = clusters[groups[index].clusters.clone()].iter().filter_map(|cluster| cluster.source);
        let (earlier, stated) = sources.fold((0.0_f32, 0.0_f32), |(earlier, stated), source| {
            (earlier.max(measured[source]), stated.max(groups[source].simplified.error))
        });
        let simplified = &mut groups[index].simplified;
        // The error is capped at the group's diameter, however far its UVs have shifted.
        let error = (earlier + step).min(if step.is_finite() { 2.0 * simplified.radius } else { step });
        simplified.error = simplified.error.max(error).max(stated * ERROR_GROWTH);
        measured.push(error);
    }
}

/// The vertex attributes that the simplifier preserves besides position, interleaved.
#[derive(Default)]
struct Attributes {
    values: Vec<f32>,
    weights: Vec<f32>,
    /// A bit for each attribute whose seams must not be collapsed.
    seams: u32,
}

impl Attributes {
    fn of(mesh: &Mesh) -> Self {
        // A mesh without normals is shaded flat, so its face normals must be preserved instead.
        let from_faces = mesh.normals().is_none().then(|| mean_face_normals(mesh));
        let sides: Option<Vec<f32>> =
            mesh.tangents().map(|tangents| tangents.iter().map(|tangent| tangent[3]).collect());
        let columns = [
            (mesh.normals().or(from_faces.as_deref()).map(<[_]>::as_flattened), NORMAL_WEIGHT, false),
            (mesh.colors().map(<[_]>::as_flattened), COLOR_WEIGHT, false),
            (mesh.uvs().map(<[_]>::as_flattened), UV_WEIGHT, true),
            (mesh.second_uvs().map(<[_]>::as_flattened), UV_WEIGHT, true),
            (sides.as_deref(), 0.0, true),
        ];
        let mut attributes = Self::default();
        let count = mesh.positions().len();
        let present: Vec<_> =
            columns.into_iter().filter_map(|(values, weight, has_seams)| Some((values?, weight, has_seams))).collect();
        for &(values, weight, has_seams) in &present {
            for _ in 0..values.len() / count {
                attributes.seams |= u32::from(has_seams) << attributes.weights.len();
                attributes.weights.push(weight);
            }
        }
        for vertex in 0..count {
            for (values, ..) in &present {
                let width = values.len() / count;
                attributes.values.extend(values[vertex * width..][..width].iter().map(|value| value.clamp(-1e6, 1e6)));
            }
        }
        attributes
    }
}

fn mean_face_normals(mesh: &Mesh) -> Vec<[f32; 3]> {
    let mut sums = vec![Vec3::ZERO; mesh.positions().len()];
    for triangle in mesh.indices().as_chunks::<3>().0 {
        let [a, b, c] = triangle.map(|vertex| Vec3::from(mesh.positions()[vertex as usize]));
        triangle.iter().for_each(|&vertex| sums[vertex as usize] += (b - a).cross(c - a));
    }
    sums.into_iter().map(|sum| sum.normalize_or_zero().into()).collect()
}
