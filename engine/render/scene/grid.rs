//! Large-world coordinates. A position is stored as an integer cell and an f32 offset, so that shaders can compute
//! camera-relative positions precisely without f64.

use crate::assets::Bounds;
use glam::{DVec3, IVec3, Vec3};

/// Splits a world position into an integer cell, counted from a base point near the content, and a small offset.
///
/// The base is a whole number of cells from the world's origin. Shaders use only offsets and differences between cells,
/// so their results do not depend on where the base is.
#[derive(Clone, Copy, PartialEq)]
pub(in crate::render) struct Grid {
    base: DVec3,
    cell_size: f64,
}

impl Grid {
    /// The maximum extent of the content, in cells. It leaves as many cells again for cameras outside the content.
    const MAX_CONTENT_CELLS: f64 = (1 << 29) as f64;
    /// Cell coordinates are clamped to this, so that the difference of any two fits an `i32`.
    const MAX_CELL: f64 = ((1 << 30) - 1) as f64;
    /// The maximum cell size, in metres. In content wider than 2e12 m, the far end loses precision so that the rest
    /// keeps it.
    const MAX_CELL_SIZE: f64 = 4096.0;
    /// How far the content may move from the base before the grid is rebased, which uploads every instance again.
    const MAX_DRIFT_CELLS: f64 = 65536.0;

    /// Returns a grid for content within `bounds`. That is `self` for as long as it still fits.
    pub fn fitted_to(self, bounds: Bounds) -> Self {
        if bounds.is_empty() {
            return self;
        }
        let cell_size = (bounds.size().max_element() / Self::MAX_CONTENT_CELLS)
            .log2()
            .ceil()
            .exp2()
            .clamp(1.0, Self::MAX_CELL_SIZE);
        let drift = self.base.clamp(bounds.min, bounds.max).distance(self.base);
        if cell_size == self.cell_size && drift <= Self::MAX_DRIFT_CELLS * cell_size {
            return self;
        }
        Self { base: (DVec3::ZERO.clamp(bounds.min, bounds.max) / cell_size).floor() * cell_size, cell_size }
    }

    pub fn base(&self) -> DVec3 {
        self.base
    }

    pub fn cell_size(&self) -> f32 {
        self.cell_size as f32
    }

    #[inline(always)]
    pub fn locate(&self, position: DVec3) -> (IVec3, Vec3) {
        // The cell's size is a power of two, so multiplying by its inverse is exact.
        let in_cells = (position - self.base) * self.cell_size.recip();
        let cell = round_half_up(in_cells.clamp(DVec3::splat(-Self::MAX_CELL), DVec3::splat(Self::MAX_CELL)));
        (cell, (position - (self.base + cell.as_dvec3() * self.cell_size)).as_vec3())
    }
}

/// [`DVec3::round`] is three calls to the C library on plain x86-64, and a cast tests each number's range. This is one
/// addition. A value that is within 2^-20 of a half counts as that half.
#[inline(always)]
fn round_half_up(value: DVec3) -> IVec3 {
    const FRACTION_BITS: u32 = 19;
    /// Adding it leaves a number in the low bits of the sum, in fixed point.
    const TO_FIXED_POINT: f64 = (3_u64 << (51 - FRACTION_BITS)) as f64;
    let fixed = value + (TO_FIXED_POINT + 0.5);
    let whole = |fixed: f64| (fixed.to_bits() >> FRACTION_BITS) as i32;
    IVec3::new(whole(fixed.x), whole(fixed.y), whole(fixed.z))
}

impl Default for Grid {
    fn default() -> Self {
        Self { base: DVec3::ZERO, cell_size: 1.0 }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn around(points: &[DVec3]) -> Grid {
        Grid::default().fitted_to(points.iter().fold(Bounds::EMPTY, |all, &point| all.including(point)))
    }

    #[test]
    fn rounding_takes_the_nearest_integer_and_the_greater_of_two() {
        let powers = (-17..30).map(|power| 2_f64.powi(power));
        let values = powers.flat_map(|x| [x, x - 1e-5, x + 1e-5, x + 0.5, x - 0.5, x * 1.5, x * 1.7]);
        for value in values.chain([0.0, 1e-300, 2.5, Grid::MAX_CELL]).map(|x| DVec3::new(x, -x, 0.5)) {
            let below = value.floor();
            let expected = DVec3::select(value.cmpge(below + 0.5), below + 1.0, below);
            assert_eq!(round_half_up(value).as_dvec3(), expected, "{value}");
        }
    }

    #[test]
    fn the_roots_offset_is_in_neither_cell_nor_offset() {
        let root = DVec3::new(1e9, -3e10, 7e11);
        let (cell, offset) = around(&[root, root + 100.0]).locate(root + DVec3::new(12.25, 99.5, 0.125));
        assert!(cell.abs().max_element() <= 101, "{cell}");
        assert!(offset.abs().max_element() <= 0.5, "{offset}");
    }

    #[test]
    fn neighbours_are_exact_at_both_ends_of_a_wide_world() {
        let ends = [DVec3::splat(-1e9), DVec3::splat(1e9)];
        let grid = around(&ends);
        for end in ends {
            let a = end + 0.3;
            let b = end + DVec3::new(3.001, -2.5, 0.01);
            let (cell_a, offset_a) = grid.locate(a);
            let (cell_b, offset_b) = grid.locate(b);
            let between = (cell_b - cell_a).as_vec3() * grid.cell_size() + (offset_b - offset_a);
            assert!(between.as_dvec3().abs_diff_eq(b - a, 5e-7), "{between}");
        }
    }

    #[test]
    fn a_stray_object_does_not_cost_the_rest_their_precision() {
        let (_, offset) = around(&[DVec3::ZERO, DVec3::splat(1e30)]).locate(DVec3::splat(1e9));
        assert!(offset.abs().max_element() <= 2048.0, "{offset}");
    }
}
