//! The renderer's performance counters and memory use.

use serde::Serialize;
use std::collections::BTreeMap;

/// Counters since the device was opened, and current resource use. Subtract two readings of a counter to measure an
/// interval.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Statistics {
    /// Frames begun.
    pub frames: u64,
    /// Queue submissions: one for each target in each frame, and more where that would keep the GPU busy for long.
    pub submissions: u64,
    /// Compute dispatches, draws and launches of rays.
    pub dispatches: u64,
    /// Meshes copied to the GPU.
    pub mesh_uploads: u64,
    /// Textures copied to the GPU.
    pub texture_uploads: u64,
    /// Bytes of objects' transforms and bounds copied to the GPU.
    pub object_upload_bytes: u64,
    /// Acceleration structures built, counting both BLASes and TLASes.
    pub structure_builds: u64,
    /// Acceleration structures refitted to what has moved, which only realtime frames do.
    pub structure_refits: u64,
    /// Texels of shadow maps that were cleared and drawn. Those that were still cached do not count.
    pub shadow_texels: u64,
    /// Pipelines built.
    pub pipelines: u64,
    /// Swapchain images acquired.
    pub acquires: u64,
    /// Swapchain images presented.
    pub presents: u64,
    /// Waits for the queue to go idle: one for each frame boundary that rebuilt swapchains. Closing a destroyed
    /// target's swapchain needs one too, in [`Renderer::finish`] or on a device without present fences.
    pub queue_waits: u64,
    /// Times that the CPU waited because it was two frames ahead, or in [`Renderer::finish`].
    pub pacing_waits: u64,
    /// The seconds spent in those waits.
    pub pacing_seconds: f64,
    /// Times that [`Ticket::wait`](crate::Ticket::wait) had to wait.
    pub readback_waits: u64,
    /// Times that a triangle list overflowed, so that the remaining triangles were drawn by a slower fallback.
    pub list_overflows: u64,
    /// Assets that are currently being prepared in the background or waiting for a BLAS build, and the pipelines that a
    /// window is waiting for. Draw again while it is above 0.
    pub pending_assets: u64,
    /// Objects that are not drawn now, because their transforms are not finite or have a scale of zero. The first in a
    /// scene is named in a warning through `tracing`.
    pub degenerate_objects: u64,
    /// Poses given to a [`Batch`](crate::Batch) that were not finite, each of which hid its body in one step of one world.
    /// A step is counted once it is known to have completed.
    pub non_finite_poses: u64,
    /// Buffers and images in the device's memory now.
    pub live_resources: u64,
    /// Vulkan objects that are currently waiting to be destroyed once the GPU has finished with them.
    pub retiring_resources: u64,
    /// The bytes of the live resources.
    pub gpu_bytes: u64,
    /// Bytes of the host's memory held now for uploads and readbacks.
    pub staging_bytes: u64,
    /// The seconds spent measuring the device's speeds. It stays 0 once they are in the pipeline cache's folder.
    pub calibration_seconds: f64,
    /// The pixels for each triangle from which [`Rasterizer::Auto`](crate::Rasterizer::Auto) uses the hardware rasteriser
    /// in realtime frames. It is `None` until that is measured, and where compute shaders are always faster.
    pub hardware_raster_from: Option<f32>,
    /// The GPU time of each pass in seconds, summed over the submissions known to have completed. [`Renderer::finish`]
    /// brings it up to date.
    pub gpu_pass_seconds: BTreeMap<&'static str, f64>,
}
