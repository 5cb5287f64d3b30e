//! The options that every drawing command shares.

use crate::{
    effects::EffectOptions,
    parse::{self, BackgroundOption, EnvironmentOption},
};
use anyhow::{Context, Result};
use clap::{Args, ValueEnum};
use etcetera::base_strategy::{BaseStrategy, choose_native_strategy};
use farview::{
    Choice, Color, DeviceSelector, Error, Fog, LoadOptions, LoadProgress, LoadedFile, Rasterizer, RendererOptions,
    UpAxis,
    glam::{DVec3, UVec2},
    load_file,
};
use std::path::{Path, PathBuf};

/// What to take from a file.
#[derive(Args, Clone, Default)]
pub struct ContentOptions {
    /// One of the file's scenes, as `farview info` lists it [default: the file's own choice]
    #[arg(long, value_name = "INDEX|NAME", requires = "input")]
    pub scene: Option<Choice>,
    /// One of the file's material variants, as `farview info` lists it
    #[arg(long, value_name = "INDEX|NAME", requires = "input")]
    pub variant: Option<Choice>,
    /// The axis of a model's file that points up [default: z for URDF, a COLLADA file's own, and otherwise y]
    #[arg(long, value_name = "x|y|z", value_parser = parse::up_axis, requires = "input")]
    pub up: Option<UpAxis>,
    /// Sets a robot's joint, in radians or metres, or in degrees as in elbow=90deg; repeat it for each joint
    #[arg(long = "joint", value_name = "NAME=VALUE", value_parser = parse::joint, requires = "input")]
    pub joints: Vec<(String, f64)>,
    /// A folder in which a robot's package:// paths are looked for first; it may be repeated
    #[arg(long = "package-path", value_name = "FOLDER", requires = "input")]
    pub package_paths: Vec<PathBuf>,
    /// Draw a robot's collision geometry instead of its visual geometry
    #[arg(long, requires = "input")]
    pub collision: bool,
    /// A project file, in place of the scene's; what it leaves out keeps its default, and other options beat it
    #[arg(long, value_name = "FILE", requires = "input")]
    pub project: Option<PathBuf>,
}

impl ContentOptions {
    pub fn read(&self, path: &Path, progress: LoadProgress) -> Result<LoadedFile> {
        match load_file(path, &self.load_options(progress)) {
            Err(error @ Error::Invalid { .. }) => {
                Err(error).context("--scene, --variant, --up, --package-path and --collision are for model files")
            }
            loaded => Ok(loaded?),
        }
    }

    pub fn load_options(&self, progress: LoadProgress) -> LoadOptions {
        let mut options = LoadOptions::default().with_progress(progress);
        options.scene = self.scene.clone();
        options.variant = self.variant.clone();
        options.up = self.up;
        options.package_paths = self.package_paths.clone();
        options.collision = self.collision;
        options
    }
}

/// Which device draws, and whether it is checked.
#[derive(Args, Clone)]
pub struct DeviceOptions {
    /// The device to draw on, as `farview info` lists it [default: the best suitable one]
    #[arg(long, value_name = "INDEX|NAME|UUID", value_parser = parse::device, help_heading = "Device")]
    pub device: Option<DeviceSelector>,
    /// Run under the validation layer with synchronization checks, and fail on any finding
    #[arg(long, help_heading = "Device")]
    validate: bool,
}

impl DeviceOptions {
    pub fn renderer_options(&self) -> RendererOptions {
        let mut options = RendererOptions::default();
        options.device = self.device.clone().unwrap_or_default();
        options.validation = self.validate;
        options.pipeline_cache = choose_native_strategy().ok().map(|folders| folders.cache_dir().join("farview"));
        options
    }
}

#[derive(Args, Clone)]
pub struct PictureOptions {
    /// A model (.gltf, .glb, .obj, .stl, .ply, .dae or .urdf), or a scene .ron
    pub input: PathBuf,
    #[command(flatten)]
    pub content: ContentOptions,

    /// The size of each view [default: 1920x1080; in `render`, a calibrated camera's own]
    #[arg(long, value_name = "WxH", value_parser = parse::size, help_heading = "Camera")]
    pub size: Option<UVec2>,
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
    /// Gives the camera OpenCV's focal lengths and principal point, in pixels of --size
    #[arg(long, value_name = "FX,FY,CX,CY", value_parser = parse::intrinsics, requires = "size", conflicts_with = "fov")]
    #[arg(help_heading = "Camera")]
    pub intrinsics: Option<[f64; 4]>,
    /// Where the file's root frame stands in the world
    #[arg(long, value_name = "X,Y,Z", default_value = "0,0,0", value_parser = parse::point)]
    #[arg(allow_hyphen_values = true, help_heading = "Camera")]
    pub origin: DVec3,

    /// The light from all around, in place of the file's: an .hdr or .exr panorama, uniform nits, a studio, the
    /// atmosphere, or nothing [default: what the file lacks to be well lit]
    #[arg(long, value_name = "FILE|R,G,B|studio|sky|none", value_parser = parse::environment, help_heading = "Light")]
    pub env: Option<EnvironmentOption>,
    /// Multiplies the environment's light, and the key light that farview adds; the exposure does not follow
    #[arg(long, value_name = "FACTOR", value_parser = parse::strength, allow_hyphen_values = true, help_heading = "Light")]
    pub env_strength: Option<f32>,
    /// Turns the environment and that key light, counter-clockwise as seen from above
    #[arg(long, value_name = "DEGREES", value_parser = parse::angle, allow_hyphen_values = true, help_heading = "Light")]
    pub env_rotation: Option<f64>,
    /// Adds a floor under the scene that shows only the shadows on it
    #[arg(long, help_heading = "Light")]
    pub shadow_catcher: bool,
    /// Adds fog: its extinction per metre at the bottom of the scene, and the metres over which it thins by e
    #[arg(long, value_name = "EXTINCTION[,HEIGHT]", value_parser = parse::fog, help_heading = "Light")]
    pub fog: Option<Fog>,
    #[command(flatten)]
    pub effects: EffectOptions,
    /// Whether what is not given is `bench`'s fixed workload, and not fitted to the scene.
    #[arg(skip)]
    pub is_bench: bool,
    /// Whether the camera and the shadows must take in a whole turn of the scene.
    #[arg(skip)]
    pub is_turntable: bool,

    #[command(flatten)]
    pub device: DeviceOptions,
    /// Which rasteriser takes the triangles that either can
    #[arg(long, default_value = "auto", help_heading = "Device")]
    pub raster: Raster,
    /// Under RenderDoc, capture the first whole frame; in a window, F12 captures the next
    #[arg(long, help_heading = "Device")]
    pub capture: bool,
    /// A copy of farview's shaders, which is compiled again whenever it changes
    #[cfg(feature = "shader-reload")]
    #[arg(long, value_name = "FOLDER", help_heading = "Device")]
    pub shaders: Option<PathBuf>,
}

impl PictureOptions {
    pub fn view_size(&self) -> UVec2 {
        self.size.unwrap_or(UVec2::new(1920, 1080))
    }

    pub fn renderer_options(&self) -> RendererOptions {
        let mut options = self.device.renderer_options();
        options.has_fixed_views = true;
        options.skips_levels_of_detail = self.effects.detail_error == Some(0.0);
        #[cfg(feature = "shader-reload")]
        options.shader_folder.clone_from(&self.shaders);
        options.rasterizer = match self.raster {
            Raster::Auto => Rasterizer::Auto,
            Raster::Hardware => Rasterizer::Hardware,
            Raster::Compute => Rasterizer::Compute,
        };
        options
    }

    pub fn watches_shaders(&self) -> bool {
        #[cfg(feature = "shader-reload")]
        return self.shaders.is_some();
        #[cfg(not(feature = "shader-reload"))]
        false
    }

    pub fn background_color(&self) -> Option<Color> {
        if let Some(BackgroundOption::Color(color)) = self.effects.background { Some(color) } else { None }
    }
}

#[derive(ValueEnum, Clone, Copy)]
pub enum Raster {
    Auto,
    Hardware,
    Compute,
}
