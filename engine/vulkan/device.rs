//! The logical device, and the state that its objects share: the allocator, the bindless tables, the timeline semaphore
//! and the retire queue.

use super::{
    adapter::{Adapter, DeviceInfo, DeviceSelector, Features},
    addresses::AddressTable,
    cache_file::CacheFile,
    descriptors::{Descriptor, Tables},
    error::During,
    instance::{DRIVER_LOCK, Instance},
    memory::{Allocation, Allocator, MemoryBudget},
    pipeline_cache::{self, PipelineCache},
    raw_device::RawDevice,
    ray_support::{self, RayFeatures, RayTracing},
    restrictions::Restrictions,
    retire::{RetireQueue, Retired, Slot},
    validation::ValidationLog,
    work::Work,
};
use crate::{Error, Result};
use ash::{ext, khr, vk};
use gpu_allocator::MemoryLocation;
use parking_lot::Mutex;
use std::{
    collections::HashMap,
    path::Path,
    sync::{
        Arc,
        atomic::{AtomicU64, Ordering::Relaxed},
    },
    time::{Duration, Instant},
};

/// Cumulative counts and current amounts, for the renderer's statistics.
#[derive(Default)]
pub(crate) struct Counters {
    pub pipelines: AtomicU64,
    pub submissions: AtomicU64,
    pub dispatches: AtomicU64,
    pub shadow_texels: AtomicU64,
    pub acquires: AtomicU64,
    pub presents: AtomicU64,
    pub queue_waits: AtomicU64,
    pub pacing_waits: AtomicU64,
    pub readback_waits: AtomicU64,
    pub live_resources: AtomicU64,
    pub live_bytes: AtomicU64,
    pub host_bytes: AtomicU64,
}

pub(crate) struct Device {
    pub(super) raw: RawDevice,
    pub(super) rendering: khr::dynamic_rendering::Device,
    pub(super) sync: khr::synchronization2::Device,
    pub(super) mesh: Option<ext::mesh_shader::Device>,
    pub(super) rays: Option<RayTracing>,
    /// The timeline semaphore. It reaches `n` when submission `n` completes.
    pub(super) timeline: vk::Semaphore,
    pub(super) tables: Mutex<Tables>,
    pub(super) addresses: Option<Mutex<AddressTable>>,
    pub(super) retiring: RetireQueue,
    pipeline_cache: Option<PipelineCache>,
    /// `None` only while the device is being made or dropped.
    allocator: Mutex<Option<Allocator>>,
    pub(super) adapter: Adapter,
    pub(super) instance: Instance,
    pub counters: Counters,
    /// Hot-reloaded SPIR-V by shader name. New pipelines use it instead of the embedded code.
    pub reloaded_shaders: Mutex<HashMap<String, Vec<u8>>>,
    #[cfg(feature = "test-hooks")]
    pub faults: super::faults::DeviceFaults,
}

impl Device {
    pub fn new(
        selector: &DeviceSelector,
        validation: Option<&ValidationLog>,
        cache_folder: Option<&Path>,
        restrictions: &Restrictions,
    ) -> Result<Arc<Self>> {
        let mut device = Self::open(selector, validation, restrictions)?;
        let mut timeline = vk::SemaphoreTypeCreateInfo::default().semaphore_type(vk::SemaphoreType::TIMELINE);
        let info = vk::SemaphoreCreateInfo::default().push_next(&mut timeline);
        // SAFETY: the device is alive and has timeline semaphores enabled.
        device.timeline = unsafe { device.raw.create_semaphore(&info, None) }.during("the timeline")?;
        device.raw.name(device.timeline, "timeline");
        if device.adapter.uses_addresses {
            let allocate =
                |name: &str, requirements| device.allocate(name, requirements, MemoryLocation::GpuToCpu, true);
            device.addresses = Some(Mutex::new(AddressTable::new(&device.raw, &device.retiring, allocate)?));
        }
        device.pipeline_cache =
            cache_folder.and_then(|folder| PipelineCache::open(&device.instance, &device.adapter, &device.raw, folder));
        Ok(Arc::new(device))
    }

    /// A device on which pipelines can be built, and to which nothing may be submitted. It has no timeline semaphore,
    /// because RADV cannot make one when it compiles without a card.
    pub fn for_compiling(selector: &DeviceSelector, restrictions: &Restrictions) -> Result<Arc<Self>> {
        Self::open(selector, None, restrictions).map(Arc::new)
    }

    fn open(
        selector: &DeviceSelector,
        validation: Option<&ValidationLog>,
        restrictions: &Restrictions,
    ) -> Result<Self> {
        let instance = Instance::new(validation)?;
        let mut adapter = Adapter::select(&instance, selector)?;
        restrictions.apply(&mut adapter);
        let raw = create_device(&instance, &adapter)?;
        let debug = instance.has(ext::debug_utils::NAME).then(|| ext::debug_utils::Device::new(&instance.raw, &raw));
        let mut device = Self {
            rendering: khr::dynamic_rendering::Device::new(&instance.raw, &raw),
            sync: khr::synchronization2::Device::new(&instance.raw, &raw),
            mesh: adapter.info.capabilities.mesh_shaders.then(|| ext::mesh_shader::Device::new(&instance.raw, &raw)),
            rays: adapter.info.capabilities.ray_tracing.then(|| RayTracing::new(&instance, adapter.raw, &raw)),
            timeline: vk::Semaphore::null(),
            tables: Mutex::default(),
            addresses: None,
            retiring: RetireQueue::default(),
            pipeline_cache: None,
            allocator: Mutex::new(None),
            counters: Counters::default(),
            reloaded_shaders: Mutex::default(),
            #[cfg(feature = "test-hooks")]
            faults: Default::default(),
            raw: RawDevice { functions: raw, debug },
            adapter,
            instance,
        };
        // From here on, a failure drops `device`, which destroys whatever has been made.
        *device.allocator.get_mut() = Some(Allocator::new(&device.instance, &device.adapter, &device.raw)?);
        device.tables.lock().create(&device.raw, &device.retiring, &device.adapter)?;
        Ok(device)
    }

    pub fn info(&self) -> &DeviceInfo {
        &self.adapter.info
    }

    pub fn validation_log(&self) -> &ValidationLog {
        &self.instance.log
    }

    /// The subpixel steps per pixel that the hardware rasteriser snaps vertices to. It is capped at 256, the finest
    /// that the compute rasteriser can match.
    pub fn subpixel_steps(&self) -> u32 {
        1 << self.adapter.limits.sub_pixel_precision_bits.min(8)
    }

    pub fn max_viewport_size(&self) -> u32 {
        let [width, height] = self.adapter.limits.max_viewport_dimensions;
        width.min(height)
    }

    /// The most layers that an attachment may have.
    pub fn max_layers(&self) -> u32 {
        self.adapter.max_layers
    }

    /// The most work that one submission should have.
    pub fn max_submission(&self) -> Work {
        self.adapter.max_submission
    }

    pub fn memory_budget(&self) -> MemoryBudget {
        let allocator = self.allocator.lock();
        allocator.as_ref().expect("an open device has an allocator").budget(&self.instance, &self.adapter)
    }

    /// A file beside the pipeline cache, for what holds for this model of device with this driver.
    pub fn cache_file(&self, folder: &Path, extension: &str) -> CacheFile {
        CacheFile::new(folder, pipeline_cache::file_name(&self.instance, &self.adapter, extension))
    }

    pub(super) fn rays(&self) -> &RayTracing {
        self.rays.as_ref().expect("callers check the ray_tracing capability first")
    }

    /// The pipeline cache, or a null handle if there is none.
    pub(super) fn pipeline_cache(&self) -> vk::PipelineCache {
        self.pipeline_cache.as_ref().map_or(vk::PipelineCache::null(), |cache| cache.raw)
    }

    pub(super) fn add_descriptor(&self, descriptor: Descriptor) -> Result<Slot> {
        let slot = self.tables.lock().add(&self.raw, &self.retiring, descriptor)?;
        if let (Descriptor::Buffer(buffer), Some(addresses)) = (descriptor, &self.addresses) {
            addresses.lock().set(slot.index, self.address_of(buffer));
        }
        Ok(slot)
    }

    /// The buffer must be alive, have `SHADER_DEVICE_ADDRESS` usage and be bound to memory.
    pub(super) fn address_of(&self, buffer: vk::Buffer) -> u64 {
        // SAFETY: those are the call's conditions, and that usage is allowed only with the feature enabled.
        unsafe { self.raw.get_buffer_device_address(&vk::BufferDeviceAddressInfo::default().buffer(buffer)) }
    }

    /// The usage of a buffer that shaders access as a storage buffer.
    pub(super) fn storage_usage(&self) -> vk::BufferUsageFlags {
        type Usage = vk::BufferUsageFlags;
        Usage::STORAGE_BUFFER | if self.adapter.uses_addresses { Usage::SHADER_DEVICE_ADDRESS } else { Usage::empty() }
    }

    pub(super) fn retire(&self, retired: impl Into<Retired>) {
        self.retiring.push(retired);
    }

    /// Destroys the retired objects that the GPU has finished with.
    pub fn collect_garbage(&self) -> Result<()> {
        self.destroy_retired(self.completed()?);
        Ok(())
    }

    pub fn retiring_count(&self) -> u64 {
        self.retiring.len() as u64
    }

    fn destroy_retired(&self, completed: u64) {
        while let Some(retired) = self.retiring.destroy_next(&self.raw, self.rays.as_ref(), completed) {
            retired.slots.into_iter().flatten().for_each(|slot| self.tables.lock().release(slot));
            retired.memory.into_iter().for_each(|allocation| self.free(allocation));
        }
    }

    /// The number of the last submission that has completed.
    pub fn completed(&self) -> Result<u64> {
        #[cfg(feature = "test-hooks")]
        if self.faults.is_lost() {
            return Err(Error::DeviceLost);
        }
        // SAFETY: the timeline lives as long as the device.
        unsafe { self.raw.get_semaphore_counter_value(self.timeline) }.during("reading the timeline")
    }

    /// Blocks until a submission has completed. Increments `waits` if it actually has to wait.
    pub fn wait_for(&self, submission: u64, waits: &AtomicU64) -> Result<()> {
        if self.completed()? < submission {
            waits.fetch_add(1, Relaxed);
        }
        let semaphores = [self.timeline];
        let values = [submission];
        let info = vk::SemaphoreWaitInfo::default().semaphores(&semaphores).values(&values);
        // SAFETY: the timeline lives as long as the device.
        unsafe { self.raw.wait_semaphores(&info, u64::MAX) }.during("waiting on the timeline")
    }

    /// The same, but it polls for a while before it sleeps, as CUDA does. Waking up takes as long as drawing a hundred
    /// small pictures. A software driver needs the core for itself.
    pub fn wait_eagerly(&self, submission: u64, waits: &AtomicU64) -> Result<()> {
        const POLLING: Duration = Duration::from_millis(10);
        if self.info().capabilities.is_software || self.completed()? >= submission {
            return self.wait_for(submission, waits);
        }
        let started = Instant::now();
        while started.elapsed() < POLLING {
            if self.completed()? >= submission {
                waits.fetch_add(1, Relaxed);
                break;
            }
            std::hint::spin_loop();
        }
        self.wait_for(submission, waits)
    }

    pub fn max_uniform_bytes(&self) -> u32 {
        self.adapter.limits.max_uniform_buffer_range
    }

    pub(super) fn binary_semaphore(&self, name: &str) -> Result<vk::Semaphore> {
        // SAFETY: the device is alive.
        let semaphore = unsafe { self.raw.create_semaphore(&vk::SemaphoreCreateInfo::default(), None) }.during(name)?;
        self.raw.name(semaphore, name);
        Ok(semaphore)
    }

    pub(super) fn allocate(
        &self,
        name: &str,
        requirements: vk::MemoryRequirements,
        location: MemoryLocation,
        linear: bool,
    ) -> Result<Allocation> {
        let mut allocator = self.allocator.lock();
        let allocator = allocator.as_mut().ok_or(Error::DeviceLost)?;
        #[cfg(feature = "test-hooks")]
        if self.faults.fails_next_allocation() {
            return Err(self.out_of_memory(allocator, name, requirements.size));
        }
        let mut allocation = allocator.allocate(name, requirements, location, linear)?;
        // On many cards the host can map only 256 MiB of the device's memory, which all programs share.
        if allocation.is_none() && location == MemoryLocation::CpuToGpu {
            allocation = allocator.allocate(name, requirements, MemoryLocation::GpuToCpu, linear)?;
        }
        allocation.ok_or_else(|| self.out_of_memory(allocator, name, requirements.size))
    }

    fn out_of_memory(&self, allocator: &Allocator, name: &str, bytes: u64) -> Error {
        let MemoryBudget { used, available } = allocator.budget(&self.instance, &self.adapter);
        let [bytes, used, available] = [bytes, used, available].map(|bytes| bytes.div_ceil(1 << 20));
        Error::OutOfMemory(format!(
            "{name}: it needs {bytes} MiB, and {used} of the device's {available} MiB are in use"
        ))
    }

    fn free(&self, allocation: Allocation) {
        if let Some(allocator) = self.allocator.lock().as_mut() {
            allocator.free(allocation);
        }
    }
}

fn create_device(instance: &Instance, adapter: &Adapter) -> Result<ash::Device> {
    let capabilities = adapter.info.capabilities;
    let mut features = Features::default();
    features.required().into_iter().for_each(|(_, on)| *on = vk::TRUE);
    features.core.robust_buffer_access = adapter.has_robust_access.into();
    features.core.shader_int64 = capabilities.atomics_64.into();
    features.v12.shader_buffer_int64_atomics = capabilities.atomics_64.into();
    features.core.texture_compression_bc = capabilities.block_compression.into();
    features.core.sampler_anisotropy = (capabilities.max_anisotropy > 1).into();
    features.v12.buffer_device_address = adapter.has_addresses().into();
    let mut ray_features = RayFeatures::default();
    ray_features.required().into_iter().for_each(|on| *on = vk::TRUE);
    let mut maintenance = vk::PhysicalDeviceSwapchainMaintenance1FeaturesEXT::default().swapchain_maintenance1(true);
    let mut mesh = vk::PhysicalDeviceMeshShaderFeaturesEXT::default().mesh_shader(true);
    let mut robustness = vk::PhysicalDevicePipelineRobustnessFeaturesEXT::default().pipeline_robustness(true);
    let mut executables =
        vk::PhysicalDevicePipelineExecutablePropertiesFeaturesKHR::default().pipeline_executable_info(true);

    let mut extensions = vec![khr::dynamic_rendering::NAME.as_ptr(), khr::synchronization2::NAME.as_ptr()];
    let queues =
        [vk::DeviceQueueCreateInfo::default().queue_family_index(adapter.queue_family).queue_priorities(&[1.0])];
    let mut info = vk::DeviceCreateInfo::default()
        .queue_create_infos(&queues)
        .enabled_features(&features.core)
        .push_next(&mut features.v11)
        .push_next(&mut features.v12)
        .push_next(&mut features.dynamic_rendering)
        .push_next(&mut features.synchronization2);
    extensions.extend(adapter.has_memory_budget.then_some(ext::memory_budget::NAME.as_ptr()));
    extensions.extend(adapter.has_external_memory.then_some(khr::external_memory_fd::NAME.as_ptr()));
    extensions.extend(adapter.has_external_semaphores.then_some(khr::external_semaphore_fd::NAME.as_ptr()));
    if adapter.skips_bounds_checks {
        extensions.push(ext::pipeline_robustness::NAME.as_ptr());
        info = info.push_next(&mut robustness);
    }
    // The extension requires its one feature.
    if adapter.has_pipeline_statistics {
        extensions.push(khr::pipeline_executable_properties::NAME.as_ptr());
        info = info.push_next(&mut executables);
    }
    if capabilities.mesh_shaders {
        extensions.push(ext::mesh_shader::NAME.as_ptr());
        info = info.push_next(&mut mesh);
    }
    if capabilities.ray_tracing {
        extensions.extend(ray_support::EXTENSIONS.map(|name| name.as_ptr()));
        info = info.push_next(&mut ray_features.structures).push_next(&mut ray_features.pipelines);
    }
    if capabilities.presentation {
        extensions.push(khr::swapchain::NAME.as_ptr());
        if adapter.has_present_fences {
            extensions.push(ext::swapchain_maintenance1::NAME.as_ptr());
            info = info.push_next(&mut maintenance);
        }
    }
    let _guard = DRIVER_LOCK.write();
    // SAFETY: the adapter was found to offer each feature and extension, and `info` borrows only locals.
    unsafe { instance.raw.create_device(adapter.raw, &info.enabled_extension_names(&extensions), None) }
        .during("the device")
}

impl Drop for Device {
    fn drop(&mut self) {
        // Without a timeline, nothing can have been submitted.
        if self.timeline != vk::Semaphore::null() {
            // SAFETY: the `Queue` keeps the device alive, so it has been dropped and nothing can submit. The error is
            // ignored because a lost device counts as idle.
            let _ = unsafe { self.raw.device_wait_idle() };
        }
        self.tables.lock().retire(&self.retiring);
        self.addresses.take().into_iter().for_each(|table| self.retire(table.into_inner()));
        self.destroy_retired(u64::MAX);
        self.allocator.lock().take();
        if let Some(cache) = self.pipeline_cache.take() {
            cache.close(&self.raw);
        }
        let _guard = DRIVER_LOCK.write();
        // SAFETY: every child object either kept the device alive or was on the retire queue, so all are destroyed.
        unsafe {
            self.raw.destroy_semaphore(self.timeline, None);
            self.raw.destroy_device(None);
        }
    }
}
