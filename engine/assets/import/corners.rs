//! Makes vertices of corners that have a separate index for each attribute.

use super::{Geometry, Shapes};
use glam::DVec3;

/// In the place of an index, for a corner that lacks the attribute.
pub const ABSENT: u32 = u32::MAX;

/// Indices into [`Attributes`]. Only the position's has to be valid.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Corner {
    pub position: u32,
    pub normal: u32,
    pub uv: u32,
    pub color: u32,
}

impl std::hash::Hash for Corner {
    /// One write is twice as fast as four.
    #[inline]
    fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
        state.write_u128(bytemuck::cast([self.position, self.normal, self.uv, self.color]));
    }
}

#[derive(Default)]
pub struct Attributes {
    pub positions: Vec<DVec3>,
    pub normals: Vec<[f32; 3]>,
    /// With v counted downwards.
    pub uvs: Vec<[f32; 2]>,
    /// Linear.
    pub colors: Vec<[f32; 4]>,
}

impl Attributes {
    /// The indices of `shapes` are into `corners`.
    pub fn into_geometry(self, corners: Vec<Corner>, shapes: Shapes) -> Geometry {
        Geometry {
            positions: self.positions,
            position_indices: corners.iter().map(|corner| corner.position).collect(),
            normals: gather(self.normals, corners.iter().map(|corner| corner.normal), [0.0; 3]),
            uvs: gather(self.uvs, corners.iter().map(|corner| corner.uv), [0.0; 2]),
            colors: gather(self.colors, corners.iter().map(|corner| corner.color), [1.0; 4]),
            shapes,
        }
    }
}

fn gather<T: Copy>(values: Vec<T>, indices: impl Iterator<Item = u32>, absent: T) -> Vec<T> {
    if values.is_empty() {
        return values;
    }
    indices.map(|index| values.get(index as usize).copied().unwrap_or(absent)).collect()
}
