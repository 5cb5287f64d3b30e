//! Acceleration structures, and the commands that build them.

use super::{Buffer, Device, During, Memory, Recorder, retire::Garbage};
use crate::{Error, Result};
use ash::vk;
use std::sync::Arc;

/// The bytes of one instance of a top level.
pub(crate) const INSTANCE_BYTES: u64 = size_of::<vk::AccelerationStructureInstanceKHR>() as u64;
/// No device asks for more than this of a build's scratch memory.
const SCRATCH_ALIGNMENT: u64 = 256;

/// What a structure is built from.
#[derive(Clone, Copy)]
pub(crate) enum Shapes<'a> {
    /// Sections of one buffer, each starting at an index in elements of three words.
    Triangles {
        buffer: &'a Buffer,
        positions: u32,
        vertex_count: u32,
        indices: u32,
        count: u32,
        changes: bool,
    },
    Instances {
        buffer: &'a Buffer,
        count: u32,
    },
}

impl Shapes<'_> {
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
            Self::Instances { buffer, .. } => {
                let instances = vk::AccelerationStructureGeometryInstancesDataKHR::default().data(at(buffer, 0));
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
            Self::Triangles { changes: true, .. } => {
                (vk::AccelerationStructureTypeKHR::BOTTOM_LEVEL, Flags::PREFER_FAST_BUILD)
            }
            Self::Triangles { .. } => (vk::AccelerationStructureTypeKHR::BOTTOM_LEVEL, Flags::PREFER_FAST_TRACE),
            Self::Instances { .. } => (vk::AccelerationStructureTypeKHR::TOP_LEVEL, Flags::PREFER_FAST_TRACE),
        };
        let info = vk::AccelerationStructureBuildGeometryInfoKHR::default().ty(level).flags(flags);
        info.mode(vk::BuildAccelerationStructureModeKHR::BUILD).geometries(std::slice::from_ref(geometry))
    }
}

pub(crate) struct Structure {
    device: Arc<Device>,
    raw: vk::AccelerationStructureKHR,
    address: u64,
    /// The triangles or instances that it has room for.
    pub count: u32,
    scratch_bytes: u64,
    /// Dropped after `raw` has gone on the retire queue, and so destroyed after it.
    _memory: Buffer,
}

impl Structure {
    /// With room for these shapes, and nothing in it yet.
    pub fn new(device: &Arc<Device>, name: &str, shapes: Shapes<'_>) -> Result<Self> {
        let (rays, count) = (device.rays(), shapes.count());
        let (what, most) = match shapes {
            Shapes::Triangles { .. } => ("triangles in a ray-traced mesh", rays.limits.most_triangles),
            Shapes::Instances { .. } => ("ray-traced objects", rays.limits.most_instances),
        };
        Error::check_limit(name, count.into(), what, most)?;
        let (geometry, mut sizes) = (shapes.geometry(), vk::AccelerationStructureBuildSizesInfoKHR::default());
        let (info, on_device) = (shapes.build_info(&geometry), vk::AccelerationStructureBuildTypeKHR::DEVICE);
        // SAFETY: ray tracing is enabled, there is a count for the one geometry, and it is within the device's limit.
        unsafe { rays.structures.get_acceleration_structure_build_sizes(on_device, &info, &[count], &mut sizes) };
        let memory = Buffer::new(device, name, sizes.acceleration_structure_size, Memory::Rays)?;
        let info = vk::AccelerationStructureCreateInfoKHR::default().buffer(memory.raw).size(memory.size()).ty(info.ty);
        // SAFETY: the buffer is for this structure alone, and of the size that the driver asked for.
        let raw = unsafe { rays.structures.create_acceleration_structure(&info, None) }.during(name)?;
        device.name(raw, name);
        let info = vk::AccelerationStructureDeviceAddressInfoKHR::default().acceleration_structure(raw);
        // SAFETY: the structure was just made, in a buffer that has memory and an address.
        let address = unsafe { rays.structures.get_acceleration_structure_device_address(&info) };
        let scratch_bytes = sizes.build_scratch_size.max(1).next_multiple_of(SCRATCH_ALIGNMENT);
        Ok(Self { device: device.clone(), raw, address, count, scratch_bytes, _memory: memory })
    }

    /// As shaders take it.
    pub fn address(&self) -> glam::UVec2 {
        glam::UVec2::new(self.address as u32, (self.address >> 32) as u32)
    }

    pub fn scratch_bytes(&self) -> u64 {
        self.scratch_bytes
    }
}

impl Drop for Structure {
    fn drop(&mut self) {
        self.device.retire(Garbage::Structure(self.raw));
    }
}

impl Recorder {
    /// Builds different structures side by side, each from shapes like those that it was made for.
    pub fn build(&mut self, jobs: &[(&Structure, Shapes<'_>)], scratch: &Buffer) {
        let geometries: Vec<_> = jobs.iter().map(|(_, shapes)| shapes.geometry()).collect();
        let (mut used, mut infos, mut ranges) = (0, Vec::new(), Vec::new());
        for ((structure, shapes), geometry) in jobs.iter().zip(&geometries) {
            assert_eq!(structure.count, shapes.count(), "a structure is built from as many shapes as it was made for");
            let scratch_data = vk::DeviceOrHostAddressKHR { device_address: scratch.address() + used };
            infos
                .push(shapes.build_info(geometry).dst_acceleration_structure(structure.raw).scratch_data(scratch_data));
            ranges.push([vk::AccelerationStructureBuildRangeInfoKHR::default().primitive_count(structure.count)]);
            used += structure.scratch_bytes;
        }
        assert!(used <= scratch.size(), "builds must fit their scratch memory");
        let ranges: Vec<&[_]> = ranges.iter().map(|range| &range[..]).collect();
        let structures = &self.device().rays().structures;
        // SAFETY: the command buffer is recording outside a render pass. Each build has its own aligned part of the
        // scratch buffer, and meshes' indices were checked against their vertices when they were made.
        unsafe { structures.cmd_build_acceleration_structures(self.context.commands, &infos, &ranges) };
    }
}
