//! The narrow phase: finds whether one surface lies close along another, by short rays from its samples along their normals.

use super::surface::{SAMPLES, Surface};
use crate::{
    assets::{Mesh, meshlets::Meshlets},
    render::gpu,
};
use bytemuck::Zeroable;
use glam::{DAffine3, DVec3};

/// Layers are looked for up to this share of the smaller object's size apart. A level of detail with such an error is drawn
/// only when the object is a few pixels wide.
pub(super) const REACH: f64 = 0.05;
/// The least cosine between the normals of two layers, and of two coplanar surfaces.
const LAYERED_COSINE: f64 = 0.9;
const COPLANAR_COSINE: f64 = 0.9999;
/// Surfaces that merely cross each other come close at fewer samples than this.
const MIN_LAYERED_SAMPLES: usize = 3;
/// Surfaces count as coplanar within this share of their greatest coordinate, which is a few roundings to f32.
const COPLANAR_TOLERANCE: f64 = 5e-7;

/// A surface in the world.
pub(super) struct Placed<'a> {
    pub mesh: &'a Mesh,
    pub surface: &'a Surface,
    pub transform: DAffine3,
    /// The diagonal of its box, in metres.
    pub size: f64,
    pub is_double_sided: bool,
    pub has_levels: bool,
}

/// Two surfaces with a small gap between them. Both are in metres.
#[derive(Clone, Copy)]
pub(super) struct Layers {
    gap: f64,
    /// Of the area in which they are close.
    width: f64,
}

impl Layers {
    /// `gaps` has one for each sample that found the other surface.
    fn from_gaps(gaps: &mut [f64], sampled_area: f64) -> Option<Self> {
        if gaps.len() < MIN_LAYERED_SAMPLES {
            return None;
        }
        let width = (sampled_area * gaps.len() as f64 / SAMPLES as f64).sqrt();
        // The very least would be 0 wherever the two happen to cross.
        let (_, &mut gap, _) = gaps.select_nth_unstable_by(MIN_LAYERED_SAMPLES - 1, f64::total_cmp);
        Some(Self { gap, width })
    }

    /// For a mesh that is drawn at this scale. Each of the two may take a third of the gap. The values are powers of two, so
    /// that moving both surfaces together does not change them.
    pub fn lod_limit(self, scale: f64) -> gpu::LodLimit {
        let rounded = |metres: f64| (metres / scale).log2().floor().exp2() as f32;
        gpu::LodLimit {
            max_error: rounded((self.gap / 3.0).max(self.width * 1e-7)),
            release: rounded(self.width / 2.0),
        }
    }
}

#[derive(Clone, Copy)]
pub(super) struct Contact {
    /// If any part is coplanar, the greatest coordinate of the two in metres.
    pub coplanar_extent: Option<f64>,
    pub layers: Option<Layers>,
}

impl Placed<'_> {
    fn extent(&self) -> f64 {
        let bounds = self.mesh.bounds();
        (self.transform.matrix3.abs() * bounds.min.abs().max(bounds.max.abs())).max_element()
    }
}

/// Returns `None` if the smaller surface nowhere lies along the larger.
pub(super) fn find_contact(small: &Placed, large: &Placed) -> Option<Contact> {
    let to_large = large.transform.matrix3.inverse();
    let to_small = small.transform.matrix3.inverse();
    if !to_large.is_finite() || !to_small.is_finite() {
        return None;
    }
    let offset = small.transform.translation - large.transform.translation;
    let small_to_large = DAffine3::from_mat3_translation(to_large * small.transform.matrix3, to_large * offset);
    let extent = small.extent().max(large.extent());
    let tolerance = extent * COPLANAR_TOLERANCE;
    let looks_for_layers = small.has_levels || large.has_levels;
    let reach = if looks_for_layers { (small.size * REACH).max(tolerance) } else { tolerance };
    // Back to back, only one of two one-sided surfaces is ever seen.
    let facing = |cosine: f64| if small.is_double_sided || large.is_double_sided { cosine.abs() } else { cosine };
    let [small_normals, large_normals] = [to_small, to_large].map(|inverse| inverse.transpose());
    let large_bounds = large.mesh.bounds();
    let margin = to_large.abs() * DVec3::splat(reach);

    let mut is_coplanar = false;
    let mut gaps = Vec::new();
    for sample in &small.surface.samples {
        let origin = small_to_large.transform_point3(sample.point);
        if origin.cmplt(large_bounds.min - margin).any() || origin.cmpgt(large_bounds.max + margin).any() {
            continue;
        }
        let normal = (small_normals * sample.normal).normalize_or_zero();
        let mut gap = f64::INFINITY;
        large.surface.cast(large.mesh, origin, to_large * normal, reach, |hit| {
            let cosine = facing((large_normals * hit.normal).normalize_or_zero().dot(normal));
            is_coplanar |= cosine > COPLANAR_COSINE && hit.distance.abs() <= tolerance;
            if cosine > LAYERED_COSINE {
                gap = gap.min(hit.distance.abs());
            }
        });
        gaps.extend(Some(gap).filter(|gap| gap.is_finite() && looks_for_layers));
    }
    let scale = small.size / small.mesh.bounds().size().length();
    let layers = Layers::from_gaps(&mut gaps, small.surface.area * scale * scale);
    (is_coplanar || layers.is_some()).then_some(Contact { coplanar_extent: is_coplanar.then_some(extent), layers })
}

pub(super) fn has_levels(mesh: &Mesh) -> bool {
    Meshlets::gets_levels(mesh, gpu::MESHLET_TRIANGLES as usize)
}

/// The limit that a mesh's own layers set, such as clothes that are one mesh with their body.
pub(in crate::render::scene) fn own_lod_limit(mesh: &Mesh) -> gpu::LodLimit {
    if !has_levels(mesh) {
        return Zeroable::zeroed();
    }
    let surface = Surface::new(mesh);
    let reach = mesh.bounds().size().length() * REACH;
    let mut gaps = Vec::new();
    for sample in &surface.samples {
        let mut gap = f64::INFINITY;
        surface.cast(mesh, sample.point, sample.normal, reach, |hit| {
            if hit.triangle != sample.triangle && hit.normal.normalize_or_zero().dot(sample.normal) > LAYERED_COSINE {
                gap = gap.min(hit.distance.abs());
            }
        });
        gaps.extend(Some(gap).filter(|gap| gap.is_finite()));
    }
    Layers::from_gaps(&mut gaps, surface.area).map_or_else(Zeroable::zeroed, |layers| layers.lod_limit(1.0))
}
