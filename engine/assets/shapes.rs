//! The built-in cube, sphere and plane.

use super::{Mesh, MeshHandle, Vertex};
use glam::{Vec2, Vec3};
use serde::{Deserialize, Serialize};
use std::{
    f32::consts::{PI, TAU},
    sync::LazyLock,
};

/// A built-in shape, one metre across and centred on its frame.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[non_exhaustive]
pub enum PrimitiveShape {
    /// [`Mesh::cube`].
    #[default]
    Cube,
    /// [`Mesh::uv_sphere`].
    Sphere,
    /// [`Mesh::plane`], facing +Y.
    Plane,
}

impl PrimitiveShape {
    /// The one mesh that every use of this shape shares.
    pub fn mesh(self) -> &'static MeshHandle {
        static CUBE: LazyLock<MeshHandle> = LazyLock::new(|| MeshHandle::named("cube", Mesh::cube()));
        static SPHERE: LazyLock<MeshHandle> =
            LazyLock::new(|| MeshHandle::named("sphere", Mesh::uv_sphere(0.5, 64, 32)));
        static PLANE: LazyLock<MeshHandle> = LazyLock::new(|| MeshHandle::named("plane", Mesh::plane(1.0)));
        match self {
            Self::Cube => &CUBE,
            Self::Sphere => &SPHERE,
            Self::Plane => &PLANE,
        }
    }
}

impl Mesh {
    /// A cube with sides of one metre, and the whole texture on each face.
    pub fn cube() -> Self {
        let x = Vec3::X;
        let y = Vec3::Y;
        let z = Vec3::Z;
        let faces = [(-z, y), (z, y), (x, -z), (x, z), (x, y), (-x, y)];
        let vertices = faces.map(|(right, up)| square(right.cross(up) * 0.5, right, up, 1.0));
        let indices: Vec<u32> = (0..6).flat_map(|face| SQUARE_INDICES.map(|corner| face * 4 + corner)).collect();
        Self::new(vertices.as_flattened(), &indices).unwrap_or_default()
    }

    /// A square with sides of `size`, facing +Y. A size that is not finite gives an empty mesh.
    pub fn plane(size: f32) -> Self {
        Self::new(&square(Vec3::ZERO, Vec3::X, Vec3::NEG_Z, size), &SQUARE_INDICES).unwrap_or_default()
    }

    /// A sphere with its poles on the Y axis, of 3 to 4096 `sectors` and 2 to 4096 `stacks`.
    /// A radius that is not finite gives an empty mesh.
    pub fn uv_sphere(radius: f32, sectors: u32, stacks: u32) -> Self {
        let sectors = sectors.clamp(3, 4096);
        let stacks = stacks.clamp(2, 4096);
        let mut vertices = Vec::new();
        let mut indices = Vec::new();
        for stack in 0..=stacks {
            for sector in 0..=sectors {
                let uv = [sector as f32 / sectors as f32, stack as f32 / stacks as f32];
                // The seam and the poles repeat positions exactly, so that the surface is closed.
                let (sin, cos) = ((sector % sectors) as f32 / sectors as f32 * TAU).sin_cos();
                let (ring, height) = if stack == stacks { (0.0, -1.0) } else { (uv[1] * PI).sin_cos() };
                let normal = Vec3::new(ring * sin, height, ring * cos);
                vertices.push(Vertex { position: (normal * radius).into(), normal: normal.into(), uv });
            }
        }
        for stack in 0..stacks {
            for upper in (0..sectors).map(|sector| stack * (sectors + 1) + sector) {
                let lower = upper + sectors + 1;
                if stack > 0 {
                    indices.extend([upper, lower, upper + 1]);
                }
                if stack < stacks - 1 {
                    indices.extend([upper + 1, lower, lower + 1]);
                }
            }
        }
        Self::new(&vertices, &indices).unwrap_or_default()
    }
}

const SQUARE_INDICES: [u32; 6] = [0, 1, 2, 0, 2, 3];

fn square(center: Vec3, right: Vec3, up: Vec3, size: f32) -> [Vertex; 4] {
    [Vec2::Y, Vec2::ONE, Vec2::X, Vec2::ZERO].map(|uv| Vertex {
        position: (center + (right * (uv.x - 0.5) + up * (0.5 - uv.y)) * size).into(),
        normal: right.cross(up).into(),
        uv: uv.into(),
    })
}
