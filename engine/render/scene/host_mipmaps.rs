//! Mip levels of 8-bit textures, made on the CPU for a driver that would otherwise draw each with a fragment shader, also on the
//! CPU. They are what a linear blit gives: the mean of each block of 2x2 texels, in linear light.

use crate::assets::{Color, ColorSpace};
use std::sync::LazyLock;

type Texel = [u8; 4];

/// Linear light is counted in this many steps. Near black, ten of them make one step of sRGB.
const LINEAR_STEPS: usize = 1 << 15;

struct SrgbTables {
    to_linear: [u16; 256],
    from_linear: Vec<u8>,
}

static SRGB: LazyLock<SrgbTables> = LazyLock::new(|| {
    let steps = LINEAR_STEPS as f32;
    let decode = |byte: usize| (Color::srgb(byte as f32 / 255.0, 0.0, 0.0).r * steps).round() as u16;
    let encode = |step: usize| (Color::rgb(step as f32 / steps, 0.0, 0.0).to_stored().x * 255.0).round() as u8;
    SrgbTables { to_linear: std::array::from_fn(decode), from_linear: (0..=LINEAR_STEPS).map(encode).collect() }
});

/// Writes a row of one level from two rows of the level before, which are twice as long.
pub(super) fn halve_rows(color_space: ColorSpace, rows: [&[u8]; 2], halved: &mut [u8]) {
    let [upper, lower] = rows.map(|row| row.as_chunks::<4>().0.as_chunks::<2>().0);
    let blocks = upper.iter().zip(lower).map(|(upper, lower)| [upper[0], upper[1], lower[0], lower[1]]);
    let pairs = halved.as_chunks_mut().0.iter_mut().zip(blocks);
    match color_space {
        ColorSpace::Linear => pairs.for_each(|(texel, block)| *texel = mean(block)),
        ColorSpace::Srgb => {
            let tables = &*SRGB;
            pairs.for_each(|(texel, block)| *texel = tables.mean(block));
        }
    }
}

/// Halves round to the even number, or each level would be an eighth of a step brighter than the last.
fn mean(block: [Texel; 4]) -> Texel {
    const LOW_BYTES: u32 = 0x00FF_00FF;
    const ONES: u32 = 0x0001_0001;
    // Two channels are added at a time, each in one half of a word.
    let mean_of = |shift: u32| {
        let sums: u32 = block.iter().map(|&texel| u32::from_le_bytes(texel) >> shift & LOW_BYTES).sum();
        ((sums + ONES + (sums >> 2 & ONES)) >> 2 & LOW_BYTES) << shift
    };
    (mean_of(0) | mean_of(8)).to_le_bytes()
}

impl SrgbTables {
    fn mean(&self, block: [Texel; 4]) -> Texel {
        let mean_of = |channel: usize| {
            let sum: usize = block.iter().map(|texel| usize::from(self.to_linear[usize::from(texel[channel])])).sum();
            self.from_linear[(sum + 2) / 4]
        };
        [mean_of(0), mean_of(1), mean_of(2), mean(block)[3]]
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_uniform_block_keeps_its_value() {
        for byte in 0..=u8::MAX {
            let texel = [byte, !byte, byte / 2, byte];
            assert_eq!([mean([texel; 4]), SRGB.mean([texel; 4])], [texel; 2]);
        }
    }

    #[test]
    fn colours_are_averaged_in_linear_light_and_halves_round_to_even() {
        let upper = [[0, 0, 1, 0], [0, 0, 1, 0]].concat();
        let lower = [[255, 1, 2, 255], [255, 1, 2, 255]].concat();
        let halved = |color_space| {
            let mut texel = [0; 4];
            halve_rows(color_space, [&upper, &lower], &mut texel);
            texel
        };
        assert_eq!(halved(ColorSpace::Linear), [128, 0, 2, 128]);
        assert!(matches!(halved(ColorSpace::Srgb), [188, _, _, 128]));
    }
}
