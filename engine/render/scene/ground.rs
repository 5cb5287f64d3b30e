//! The ground: an opaque, level rectangle that reaches as far as the whole scene does.
//!
//! A camera that stands on it sees nothing under it, so it cannot shade anything in view from a light above it. Those shadow
//! maps leave it out, which spares them the one caster that fills every texel.

use crate::{
    assets::{Bounds, Mesh, Topology},
    render::projection::ViewProjection,
    snapshot::{Layers, Object, ShadowCasting},
};
use glam::{DVec3, Vec3, Vec3A, Vec3Swizzles};

/// How far a corner may be from its place, as a share of the scene's size. It allows for a rotation in `f32`.
const TOLERANCE: f64 = 1e-6;

/// An object's bounds, seen along the axis from which they look largest. The widest of all may be the ground.
#[derive(Clone, Copy, Default)]
pub(super) struct Silhouette {
    pub area: f32,
    pub slot: u32,
    pub axis: u8,
}

impl Silhouette {
    /// +Y is up by convention, so the area seen from above counts this many times.
    const FROM_ABOVE: f32 = 4.0;

    /// Becomes that of an object whose bounds have this size, if that is wider.
    #[inline]
    pub fn include(&mut self, slot: u32, size: Vec3A) {
        let areas = size.yzx() * size.zxy() * Vec3A::new(1.0, Self::FROM_ABOVE, 1.0);
        if areas.cmpgt(Vec3A::splat(self.area)).any() {
            *self = Self { area: areas.max_element(), slot, axis: areas.max_position() as u8 };
        }
    }

    #[inline]
    pub fn wider(self, other: Self) -> Self {
        if other.area > self.area { other } else { self }
    }
}

#[derive(Clone, Copy)]
pub(in crate::render) struct Ground {
    pub slot: u32,
    pub height: f64,
    pub scene: Bounds,
    layers: Layers,
}

impl Ground {
    /// `object` must be rigid and opaque.
    pub(super) fn of(slot: u32, object: &Object, mesh: &Mesh, scene: Bounds) -> Option<Self> {
        let indices: [u32; 6] = mesh.indices().try_into().ok().filter(|_| mesh.topology() == Topology::Triangles)?;
        let transform = object.transform();
        let corners =
            indices.map(|vertex| transform.transform_point3(Vec3::from(mesh.positions()[vertex as usize]).into()));
        let height = corners[0].y;
        let tolerance = TOLERANCE * scene.size().max_element();
        let offsets = corners.map(|corner| corner - scene.center().with_y(height));
        let half_size = (scene.size() / 2.0).with_y(0.0);
        let are_at_corners = offsets.iter().all(|offset| offset.abs().abs_diff_eq(half_size, tolerance));
        // Two triangles between a rectangle's corners cover it if they lie opposite each other.
        let are_opposite = offsets.iter().sum::<DVec3>().length() <= 6.0 * tolerance;
        let winding = transform.matrix3.determinant().signum();
        let face_up = offsets.as_chunks().0.iter().all(|&[a, b, c]| (b - a).cross(c - a).y * winding > 0.0);
        let is_ground = are_at_corners && are_opposite && face_up && object.shadows == ShadowCasting::On;
        is_ground.then_some(Self { slot, height, scene, layers: object.layers })
    }

    /// Whether every ray of a view that goes under the ground, within the scene, has hit it first.
    pub fn hides_all_below(&self, projection: &ViewProjection, layers: Layers) -> bool {
        let is_over_it = |corner: DVec3| {
            corner.y > self.height
                && corner.xz().cmpge(self.scene.min.xz()).all()
                && corner.xz().cmple(self.scene.max.xz()).all()
        };
        let near_corners = projection.relative_corners(projection.near).map(|corner| projection.origin + corner);
        self.layers.intersects(layers) && near_corners.into_iter().all(is_over_it)
    }
}
