use super::{Exposure, GiMode, GiPath, RenderViewSettings, ShadowSettings, ToneMap};
use crate::{Error, Result};

/// What a view really gets. Passes and reports read this, and none derives an answer of its own.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct EffectiveRenderStack {
    /// How radiance becomes brightness.
    pub exposure: Exposure,
    /// How brightness is fitted to the display.
    pub tone_map: ToneMap,
    /// The suns' shadows.
    pub shadows: ShadowSettings,
    /// The indirect light that was asked for.
    pub requested_gi: GiMode,
    /// The indirect light that is drawn.
    pub effective_gi: GiPath,
    /// Why that is less than was asked for, if it is.
    pub gi_fallback: Option<&'static str>,
}

impl EffectiveRenderStack {
    pub(crate) const MAX_CASCADES: u32 = 8;

    pub(crate) fn resolve(settings: &RenderViewSettings) -> Result<Self> {
        let (exposure, shadows) = (settings.exposure.unwrap_or_default(), settings.shadows.unwrap_or_default());
        let (Exposure::Ev100(ev100), ShadowSettings { cascades, size, distance }) = (exposure, shadows);
        let invalid = |reason: String| Err(Error::invalid("view settings", reason));
        if !(-64.0..=64.0).contains(&ev100) {
            return invalid(format!("EV100 {ev100} is not between -64 and 64"));
        }
        if cascades > Self::MAX_CASCADES {
            return invalid(format!("{cascades} shadow cascades are more than {}", Self::MAX_CASCADES));
        }
        if !(16..=8192).contains(&size) {
            return invalid(format!("a shadow size of {size} is not between 16 and 8192"));
        }
        if !(distance > 0.0 && distance < 1e30) {
            return invalid(format!("a shadow distance of {distance} is not a positive length"));
        }
        Ok(Self {
            exposure,
            tone_map: settings.tone_map.unwrap_or_default(),
            shadows,
            requested_gi: settings.gi.unwrap_or_default(),
            effective_gi: GiPath::Raster,
            gi_fallback: None,
        })
    }

    /// What radiance in nits is multiplied by.
    pub(crate) fn exposure_scale(&self) -> f32 {
        let Exposure::Ev100(ev100) = self.exposure;
        1.0 / (1.2 * ev100.exp2())
    }
}
