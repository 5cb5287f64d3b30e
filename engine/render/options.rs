//! The options for creating a renderer, and the parameters of each frame.

use super::test_limits::TestLimits;
use crate::vulkan::DeviceSelector;
use derive_setters::Setters;
use std::path::PathBuf;

/// The options for creating a [`Renderer`](crate::Renderer).
///
/// ```
/// use farview::{DeviceSelector, RendererOptions};
///
/// let options = RendererOptions::default()
///     .with_device(DeviceSelector::Matching("nvidia".into()))
///     .with_pipeline_cache("cache/pipelines")
///     .with_validation(true);
/// assert!(options.validation);
/// assert_eq!(options.pipeline_cache, Some("cache/pipelines".into()));
/// ```
#[derive(Clone, Debug, Default, Setters)]
#[non_exhaustive]
#[setters(prefix = "with_", strip_option)]
pub struct RendererOptions {
    /// The device to use.
    pub device: DeviceSelector,
    /// A folder for the pipeline cache, which makes later runs start faster. The cache is saved once the renderer and
    /// all its tickets have been dropped. Several processes may share the folder. If it cannot be used, the renderer
    /// runs without a cache.
    #[setters(into)]
    pub pipeline_cache: Option<PathBuf>,
    /// Loads the validation layer, with synchronization checks. Read its findings with
    /// [`Renderer::validation_log`](crate::Renderer::validation_log).
    pub validation: bool,
    /// Which rasteriser draws the triangles that both can handle.
    pub rasterizer: Rasterizer,
    /// Prepares meshes without levels of detail (LODs), which takes a quarter of the time and less memory. Every view
    /// then draws as if its [`detail_error`](crate::RenderSettings::detail_error) were 0.
    pub skips_levels_of_detail: bool,
    /// Says that no view is added and no effect is turned on after the first frame, or that a pause does not matter if one
    /// is. A software driver then builds fewer pipelines ahead of their use, and so draws its first picture sooner.
    pub has_fixed_views: bool,
    /// A copy of farview's `shaders` folder, for hot reloading. Changed shaders are recompiled at the start of a frame.
    /// The files are watched on another thread, so a change shows a moment later, and not always in the very next
    /// frame. A compile error is logged through `tracing`, and the last good shaders stay in use.
    #[cfg(feature = "shader-reload")]
    #[setters(into)]
    pub shader_folder: Option<PathBuf>,
    /// For farview's own tests. It may change or go in any release.
    #[cfg(feature = "test-hooks")]
    #[doc(hidden)]
    #[setters(skip)]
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

/// Chooses between the hardware and compute rasterisers, for the triangles that both can handle. It affects the speed.
/// Pictures may differ in up to 0.1% of their pixels, where two surfaces meet and at the edges of cut-outs.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Rasterizer {
    /// A realtime frame divides the triangles by their size, in the way that was measured to be fastest on the device. A
    /// complete frame uses compute shaders, or the graphics pipeline on a device without 64-bit atomics.
    #[default]
    Auto,
    /// The graphics pipeline.
    Hardware,
    /// Compute shaders.
    Compute,
}

/// The parameters of one frame. The renderer has no clock or source of randomness of its own that affects a picture.
///
/// ```
/// use farview::Frame;
///
/// let frame = Frame::complete(1.5).with_seed(7);
/// assert_eq!(frame.seed, 7);
/// assert_eq!(frame, Frame::realtime(1.5).with_seed(7).with_complete(true));
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Setters)]
#[non_exhaustive]
#[setters(prefix = "with_", strip_option)]
pub struct Frame {
    /// The time that the frame shows, in seconds. It is returned with each picture that is read back.
    pub time: f64,
    /// The seed of any noise in the picture.
    pub seed: u64,
    /// Whether the frame finishes all its work, however long that takes. Otherwise large meshes and textures are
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
