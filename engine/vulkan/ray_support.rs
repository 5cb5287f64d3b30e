//! The extensions, features and limits of a device that traces rays.

use super::instance::Instance;
use ash::{khr, vk};
use std::ffi::CStr;

pub(super) const EXTENSIONS: [&CStr; 3] =
    [khr::acceleration_structure::NAME, khr::ray_tracing_pipeline::NAME, khr::deferred_host_operations::NAME];

/// Ray-traced buffers start at a multiple of this, which no device's scratch memory or shader tables exceed.
pub(super) const ADDRESS_ALIGNMENT: u64 = 256;

#[derive(Default)]
pub(super) struct RayFeatures {
    pub structures: vk::PhysicalDeviceAccelerationStructureFeaturesKHR<'static>,
    pub pipelines: vk::PhysicalDeviceRayTracingPipelineFeaturesKHR<'static>,
}

impl RayFeatures {
    /// Listed once for both checking and enabling them. Buffer device address is needed too.
    pub fn required(&mut self) -> [&mut vk::Bool32; 3] {
        [
            &mut self.structures.acceleration_structure,
            &mut self.pipelines.ray_tracing_pipeline,
            &mut self.pipelines.ray_tracing_pipeline_trace_rays_indirect,
        ]
    }
}

pub(super) struct RayLimits {
    pub max_triangles: u64,
    pub max_instances: u64,
    pub handle_bytes: u64,
}

pub(super) struct Rays {
    pub structures: khr::acceleration_structure::Device,
    pub pipelines: khr::ray_tracing_pipeline::Device,
    pub limits: RayLimits,
}

impl Rays {
    /// For a device that was made with the extensions.
    pub fn new(instance: &Instance, adapter: vk::PhysicalDevice, device: &ash::Device) -> Self {
        let mut structures = vk::PhysicalDeviceAccelerationStructurePropertiesKHR::default();
        let mut pipelines = vk::PhysicalDeviceRayTracingPipelinePropertiesKHR::default();
        let mut all = vk::PhysicalDeviceProperties2::default().push_next(&mut structures).push_next(&mut pipelines);
        // SAFETY: the adapter has the extensions that define these structures.
        unsafe { instance.raw.get_physical_device_properties2(adapter, &mut all) };
        Self {
            structures: khr::acceleration_structure::Device::new(&instance.raw, device),
            pipelines: khr::ray_tracing_pipeline::Device::new(&instance.raw, device),
            limits: RayLimits {
                max_triangles: structures.max_primitive_count,
                max_instances: structures.max_instance_count,
                handle_bytes: pipelines.shader_group_handle_size.into(),
            },
        }
    }
}
