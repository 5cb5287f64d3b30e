//! Cuts a geometry into meshes, and gives each an origin from which f32 is precise enough.

use super::{Geometry, Outcome, limits};
use crate::assets::{Mesh, MeshHandle, Topology};
use glam::{DVec3, I64Vec3};
use rayon::prelude::*;
use std::{collections::BTreeMap, ops::Range};

/// A part with more than twice this many shapes is cut into meshes of this many. They then fit in the smallest storage
/// buffer that Vulkan allows, and their meshlets are built in parallel.
const PIECE_SHAPES: usize = 1 << 20;
/// A geometry that is nearer to zero than this keeps its own origin.
const NEAR: f64 = 1024.0;
/// The side of a cell of points. Within half of it, f32 rounds by at most a quarter of a millimetre.
const CELL_SIZE: f64 = 16_384.0;
/// A cloud that fills more cells is not in metres, and is not cut along them.
const MAX_CELLS: usize = 1024;

#[derive(Clone)]
pub struct Piece {
    pub part: u32,
    /// Where the mesh's frame is in the geometry's.
    pub origin: DVec3,
    pub mesh: MeshHandle,
}

/// What one mesh is made from.
struct Plan {
    part: u32,
    origin: DVec3,
    /// Ranges of the indices.
    runs: Vec<Range<usize>>,
}

impl Geometry {
    /// The meshes, in the order of their parts. `name` starts the names of their handles.
    pub(super) fn into_pieces(mut self, name: &str) -> Outcome<Vec<Piece>> {
        let origin = self.origin();
        // These go first, because a generated normal would light a line that shares a vertex with a face.
        let mut meshes = self.cut(Topology::Lines, self.plan(Topology::Lines, origin)?)?;
        self.sort_points_into_cells(origin);
        meshes.extend(self.cut(Topology::Points, self.plan(Topology::Points, origin)?)?);
        self.triangulate()?;
        self.generate_normals();
        meshes.extend(self.cut(Topology::Triangles, self.plan(Topology::Triangles, origin)?)?);
        meshes.sort_by_key(|(plan, _)| plan.part);
        let piece = |(index, (Plan { part, origin, .. }, mesh))| Piece {
            part,
            origin,
            mesh: MeshHandle::named(format!("{name}/{index}"), mesh),
        };
        Ok(meshes.into_iter().enumerate().map(piece).collect())
    }

    /// The median of a sample, because scanners write a point that they missed as zero.
    fn origin(&self) -> DVec3 {
        let sample = self.positions.iter().step_by(self.positions.len() / 1024 + 1).filter(|point| point.is_finite());
        let median = |axis: usize| {
            let mut values = Vec::from_iter(sample.clone().map(|point| point[axis]));
            values.sort_unstable_by(f64::total_cmp);
            values.get(values.len() / 2).copied().unwrap_or(0.0)
        };
        let middle = DVec3::from([0, 1, 2].map(median)).round();
        if middle.abs().max_element() < NEAR { DVec3::ZERO } else { middle }
    }

    fn cell_of(&self, vertex: u32, origin: DVec3) -> I64Vec3 {
        ((self.position(vertex) - origin) / CELL_SIZE + 0.5).floor().as_i64vec3()
    }

    /// Reorders the points so that each run of them is in one cell, unless that takes too many cells.
    fn sort_points_into_cells(&mut self, origin: DVec3) {
        let points = &self.shapes.points;
        if points.indices.par_iter().all(|&vertex| self.cell_of(vertex, origin) == I64Vec3::ZERO) {
            return;
        }
        let mut cells = BTreeMap::<_, Vec<u32>>::new();
        for (part, run) in &points.runs {
            for &vertex in &points.indices[run.clone()] {
                cells.entry((*part, self.cell_of(vertex, origin).to_array())).or_default().push(vertex);
                if cells.len() > MAX_CELLS {
                    return;
                }
            }
        }
        let points = &mut self.shapes.points;
        *points = Default::default();
        for ((part, cell), vertices) in cells {
            points.runs.push((part, points.indices.len()..points.indices.len() + vertices.len()));
            points.cells.push(cell);
            points.indices.extend(vertices);
        }
    }

    fn plan(&self, topology: Topology, origin: DVec3) -> Outcome<Vec<Plan>> {
        let list = self.shapes.list(topology);
        let mut groups = BTreeMap::<_, Vec<Range<usize>>>::new();
        for (index, (part, run)) in list.runs.iter().enumerate() {
            groups.entry((*part, list.cells.get(index).copied().unwrap_or_default())).or_default().push(run.clone());
        }
        limits::check("meshes", groups.len() as u64, limits::ENTITIES)?;
        let mut plans: Vec<Plan> = Vec::new();
        for ((part, cell), runs) in groups {
            let origin = origin + I64Vec3::from(cell).as_dvec3() * CELL_SIZE;
            let total: usize = runs.iter().map(Range::len).sum();
            let piece = PIECE_SHAPES * topology.corners();
            let pieces = split_runs(runs, if total > 2 * piece { piece } else { total });
            plans.extend(pieces.into_iter().map(|runs| Plan { part, origin, runs }));
        }
        Ok(plans)
    }

    fn cut(&self, topology: Topology, plans: Vec<Plan>) -> Outcome<Vec<(Plan, Mesh)>> {
        let indices = &self.shapes.list(topology).indices;
        // Each job has one table for renumbering, whose pages take memory only where it is written.
        let job_size = plans.len().div_ceil(rayon::current_num_threads()).max(1);
        let table = || vec![0; if topology == Topology::Points { 0 } else { self.vertex_count() }];
        let meshes = plans.into_par_iter().with_min_len(job_size).map_init(table, |table, plan| {
            let runs = Vec::from_iter(plan.runs.iter().map(|run| &indices[run.clone()]));
            let mut indices = runs.concat();
            let vertices = match topology {
                Topology::Points => {
                    std::mem::replace(&mut indices, Vec::from_iter(0..runs.iter().map(|run| run.len() as u32).sum()))
                }
                _ => renumber(&mut indices, table),
            };
            let mesh = self.mesh(topology, plan.origin, &vertices, indices).map_err(|error| error.to_string())?;
            Ok((plan, mesh))
        });
        meshes.collect::<Vec<_>>().into_iter().collect()
    }

    fn mesh(&self, topology: Topology, origin: DVec3, vertices: &[u32], indices: Vec<u32>) -> crate::Result<Mesh> {
        let positions = vertices.iter().map(|&vertex| (self.position(vertex) - origin).as_vec3().into());
        let mut mesh = Mesh::from_topology(topology, positions.collect(), indices)?;
        if let Some(normals) = gather(&self.normals, vertices, [0.0; 3]) {
            mesh = mesh.with_normals(normals)?;
        }
        if let Some(uvs) = gather(&self.uvs, vertices, [0.0; 2]) {
            mesh = mesh.with_uvs(uvs)?;
        }
        if let Some(colors) = gather(&self.colors, vertices, [1.0; 4]) {
            mesh = mesh.with_colors(colors)?;
        }
        Ok(mesh)
    }
}

/// Groups runs into lists that have at most `max_length` indices.
fn split_runs(runs: Vec<Range<usize>>, max_length: usize) -> Vec<Vec<Range<usize>>> {
    let mut lists: Vec<Vec<Range<usize>>> = Vec::new();
    let mut room = 0;
    for mut run in runs {
        while !run.is_empty() {
            if room == 0 {
                lists.push(Vec::new());
                room = max_length;
            }
            let taken = run.len().min(room);
            lists.last_mut().expect("one was pushed").push(run.start..run.start + taken);
            run.start += taken;
            room -= taken;
        }
    }
    lists
}

/// Returns the vertices that `indices` use, and makes them index that list. `table` is all zeros before and after.
fn renumber(indices: &mut [u32], table: &mut [u32]) -> Vec<u32> {
    let mut used = Vec::new();
    for index in indices {
        let number = &mut table[*index as usize];
        if *number == 0 {
            used.push(*index);
            *number = used.len() as u32;
        }
        *index = *number - 1;
    }
    used.iter().for_each(|&vertex| table[vertex as usize] = 0);
    used
}

/// The values of some vertices, unless they are all the one that stands for no value.
fn gather<T: Copy + PartialEq>(values: &[T], vertices: &[u32], absent: T) -> Option<Vec<T>> {
    let gathered = vertices.iter().map(|&vertex| values[vertex as usize]);
    (!values.is_empty() && gathered.clone().any(|value| value != absent)).then(|| gathered.collect())
}
