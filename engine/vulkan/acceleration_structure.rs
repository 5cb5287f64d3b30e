//! Bottom-level and top-level acceleration structures (BLAS and TLAS), and the commands that build them.

use super::{
    buffer::{Buffer, Memory},
    device::Device,
    error::During,
    recorder::Recorder,
    retire::Garbage,
    work::Work,
};
use crate::{Error, Result};
use ash::vk;
use std::sync::Arc;

/// The size of one TLAS instance, in bytes.
pub(crate) const INSTANCE_BYTES: u64 = size_of::<vk::AccelerationStructureInstanceKHR>() as u64;
/// The largest `minAccelerationStructureScratchOffsetAlignment` that Vulkan allows, so it suits every device.
const SCRATCH_ALIGNMENT: u64 = 256;

/// The geometry that an acceleration structure is built from.
#[derive(Clone, Copy)]
pub(crate) enum BuildInput<'a> {
    /// An indexed mesh, for a BLAS. `positions` and `indices` are offsets into `buffer`, in 12-byte elements.
    Triangles { buffer: &'a Buffer, positions: u32, vertex_count: u32, indices: u32, count: u32, is_deformed: bool },
    /// An array of `VkAccelerationStructureInstanceKHR`, for a TLAS.
    Instances { buffer: &'a Buffer, first: u32, count: u32 },
}

impl BuildInput<'_> {
    fn count(&self) -> u32 {
        let (Self::Triangles { count, .. } | Self::Instances { count, .. }) = *self;
        count
    }

    fn geometry(&self) -> vk::AccelerationStructureGeometryKHR<'static> {
        let at = |buffer: &Buffer, element: u32| vk::DeviceOrHostAddressConstKHR {
            device_address: buffer.address() + u64::from(element) * 12,
        };
        let geometry = vk::AccelerationStructureGeometryKHR::default();
        match *self {
            Self::Triangles { buffer, positions, vertex_count, indices, .. } => {
                let triangles = vk::AccelerationStructureGeometryTrianglesDataKHR::default()
                    .vertex_format(vk::Format::R32G32B32_SFLOAT)
                    .vertex_data(at(buffer, positions))
                    .vertex_stride(12)
                    .max_vertex(vertex_count.saturating_sub(1))
                    .index_type(vk::IndexType::UINT32)
                    .index_data(at(buffer, indices));
                geometry
                    .geometry_type(vk::GeometryTypeKHR::TRIANGLES)
                    .flags(vk::GeometryFlagsKHR::NO_DUPLICATE_ANY_HIT_INVOCATION)
                    .geometry(vk::AccelerationStructureGeometryDataKHR { triangles })
            }
            Self::Instances { buffer, first, .. } => {
                let data = vk::DeviceOrHostAddressConstKHR {
                    device_address: buffer.address() + u64::from(first) * INSTANCE_BYTES,
                };
                let instances = vk::AccelerationStructureGeometryInstancesDataKHR::default().data(data);
                geometry
                    .geometry_type(vk::GeometryTypeKHR::INSTANCES)
                    .geometry(vk::AccelerationStructureGeometryDataKHR { instances })
            }
        }
    }

    fn build_info<'a>(
        &self,
        geometry: &'a vk::AccelerationStructureGeometryKHR<'a>,
    ) -> vk::AccelerationStructureBuildGeometryInfoKHR<'a> {
        type Flags = vk::BuildAccelerationStructureFlagsKHR;
        let (level, flags) = match self {
            Self::Triangles { is_deformed: true, .. } => {
                (vk::AccelerationStructureTypeKHR::BOTTOM_LEVEL, Flags::PREFER_FAST_TRACE | Flags::ALLOW_UPDATE)
            }
            Self::Triangles { .. } => (vk::AccelerationStructureTypeKHR::BOTTOM_LEVEL, Flags::PREFER_FAST_TRACE),
            Self::Instances { .. } => {
                (vk::AccelerationStructureTypeKHR::TOP_LEVEL, Flags::PREFER_FAST_TRACE | Flags::ALLOW_UPDATE)
            }
        };
        let info = vk::AccelerationStructureBuildGeometryInfoKHR::default().ty(level).flags(flags);
        info.mode(vk::BuildAccelerationStructureModeKHR::BUILD).geometries(std::slice::from_ref(geometry))
    }
}

#[derive(Clone, Copy)]
pub(crate) struct BuildJob<'a> {
    pub structure: &'a AccelerationStructure,
    /// It must have the kind and the primitive count that the structure was sized for.
    pub input: BuildInput<'a>,
    /// Whether the structure keeps its tree, and only its boxes are updated. It must be a TLAS or of a deformed mesh, and have
    /// been built from an input with the same primitives active.
    pub refits: bool,
}

pub(crate) struct AccelerationStructure {
    device: Arc<Device>,
    raw: vk::AccelerationStructureKHR,
    address: u64,
    /// The number of triangles or instances that it was sized for.
    pub count: u32,
    scratch_bytes: u64,
    /// The backing buffer. It joins the retire queue after `raw` does, so it outlives the structure.
    _memory: Buffer,
}

impl AccelerationStructure {
    /// Allocates a structure sized for `input`. It is empty until [`Recorder::build`] builds it.
    pub fn new(device: &Arc<Device>, name: &str, input: BuildInput<'_>) -> Result<Self> {
        let rays = device.rays();
        let count = input.count();
        let (what, limit) = match input {
            BuildInput::Triangles { .. } => ("triangles in a ray-traced mesh", rays.limits.max_triangles),
            // An instance's custom index has 24 bits.
            BuildInput::Instances { .. } => ("ray-traced objects", rays.limits.max_instances.min(1 << 24)),
        };
        Error::check_limit(name, count.into(), what, limit)?;
        let geometry = input.geometry();
        let mut sizes = vk::AccelerationStructureBuildSizesInfoKHR::default();
        let info = input.build_info(&geometry);
        let on_device = vk::AccelerationStructureBuildTypeKHR::DEVICE;
        // SAFETY: ray tracing is enabled, there is a count for the one geometry, and it is within the device's limit.
        unsafe { rays.structures.get_acceleration_structure_build_sizes(on_device, &info, &[count], &mut sizes) };
        let memory = Buffer::new(device, name, sizes.acceleration_structure_size, Memory::AccelerationStructure)?;
        let info = vk::AccelerationStructureCreateInfoKHR::default().buffer(memory.raw).size(memory.size()).ty(info.ty);
        // SAFETY: the buffer is for this structure alone, and of the size that the driver asked for.
        let raw = unsafe { rays.structures.create_acceleration_structure(&info, None) }.during(name)?;
        device.raw.name(raw, name);
        let info = vk::AccelerationStructureDeviceAddressInfoKHR::default().acceleration_structure(raw);
        // SAFETY: the structure was just made, in a buffer that has memory and an address.
        let address = unsafe { rays.structures.get_acceleration_structure_device_address(&info) };
        let scratch_bytes =
            sizes.build_scratch_size.max(sizes.update_scratch_size).max(1).next_multiple_of(SCRATCH_ALIGNMENT);
        Ok(Self { device: device.clone(), raw, address, count, scratch_bytes, _memory: memory })
    }

    /// The device address, as the low and high words that shaders expect.
    pub fn address(&self) -> glam::UVec2 {
        glam::UVec2::new(self.address as u32, (self.address >> 32) as u32)
    }

    pub fn scratch_bytes(&self) -> u64 {
        self.scratch_bytes
    }

    pub fn build_work(&self) -> Work {
        Work::COMMAND + Work::BUILT_PRIMITIVE * self.count.into()
    }
}

impl Drop for AccelerationStructure {
    fn drop(&mut self) {
        self.device.retire(Garbage::AccelerationStructure(self.raw));
    }
}

impl Recorder {
    /// Builds or refits several distinct structures in one command.
    pub fn build(&mut self, jobs: &[BuildJob<'_>], scratch: &Buffer) {
        let geometries: Vec<_> = jobs.iter().map(|job| job.input.geometry()).collect();
        let mut used = 0;
        let mut infos = Vec::new();
        let mut ranges = Vec::new();
        for (BuildJob { structure, input, refits }, geometry) in jobs.iter().zip(&geometries) {
            assert_eq!(
                structure.count,
                input.count(),
                "a structure is built from as many primitives as it was made for"
            );
            let scratch_data = vk::DeviceOrHostAddressKHR { device_address: scratch.address() + used };
            let mut info =
                input.build_info(geometry).dst_acceleration_structure(structure.raw).scratch_data(scratch_data);
            if *refits {
                info =
                    info.mode(vk::BuildAccelerationStructureModeKHR::UPDATE).src_acceleration_structure(structure.raw);
            }
            infos.push(info);
            ranges.push([vk::AccelerationStructureBuildRangeInfoKHR::default().primitive_count(structure.count)]);
            used += structure.scratch_bytes;
        }
        assert!(used <= scratch.size(), "builds must fit their scratch memory");
        let ranges: Vec<&[_]> = ranges.iter().map(|range| &range[..]).collect();
        self.add_work(jobs.iter().fold(Work::default(), |work, job| work + job.structure.build_work()));
        let commands = self.commands();
        let structures = &self.device().rays().structures;
        // SAFETY: the command buffer is recording outside a render pass. Each build has its own aligned part of the
        // scratch buffer, and meshes' indices were checked against their vertices when they were made.
        unsafe { structures.cmd_build_acceleration_structures(commands, &infos, &ranges) };
    }
}
