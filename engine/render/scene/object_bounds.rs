//! An object's box in the world. Where everything moves this is a large part of a frame, so it is found in `f32` and with SIMD.

use crate::{assets::Bounds, snapshot::Object};
use glam::{Mat3A, Vec3A};

#[derive(Clone, Copy, Default, PartialEq)]
pub(super) struct MeshBounds {
    pub exact: Bounds,
    center: Vec3A,
    half_size: Vec3A,
}

impl From<Bounds> for MeshBounds {
    fn from(exact: Bounds) -> Self {
        if exact.is_empty() {
            return Self::default();
        }
        Self { exact, center: exact.center().as_vec3a(), half_size: (exact.size() * 0.5).as_vec3a() }
    }
}

pub(super) struct ObjectBounds {
    pub bounds: Bounds,
    pub half_size: Vec3A,
    pub is_mirrored: bool,
}

impl ObjectBounds {
    /// It is `None` for a degenerate object. Only what is relative to the object's origin is rounded to `f32`, as on the GPU.
    #[inline(always)]
    pub fn of(object: &Object, mesh: &MeshBounds) -> Option<Self> {
        let linear = Mat3A::from(object.linear);
        let center = linear * mesh.center;
        let half_size = linear.abs() * mesh.half_size;
        let determinant = linear.determinant();
        // A sum of magnitudes is in range only if all of its terms are.
        let reach = center.abs() + half_size + object.translation.as_vec3a().abs();
        if !(reach.cmplt(Vec3A::MAX).all() && determinant.is_normal()) {
            return Self::in_f64(object, mesh);
        }
        let min = object.translation + (center - half_size).as_dvec3();
        let max = object.translation + (center + half_size).as_dvec3();
        Some(Self { bounds: Bounds { min, max }, half_size, is_mirrored: determinant < 0.0 })
    }

    #[cold]
    fn in_f64(object: &Object, mesh: &MeshBounds) -> Option<Self> {
        let transform = object.transform();
        let bounds = mesh.exact.transformed(&transform);
        let half_size = (bounds.size() * 0.5).as_vec3a();
        (!object.is_degenerate()).then(|| Self {
            bounds,
            half_size,
            is_mirrored: transform.matrix3.determinant() < 0.0,
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{
        assets::{Layers, ShadowCasting},
        snapshot::ObjectSource,
    };
    use glam::{DVec3, Mat3, Vec3};

    fn object(translation: DVec3, linear: Mat3) -> Object {
        let source = ObjectSource::Key(0);
        let layers = Layers::default();
        let shadows = ShadowCasting::On;
        Object { translation, linear, source, mesh: 0, material: 0, layers, shadows, is_traced: true, is_cut: false }
    }

    #[test]
    fn boxes_and_mirroring_agree_with_f64_at_every_scale_and_place() {
        let mesh = MeshBounds::from(Bounds::between(DVec3::new(1.0, -2.0, 0.0), DVec3::new(4.0, 3.0, 0.0)));
        let turn = Mat3::from_axis_angle(Vec3::new(1.0, 2.0, 3.0).normalize(), 0.7);
        for scale in [1e-30, 1e-14, 1.0, 1e14, 3e38] {
            for (mirror, translation) in [(1.0, DVec3::ZERO), (-1.0, DVec3::splat(1e9 * f64::from(scale).min(1.0)))] {
                let object = object(translation, turn * Mat3::from_diagonal(Vec3::new(mirror, 0.5, 1.0) * scale));
                let found = ObjectBounds::of(&object, &mesh).unwrap();
                let expected = mesh.exact.transformed(&object.transform());
                let tolerance = expected.size().max_element() * 1e-6;
                assert!(found.bounds.min.abs_diff_eq(expected.min, tolerance), "at {scale}");
                assert!(found.bounds.max.abs_diff_eq(expected.max, tolerance), "at {scale}");
                assert_eq!(found.is_mirrored, mirror < 0.0, "at {scale}");
            }
        }
    }

    #[test]
    fn only_degenerate_objects_have_no_box() {
        let mesh = MeshBounds::from(Bounds::between(DVec3::ZERO, DVec3::X));
        let scaled = |z| object(DVec3::ZERO, Mat3::from_diagonal(Vec3::new(1.0, 1.0, z)));
        let moved = |x| object(DVec3::X * x, Mat3::IDENTITY);
        let point = object(DVec3::ZERO, Mat3::ZERO);
        for object in [scaled(f32::NAN), scaled(f32::INFINITY), moved(f64::NAN), moved(1e39), point] {
            assert!(ObjectBounds::of(&object, &mesh).is_none());
        }
        assert!([scaled(0.0), moved(3e38)].iter().all(|object| ObjectBounds::of(object, &mesh).is_some()));
    }
}
