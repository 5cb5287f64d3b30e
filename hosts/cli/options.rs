//! The options that every drawing command shares.

use crate::parse;
use clap::{Args, ValueEnum, value_parser};
use farview::{
    Choice, Color, DeviceSelector, GiMode, LoadOptions, Rasterizer, RendererOptions, ToneMap,
    glam::{DVec3, UVec2, Vec3},
};
use std::path::PathBuf;

/// What to take from a file.
#[derive(Args, Clone, Default)]
pub struct ContentOptions {
    /// One of the file's scenes, as `farview info` lists it [default: the file's own choice]
    #[arg(long, value_name = "INDEX|NAME", value_parser = parse::choice, requires = "input")]
    scene: Option<Choice>,
    /// One of the file's material variants, as `farview info` lists it
    #[arg(long, value_name = "INDEX|NAME", value_parser = parse::choice, requires = "input")]
    variant: Option<Choice>,
}

impl ContentOptions {
    pub fn load_options(&self) -> LoadOptions {
        let mut options = LoadOptions::default();
        (options.scene, options.variant) = (self.scene.clone(), self.variant.clone());
        options
    }
}

#[derive(Args, Clone)]
pub struct PictureOptions {
    /// A .gltf or .glb file
    pub input: PathBuf,
    #[command(flatten)]
    pub content: ContentOptions,

    /// The size of each view
    #[arg(long, value_name = "WxH", default_value = "1920x1080", value_parser = parse::size, help_heading = "Camera")]
    pub size: UVec2,
    /// One of the file's cameras, or all of them tiled [default: the first, or else one that frames the scene]
    #[arg(long, value_name = "INDEX|NAME|all", conflicts_with = "eye", help_heading = "Camera")]
    pub camera: Option<String>,
    /// Where a camera of your own stands, in the file's coordinates
    #[arg(long, value_name = "X,Y,Z", value_parser = parse::point, allow_hyphen_values = true, help_heading = "Camera")]
    pub eye: Option<DVec3>,
    /// What it looks at [default: the middle of the scene]
    #[arg(long, value_name = "X,Y,Z", value_parser = parse::point, allow_hyphen_values = true)]
    #[arg(requires = "eye", help_heading = "Camera")]
    pub look_at: Option<DVec3>,
    /// The vertical field of view of a perspective camera
    #[arg(long, value_name = "DEGREES", value_parser = parse::field_of_view, help_heading = "Camera")]
    pub fov: Option<f64>,
    /// Where the file's root frame stands in the world
    #[arg(long, value_name = "X,Y,Z", default_value = "0,0,0", value_parser = parse::point)]
    #[arg(allow_hyphen_values = true, help_heading = "Camera")]
    pub origin: DVec3,

    /// Uniform ambient light in nits [default: ambient light that suits the scene, and a sun if it has none]
    #[arg(long, value_name = "R,G,B|none", value_parser = parse::environment, help_heading = "Light")]
    pub env: Option<Vec3>,
    /// Cascades of sun shadows; 0 turns them off
    #[arg(long, value_name = "N", default_value_t = 4, value_parser = value_parser!(u32).range(..=8))]
    #[arg(help_heading = "Light")]
    pub cascades: u32,
    /// Texels across each cascade
    #[arg(long, value_name = "N", default_value_t = 2048, value_parser = value_parser!(u32).range(16..=8192))]
    #[arg(help_heading = "Light")]
    pub shadow_size: u32,
    /// How far shadows reach, in metres [default: fitted to the scene]
    #[arg(long, value_name = "M", value_parser = parse::distance, help_heading = "Light")]
    pub shadow_distance: Option<f64>,
    /// How indirect light is found
    #[arg(long, default_value = "auto", help_heading = "Light")]
    pub gi: Gi,

    /// The exposure [default: from the scene's lights]
    #[arg(long, value_name = "N", value_parser = parse::ev100, allow_negative_numbers = true, help_heading = "Picture")]
    pub ev100: Option<f32>,
    /// The tone curve
    #[arg(long, default_value = "neutral", help_heading = "Picture")]
    pub tonemap: Curve,
    /// Anti-aliasing; `none` samples pixel centres
    #[arg(long, default_value = "none", help_heading = "Picture")]
    pub aa: AntiAliasing,
    /// What shows behind the scene, as linear values from 0 to 1 [default: grey]
    #[arg(long, value_name = "R,G,B|transparent", value_parser = parse::background, help_heading = "Picture")]
    pub background: Option<Color>,

    /// The device to draw on, as `farview info` lists it [default: the best suitable one]
    #[arg(long, value_name = "INDEX|NAME|UUID", value_parser = parse::device, help_heading = "Device")]
    pub device: Option<DeviceSelector>,
    /// Which rasteriser takes the triangles that either can
    #[arg(long, default_value = "auto", help_heading = "Device")]
    pub raster: Raster,
    /// Run under the validation layer with synchronization checks, and fail on any finding
    #[arg(long, help_heading = "Device")]
    pub validate: bool,
}

impl PictureOptions {
    pub fn renderer_options(&self) -> RendererOptions {
        let mut options = RendererOptions::default();
        options.device = self.device.clone().unwrap_or_default();
        options.validation = self.validate;
        options.rasterizer = match self.raster {
            Raster::Auto => Rasterizer::Auto,
            Raster::Hardware => Rasterizer::Hardware,
            Raster::Compute => Rasterizer::Compute,
        };
        options
    }

    pub fn tone_map(&self) -> ToneMap {
        match self.tonemap {
            Curve::Neutral => ToneMap::Neutral,
            Curve::None => ToneMap::None,
        }
    }

    pub fn gi_mode(&self) -> GiMode {
        match self.gi {
            Gi::Auto => GiMode::Auto,
            Gi::Raster => GiMode::Raster,
        }
    }
}

#[derive(ValueEnum, Clone, Copy)]
pub enum Gi {
    Auto,
    Raster,
}

#[derive(ValueEnum, Clone, Copy)]
pub enum Curve {
    Neutral,
    None,
}

#[derive(ValueEnum, Clone, Copy)]
pub enum AntiAliasing {
    None,
}

#[derive(ValueEnum, Clone, Copy)]
pub enum Raster {
    Auto,
    Hardware,
    Compute,
}
