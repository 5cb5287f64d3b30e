//! The library's only Vulkan calls and its only `unsafe`.
//!
//! Three rules make the calls in this module sound, and the `SAFETY` comments lean on them:
//!
//! - **Ownership.** Every object holds its [`Device`], which holds its instance, so parents outlive children.
//! - **Retirement.** Dropping an object puts it on the retire queue, which destroys it only after every
//!   submission that could have used it has completed. So anything recorded stays alive while it runs.
//! - **Order.** There is one queue and one [`Recorder`] at a time, and a full barrier precedes each pass.
//!   Images stay in the general layout, except those of swapchains.

#![allow(unsafe_code)]

mod adapter;
mod buffer;
mod cache_file;
mod capture;
mod descriptors;
mod device;
mod image;
mod instance;
mod pipeline;
mod pipeline_cache;
mod queue;
mod rays;
mod recorder;
mod retire;
mod sampler;
mod structure;
mod swapchain;
mod timer;
mod transfer;
mod validation;

pub use adapter::{DeviceInfo, DeviceKind, DeviceSelector, RenderingCapabilities, devices};
pub(crate) use buffer::{Buffer, Memory};
pub(crate) use capture::Capture;
pub(crate) use device::Device;
pub(crate) use image::{Format, Image, ImageUse};
pub(crate) use pipeline::{Attachment, Pipeline, PipelineLayout, Shader};
pub(crate) use queue::{Idle, Queue};
pub(crate) use rays::RayPipeline;
pub(crate) use recorder::{Canvas, Recorder};
pub(crate) use sampler::{SamplerDesc, Samplers};
pub(crate) use structure::{INSTANCE_BYTES, Shapes, Structure};
pub use swapchain::SurfaceFault;
pub(crate) use swapchain::Swapchain;
pub use validation::ValidationLog;

use crate::Error;
use ash::vk;

/// Turns a driver's failure into ours. A trait rather than `From`, which would make `ash` part of the public API.
trait During<T> {
    fn during(self, activity: &str) -> Result<T, Error>;
}

impl<T> During<T> for Result<T, vk::Result> {
    fn during(self, activity: &str) -> Result<T, Error> {
        self.map_err(|result| match result {
            vk::Result::ERROR_OUT_OF_DEVICE_MEMORY | vk::Result::ERROR_OUT_OF_HOST_MEMORY => {
                Error::OutOfMemory(activity.into())
            }
            vk::Result::ERROR_DEVICE_LOST => Error::DeviceLost,
            other => Error::Driver(format!("{other:?} for {activity}")),
        })
    }
}
