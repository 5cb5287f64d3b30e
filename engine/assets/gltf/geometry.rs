//! Decodes a primitive's accessors into a mesh.

use super::{
    Outcome, Source, Warnings,
    accessor::{Accessor, open_attribute, vertices},
    limits::Budget,
    list::Uint,
    morphs::{Targets, TargetsKey},
    schema,
    skins::{Joints, JointsKey},
    uv_sets::UvSets,
};
use crate::assets::{Mesh, Topology, codec};

/// Roughly the working memory that tangent generation needs for each corner.
const TANGENT_BYTES_PER_CORNER: usize = 64;

/// The accessors and the mode that a primitive's mesh is made from. Primitives with equal keys share one mesh.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct MeshKey {
    mode: Mode,
    indices: Option<Uint>,
    positions: Uint,
    normals: Option<Uint>,
    uvs: Option<Uint>,
    second_uvs: Option<Uint>,
    tangents: Option<Uint>,
    colors: Option<Uint>,
    joints: JointsKey,
    targets: TargetsKey,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Mode {
    Points,
    Lines,
    LineLoop,
    LineStrip,
    Triangles,
    Strip,
    Fan,
}

impl MeshKey {
    /// `None` for a primitive that is not drawn. The key has no UVs yet, because the material chooses them.
    pub fn of(primitive: &schema::Primitive, warnings: &mut Warnings) -> Outcome<Option<Self>> {
        let mode = match primitive.mode.map_or(4, |mode| mode.0) {
            0 => Mode::Points,
            1 => Mode::Lines,
            2 => Mode::LineLoop,
            3 => Mode::LineStrip,
            4 => Mode::Triangles,
            5 => Mode::Strip,
            6 => Mode::Fan,
            mode => return Err(format!("mode {mode} is unknown")),
        };
        let attribute = |name: &str| primitive.attributes.get(name).copied();
        let Some(positions) = attribute("POSITION") else {
            warnings.add("primitives without positions are left out");
            return Ok(None);
        };
        Ok(Some(Self {
            mode,
            indices: primitive.indices,
            positions,
            normals: attribute("NORMAL"),
            uvs: None,
            second_uvs: None,
            // The specification has tangents ignored where there are no normals.
            tangents: attribute("NORMAL").and(attribute("TANGENT")),
            colors: attribute("COLOR_0"),
            joints: JointsKey::of(primitive)?,
            targets: TargetsKey::of(primitive, warnings),
        }))
    }

    pub fn with_uv_sets(self, primitive: &schema::Primitive, sets: UvSets) -> Self {
        let [uvs, second_uvs] = sets.map(|set| primitive.attributes.get(format!("TEXCOORD_{set}").as_str()).copied());
        Self { uvs, second_uvs, ..self }
    }

    /// Checks the accessors and charges the budget for the mesh, without decoding it.
    pub fn open<'a>(&self, source: &'a Source, budget: &mut Budget) -> Outcome<Geometry<'a>> {
        let positions = Accessor::open(source, self.positions, budget)?;
        let is_rgb = |&index: &Uint| source.document.accessors.get(index).is_ok_and(|colors| colors.shape == "VEC3");
        let indices = self.indices.map(|index| Accessor::open(source, index, budget)).transpose()?;
        let vertex_count = positions.count;
        let index_count = indices.as_ref().map_or(vertex_count, |indices| indices.count);
        let kept = vertex_count.min(index_count);
        let geometry = Geometry {
            mode: self.mode,
            indices,
            normals: open_attribute(source, self.normals, positions.count, budget)?,
            uvs: open_attribute(source, self.uvs, positions.count, budget)?,
            second_uvs: open_attribute(source, self.second_uvs, positions.count, budget)?,
            tangents: open_attribute(source, self.tangents, positions.count, budget)?,
            rgb: open_attribute(source, self.colors.filter(is_rgb), positions.count, budget)?,
            rgba: open_attribute(source, self.colors.filter(|index| !is_rgb(index)), positions.count, budget)?,
            joints: self.joints.open(source, vertex_count, kept, budget)?,
            targets: self.targets.open(source, vertex_count, kept, budget)?,
            positions,
        };
        let is_list = matches!(self.mode, Mode::Points | Mode::Lines | Mode::Triangles);
        let corners_per_index = if is_list { 1 } else { self.mode.topology().corners() };
        let optional = [(self.normals, 3), (self.uvs, 2), (self.second_uvs, 2), (self.tangents, 4), (self.colors, 4)];
        let floats = 3 + optional.iter().filter_map(|&(accessor, floats)| accessor.and(Some(floats))).sum::<usize>();
        budget.spend(index_count, corners_per_index * size_of::<u32>())?;
        budget.spend(kept, floats * size_of::<f32>())?;
        Ok(geometry)
    }
}

pub struct Geometry<'a> {
    mode: Mode,
    indices: Option<Accessor<'a, 1>>,
    positions: Accessor<'a, 3>,
    normals: Option<Accessor<'a, 3>>,
    uvs: Option<Accessor<'a, 2>>,
    second_uvs: Option<Accessor<'a, 2>>,
    tangents: Option<Accessor<'a, 4>>,
    rgb: Option<Accessor<'a, 3>>,
    rgba: Option<Accessor<'a, 4>>,
    joints: Joints<'a>,
    targets: Targets<'a>,
}

impl Geometry<'_> {
    /// How much work decoding it is, roughly.
    pub fn weight(&self) -> u64 {
        self.indices.as_ref().map_or(self.positions.count, |indices| indices.count) as u64
    }

    /// `tangent_uv_set` is the UV set to generate tangents along, if any are wanted and the file has none.
    pub fn decode(&self, tangent_uv_set: Option<u32>) -> Outcome<Mesh> {
        let mut indices = self.indices()?;
        // Many primitives may share one long vertex list. Each copies only the vertices that it uses.
        let used = (indices.len() < self.positions.count).then(|| renumber(&mut indices));
        let used = used.as_deref();

        let positions = vertices(&self.positions, used)?;
        if !positions.as_flattened().iter().all(|coordinate| coordinate.is_finite()) {
            return Err(format!("accessor {} holds a position that is not finite", self.positions.index));
        }
        let mesh = Mesh::from_topology(self.mode.topology(), positions, self.mode.list(indices)?);
        let mut mesh = mesh.map_err(|error| error.to_string())?;
        mesh = add(mesh, &self.normals, used, Mesh::with_normals)?;
        mesh = add(mesh, &self.uvs, used, Mesh::with_uvs)?;
        mesh = add(mesh, &self.second_uvs, used, Mesh::with_second_uvs)?;
        mesh = add(mesh, &self.tangents, used, Mesh::with_tangents)?;
        mesh = add(mesh, &self.rgb, used, |mesh, colors| mesh.with_colors(unit_colors(colors)))?;
        mesh = add(mesh, &self.rgba, used, |mesh, colors| mesh.with_colors(unit_colors(colors)))?;
        mesh = self.targets.add_to(self.joints.add_to(mesh, used)?, used)?;
        match tangent_uv_set.filter(|_| self.tangents.is_none()) {
            Some(uv_set) => {
                codec::check_allocatable(mesh.indices().len() * TANGENT_BYTES_PER_CORNER)?;
                Ok(mesh.with_tangents_along(uv_set))
            }
            None => Ok(mesh),
        }
    }

    fn indices(&self) -> Outcome<Vec<u32>> {
        let vertex_count = self.positions.count;
        let Some(accessor) = &self.indices else { return codec::collect(0..vertex_count as u32) };
        let indices = accessor.all_indices()?;
        if let Some(index) = indices.iter().find(|&&index| index as usize >= vertex_count) {
            return Err(format!("accessor {} holds the index {index}, past {vertex_count} vertices", accessor.index));
        }
        Ok(indices)
    }
}

impl Mode {
    fn topology(self) -> Topology {
        match self {
            Self::Points => Topology::Points,
            Self::Lines | Self::LineLoop | Self::LineStrip => Topology::Lines,
            Self::Triangles | Self::Strip | Self::Fan => Topology::Triangles,
        }
    }

    /// Converts strips, loops and fans to the indices of separate points, lines or triangles.
    fn list(self, mut indices: Vec<u32>) -> Outcome<Vec<u32>> {
        let count = indices.len();
        let corners = self.topology().corners();
        Ok(match self {
            Self::Points | Self::Lines | Self::Triangles => {
                indices.truncate(count / corners * corners);
                indices
            }
            Self::LineLoop if count > 2 => {
                codec::collect((0..count).map(|i| [indices[i], indices[(i + 1) % count]]))?.into_flattened()
            }
            Self::LineLoop | Self::LineStrip => {
                codec::collect(indices.windows(2).map(|v| [v[0], v[1]]))?.into_flattened()
            }
            // Every other triangle of a strip is turned over, so that all face the same way.
            Self::Strip => {
                let triangles = indices.windows(3).enumerate().map(|(i, v)| [v[0], v[1 + i % 2], v[2 - i % 2]]);
                codec::collect(triangles)?.into_flattened()
            }
            Self::Fan => codec::collect(indices.windows(3).map(|v| [v[1], v[2], indices[0]]))?.into_flattened(),
        })
    }
}

/// Returns the vertices that `indices` use, and makes them index that list.
fn renumber(indices: &mut [u32]) -> Vec<u32> {
    let mut used = indices.to_vec();
    used.sort_unstable();
    used.dedup();
    for index in indices {
        *index = used.partition_point(|vertex| vertex < index) as u32;
    }
    used
}

/// Gives the mesh an attribute, if the primitive has it.
fn add<const N: usize>(
    mesh: Mesh,
    attribute: &Option<Accessor<N>>,
    only: Option<&[u32]>,
    with: impl FnOnce(Mesh, Vec<[f32; N]>) -> crate::Result<Mesh>,
) -> Outcome<Mesh> {
    let Some(attribute) = attribute else { return Ok(mesh) };
    with(mesh, vertices(attribute, only)?).map_err(|error| error.to_string())
}

/// Clamps colours to between 0 and 1, and gives those without alpha an alpha of 1.
fn unit_colors<const N: usize>(colors: Vec<[f32; N]>) -> Vec<[f32; 4]> {
    colors
        .into_iter()
        .map(|color| std::array::from_fn(|component| color.get(component).map_or(1.0, |c| c.clamp(0.0, 1.0))))
        .collect()
}
