//! All that the renderer does differently on different kinds of device. Passes read these fields, and never ask which
//! device they run on. shaders/include/software.glsl is the shaders' half, and says why shaders are structured
//! differently for a software driver.

use super::{gpu, shaders};
use crate::vulkan::{Device, LayoutDesc, Shader};

const _: () = {
    let bytes = gpu::UNIFORM_BYTES as usize;
    let views = gpu::UNIFORM_VIEWS as usize;
    let lights = gpu::UNIFORM_LIGHTS as usize;
    assert!(size_of::<gpu::View>() * views <= bytes && size_of::<gpu::RasterView>() * views <= bytes);
    assert!(size_of::<gpu::ViewLights>() * views <= bytes);
    assert!(size_of::<gpu::Sun>() * lights <= bytes && size_of::<gpu::LocalLight>() * lights <= bytes);
    assert!(gpu::UNIFORM_DFG_TEXELS == gpu::DFG_SIZE.pow(2));
};

#[derive(Clone, Copy)]
pub(super) struct DeviceProfile {
    is_software: bool,
    /// Whether the small tables of set 0 are bound as uniform buffers too.
    has_uniform_tables: bool,
    /// Whether a pass over pixels is one dispatch for each view, instead of one for all.
    pub has_dispatch_per_view: bool,
    /// Lavapipe takes a timestamp only at the next barrier, so each timed pass needs one.
    pub timestamps_need_barrier: bool,
    /// The most cameras and shadow maps in a batch, unless one view alone has more.
    pub max_raster_views: u64,
    /// The thread that sets a triangle up also rasterises it, if its bounding box has up to this many pixels.
    pub inline_raster_area: i32,
    /// The driver's own clear goes through the graphics pipeline, which on a compute accelerator is ten times slower.
    pub clears_in_compute: bool,
    /// The most paths in one wave of the path tracer. An accelerator has no hardware for rays, so each launch waits long
    /// for its slowest one, and fewer, larger waves are faster there.
    pub max_wave_paths: u32,
}

impl DeviceProfile {
    pub fn of(device: &Device) -> Self {
        let is_software = device.info().capabilities.is_software;
        // Compute accelerators keep only a token graphics pipeline, and Vulkan has no way to ask about it.
        let models = ["H100", "H200", "H800", "H20", "B100", "B200"];
        let is_accelerator = models.iter().any(|model| device.info().name.contains(model));
        let has_uniform_tables = is_software && device.max_uniform_bytes() >= gpu::UNIFORM_BYTES;
        Self {
            is_software,
            has_uniform_tables,
            has_dispatch_per_view: is_software,
            timestamps_need_barrier: is_software,
            max_raster_views: if has_uniform_tables { gpu::UNIFORM_VIEWS.into() } else { u16::MAX.into() },
            inline_raster_area: if is_software { 1024 } else { 128 },
            clears_in_compute: is_accelerator,
            max_wave_paths: if is_accelerator { 1 << 21 } else { 1 << 20 },
        }
    }

    pub fn pipeline_layout(&self) -> LayoutDesc {
        let workgroup_rows = if self.is_software { 1 } else { gpu::TILE };
        LayoutDesc {
            binding_count: gpu::BINDING_COUNT,
            uniform_count: if self.has_uniform_tables { gpu::UNIFORM_COUNT } else { 0 },
            specialization: [self.is_software.into(), workgroup_rows],
        }
    }

    /// The variant of a compute shader that suits the device, for a pass whose tables fit uniform buffers.
    pub fn variant_for_small_tables(&self, shader: Shader) -> Shader {
        let variants = if self.has_uniform_tables { shaders::UNIFORM_VARIANTS } else { &[] };
        variants.iter().find(|(ordinary, _)| *ordinary == shader).map_or(shader, |&(_, uniform)| uniform)
    }
}

#[derive(Clone, Copy, Default)]
pub(super) struct DeviceSpeeds {
    pub hardware_area: Option<f32>,
}
