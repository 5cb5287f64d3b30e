//! What the frame graph keeps from one submission to the next.

use super::pool::Pool;
use crate::render::pipelines::Pipelines;
use crate::{
    Result,
    render::{
        allowances::Allowances,
        device_profile::{DeviceProfile, DeviceSpeeds},
        gpu,
        options::{Rasterizer, RendererOptions},
        test_limits::TestLimits,
    },
    vulkan::{Device, PipelineLayout, SamplerDesc, Samplers},
};
use std::{any::Any, sync::Arc};

/// The choices that follow from the device. They change only between frames, or when memory runs out.
#[derive(Clone)]
pub(in crate::render) struct RenderConfig {
    pub device: Arc<Device>,
    pub profile: DeviceProfile,
    pub speeds: DeviceSpeeds,
    pub allowances: Allowances,
    pub rasterizer: Rasterizer,
    /// The defaults limit nothing. Tests lower them, to reach the code for what does not fit.
    pub limits: TestLimits,
}

impl RenderConfig {
    /// Whether the device's speeds are measured. A software driver is known to rasterise faster in compute shaders and
    /// to be too slow for rays, and measuring it would take seconds.
    pub fn is_calibrated(&self) -> bool {
        self.limits.calibrates.unwrap_or(!self.device.info().capabilities.is_software)
    }

    pub fn max_buffer_bytes(&self) -> u64 {
        self.device.info().capabilities.max_buffer_bytes
    }
}

pub(in crate::render) struct GraphState {
    pub config: RenderConfig,
    pub pipelines: Arc<Pipelines>,
    pub pool: Pool,
    /// At most one value of each type.
    pass_states: Vec<Box<dyn Any + Send>>,
    samplers: Arc<Samplers>,
}

impl GraphState {
    /// The device must have no sampler yet, because the shaders know the first two by their indices.
    pub fn new(device: &Arc<Device>, options: &RendererOptions) -> Result<Self> {
        let mut samplers = Samplers::new(device);
        let clamp = samplers.index(SamplerDesc::trilinear([false, false]))?;
        let panorama = samplers.index(SamplerDesc::trilinear([true, false]))?;
        assert_eq!([clamp, panorama], [gpu::CLAMP_SAMPLER, gpu::PANORAMA_SAMPLER]);
        let profile = DeviceProfile::of(device, &options.limits());
        Ok(Self {
            config: RenderConfig {
                device: device.clone(),
                profile,
                speeds: DeviceSpeeds::default(),
                allowances: Allowances::of(device.memory_budget().available),
                rasterizer: options.rasterizer,
                limits: options.limits(),
            },
            pipelines: Pipelines::new(PipelineLayout::new(device, profile.pipeline_layout())?),
            pool: Pool::default(),
            pass_states: Vec::new(),
            samplers: Arc::new(samplers),
        })
    }

    /// A state with the same device and pipelines, and nothing in its pool.
    pub fn sibling(&self) -> Self {
        Self {
            config: self.config.clone(),
            pipelines: self.pipelines.clone(),
            pool: Pool::default(),
            pass_states: Vec::new(),
            samplers: self.samplers.clone(),
        }
    }

    /// What a pass keeps for all views together, found by its type. What it keeps for one view is that view's history.
    pub fn pass_state<T: Any + Send + Default>(&mut self) -> &mut T {
        if !self.pass_states.iter().any(|state| state.is::<T>()) {
            self.pass_states.push(Box::new(T::default()));
        }
        self.pass_states.iter_mut().find_map(|state| state.downcast_mut()).expect("it was just added")
    }
}
