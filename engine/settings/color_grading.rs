//! The setting `color_grading`, and its look-up table.

use super::effects::Blend;
use crate::{
    Result,
    assets::{cube::Cube, linked_file::LinkedFile},
};
use derive_setters::Setters;
use glam::FloatExt;
use serde::{Deserialize, Serialize};
use std::path::Path;

/// Changes the look of a view's picture. Radiance that is read back, and a flat background, are not graded.
///
/// ```
/// # use farview::{ColorGrading, prelude::*};
/// let tungsten = ColorGrading::NEUTRAL.with_temperature(3200.0).with_vignette(0.3);
/// RenderSettings::default().with_color_grading(tungsten).check()?;
/// # Ok::<(), farview::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, Setters)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
#[setters(prefix = "with_", strip_option)]
pub struct ColorGrading {
    /// The colour temperature of the light that is to look white, from 2000 to 25000 K. As on a camera, a value below
    /// 6500 makes the picture bluer.
    pub temperature: f32,
    /// The rest of the white balance, from -1, which makes the picture greener, to 1, which makes it more magenta.
    pub tint: f32,
    /// Multiplies each channel's distance from middle grey, in stops. It is from 0.25 to 4.
    pub contrast: f32,
    /// Multiplies each colour's distance from the grey of the same luminance. It is from 0 to 4.
    pub saturation: f32,
    /// The share of the light that is lost in the view's corners, from 0 to 1.
    pub vignette: f32,
    /// Applied last, to the sRGB-encoded result of the tone curve.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub lut: Option<ColorLut>,
}

impl ColorGrading {
    /// Leaves the picture as it is, and costs nothing.
    pub const NEUTRAL: Self =
        Self { temperature: 6500.0, tint: 0.0, contrast: 1.0, saturation: 1.0, vignette: 0.0, lut: None };
}

impl Default for ColorGrading {
    fn default() -> Self {
        Self::NEUTRAL
    }
}

impl Blend for ColorGrading {
    fn blend(self, other: Self, weight: f32) -> Self {
        // Equal steps in the reciprocal of a temperature look equal. The clamp undoes rounding past either end.
        let temperature = self.temperature.recip().lerp(other.temperature.recip(), weight).recip();
        let coldest = self.temperature.min(other.temperature);
        let hottest = self.temperature.max(other.temperature);
        Self {
            temperature: temperature.max(coldest).min(hottest),
            tint: self.tint.lerp(other.tint, weight),
            contrast: self.contrast.lerp(other.contrast, weight),
            saturation: self.saturation.lerp(other.saturation, weight),
            vignette: self.vignette.lerp(other.vignette, weight),
            lut: if weight < 0.5 { self.lut } else { other.lut },
        }
    }
}

/// A colour look-up table (LUT) from a `.cube` file. Scene and project files store its path.
///
/// Each distinct table that is loaded stays in memory until the program ends, so that settings can be `Copy`.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct ColorLut(pub(crate) LinkedFile<Cube>);

impl ColorLut {
    /// Reads a 1D table of up to 65,536 entries, a 3D table of up to 129 entries a side, or one of each.
    pub fn load(path: impl AsRef<Path>) -> Result<Self> {
        LinkedFile::load(path.as_ref()).map(Self)
    }

    /// The absolute path of its file.
    pub fn path(&self) -> &Path {
        self.0.path()
    }
}
