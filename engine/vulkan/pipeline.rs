//! Pipelines, the values that describe them, and the layout that they all have: the frame's buffers in set 0, the
//! bindless tables in sets 1 to 4, and push constants.

use super::{buffer::Buffer, device::Device, error::During, image::Format, retire::Garbage};
use crate::Result;
use ash::vk;
use std::{
    hash::{Hash, Hasher},
    sync::Arc,
};

/// The push constant size that Vulkan guarantees on every device.
pub(crate) const PUSH_BYTES: usize = 128;

/// A compiled shader. Shaders are compared and hashed by name and mode only.
#[derive(Clone, Copy)]
pub(crate) struct Shader {
    pub name: &'static str,
    /// The SPIR-V embedded at build time. `Device::reloaded_shaders` can override it.
    pub spirv: &'static [u8],
    /// A compute shader's last specialization constant, `MODE`, by which one SPIR-V module gives several pipelines.
    pub mode: u32,
}

impl Shader {
    pub const fn new(name: &'static str, spirv: &'static [u8]) -> Self {
        Self { name, spirv, mode: 0 }
    }

    pub fn in_mode(self, mode: u32) -> Self {
        Self { mode, ..self }
    }
}

impl PartialEq for Shader {
    fn eq(&self, other: &Self) -> bool {
        (self.name, self.mode) == (other.name, other.mode)
    }
}

impl Eq for Shader {}

impl Hash for Shader {
    fn hash<H: Hasher>(&self, state: &mut H) {
        (self.name, self.mode).hash(state);
    }
}

/// Everything needed to build a pipeline.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum PipelineDesc {
    Compute(Shader),
    Graphics(GraphicsDesc),
    RayTracing(RayTracingDesc),
}

impl PipelineDesc {
    pub fn shaders(&self) -> Vec<Shader> {
        match *self {
            Self::Compute(shader) => vec![shader],
            Self::Graphics(GraphicsDesc {
                geometry: Geometry::Vertex(first) | Geometry::Mesh(first),
                fragment,
                ..
            }) => [first].into_iter().chain(fragment).collect(),
            Self::RayTracing(desc) => vec![desc.generation, desc.miss, desc.closest_hit, desc.any_hit],
        }
    }

    /// Such as `OVERLAY_VERT and OVERLAY_FRAG`.
    pub fn name(&self) -> String {
        match *self {
            Self::Compute(Shader { name, mode: mode @ 1.., .. }) => format!("{name}_MODE_{mode}"),
            Self::Compute(shader) | Self::RayTracing(RayTracingDesc { generation: shader, .. }) => shader.name.into(),
            Self::Graphics(GraphicsDesc {
                geometry: Geometry::Vertex(first) | Geometry::Mesh(first),
                fragment,
                ..
            }) => fragment.map_or(first.name.into(), |fragment| format!("{} and {}", first.name, fragment.name)),
        }
    }
}

/// A triangle pipeline with vertex pulling (no vertex input state) and no face culling.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct GraphicsDesc {
    pub geometry: Geometry,
    /// `None` draws depth only.
    pub fragment: Option<Shader>,
    pub color: Option<ColorOutput>,
    /// Whether it has a `D32_SFLOAT` attachment. Depth is reversed-Z, so the test is greater-or-equal.
    pub has_depth: bool,
}

/// The stage that makes a pipeline's triangles.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Geometry {
    Vertex(Shader),
    Mesh(Shader),
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct ColorOutput {
    pub format: Format,
    /// Whether premultiplied alpha blending is enabled.
    pub blends: bool,
}

/// A ray-generation shader, a miss shader and one hit group.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct RayTracingDesc {
    pub generation: Shader,
    pub miss: Shader,
    pub closest_hit: Shader,
    pub any_hit: Shader,
}

pub(crate) struct Pipeline {
    pub(super) device: Arc<Device>,
    pub(super) raw: vk::Pipeline,
    pub(super) layout: Arc<PipelineLayout>,
    pub(super) bind_point: vk::PipelineBindPoint,
    pub(super) has_mesh_shader: bool,
    /// A ray-tracing pipeline's shader binding table.
    pub(super) shader_table: Option<Buffer>,
}

impl Pipeline {
    /// False once a bindless table has outgrown the layout that it was built with. It cannot reach the newer entries.
    pub fn is_current(&self) -> bool {
        self.layout.is_current()
    }
}

impl Drop for Pipeline {
    fn drop(&mut self) {
        let traces_rays = self.bind_point == vk::PipelineBindPoint::RAY_TRACING_KHR;
        self.device.retire(if traces_rays {
            Garbage::RayTracingPipeline(self.raw)
        } else {
            Garbage::Pipeline(self.raw)
        });
    }
}

/// The parameters of the pipeline layout, and of every compute pipeline that uses it.
#[derive(Clone, Copy)]
pub(crate) struct LayoutDesc {
    /// The number of storage buffer bindings in set 0.
    pub binding_count: u32,
    /// How many of the first storage buffers are also bound as uniform buffers, at the bindings after the last one.
    pub uniform_count: u32,
    /// The values of the specialization constants by their ids.
    pub specialization: [u32; 3],
    /// Whether the driver keeps its compiler's figures, where it can; see `executables.rs`.
    pub captures_statistics: bool,
}

impl LayoutDesc {
    /// The binding of the uniform buffer that holds the others' addresses, on a device that uses them.
    pub(super) fn address_binding(&self) -> u32 {
        self.binding_count + self.uniform_count
    }
}

pub(crate) struct PipelineLayout {
    pub(super) device: Arc<Device>,
    pub(super) raw: vk::PipelineLayout,
    pub(super) buffer_set: vk::DescriptorSetLayout,
    pub(super) tables: [vk::DescriptorSetLayout; 4],
    pub(super) desc: LayoutDesc,
}

impl PipelineLayout {
    pub fn new(device: &Arc<Device>, desc: LayoutDesc) -> Result<Arc<Self>> {
        let storage = vk::DescriptorSetLayoutBinding::default()
            .descriptor_type(vk::DescriptorType::STORAGE_BUFFER)
            .descriptor_count(1)
            .stage_flags(vk::ShaderStageFlags::ALL);
        let uniform = storage.descriptor_type(vk::DescriptorType::UNIFORM_BUFFER);
        let bindings: Vec<_> = (0..desc.address_binding() + u32::from(device.adapter.uses_addresses))
            .map(|index| if index < desc.binding_count { storage } else { uniform }.binding(index))
            .collect();
        let info = vk::DescriptorSetLayoutCreateInfo::default().bindings(&bindings);
        // SAFETY: the device is alive, and `info` borrows only locals.
        let buffer_set = unsafe { device.raw.create_descriptor_set_layout(&info, None) }.during("the buffer set")?;
        device.raw.name(buffer_set, "frame buffers");
        let tables = device.tables.lock().layouts();
        let mut layout = Self { device: device.clone(), raw: vk::PipelineLayout::null(), buffer_set, tables, desc };

        let sets = [&[buffer_set][..], &tables].concat();
        let push = [vk::PushConstantRange::default().stage_flags(vk::ShaderStageFlags::ALL).size(PUSH_BYTES as u32)];
        let info = vk::PipelineLayoutCreateInfo::default().set_layouts(&sets).push_constant_ranges(&push);
        // SAFETY: the set layouts are alive, and `info` borrows only locals.
        layout.raw = unsafe { device.raw.create_pipeline_layout(&info, None) }.during("the pipeline layout")?;
        device.raw.name(layout.raw, "every pass");
        Ok(Arc::new(layout))
    }

    pub(super) fn is_current(&self) -> bool {
        !self.device.adapter.allocates_whole_layouts || self.tables == self.device.tables.lock().layouts()
    }
}

impl Drop for PipelineLayout {
    fn drop(&mut self) {
        self.device.retire(Garbage::PipelineLayout(self.raw));
        self.device.retire(Garbage::SetLayout(self.buffer_set));
    }
}
