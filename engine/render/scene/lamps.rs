//! A snapshot's point and spot lights on the GPU, slot for slot.

use super::{Grid, table::Table};
use crate::{
    Error, Result,
    render::gpu,
    snapshot::{Lamp, SharedVec},
    vulkan::Recorder,
};
use bytemuck::Zeroable;
use glam::DVec3;

pub(super) struct Lamps {
    pub table: Table<gpu::Lamp>,
    /// One past the last slot that is filled.
    pub count: u32,
    /// What the table's positions are on.
    grid: Grid,
}

impl Lamps {
    pub fn new() -> Self {
        Self { table: Table::new("the scene's lamps"), count: 0, grid: Grid::default() }
    }

    pub fn update(
        &mut self,
        recorder: &mut Recorder,
        (before, now): (&SharedVec<Lamp>, &SharedVec<Lamp>),
        grid: Grid,
    ) -> Result<()> {
        Error::check_limit("the scene", now.capacity() as u64, "point and spot lights", gpu::MOST_LAMPS.into())?;
        let mut changed: Vec<usize> = now.differences(before, Lamp::eq).collect();
        if !changed.is_empty() {
            self.count = (0..now.capacity()).rfind(|&slot| now.get(slot).is_some()).map_or(0, |last| last as u32 + 1);
        }
        if std::mem::replace(&mut self.grid, grid) != grid {
            changed.extend(now.iter().map(|(slot, _)| slot));
        }
        for slot in changed {
            self.table.set(slot, now.get(slot).map_or_else(Zeroable::zeroed, |lamp| encode(lamp, &grid)));
        }
        self.table.flush(recorder)
    }
}

fn encode(lamp: &Lamp, grid: &Grid) -> gpu::Lamp {
    let ((cell, offset), axis) = (grid.locate(lamp.position), (lamp.rotation * DVec3::NEG_Z).as_vec3());
    let cosines = lamp.cone.map(|angles| angles.map(f32::cos));
    // The smallest sphere around a narrow cone passes through its tip, and that around a wide one through its rim.
    let (ahead, reach) = match cosines.filter(|_| lamp.range.is_finite()) {
        Some([_, outer]) if outer * outer > 0.5 => (0.5 / outer, 0.5 / outer),
        Some([_, outer]) => (outer, (1.0 - outer * outer).sqrt()),
        None => (0.0, 1.0),
    };
    gpu::Lamp {
        cell,
        layers: lamp.layers.0,
        middle: if ahead > 0.0 { offset + axis * ahead * lamp.range } else { offset },
        reach: reach * lamp.range,
        offset,
        inverse_range_squared: lamp.range.powi(-2),
        candela: lamp.candela,
        radius: lamp.radius,
        axis,
        casts_shadows: lamp.casts_shadows.into(),
        cone_edge: cosines.map_or(-3.0, |[_, outer]| outer),
        cone_scale: cosines.map_or(1.0, |[inner, outer]| (inner - outer).max(1e-6).recip()),
        padding: [0; 2],
    }
}
