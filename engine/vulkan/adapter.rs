//! Physical devices: enumerating them, querying their features and limits, and selecting one.

use super::{
    instance::Instance,
    ray_support::{self, RayFeatures},
    work::Work,
};
use crate::{Error, Result};
use ash::{ext, khr, vk};
use serde::Serialize;
use std::ffi::CStr;

/// A Vulkan device.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct DeviceInfo {
    /// Its index in the list that [`devices`] returns.
    pub index: usize,
    /// The device's name, as the driver reports it.
    pub name: String,
    /// The device's UUID, as 32 hexadecimal digits. It stays the same from run to run.
    pub uuid: String,
    /// Whether it is a discrete GPU, an integrated one or a software driver.
    pub kind: DeviceKind,
    /// The driver's name and version.
    pub driver: String,
    /// The Vulkan version that it reports.
    pub api_version: String,
    /// The optional features and the limits of the device.
    pub capabilities: RenderingCapabilities,
    /// The required features that the device lacks. It is suitable if this is empty.
    pub missing: Vec<&'static str>,
}

/// The types of device, in order of preference.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum DeviceKind {
    /// A graphics card.
    Discrete,
    /// A GPU that shares the CPU's memory.
    Integrated,
    /// A virtual GPU, or a device of unknown type.
    Other,
    /// A driver that runs on the CPU.
    Software,
}

/// The optional features and the limits of a device.
#[derive(Clone, Copy, Debug, Serialize)]
#[non_exhaustive]
pub struct RenderingCapabilities {
    /// Whether it draws on the CPU.
    pub is_software: bool,
    /// 64-bit buffer atomics. Without them, compute shaders rasterise cameras in two passes, and `Auto` leaves every
    /// opaque triangle to the graphics pipeline.
    pub atomics_64: bool,
    /// Mesh shaders. Without them, the hardware rasteriser draws meshlets with a vertex shader.
    pub mesh_shaders: bool,
    /// BC texture formats. Without them, Basis Universal textures take four bytes a pixel instead of one.
    pub block_compression: bool,
    /// Filtering and blitting of 16-bit UNORM textures. Without them, 16-bit textures are stored as half floats.
    pub unorm16_textures: bool,
    /// The maximum level of anisotropic filtering, capped at 16. It is 1 if the device has none that works.
    pub max_anisotropy: u32,
    /// Ray-tracing pipelines, which ray-traced GI and the reference path tracer need.
    pub ray_tracing: bool,
    /// Whether it was measured to trace rays too slowly for [`GiMode::Auto`](crate::GiMode::Auto) in a realtime frame.
    /// Only a renderer measures that, for its own use, so it is false in [`devices`].
    #[serde(skip)]
    pub has_slow_rays: bool,
    /// Whether it can present to a window.
    pub presentation: bool,
    /// The maximum width or height of a texture or target, in pixels.
    pub max_image_size: u32,
    /// The maximum size of a storage buffer, which limits the size of a mesh and the number of objects.
    pub max_buffer_bytes: u64,
}

/// Selects the device that a renderer uses.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum DeviceSelector {
    /// The best suitable device. Hardware is preferred to software.
    #[default]
    Best,
    /// The device at this index in [`devices`].
    Index(usize),
    /// The best device whose name contains this text, or whose UUID equals it. Case is ignored.
    Matching(String),
}

impl DeviceSelector {
    /// Returns the entry of [`devices`] that a renderer would use. Fails if none matches, or if the best match is
    /// unsuitable.
    pub fn choose<'a>(&self, devices: &'a [DeviceInfo]) -> Result<&'a DeviceInfo> {
        let matching = devices.iter().filter(|info| match self {
            Self::Best => true,
            Self::Index(index) => info.index == *index,
            Self::Matching(text) => {
                let text = text.to_lowercase();
                info.name.to_lowercase().contains(&text) || info.uuid == text.replace('-', "")
            }
        });
        let best = matching.min_by_key(|info| (!info.missing.is_empty(), info.kind)).ok_or_else(|| {
            let listing = Vec::from_iter(devices.iter().map(|info| format!("{} is {}", info.index, info.name)));
            Error::NoSuitableDevice(format!("none is the one asked for; device {}", listing.join(", ")))
        })?;
        let DeviceInfo { name, driver, missing, .. } = best;
        if !missing.is_empty() {
            return Err(Error::NoSuitableDevice(format!(
                "{name} ({driver}) lacks {}; install a newer GPU driver, or Mesa 25 or newer to draw on the CPU",
                missing.join(", ")
            )));
        }
        Ok(best)
    }
}

/// Lists the machine's Vulkan devices, suitable or not.
pub fn devices() -> Result<Vec<DeviceInfo>> {
    Ok(Adapter::all(&Instance::new(None)?)?.into_iter().map(|adapter| adapter.info).collect())
}

/// A physical device, and the properties that creating and using the logical device depend on.
pub(super) struct Adapter {
    pub raw: vk::PhysicalDevice,
    pub info: DeviceInfo,
    pub limits: vk::PhysicalDeviceLimits,
    pub queue_family: u32,
    pub timestamp_bits: u32,
    /// The maximum number of descriptors in each bindless table.
    pub max_table_size: u32,
    /// The most layers that an attachment may have.
    pub max_layers: u32,
    pub max_submission: Work,
    /// Whether GPU-assisted validation is expected. It frees its copy of a bindless table when the table changes, even
    /// while a recorded command reads that copy. So bound tables are never changed, and each submission is waited for.
    pub is_instrumented: bool,
    /// Whether `robustBufferAccess` may be enabled along with update-after-bind descriptors. It is only a safety net:
    /// no shader relies on it.
    pub has_robust_access: bool,
    /// Whether compute pipelines opt out of that. NVIDIA's compiler checks each access with instructions of its own, which
    /// take a sixth of the time of shading. Other GPUs check in hardware.
    pub skips_bounds_checks: bool,
    /// Whether compute shaders reach storage buffers by address; see `addresses/`.
    pub uses_addresses: bool,
    /// Whether a descriptor set takes memory for its whole layout, whatever its variable count. The lavapipe of Mesa 25 would
    /// fill 150 MB for the bindless tables, and a third of that again whenever one grew.
    pub allocates_whole_layouts: bool,
    /// See `host_image.rs`.
    pub writes_textures_in_place: bool,
    pub has_memory_budget: bool,
    /// Whether memory can be exported as a file descriptor.
    pub has_external_memory: bool,
    pub has_external_semaphores: bool,
    pub has_pipeline_statistics: bool,
    pub simulated_memory: SimulatedMemory,
    /// Whether `VK_EXT_swapchain_maintenance1` is available, to signal a fence when a present finishes.
    pub has_present_fences: bool,
}

/// Makes memory behave as another device's would. Only tests change it from the default.
#[derive(Clone, Copy, Default)]
pub(crate) struct SimulatedMemory {
    /// Allocations fail beyond this many bytes of device-local memory, or of the part of it that the host can map.
    pub device_bytes: Option<u64>,
    pub mappable_bytes: Option<u64>,
    /// Fills new memory that the host can map, which on a software driver is all of it.
    pub fills_with_garbage: bool,
}

/// The features that farview needs, listed once for both checking and enabling them.
#[derive(Default)]
pub(super) struct Features {
    pub core: vk::PhysicalDeviceFeatures,
    pub v11: vk::PhysicalDeviceVulkan11Features<'static>,
    pub v12: vk::PhysicalDeviceVulkan12Features<'static>,
    pub dynamic_rendering: vk::PhysicalDeviceDynamicRenderingFeatures<'static>,
    pub synchronization2: vk::PhysicalDeviceSynchronization2Features<'static>,
}

impl Features {
    pub fn required(&mut self) -> [(&'static str, &mut vk::Bool32); 22] {
        let core = &mut self.core;
        let v12 = &mut self.v12;
        [
            ("dynamic rendering", &mut self.dynamic_rendering.dynamic_rendering),
            ("synchronization2", &mut self.synchronization2.synchronization2),
            ("timeline semaphores", &mut v12.timeline_semaphore),
            ("scalar block layout", &mut v12.scalar_block_layout),
            ("multi-draw indirect", &mut core.multi_draw_indirect),
            ("multi-draw indirect", &mut core.draw_indirect_first_instance),
            ("shader draw parameters", &mut self.v11.shader_draw_parameters),
            ("layered rendering", &mut v12.shader_output_layer),
            ("fragment atomics", &mut core.fragment_stores_and_atomics),
            ("descriptor indexing", &mut core.shader_storage_buffer_array_dynamic_indexing),
            ("descriptor indexing", &mut core.shader_sampled_image_array_dynamic_indexing),
            ("descriptor indexing", &mut core.shader_storage_image_array_dynamic_indexing),
            ("descriptor indexing", &mut v12.runtime_descriptor_array),
            ("descriptor indexing", &mut v12.descriptor_binding_partially_bound),
            ("descriptor indexing", &mut v12.descriptor_binding_variable_descriptor_count),
            ("descriptor indexing", &mut v12.descriptor_binding_update_unused_while_pending),
            ("descriptor indexing", &mut v12.descriptor_binding_storage_buffer_update_after_bind),
            ("descriptor indexing", &mut v12.descriptor_binding_sampled_image_update_after_bind),
            ("descriptor indexing", &mut v12.descriptor_binding_storage_image_update_after_bind),
            ("descriptor indexing", &mut v12.shader_storage_buffer_array_non_uniform_indexing),
            ("descriptor indexing", &mut v12.shader_sampled_image_array_non_uniform_indexing),
            ("descriptor indexing", &mut v12.shader_storage_image_array_non_uniform_indexing),
        ]
    }
}

impl Adapter {
    pub fn select(instance: &Instance, selector: &DeviceSelector) -> Result<Self> {
        let mut adapters = Self::all(instance)?;
        let devices = Vec::from_iter(adapters.iter().map(|adapter| adapter.info.clone()));
        Ok(adapters.swap_remove(selector.choose(&devices)?.index))
    }

    pub fn all(instance: &Instance) -> Result<Vec<Self>> {
        // SAFETY: the instance is alive. A driver that finds no hardware may fail here, which means no devices.
        let devices = unsafe { instance.raw.enumerate_physical_devices() }.unwrap_or_default();
        if devices.is_empty() {
            return Err(Error::NoDriver("the installed ones offer no device".into()));
        }
        Ok(devices.into_iter().enumerate().map(|(index, raw)| Self::describe(instance, index, raw)).collect())
    }

    /// Whether buffer device addresses are enabled.
    pub fn has_addresses(&self) -> bool {
        self.uses_addresses || self.info.capabilities.ray_tracing
    }

    fn describe(instance: &Instance, index: usize, raw: vk::PhysicalDevice) -> Self {
        let vulkan = &instance.raw;
        // SAFETY: `raw` came from this instance, which is alive.
        let properties = unsafe { vulkan.get_physical_device_properties(raw) };
        // SAFETY: `raw` came from this instance, which is alive.
        let extensions = unsafe { vulkan.enumerate_device_extension_properties(raw) }.unwrap_or_default();
        // SAFETY: `raw` came from this instance, which is alive.
        let families = unsafe { vulkan.get_physical_device_queue_family_properties(raw) };
        // SAFETY: `raw` came from this instance, which is alive.
        let unorm16 = unsafe { vulkan.get_physical_device_format_properties(raw, vk::Format::R16G16B16A16_UNORM) };
        let mipmapped = vk::FormatFeatureFlags::SAMPLED_IMAGE_FILTER_LINEAR
            | vk::FormatFeatureFlags::BLIT_SRC
            | vk::FormatFeatureFlags::BLIT_DST;
        let has = |name: &CStr| extensions.iter().any(|extension| extension.extension_name_as_c_str() == Ok(name));

        let mut features = Features::default();
        let mut ray_features = RayFeatures::default();
        let mut maintenance = vk::PhysicalDeviceSwapchainMaintenance1FeaturesEXT::default();
        let mut mesh = vk::PhysicalDeviceMeshShaderFeaturesEXT::default();
        let mut robustness = vk::PhysicalDevicePipelineRobustnessFeaturesEXT::default();
        let mut mesh_limits = vk::PhysicalDeviceMeshShaderPropertiesEXT::default().max_mesh_output_layers(u32::MAX);
        let mut v11 = vk::PhysicalDeviceVulkan11Properties::default();
        let mut v12 = vk::PhysicalDeviceVulkan12Properties::default();
        if properties.api_version >= vk::API_VERSION_1_2 {
            let mut all_properties = vk::PhysicalDeviceProperties2::default().push_next(&mut v11).push_next(&mut v12);
            let mut all =
                vk::PhysicalDeviceFeatures2::default().push_next(&mut features.v11).push_next(&mut features.v12);
            if has(khr::dynamic_rendering::NAME) {
                all = all.push_next(&mut features.dynamic_rendering);
            }
            if has(khr::synchronization2::NAME) {
                all = all.push_next(&mut features.synchronization2);
            }
            if has(ext::swapchain_maintenance1::NAME) && instance.has(ext::surface_maintenance1::NAME) {
                all = all.push_next(&mut maintenance);
            }
            if has(ext::pipeline_robustness::NAME) {
                all = all.push_next(&mut robustness);
            }
            if has(ext::mesh_shader::NAME) {
                all = all.push_next(&mut mesh);
                all_properties = all_properties.push_next(&mut mesh_limits);
            }
            // Check the extensions too, because RenderDoc hides them but leaves their feature bits set.
            if ray_support::EXTENSIONS.into_iter().all(has) {
                all = all.push_next(&mut ray_features.structures).push_next(&mut ray_features.pipelines);
            }
            // SAFETY: the chains hold only structures that this device's version or extensions define.
            unsafe {
                vulkan.get_physical_device_properties2(raw, &mut all_properties);
                vulkan.get_physical_device_features2(raw, &mut all);
            }
            features.core = all.features;
        }

        let mut missing: Vec<_> =
            features.required().into_iter().filter(|(_, on)| **on == vk::FALSE).map(|(name, _)| name).collect();
        missing.dedup();
        let general = vk::QueueFlags::GRAPHICS | vk::QueueFlags::COMPUTE;
        let family = families.iter().position(|family| family.queue_flags.contains(general));
        missing.extend(family.is_none().then_some("a graphics queue"));
        missing.extend((properties.limits.max_bound_descriptor_sets < 5).then_some("five descriptor sets"));

        let text = |field: Result<&CStr, _>| field.unwrap_or_default().to_string_lossy().into_owned();
        let limits = properties.limits;
        let version = properties.api_version;
        let info = DeviceInfo {
            index,
            name: text(properties.device_name_as_c_str()),
            uuid: format!("{:032x}", u128::from_be_bytes(v11.device_uuid)),
            kind: match properties.device_type {
                vk::PhysicalDeviceType::DISCRETE_GPU => DeviceKind::Discrete,
                vk::PhysicalDeviceType::INTEGRATED_GPU => DeviceKind::Integrated,
                vk::PhysicalDeviceType::CPU => DeviceKind::Software,
                _ => DeviceKind::Other,
            },
            driver: format!("{} {}", text(v12.driver_name_as_c_str()), text(v12.driver_info_as_c_str())),
            api_version: format!("{}.{}", vk::api_version_major(version), vk::api_version_minor(version)),
            capabilities: RenderingCapabilities {
                is_software: properties.device_type == vk::PhysicalDeviceType::CPU,
                atomics_64: features.core.shader_int64 & features.v12.shader_buffer_int64_atomics == vk::TRUE,
                mesh_shaders: mesh.mesh_shader == vk::TRUE,
                block_compression: features.core.texture_compression_bc == vk::TRUE,
                unorm16_textures: unorm16.optimal_tiling_features.contains(mipmapped),
                max_anisotropy: match features.core.sampler_anisotropy {
                    // Lavapipe's filter takes its footprint from neighbouring threads and not from the given gradients.
                    // In a compute shader those may be on another surface, or inactive, which gives NaN.
                    vk::TRUE if properties.device_type == vk::PhysicalDeviceType::CPU => 1,
                    vk::TRUE => (limits.max_sampler_anisotropy as u32).clamp(1, 16),
                    _ => 1,
                },
                ray_tracing: features.v12.buffer_device_address == vk::TRUE
                    && ray_features.required().into_iter().all(|on| *on == vk::TRUE),
                has_slow_rays: false,
                presentation: has(khr::swapchain::NAME) && instance.has(khr::surface::NAME),
                max_image_size: limits
                    .max_image_dimension2_d
                    .min(limits.max_framebuffer_width)
                    .min(limits.max_framebuffer_height),
                max_buffer_bytes: u64::from(limits.max_storage_buffer_range).min(v11.max_memory_allocation_size),
            },
            missing,
        };
        let is_lavapipe_of = |release: &str| {
            v12.driver_id == vk::DriverId::MESA_LLVMPIPE && text(v12.driver_info_as_c_str()).starts_with(release)
        };
        // The four bindless tables and descriptor set 0 share the per-stage descriptor limits.
        let max_table_size = (v12.max_per_stage_update_after_bind_resources / 5)
            .min(v12.max_per_stage_descriptor_update_after_bind_storage_buffers / 2)
            .min(v12.max_per_stage_descriptor_update_after_bind_sampled_images)
            .min(v12.max_per_stage_descriptor_update_after_bind_storage_images);
        Self {
            raw,
            info,
            limits,
            queue_family: family.unwrap_or_default() as u32,
            timestamp_bits: family.map_or(0, |family| families[family].timestamp_valid_bits),
            max_table_size,
            max_layers: limits
                .max_framebuffer_layers
                .min(limits.max_image_array_layers)
                .min(mesh_limits.max_mesh_output_layers),
            max_submission: Work::MAX_SUBMISSION,
            is_instrumented: false,
            has_robust_access: features.core.robust_buffer_access & v12.robust_buffer_access_update_after_bind
                == vk::TRUE,
            skips_bounds_checks: robustness.pipeline_robustness == vk::TRUE
                && v12.driver_id == vk::DriverId::NVIDIA_PROPRIETARY,
            uses_addresses: features.v12.buffer_device_address == vk::TRUE && is_lavapipe_of("Mesa 25.0."),
            allocates_whole_layouts: is_lavapipe_of("Mesa 25."),
            writes_textures_in_place: properties.device_type == vk::PhysicalDeviceType::CPU,
            has_external_semaphores: has(khr::external_semaphore_fd::NAME),
            has_external_memory: has(khr::external_memory_fd::NAME),
            has_memory_budget: has(ext::memory_budget::NAME),
            has_pipeline_statistics: has(khr::pipeline_executable_properties::NAME),
            simulated_memory: SimulatedMemory::default(),
            has_present_fences: maintenance.swapchain_maintenance1 == vk::TRUE,
        }
    }
}

#[cfg(test)]
#[test]
fn the_best_device_is_a_suitable_one_and_hardware_before_software() {
    let real = devices().unwrap().remove(0);
    let device = |index, kind, missing: &[_]| DeviceInfo { index, kind, missing: missing.to_vec(), ..real.clone() };
    let listed = [
        device(0, DeviceKind::Software, &[]),
        device(1, DeviceKind::Discrete, &["synchronization2"]),
        device(2, DeviceKind::Integrated, &[]),
        device(3, DeviceKind::Discrete, &[]),
    ];
    let best_of = |count: usize| DeviceSelector::Best.choose(&listed[..count]).unwrap().index;
    assert_eq!([1, 2, 3, 4].map(best_of), [0, 0, 2, 3]);
    assert!(DeviceSelector::Index(1).choose(&listed).unwrap_err().to_string().contains("synchronization2"));
}
