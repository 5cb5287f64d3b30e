//! What a host chooses: for a renderer, and for each frame.

use crate::vulkan::DeviceSelector;
use std::path::PathBuf;

/// How a [`Renderer`](crate::Renderer) is made.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct RendererOptions {
    /// Which device it takes.
    pub device: DeviceSelector,
    /// A folder in which compiled pipelines are kept between runs, so that later ones start sooner. They are saved once
    /// the renderer and its tickets are dropped. Processes may share it, and one that cannot be used is done without.
    pub pipeline_cache: Option<PathBuf>,
    /// Loads the validation layer, with synchronization checks. Read its findings with
    /// [`Renderer::validation_log`](crate::Renderer::validation_log).
    pub validation: bool,
    /// Which rasteriser takes the triangles that either can.
    pub rasterizer: Rasterizer,
    /// Prepares meshes without levels of detail, which takes a quarter of the time and less memory. Every view then
    /// draws as with a [`detail_error`](crate::RenderSettings::detail_error) of 0.
    pub skips_levels_of_detail: bool,
    /// A copy of farview's `shaders` folder, which is compiled again at a frame boundary whenever a file in it has
    /// changed. A compile error is logged through `tracing`, and the last good shaders stay in use.
    #[cfg(feature = "shader-reload")]
    pub shader_folder: Option<PathBuf>,
    /// For farview's own tests. It may change or go in any release.
    #[cfg(feature = "test-hooks")]
    #[doc(hidden)]
    pub test_limits: TestLimits,
}

impl RendererOptions {
    pub(super) fn limits(&self) -> TestLimits {
        #[cfg(feature = "test-hooks")]
        return self.test_limits;
        #[cfg(not(feature = "test-hooks"))]
        TestLimits::default()
    }
}

/// Which rasteriser takes the triangles that either can. It changes the speed, and not the picture.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Rasterizer {
    /// The split that suits the device.
    #[default]
    Auto,
    /// The graphics pipeline.
    Hardware,
    /// Compute shaders.
    Compute,
}

/// Makes a device seem smaller than it is. For farview's own tests; not a stable API.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct TestLimits {
    /// False draws as a device without 64-bit atomics does.
    pub atomics_64: bool,
    /// False draws as a device without BC texture formats does.
    pub block_compression: bool,
    /// False draws as a device without ray tracing does.
    pub ray_tracing: bool,
    /// If set, `Auto` chooses its GI as on a software device or as on hardware, whichever this is.
    pub chooses_like_software: Option<bool>,
    /// The most meshlet groups that are culled in one round.
    pub groups: u32,
    /// The most triangles that a list may hold.
    pub triangles: u32,
    /// The most bytes of visibility buffers and shadow maps in one batch.
    pub batch_bytes: u64,
    /// The most pixels of a view that are drawn at once.
    pub band_pixels: u32,
    /// The triangles for each pixel of a view from which on what is hidden is culled.
    pub occlusion_culling_from: u64,
}

impl Default for TestLimits {
    fn default() -> Self {
        Self {
            atomics_64: true,
            block_compression: true,
            ray_tracing: true,
            chooses_like_software: None,
            groups: u32::MAX,
            triangles: u32::MAX,
            batch_bytes: u64::MAX,
            band_pixels: u32::MAX,
            occlusion_culling_from: 4,
        }
    }
}

/// What the host says about a frame. No picture depends on a clock or on chance of the renderer's own.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Frame {
    /// The moment shown, in seconds. It comes back with each picture that is read.
    pub time: f64,
    /// The seed of any noise in the picture.
    pub seed: u64,
    /// Leaves nothing for a later frame, however long that takes. Otherwise large meshes and textures are
    /// prepared in the background, and appear when they are ready.
    pub complete: bool,
}

impl Frame {
    /// A frame for a window, which never waits for an asset.
    pub const fn realtime(time: f64) -> Self {
        Self { time, seed: 0, complete: false }
    }

    /// A frame with everything in it. The same snapshot, settings, seed, device and driver give the same bytes.
    pub const fn complete(time: f64) -> Self {
        Self { time, seed: 0, complete: true }
    }
}
