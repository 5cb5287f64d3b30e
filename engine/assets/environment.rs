//! Environment maps for image-based lighting (IBL): equirectangular panoramas of radiance.

use super::{Handle, Lobe, codec, lobes::find_lobes, read_file};
use crate::{Error, Result};
use glam::{UVec2, Vec3};
use half::f16;
use rayon::prelude::*;
use std::{f32::consts::PI, path::Path, sync::OnceLock};

/// A handle to an [`Environment`].
pub type EnvironmentHandle = Handle<Environment>;

/// Wider panoramas are reduced to this.
const MAX_WIDTH: u32 = 8192;
/// Texels are scaled so that the brightest has this value, which leaves half floats the most range for the dark ones.
const STORED_PEAK: f32 = 32768.0;

/// The radiance from every direction, as an equirectangular panorama.
///
/// Its top row is its frame's +Y and its middle is -Z, with +X to the right of that.
///
/// ```
/// # use farview::{Environment, prelude::*};
/// // The upper half is a sky of 100 nits, and the lower half is black.
/// let environment = Environment::from_rgb(1, 2, &[[100.0; 3], [0.0; 3]])?;
/// assert!((environment.mean().y - 50.0).abs() < 0.1);
/// World::new().spawn((Lighting::environment(environment, 1.0),));
/// # Ok::<(), farview::Error>(())
/// ```
#[derive(Clone)]
pub struct Environment {
    /// The width is a power of two and twice the height, so that every mipmap level keeps all of the light.
    pub(crate) size: UVec2,
    pub(crate) texels: Vec<[f16; 4]>,
    /// The radiance that a texel value of 1 stands for.
    pub(crate) nits: f32,
    mean: Vec3,
    lobes: OnceLock<Vec<Lobe>>,
}

impl Environment {
    /// A panorama from linear RGB in nits, top row first. What is negative or NaN is taken for black.
    ///
    /// Infinity is what a sun becomes in a file of half floats. It is taken for the largest half float, 65504, or for
    /// the panorama's largest finite value if that is more.
    pub fn from_rgb(width: u32, height: u32, pixels: &[[f32; 3]]) -> Result<Self> {
        if pixels.is_empty() || pixels.len() as u64 != u64::from(width) * u64::from(height) {
            return Err(Error::invalid("environment", format!("{} pixels are not {width}x{height}", pixels.len())));
        }
        let across = width.max(height).clamp(64, MAX_WIDTH).next_power_of_two();
        let size = UVec2::new(across, across / 2);
        let radiance = resample(UVec2::new(width, height), pixels, size);

        let peak = radiance.iter().fold(0.0, |peak: f32, texel| peak.max(texel.max_element()));
        let nits = (peak / STORED_PEAK).max(f32::MIN_POSITIVE);
        let texels = radiance.par_iter().map(|&texel| (texel / nits).extend(1.0).to_array().map(f16::from_f32));
        let row_share = |row: usize| {
            let [top, bottom] = [row, row + 1].map(|edge| (edge as f32 / size.y as f32 * PI).cos());
            (top - bottom) / 2.0 / size.x as f32
        };
        let rows = radiance.chunks(size.x as usize).enumerate();
        let mean = rows.map(|(row, texels)| texels.iter().map(|&texel| texel * row_share(row)).sum::<Vec3>()).sum();
        Ok(Self { size, texels: texels.collect(), nits, mean, lobes: OnceLock::new() })
    }

    /// Reads a Radiance `.hdr` or an OpenEXR file, whose values are taken for nits.
    pub fn load(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        let bytes = read_file(path)?;
        codec::catch_panics(|| Self::decode(bytes)).map_err(|reason| Error::damaged(path, reason))
    }

    fn decode(file: Vec<u8>) -> Result<Self, String> {
        let Ok(format @ (image::ImageFormat::Hdr | image::ImageFormat::OpenExr)) = image::guess_format(&file) else {
            return Err("it is neither a Radiance .hdr nor an OpenEXR picture".into());
        };
        let mut reader = image::ImageReader::with_format(std::io::Cursor::new(file), format);
        let mut limits = image::Limits::default();
        // Enough for 16384x8192 with alpha.
        limits.max_alloc = Some(2 << 30);
        reader.limits(limits);
        let picture = reader.decode().map_err(|error| error.to_string())?.into_rgb32f();
        Self::from_rgb(picture.width(), picture.height(), picture.as_chunks().0).map_err(|error| error.to_string())
    }

    /// The mean radiance over all directions, in nits.
    pub fn mean(&self) -> Vec3 {
        self.mean
    }

    pub(crate) fn lobes(&self) -> &[Lobe] {
        self.lobes.get_or_init(|| find_lobes(self.size, &self.texels))
    }

    pub(super) fn scaled(self, factor: f32) -> Self {
        Self { nits: self.nits * factor, mean: self.mean * factor, ..self }
    }
}

impl Default for Environment {
    /// One nit of white from everywhere.
    fn default() -> Self {
        Self::from_rgb(1, 1, &[[1.0; 3]]).expect("one pixel is 1x1")
    }
}

impl std::fmt::Debug for Environment {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "Environment({}x{})", self.size.x, self.size.y)
    }
}

/// Resamples with a box filter. Each texel is the area-weighted mean of the pixels under it, so a small bright sun
/// keeps its energy.
fn resample(from: UVec2, pixels: &[[f32; 3]], to: UVec2) -> Vec<Vec3> {
    let overlaps = |index: u32, from: u32, to: u32| {
        let [start, end] = [index, index + 1].map(|edge| f64::from(edge) * f64::from(from) / f64::from(to));
        let share =
            move |pixel: usize| ((end.min(pixel as f64 + 1.0) - start.max(pixel as f64)) / (end - start)) as f32;
        (start as usize..(end.ceil() as usize).min(from as usize)).map(move |pixel| (pixel, share(pixel)))
    };
    let finite = pixels.as_flattened().par_iter().copied().filter(|channel| channel.is_finite());
    let brightest = finite.reduce(|| f16::MAX.to_f32(), f32::max).min(1e30);
    let light = |channel: f32| if channel > 0.0 { channel.min(brightest) } else { 0.0 };
    let texel = |index: u32| {
        let row = |(y, height): (usize, f32)| {
            let pixel = |(x, width): (usize, f32)| Vec3::from(pixels[y * from.x as usize + x].map(light)) * width;
            overlaps(index % to.x, from.x, to.x).map(pixel).sum::<Vec3>() * height
        };
        overlaps(index / to.x, from.y, to.y).map(row).sum()
    };
    (0..to.element_product()).into_par_iter().map(texel).collect()
}
