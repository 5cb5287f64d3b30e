//! The library's only Vulkan calls and its only `unsafe`.
//!
//! Three rules make the calls in this module sound, and the `SAFETY` comments lean on them:
//!
//! - **Ownership.** Every object holds its [`Device`], which holds its instance, so parents outlive children.
//! - **Retirement.** Dropping an object puts it on the retire queue, which destroys it only after every
//!   submission that could have used it has completed. So anything recorded stays alive while it runs.
//! - **Order.** There is one queue and one [`Recorder`] at a time, and a full barrier separates any two passes whose
//!   declared accesses conflict. Images stay in the general layout, except those of swapchains.

#![allow(unsafe_code)]

mod acceleration_structure;
mod adapter;
mod addresses;
mod buffer;
mod cache_file;
mod capture;
mod context;
mod descriptors;
mod device;
mod draw;
mod error;
mod executables;
mod external;
mod external_semaphore;
#[cfg(feature = "test-hooks")]
mod faults;
mod hazards;
mod host_image;
mod image;
mod instance;
mod memory;
mod pipeline;
mod pipeline_builder;
mod pipeline_cache;
mod presentation;
mod queue;
mod raw_device;
mod ray_support;
mod recorder;
mod recording;
mod restrictions;
mod retire;
mod sampler;
mod staging;
mod swapchain;
mod timer;
mod transfer;
mod validation;
mod work;

pub(crate) use acceleration_structure::{AccelerationStructure, BuildInput, BuildJob, INSTANCE_BYTES};
pub(crate) use adapter::SimulatedMemory;
pub use adapter::{DeviceInfo, DeviceKind, DeviceSelector, RenderingCapabilities, devices};
pub(crate) use buffer::{Buffer, Memory};
pub(crate) use cache_file::CacheFile;
pub(crate) use capture::Capture;
pub(crate) use device::Device;
pub(crate) use draw::{Draw, Framebuffer};
pub use executables::PipelineStatistics;
pub(crate) use external::ExternalBuffer;
pub(crate) use external_semaphore::ExternalSemaphore;
#[cfg(feature = "test-hooks")]
pub use faults::SurfaceFault;
pub(crate) use hazards::{Access, ResourceName};
pub(crate) use host_image::HostImage;
pub(crate) use image::{Format, Image, ImageInfo, ImageUse};
pub(crate) use pipeline::{
    ColorOutput, Geometry, GraphicsDesc, LayoutDesc, PUSH_BYTES, Pipeline, PipelineDesc, PipelineLayout,
    RayTracingDesc, Shader,
};
pub(crate) use presentation::{Window, presenting_devices};
pub(crate) use queue::{Idle, Queue};
pub(crate) use recorder::{Indirect, Program, Recorder};
pub(crate) use recording::Recording;
pub(crate) use restrictions::Restrictions;
pub(crate) use sampler::{SamplerDesc, Samplers};
pub(crate) use staging::Staged;
pub(crate) use swapchain::Swapchain;
pub use validation::ValidationLog;
pub(crate) use work::Work;
