//! The extensions, features and limits of a device that traces rays.

use super::instance::Instance;
use ash::{khr, vk};
use std::ffi::CStr;

pub(super) const EXTENSIONS: [&CStr; 3] =
    [khr::acceleration_structure::NAME, khr::ray_tracing_pipeline::NAME, khr::deferred_host_operations::NAME];

/// The alignment of buffers with a device address. No device needs more for scratch memory or shader binding tables.
pub(super) const ADDRESS_ALIGNMENT: u64 = 256;

#[derive(Default)]
pub(super) struct RayFeatures {
    pub structures: vk::PhysicalDeviceAccelerationStructureFeaturesKHR<'static>,
    pub pipelines: vk::PhysicalDeviceRayTracingPipelineFeaturesKHR<'static>,
}

impl RayFeatures {
    /// The required features, listed once for both checking and enabling them. Buffer device address is needed too.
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

/// The function tables and limits of the ray-tracing extensions.
pub(super) struct RayTracing {
    pub structures: khr::acceleration_structure::Device,
    pub pipelines: khr::ray_tracing_pipeline::Device,
    pub limits: RayLimits,
}

impl RayTracing {
    /// `device` must have been created with [`EXTENSIONS`].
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
