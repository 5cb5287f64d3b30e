//! The GPU table of point and spot lights, which uses the snapshot's slot numbers.

use super::{grid::Grid, resident_table::ResidentTable};
use crate::{
    Error, Result,
    render::gpu,
    snapshot::{LocalLight, SharedVec},
    vulkan::Recorder,
};
use bytemuck::Zeroable;
use glam::DVec3;

pub(super) struct GpuLocalLights {
    pub table: ResidentTable<gpu::LocalLight>,
    /// One past the last slot that is filled.
    pub count: u32,
    /// The grid that the table's positions were encoded on.
    grid: Grid,
}

impl GpuLocalLights {
    pub fn new() -> Self {
        Self { table: ResidentTable::new("the scene's local lights"), count: 0, grid: Grid::default() }
    }

    pub fn update(
        &mut self,
        recorder: &mut Recorder,
        before: &SharedVec<LocalLight>,
        now: &SharedVec<LocalLight>,
        grid: Grid,
    ) -> Result<()> {
        Error::check_limit("the scene", now.capacity() as u64, "point and spot lights", gpu::MAX_LOCAL_LIGHTS.into())?;
        let mut changed: Vec<usize> = now.differences(before, LocalLight::eq).collect();
        if !changed.is_empty() {
            self.count = (0..now.capacity()).rfind(|&slot| now.get(slot).is_some()).map_or(0, |last| last as u32 + 1);
        }
        if std::mem::replace(&mut self.grid, grid) != grid {
            changed.extend(now.iter().map(|(slot, _)| slot));
        }
        for slot in changed {
            self.table.set(slot, now.get(slot).map_or_else(Zeroable::zeroed, |light| encode(light, &grid)));
        }
        self.table.flush(recorder)
    }
}

fn encode(light: &LocalLight, grid: &Grid) -> gpu::LocalLight {
    let (cell, offset) = grid.locate(light.position);
    let axis = (light.rotation * DVec3::NEG_Z).as_vec3();
    let cosines = light.cone.map(|angles| angles.map(f32::cos));
    // Find the light's bounding sphere, in units of its range. For a half angle under 45 degrees the smallest sphere
    // passes through the cone's apex; for a wider cone it is centred on the plane of the rim.
    let (center_distance, radius) = match cosines.filter(|_| light.range.is_finite()) {
        Some([_, outer]) if outer * outer > 0.5 => (0.5 / outer, 0.5 / outer),
        Some([_, outer]) => (outer, (1.0 - outer * outer).sqrt()),
        None => (0.0, 1.0),
    };
    gpu::LocalLight {
        cell,
        layers: light.layers.0,
        middle: if center_distance > 0.0 { offset + axis * center_distance * light.range } else { offset },
        reach: radius * light.range,
        offset,
        inverse_range_squared: light.range.powi(-2),
        candela: light.candela,
        radius: light.radius,
        axis,
        casts_shadows: light.casts_shadows.into(),
        cone_edge: cosines.map_or(-3.0, |[_, outer]| outer),
        cone_scale: cosines.map_or(1.0, |[inner, outer]| (inner - outer).max(1e-6).recip()),
        padding: [0; 2],
    }
}
