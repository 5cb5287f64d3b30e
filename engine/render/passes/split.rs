//! Which rasteriser draws what. The compute rasteriser is faster on small triangles, and the hardware on large ones.

use crate::render::{gpu, graph::RenderConfig, options::Rasterizer};

#[derive(Clone, Copy, PartialEq)]
pub(in crate::render) struct Split {
    /// The hardware draws an opaque meshlet if its box on the screen has at least this many pixels for each triangle.
    pub(super) hardware_area: f32,
    /// The thread that sets a triangle up also rasterises it, if its bounding box has up to this many pixels.
    pub(super) inline_area: i32,
}

impl Split {
    /// A complete frame must give the same bytes in every run, so it never goes by a measurement.
    pub fn choose(config: &RenderConfig, is_complete: bool) -> Self {
        let inline_area = config.profile.inline_raster_area;
        let hardware = Self { hardware_area: 0.0, inline_area: 0 };
        let compute = Self { hardware_area: gpu::NO_HARDWARE, inline_area };
        let measured = config.limits.hardware_area.or(config.speeds.hardware_area.filter(|_| !is_complete));
        match config.rasterizer {
            Rasterizer::Hardware => hardware,
            Rasterizer::Compute => compute,
            Rasterizer::Auto if !config.device.info().capabilities.atomics_64 => hardware,
            Rasterizer::Auto => measured.map_or(compute, |hardware_area| Self { hardware_area, inline_area }),
        }
    }

    /// One that needs the pipelines of every split that a frame may get, whatever is measured.
    pub fn widest(config: &RenderConfig) -> Self {
        let fixed = Self::choose(config, true);
        let may_mix = config.rasterizer == Rasterizer::Auto && fixed.uses_compute() && config.is_calibrated();
        if may_mix { Self { hardware_area: 1.0, ..fixed } } else { fixed }
    }

    pub fn uses_hardware(self) -> bool {
        self.hardware_area < gpu::NO_HARDWARE
    }

    pub fn is_mixed(self) -> bool {
        self.uses_hardware() && self.uses_compute()
    }

    /// Whether any opaque triangle is left to the compute rasteriser. Lines and points always are.
    pub(super) fn uses_compute(self) -> bool {
        self.hardware_area > 0.0
    }
}
