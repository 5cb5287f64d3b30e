//! The ways in which a scene is drawn. Each is a column of the table.

use farview::{GiMode, Rasterizer, RenderSettings};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mode {
    Compute,
    Hardware,
    Auto,
    RayTraced,
    Reference,
}

impl Mode {
    pub const ALL: &[Self] = &[Self::Compute, Self::Hardware, Self::Auto, Self::RayTraced, Self::Reference];
    pub const RASTER: &[Self] = &[Self::Compute, Self::Hardware, Self::Auto];
    /// The reference path tracer picks one blended layer at random for each sample, so it is too noisy for those.
    pub const ALL_BUT_REFERENCE: &[Self] = &[Self::Compute, Self::Hardware, Self::Auto, Self::RayTraced];
    pub const TRACED: &[Self] = &[Self::RayTraced, Self::Reference];

    /// The word that chooses this mode in `farview render`.
    pub fn name(self) -> &'static str {
        match self {
            Self::Compute => "compute",
            Self::Hardware => "hardware",
            Self::Auto => "auto",
            Self::RayTraced => "raytraced",
            Self::Reference => "reference",
        }
    }

    pub fn traces_rays(self) -> bool {
        Self::TRACED.contains(&self)
    }

    pub fn rasterizer(self) -> Rasterizer {
        match self {
            Self::Compute => Rasterizer::Compute,
            Self::Hardware => Rasterizer::Hardware,
            Self::Auto | Self::RayTraced | Self::Reference => Rasterizer::Auto,
        }
    }

    pub fn apply_to(self, settings: RenderSettings) -> RenderSettings {
        let gi = if self.traces_rays() { GiMode::RayTraced } else { GiMode::Raster };
        settings.with_gi(gi).with_reference(self == Self::Reference)
    }
}
