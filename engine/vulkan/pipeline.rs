//! Pipelines. All share one layout: the frame's buffers in set 0, the bindless tables, and push constants.

use super::{Device, During, Format, retire::Garbage};
use crate::Result;
use ash::vk;
use std::sync::{Arc, atomic::Ordering::Relaxed};

/// Every device has this many bytes of push constants.
pub(super) const PUSH_BYTES: u32 = 128;

#[derive(Clone, Copy)]
pub(crate) struct Shader {
    pub name: &'static str,
    /// As it was built into the library. The device may hold a newer one.
    pub spirv: &'static [u8],
}

pub(crate) struct PipelineLayout {
    pub(super) device: Arc<Device>,
    pub(super) raw: vk::PipelineLayout,
    pub(super) buffer_set: vk::DescriptorSetLayout,
    pub(super) binding_count: u32,
    /// This many of the first buffers are bound again after the last, as uniform buffers.
    pub(super) uniform_count: u32,
}

impl PipelineLayout {
    pub fn new(device: &Arc<Device>, binding_count: u32, uniform_count: u32) -> Result<Arc<Self>> {
        let binding = vk::DescriptorSetLayoutBinding::default()
            .descriptor_type(vk::DescriptorType::STORAGE_BUFFER)
            .descriptor_count(1)
            .stage_flags(vk::ShaderStageFlags::ALL);
        let uniform = binding.descriptor_type(vk::DescriptorType::UNIFORM_BUFFER);
        let bindings: Vec<_> = (0..binding_count + uniform_count)
            .map(|index| if index < binding_count { binding } else { uniform }.binding(index))
            .collect();
        let info = vk::DescriptorSetLayoutCreateInfo::default().bindings(&bindings);
        // SAFETY: the device is alive, and `info` borrows only locals.
        let buffer_set = unsafe { device.raw.create_descriptor_set_layout(&info, None) }.during("the buffer set")?;
        device.name(buffer_set, "frame buffers");
        let mut layout =
            Self { device: device.clone(), raw: vk::PipelineLayout::null(), buffer_set, binding_count, uniform_count };

        let sets = [&[buffer_set][..], &device.tables.lock().layouts()].concat();
        let push = [vk::PushConstantRange { stage_flags: vk::ShaderStageFlags::ALL, offset: 0, size: PUSH_BYTES }];
        let info = vk::PipelineLayoutCreateInfo::default().set_layouts(&sets).push_constant_ranges(&push);
        // SAFETY: the set layouts are alive, and `info` borrows only locals.
        layout.raw = unsafe { device.raw.create_pipeline_layout(&info, None) }.during("the pipeline layout")?;
        device.name(layout.raw, "every pass");
        Ok(Arc::new(layout))
    }

    pub fn compute(&self, name: &str, shader: Shader) -> Result<Pipeline> {
        let module = Module::new(&self.device, name, shader)?;
        // Shaders may ask whether the device is software, and for the rows of threads in a workgroup that is 8 wide.
        let is_software = self.device.info().capabilities.is_software;
        let values: [u32; 2] = [is_software.into(), if is_software { 1 } else { 8 }];
        let entries =
            [0, 1].map(|constant_id| vk::SpecializationMapEntry { constant_id, offset: constant_id * 4, size: 4 });
        let constants = vk::SpecializationInfo::default().map_entries(&entries).data(bytemuck::cast_slice(&values));
        let stage = module.stage(vk::ShaderStageFlags::COMPUTE).specialization_info(&constants);
        let info = vk::ComputePipelineCreateInfo::default().stage(stage);
        // SAFETY: the module and the layout are alive, and the shaders are written against this layout.
        let made = unsafe {
            self.device.raw.create_compute_pipelines(self.device.pipeline_cache(), &[info.layout(self.raw)], None)
        };
        self.finish(name, made, vk::PipelineBindPoint::COMPUTE)
    }

    /// Draws both faces of triangles whose vertices the shader fetches itself.
    pub fn graphics(&self, name: &str, vertex: Shader, fragment: Shader, attachment: Attachment) -> Result<Pipeline> {
        let modules = [Module::new(&self.device, name, vertex)?, Module::new(&self.device, name, fragment)?];
        let stages = [modules[0].stage(vk::ShaderStageFlags::VERTEX), modules[1].stage(vk::ShaderStageFlags::FRAGMENT)];
        let mut formats = vk::PipelineRenderingCreateInfo::default();
        let mut depth = vk::PipelineDepthStencilStateCreateInfo::default();
        let mut color = None;
        match attachment {
            Attachment::None => {}
            Attachment::Depth => {
                formats = formats.depth_attachment_format(Format::DEPTH32_FLOAT.0);
                depth = depth.depth_test_enable(true).depth_write_enable(true);
                depth = depth.depth_compare_op(vk::CompareOp::GREATER_OR_EQUAL);
            }
            Attachment::Color(format) => color = Some((format.0, false)),
            Attachment::Blended(format) => color = Some((format.0, true)),
        }
        let color_format = color.map(|(format, _)| format);
        let blend = color.map(|(_, blends)| {
            vk::PipelineColorBlendAttachmentState::default()
                .color_write_mask(vk::ColorComponentFlags::RGBA)
                .blend_enable(blends)
                .src_color_blend_factor(vk::BlendFactor::ONE)
                .src_alpha_blend_factor(vk::BlendFactor::ONE)
                .dst_color_blend_factor(vk::BlendFactor::ONE_MINUS_SRC_ALPHA)
                .dst_alpha_blend_factor(vk::BlendFactor::ONE_MINUS_SRC_ALPHA)
        });
        formats = formats.color_attachment_formats(color_format.as_slice());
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
        let made = unsafe { self.device.raw.create_graphics_pipelines(self.device.pipeline_cache(), &[info], None) };
        self.finish(name, made, vk::PipelineBindPoint::GRAPHICS)
    }

    pub(super) fn finish(
        &self,
        name: &str,
        made: Result<Vec<vk::Pipeline>, (Vec<vk::Pipeline>, vk::Result)>,
        bind_point: vk::PipelineBindPoint,
    ) -> Result<Pipeline> {
        let raw = made.map_err(|(_, error)| error).during(name)?[0];
        self.device.name(raw, name);
        self.device.counters.pipelines.fetch_add(1, Relaxed);
        Ok(Pipeline { device: self.device.clone(), raw, bind_point })
    }
}

impl Drop for PipelineLayout {
    fn drop(&mut self) {
        self.device.retire(Garbage::PipelineLayout(self.raw));
        self.device.retire(Garbage::SetLayout(self.buffer_set));
    }
}

/// What a graphics pipeline draws into.
#[derive(Clone, Copy)]
pub(crate) enum Attachment {
    /// Nothing: its fragment shader writes buffers.
    None,
    /// Reversed depth, compared greater-or-equal.
    Depth,
    Color(Format),
    /// Premultiplied colour over what is there.
    Blended(Format),
}

pub(crate) struct Pipeline {
    device: Arc<Device>,
    pub(super) raw: vk::Pipeline,
    pub(super) bind_point: vk::PipelineBindPoint,
}

impl Drop for Pipeline {
    fn drop(&mut self) {
        self.device.retire(Garbage::Pipeline(self.raw));
    }
}

pub(super) struct Module<'a>(&'a Device, vk::ShaderModule);

impl<'a> Module<'a> {
    pub fn new(device: &'a Device, name: &str, shader: Shader) -> Result<Self> {
        let reloaded = device.reloaded_shaders.lock().get(shader.name).cloned();
        let spirv = reloaded.as_deref().unwrap_or(shader.spirv);
        let words: Vec<u32> = bytemuck::pod_collect_to_vec(spirv);
        // SAFETY: the code is SPIR-V that shaderc compiled from our shaders, and uses only features that are enabled.
        let raw = unsafe { device.raw.create_shader_module(&vk::ShaderModuleCreateInfo::default().code(&words), None) };
        Ok(Self(device, raw.inspect(|&raw| device.name(raw, name)).during(name)?))
    }

    pub fn stage(&self, stage: vk::ShaderStageFlags) -> vk::PipelineShaderStageCreateInfo<'static> {
        vk::PipelineShaderStageCreateInfo::default().stage(stage).module(self.1).name(c"main")
    }
}

impl Drop for Module<'_> {
    fn drop(&mut self) {
        // SAFETY: a pipeline does not need its modules once it has been made.
        unsafe { self.0.raw.destroy_shader_module(self.1, None) };
    }
}
