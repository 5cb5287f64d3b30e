//! Builds a pipeline from its description.

use super::{
    addresses,
    buffer::{Buffer, Memory},
    device::Device,
    error::During,
    image::Format,
    instance::DRIVER_LOCK,
    pipeline::{Geometry, GraphicsDesc, Pipeline, PipelineDesc, PipelineLayout, RayTracingDesc, Shader},
    ray_support::ADDRESS_ALIGNMENT,
};
use crate::Result;
use ash::vk;
use std::sync::{Arc, atomic::Ordering::Relaxed};

type Stage = vk::ShaderStageFlags;
/// SPIR-V that takes the place of these shaders' own.
type Recompiled = [(Shader, Vec<u8>)];
type CreateResult = Result<Vec<vk::Pipeline>, (Vec<vk::Pipeline>, vk::Result)>;

impl PipelineLayout {
    /// Compiles a pipeline, which can take seconds on a software driver. Any thread may call this.
    pub fn build(self: &Arc<Self>, desc: PipelineDesc, code: &Recompiled) -> Result<Pipeline> {
        if !self.is_current() {
            // Its set 0 is defined identically, so the same sets can be bound with either.
            return Self::new(&self.device, self.desc)?.build(desc, code);
        }
        match desc {
            PipelineDesc::Compute(shader) => self.build_compute(shader, code),
            PipelineDesc::Graphics(desc) => self.build_graphics(desc, code),
            PipelineDesc::RayTracing(desc) => self.build_ray_tracing(desc, code),
        }
    }

    fn flags(&self) -> vk::PipelineCreateFlags {
        if self.desc.captures_statistics && self.device.adapter.has_pipeline_statistics {
            vk::PipelineCreateFlags::CAPTURE_STATISTICS_KHR
        } else {
            vk::PipelineCreateFlags::empty()
        }
    }

    fn build_compute(self: &Arc<Self>, shader: Shader, code: &Recompiled) -> Result<Pipeline> {
        let mut words = spirv_of(&self.device, shader, code);
        if self.device.adapter.uses_addresses {
            words = addresses::lower(&words, self.desc.address_binding(), self.desc.binding_count)?;
        }
        let module = Module::of(&self.device, shader.name, &words)?;
        let entries = [0, 1, 2, 3].map(|constant_id| vk::SpecializationMapEntry {
            constant_id,
            offset: constant_id * 4,
            size: 4,
        });
        let values = [&self.desc.specialization[..], &[shader.mode]].concat();
        let constants = vk::SpecializationInfo::default().map_entries(&entries).data(bytemuck::cast_slice(&values));
        let stage = module.stage(Stage::COMPUTE).specialization_info(&constants);
        let mut info = vk::ComputePipelineCreateInfo::default().flags(self.flags()).stage(stage).layout(self.raw);
        let disabled = vk::PipelineRobustnessBufferBehaviorEXT::DISABLED;
        let mut unchecked =
            vk::PipelineRobustnessCreateInfoEXT::default().storage_buffers(disabled).uniform_buffers(disabled);
        if self.device.adapter.skips_bounds_checks {
            info = info.push_next(&mut unchecked);
        }
        // SAFETY: the module and the layout are alive, and the shaders are written against this layout.
        let built = unsafe { self.device.raw.create_compute_pipelines(self.device.pipeline_cache(), &[info], None) };
        self.finish(&PipelineDesc::Compute(shader).name(), built, vk::PipelineBindPoint::COMPUTE)
    }

    fn build_graphics(self: &Arc<Self>, desc: GraphicsDesc, code: &Recompiled) -> Result<Pipeline> {
        let (first_shader, first_stage) = match desc.geometry {
            Geometry::Vertex(shader) => (shader, Stage::VERTEX),
            Geometry::Mesh(shader) => (shader, Stage::MESH_EXT),
        };
        let geometry = Module::new(&self.device, first_shader, code)?;
        let fragment = desc.fragment.map(|shader| Module::new(&self.device, shader, code)).transpose()?;
        let mut stages = vec![geometry.stage(first_stage)];
        stages.extend(fragment.as_ref().map(|module| module.stage(Stage::FRAGMENT)));

        let color_format = desc.color.map(|color| color.format.0);
        let depth_format = if desc.has_depth { Format::DEPTH32_FLOAT.0 } else { vk::Format::UNDEFINED };
        let mut formats = vk::PipelineRenderingCreateInfo::default()
            .color_attachment_formats(color_format.as_slice())
            .depth_attachment_format(depth_format);
        let depth = vk::PipelineDepthStencilStateCreateInfo::default()
            .depth_test_enable(desc.has_depth)
            .depth_write_enable(desc.has_depth)
            .depth_compare_op(vk::CompareOp::GREATER_OR_EQUAL);
        let blend = desc.color.map(|color| {
            vk::PipelineColorBlendAttachmentState::default()
                .color_write_mask(vk::ColorComponentFlags::RGBA)
                .blend_enable(color.blends)
                .src_color_blend_factor(vk::BlendFactor::ONE)
                .src_alpha_blend_factor(vk::BlendFactor::ONE)
                .dst_color_blend_factor(vk::BlendFactor::ONE_MINUS_SRC_ALPHA)
                .dst_alpha_blend_factor(vk::BlendFactor::ONE_MINUS_SRC_ALPHA)
        });
        let blending = vk::PipelineColorBlendStateCreateInfo::default().attachments(blend.as_slice());
        let vertices = vk::PipelineVertexInputStateCreateInfo::default();
        let assembly =
            vk::PipelineInputAssemblyStateCreateInfo::default().topology(vk::PrimitiveTopology::TRIANGLE_LIST);
        let viewport = vk::PipelineViewportStateCreateInfo::default().viewport_count(1).scissor_count(1);
        let raster = vk::PipelineRasterizationStateCreateInfo::default().line_width(1.0);
        let samples =
            vk::PipelineMultisampleStateCreateInfo::default().rasterization_samples(vk::SampleCountFlags::TYPE_1);
        let dynamic = vk::PipelineDynamicStateCreateInfo::default()
            .dynamic_states(&[vk::DynamicState::VIEWPORT, vk::DynamicState::SCISSOR]);
        let info = vk::GraphicsPipelineCreateInfo::default()
            .flags(self.flags())
            .stages(&stages)
            .vertex_input_state(&vertices)
            .input_assembly_state(&assembly)
            .viewport_state(&viewport)
            .rasterization_state(&raster)
            .multisample_state(&samples)
            .depth_stencil_state(&depth)
            .color_blend_state(&blending)
            .dynamic_state(&dynamic)
            .layout(self.raw)
            .push_next(&mut formats);
        // SAFETY: the modules and the layout are alive, and `info` borrows only locals.
        let built = unsafe { self.device.raw.create_graphics_pipelines(self.device.pipeline_cache(), &[info], None) };
        let name = PipelineDesc::Graphics(desc).name();
        let mut pipeline = self.finish(&name, built, vk::PipelineBindPoint::GRAPHICS)?;
        pipeline.has_mesh_shader = first_stage == Stage::MESH_EXT;
        Ok(pipeline)
    }

    fn build_ray_tracing(self: &Arc<Self>, desc: RayTracingDesc, code: &Recompiled) -> Result<Pipeline> {
        let device = &self.device;
        let rays = device.rays();
        let name = desc.generation.name;
        let generation = Module::new(device, desc.generation, code)?;
        let miss = Module::new(device, desc.miss, code)?;
        let closest_hit = Module::new(device, desc.closest_hit, code)?;
        let any_hit = Module::new(device, desc.any_hit, code)?;
        let stages = [
            generation.stage(Stage::RAYGEN_KHR),
            miss.stage(Stage::MISS_KHR),
            closest_hit.stage(Stage::CLOSEST_HIT_KHR),
            any_hit.stage(Stage::ANY_HIT_KHR),
        ];
        let empty = vk::RayTracingShaderGroupCreateInfoKHR::default()
            .general_shader(vk::SHADER_UNUSED_KHR)
            .closest_hit_shader(vk::SHADER_UNUSED_KHR)
            .any_hit_shader(vk::SHADER_UNUSED_KHR)
            .intersection_shader(vk::SHADER_UNUSED_KHR);
        let hit = empty.ty(vk::RayTracingShaderGroupTypeKHR::TRIANGLES_HIT_GROUP);
        let groups = [empty.general_shader(0), empty.general_shader(1), hit.closest_hit_shader(2).any_hit_shader(3)];
        let infos = [vk::RayTracingPipelineCreateInfoKHR::default()
            .flags(self.flags())
            .stages(&stages)
            .groups(&groups)
            .layout(self.raw)
            .max_pipeline_ray_recursion_depth(1)];
        let not_deferred = vk::DeferredOperationKHR::null();
        let guard = DRIVER_LOCK.read();
        // SAFETY: the modules and the layout are alive, and the shaders are written against this layout.
        let built =
            unsafe { rays.pipelines.create_ray_tracing_pipelines(not_deferred, device.pipeline_cache(), &infos, None) };
        drop(guard);
        let mut pipeline = self.finish(name, built, vk::PipelineBindPoint::RAY_TRACING_KHR)?;
        // Such a pipeline is never launched, and RADV has no memory to give when it compiles without a card.
        if self.desc.captures_statistics {
            return Ok(pipeline);
        }

        let size = rays.limits.handle_bytes as usize;
        // SAFETY: the pipeline has three groups, and there is room for their handles.
        let handles = unsafe { rays.pipelines.get_ray_tracing_shader_group_handles(pipeline.raw, 0, 3, 3 * size) };
        let mut table = Buffer::new(device, name, 3 * ADDRESS_ALIGNMENT, Memory::ShaderTable)?;
        let records = table.bytes_mut().chunks_mut(ADDRESS_ALIGNMENT as usize);
        records.zip(handles.during(name)?.chunks(size)).for_each(|(to, from)| to[..size].copy_from_slice(from));
        pipeline.shader_table = Some(table);
        Ok(pipeline)
    }

    fn finish(
        self: &Arc<Self>,
        name: &str,
        built: CreateResult,
        bind_point: vk::PipelineBindPoint,
    ) -> Result<Pipeline> {
        let raw = built.map_err(|(_, error)| error).during(name)?[0];
        self.device.raw.name(raw, name);
        self.device.counters.pipelines.fetch_add(1, Relaxed);
        Ok(Pipeline {
            device: self.device.clone(),
            raw,
            layout: self.clone(),
            bind_point,
            has_mesh_shader: false,
            shader_table: None,
        })
    }
}

fn spirv_of(device: &Device, shader: Shader, code: &Recompiled) -> Vec<u32> {
    let reloaded = device.reloaded_shaders.lock().get(shader.name).cloned();
    let recompiled = code.iter().find(|(other, _)| *other == shader).map(|(_, spirv)| spirv.as_slice());
    bytemuck::pod_collect_to_vec(recompiled.or(reloaded.as_deref()).unwrap_or(shader.spirv))
}

/// A shader module that lives only while a pipeline is being created.
struct Module<'a> {
    device: &'a Device,
    raw: vk::ShaderModule,
}

impl<'a> Module<'a> {
    fn new(device: &'a Device, shader: Shader, code: &Recompiled) -> Result<Self> {
        Self::of(device, shader.name, &spirv_of(device, shader, code))
    }

    fn of(device: &'a Device, name: &str, words: &[u32]) -> Result<Self> {
        let info = vk::ShaderModuleCreateInfo::default().code(words);
        // SAFETY: the code is SPIR-V that shaderc compiled from our shaders, and uses only features that are enabled.
        // None of them reads or writes outside a buffer, so they are sound by address too, where nothing checks that.
        // A user's code in it declares no resource, and reaches ours only through functions that clamp its indices.
        let raw = unsafe { device.raw.create_shader_module(&info, None) }.during(name)?;
        device.raw.name(raw, name);
        Ok(Self { device, raw })
    }

    fn stage(&self, stage: Stage) -> vk::PipelineShaderStageCreateInfo<'static> {
        vk::PipelineShaderStageCreateInfo::default().stage(stage).module(self.raw).name(c"main")
    }
}

impl Drop for Module<'_> {
    fn drop(&mut self) {
        // SAFETY: a pipeline does not need its modules once it has been made.
        unsafe { self.device.raw.destroy_shader_module(self.raw, None) };
    }
}
