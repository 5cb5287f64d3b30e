//! All that the renderer does differently on different kinds of device. Passes read these fields, and never ask which
//! device they run on. shaders/include/software.glsl is the shaders' half, and says why shaders are structured
//! differently for a software driver.

use super::{gpu, shaders, test_limits::TestLimits};
use crate::vulkan::{Device, LayoutDesc, Shader};
use serde::{Deserialize, Serialize};

const _: () = {
    let bytes = gpu::UNIFORM_BYTES as usize;
    let views = gpu::UNIFORM_VIEWS as usize;
    let lights = gpu::UNIFORM_LIGHTS as usize;
    assert!(size_of::<gpu::View>() * views <= bytes && size_of::<gpu::RasterView>() * views <= bytes);
    assert!(size_of::<gpu::ViewLights>() * views <= bytes);
    assert!(size_of::<gpu::Sun>() * lights <= bytes && size_of::<gpu::LocalLight>() * lights <= bytes);
    assert!(gpu::UNIFORM_DFG_TEXELS == gpu::DFG_SIZE.pow(2));
};

const OMITS_EFFECTS: u32 = gpu::OMITS_OCCLUSION | gpu::OMITS_ATMOSPHERE | gpu::OMITS_ABSORBERS;
/// On a GPU, less code takes fewer registers, which leaves room for more threads.
const LEAN_FOR_REGISTERS: &[u32] =
    &[OMITS_EFFECTS | gpu::OMITS_SHADOW_MAPS, OMITS_EFFECTS | gpu::OMITS_LOCAL_LIGHTS, OMITS_EFFECTS];
/// This serves a model that is lit by a studio or a panorama, and a software driver compiles it much sooner.
const LEAN_FOR_COMPILING: &[u32] = &[gpu::OMITS_LOCAL_LIGHTS | gpu::OMITS_ATMOSPHERE | gpu::OMITS_ABSORBERS];

#[derive(Clone, Copy)]
pub(super) struct DeviceProfile {
    is_software: bool,
    /// Whether the small tables of set 0 are bound as uniform buffers too.
    has_uniform_tables: bool,
    /// Whether a pass over pixels is one dispatch for each view, instead of one for all.
    pub has_dispatch_per_view: bool,
    /// Whether shading is dispatched over its tiles twice, so that cores can take over each other's.
    pub offers_tiles_twice: bool,
    /// How many tiles a workgroup of `Pass::dispatch_pixel_runs` walks through.
    pub run_tiles: u32,
    /// What shading's other pipelines leave out, as sets of `gpu::OMITS_*`, with the leanest first.
    pub lean_shading: &'static [u32],
    /// Whether the path tracer has a pipeline for each kind of bounce. A software driver takes too long to compile them.
    pub has_scatter_modes: bool,
    /// Whether the passes over pixels may leave out the background around a scene; see `passes/crop.rs`.
    pub crops_subframes: bool,
    /// Whether a frame of many samples may search for ambient occlusion in only half of the pixels of each.
    pub checkers_occlusion: bool,
    /// Whether pipelines are built ahead of their use even in a renderer whose views are fixed. A GPU's driver takes a long
    /// time for each, so that saves time if there are cores to spare. Lavapipe does most of its work at the first dispatch.
    pub gains_from_preloading: bool,
    /// Whether meshlet culling lists spans of triangles for triangle setup.
    pub lists_spans: bool,
    /// Lavapipe takes a timestamp only at the next barrier, so each timed pass needs one.
    pub timestamps_need_barrier: bool,
    /// The most cameras and shadow maps in a batch, unless one view alone has more.
    pub max_raster_views: u64,
    /// The thread that sets a triangle up also rasterises it, if its bounding box has up to this many pixels.
    pub inline_raster_area: i32,
    /// A GPU's own clear may go through the graphics pipeline, which on a compute accelerator is ten times slower.
    pub clears_in_compute: bool,
}

impl DeviceProfile {
    pub fn of(device: &Device, limits: &TestLimits) -> Self {
        let is_software = device.info().capabilities.is_software && !limits.takes_gpu_branches;
        let has_uniform_tables = is_software && device.max_uniform_bytes() >= gpu::UNIFORM_BYTES;
        Self {
            is_software,
            has_uniform_tables,
            has_dispatch_per_view: is_software,
            offers_tiles_twice: is_software,
            run_tiles: if is_software { 1 } else { gpu::MAX_RUN_TILES },
            lean_shading: match (limits.lean_shading, is_software) {
                (false, _) => &[],
                (true, false) => LEAN_FOR_REGISTERS,
                (true, true) => LEAN_FOR_COMPILING,
            },
            has_scatter_modes: !is_software || limits.scatter_modes,
            crops_subframes: is_software,
            checkers_occlusion: is_software,
            gains_from_preloading: !device.info().capabilities.is_software,
            lists_spans: !is_software,
            timestamps_need_barrier: device.info().capabilities.is_software,
            max_raster_views: if has_uniform_tables { gpu::UNIFORM_VIEWS.into() } else { u16::MAX.into() },
            inline_raster_area: if is_software { 1024 } else { 128 },
            clears_in_compute: !is_software,
        }
    }

    pub fn pipeline_layout(&self) -> LayoutDesc {
        let workgroup_rows = if self.is_software { 1 } else { gpu::TILE };
        LayoutDesc {
            binding_count: gpu::BINDING_COUNT,
            uniform_count: if self.has_uniform_tables { gpu::UNIFORM_COUNT } else { 0 },
            specialization: [self.is_software.into(), workgroup_rows, self.run_tiles],
            captures_statistics: false,
        }
    }

    /// The variant of a compute shader that suits the device, for a pass whose tables fit uniform buffers.
    pub fn variant_for_small_tables(&self, shader: Shader) -> Shader {
        let variants = if self.has_uniform_tables { shaders::UNIFORM_VARIANTS } else { &[] };
        let pair = variants.iter().find(|(ordinary, _)| ordinary.name == shader.name);
        pair.map_or(shader, |(_, uniform)| uniform.in_mode(shader.mode))
    }
}

/// What `calibration/` has measured so far.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct DeviceSpeeds {
    /// The pixels for each triangle from which the hardware rasteriser is the faster one. It is `gpu::NO_HARDWARE` if the
    /// compute rasteriser always is.
    pub hardware_area: Option<f32>,
    pub has_slow_rays: Option<bool>,
}
