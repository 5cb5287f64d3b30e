//! What a scene consists of: a world, its views, the formula for their pictures, and how exact those must be.

use super::{
    answer::Answer,
    eye::{Eye, Ray},
    mode::Mode,
};
use farview::{
    Exposure, RenderSettings, Result, ShadowSettings, ToneMap, World,
    glam::{DVec3, UVec2},
};

/// A row of the table.
pub struct Scene {
    pub name: &'static str,
    /// One line for `--help`.
    pub about: &'static str,
    /// The modes in which its formula holds.
    pub modes: &'static [Mode],
    pub build: fn() -> Result<Setup>,
}

pub struct Setup {
    pub world: World,
    /// The point of the world that the eyes and the formula's rays are measured from.
    pub origin: DVec3,
    /// Each eye has a view. The views are tiled on one target.
    pub eyes: Vec<Eye>,
    pub view_size: UVec2,
    pub settings: RenderSettings,
    /// How many realtime frames are drawn, of which the last is judged. `None` draws one complete frame.
    pub realtime_frames: Option<u32>,
    /// Whether the world has a deliberate mistake, whose warning the user need not see.
    pub draws_warning: bool,
    pub formula: Box<dyn Fn(&Ray) -> Answer + Sync>,
    /// A pixel is not judged if an edge is within this many pixels of its centre.
    pub margin: f64,
    pub tolerance: Tolerance,
    /// Replaces `tolerance` in the modes that trace rays, for a scene that is noisy there.
    pub traced_tolerance: Option<Tolerance>,
}

/// The relative errors that radiance may have.
#[derive(Clone, Copy)]
pub struct Tolerance {
    /// In each pixel.
    pub pixel: f64,
    /// In the mean over a view. It is tighter, to find a bias that noise or rounding would hide in one pixel.
    pub mean: f64,
}

impl Setup {
    /// The margin for edges that are filtered or simplified: those of shadows, levels of detail and TAA.
    pub const WIDE_MARGIN: f64 = 2.0;

    pub fn new(world: World, eyes: impl Into<Vec<Eye>>, formula: impl Fn(&Ray) -> Answer + Sync + 'static) -> Self {
        // At this exposure one nit is white, so a picture is just the sRGB encoding of its radiance.
        let exposure = Exposure::Ev100(-(1.2_f32.log2()));
        let settings = RenderSettings::default()
            .with_exposure(exposure)
            .with_tone_map(ToneMap::None)
            .with_detail_error(0.0)
            .with_shadows(ShadowSettings::new(2, 1024, 16.0))
            .with_samples(4);
        Self {
            world,
            origin: DVec3::ZERO,
            eyes: eyes.into(),
            view_size: UVec2::splat(96),
            settings,
            realtime_frames: None,
            draws_warning: false,
            formula: Box::new(formula),
            // Vulkan lets a device snap vertices to a sixteenth of a pixel.
            margin: 0.1,
            tolerance: Tolerance { pixel: 0.01, mean: 0.003 },
            traced_tolerance: None,
        }
    }

    pub fn tolerance_in(&self, mode: Mode) -> Tolerance {
        self.traced_tolerance.filter(|_| mode.traces_rays()).unwrap_or(self.tolerance)
    }

    pub fn target_size(&self) -> UVec2 {
        let rows = (self.eyes.len() as u32).div_ceil(self.columns());
        self.view_size * UVec2::new(self.columns(), rows)
    }

    /// The position on the target of a view's top left pixel.
    pub fn corner_of(&self, view: usize) -> UVec2 {
        self.view_size * UVec2::new(view as u32 % self.columns(), view as u32 / self.columns())
    }

    /// The positions of a view's pixels within the view, row by row.
    pub fn pixels(&self) -> impl Iterator<Item = UVec2> + use<> {
        let size = self.view_size;
        (0..size.y).flat_map(move |y| (0..size.x).map(move |x| UVec2::new(x, y)))
    }

    fn columns(&self) -> u32 {
        (self.eyes.len() as f64).sqrt().ceil() as u32
    }
}
