//! What a device needs to trace rays, its ray-tracing pipeline, and the launches of that.

use super::{
    Buffer, Device, During, Memory, Pipeline, PipelineLayout, Recorder, Shader,
    instance::{Instance, LIFE_CYCLE},
    pipeline::Module,
};
use crate::Result;
use ash::{khr, vk};
use bytemuck::Pod;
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
    pub most_triangles: u64,
    pub most_instances: u64,
    handle_bytes: u64,
}

pub(super) struct Rays {
    pub structures: khr::acceleration_structure::Device,
    pipelines: khr::ray_tracing_pipeline::Device,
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
                most_triangles: structures.max_primitive_count,
                most_instances: structures.max_instance_count,
                handle_bytes: pipelines.shader_group_handle_size.into(),
            },
        }
    }
}

impl Device {
    pub(super) fn rays(&self) -> &Rays {
        self.rays.as_ref().expect("rays are traced only where the capabilities say that they can be")
    }
}

/// One shader to generate rays, one for a miss, and one hit group.
pub(crate) struct RayPipeline {
    pipeline: Pipeline,
    /// The three groups' handles, [`ADDRESS_ALIGNMENT`] apart.
    table: Buffer,
}

impl PipelineLayout {
    /// `shaders` are for ray generation, a miss, the closest hit and any hit.
    pub fn rays(&self, name: &str, shaders: [Shader; 4]) -> Result<RayPipeline> {
        type Stage = vk::ShaderStageFlags;
        let (device, rays) = (&self.device, self.device.rays());
        let modules = shaders.iter().map(|&shader| Module::new(device, name, shader)).collect::<Result<Vec<_>>>()?;
        let kinds = [Stage::RAYGEN_KHR, Stage::MISS_KHR, Stage::CLOSEST_HIT_KHR, Stage::ANY_HIT_KHR];
        let stages: Vec<_> = modules.iter().zip(kinds).map(|(module, kind)| module.stage(kind)).collect();
        let empty = vk::RayTracingShaderGroupCreateInfoKHR::default()
            .general_shader(vk::SHADER_UNUSED_KHR)
            .closest_hit_shader(vk::SHADER_UNUSED_KHR)
            .any_hit_shader(vk::SHADER_UNUSED_KHR)
            .intersection_shader(vk::SHADER_UNUSED_KHR);
        let hit = empty.ty(vk::RayTracingShaderGroupTypeKHR::TRIANGLES_HIT_GROUP);
        let groups = [empty.general_shader(0), empty.general_shader(1), hit.closest_hit_shader(2).any_hit_shader(3)];
        let info = vk::RayTracingPipelineCreateInfoKHR::default().stages(&stages).groups(&groups).layout(self.raw);
        let (infos, now) = ([info.max_pipeline_ray_recursion_depth(1)], vk::DeferredOperationKHR::null());
        let in_turn = LIFE_CYCLE.read();
        // SAFETY: the modules and the layout are alive, and the shaders are written against this layout.
        let made = unsafe { rays.pipelines.create_ray_tracing_pipelines(now, device.pipeline_cache(), &infos, None) };
        drop(in_turn);
        let pipeline = self.finish(name, made, vk::PipelineBindPoint::RAY_TRACING_KHR)?;

        let size = rays.limits.handle_bytes as usize;
        // SAFETY: the pipeline has three groups, and there is room for their handles.
        let handles = unsafe { rays.pipelines.get_ray_tracing_shader_group_handles(pipeline.raw, 0, 3, 3 * size) };
        let mut table = Buffer::new(device, name, 3 * ADDRESS_ALIGNMENT, Memory::ShaderTable)?;
        let records = table.bytes_mut().chunks_mut(ADDRESS_ALIGNMENT as usize);
        records.zip(handles.during(name)?.chunks(size)).for_each(|(to, from)| to[..size].copy_from_slice(from));
        Ok(RayPipeline { pipeline, table })
    }
}

impl Recorder {
    /// Generates as many rays as the three words at `offset` say, which must be no more than 2^30.
    pub fn trace(&mut self, rays: &RayPipeline, constants: &impl Pod, arguments: &Buffer, offset: u64) {
        self.bind(&rays.pipeline, constants);
        let functions = self.device().rays();
        let size = functions.limits.handle_bytes;
        let [generation, miss, hit] = [0, 1, 2].map(|group| vk::StridedDeviceAddressRegionKHR {
            device_address: rays.table.address() + group * ADDRESS_ALIGNMENT,
            stride: size,
            size,
        });
        let (none, sizes) = (vk::StridedDeviceAddressRegionKHR::default(), arguments.address() + offset);
        // SAFETY: the pipeline and its sets are bound, and the regions are its own aligned records.
        unsafe {
            functions.pipelines.cmd_trace_rays_indirect(self.context.commands, &generation, &miss, &hit, &none, sizes);
        }
    }
}
