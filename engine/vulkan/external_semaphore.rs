//! A timeline semaphore that another API, such as CUDA, can import.

use super::{device::Device, error::During, recorder::Recorder, retire::Garbage};
use crate::Result;
use ash::vk;
use std::sync::{
    Arc,
    atomic::{AtomicU64, Ordering::SeqCst},
};

const HANDLE: vk::ExternalSemaphoreHandleTypeFlags = vk::ExternalSemaphoreHandleTypeFlags::OPAQUE_FD;

pub(crate) struct ExternalSemaphore {
    pub device: Arc<Device>,
    raw: vk::Semaphore,
    pub is_exportable: bool,
    /// The last value that a submission was told to signal.
    promised: AtomicU64,
}

impl ExternalSemaphore {
    /// Every device allows a wait or a signal to be this far from the semaphore's value.
    pub const MAX_LEAD: u64 = i32::MAX as u64;

    pub fn new(device: &Arc<Device>) -> Result<Self> {
        const NAME: &str = "a shared semaphore";
        let is_exportable = can_export(device);
        let mut timeline = timeline_type();
        let mut export = vk::ExportSemaphoreCreateInfo::default().handle_types(HANDLE);
        let mut info = vk::SemaphoreCreateInfo::default().push_next(&mut timeline);
        if is_exportable {
            info = info.push_next(&mut export);
        }
        // SAFETY: the device has timeline semaphores, and a handle type is named only if it can be exported.
        let raw = unsafe { device.raw.create_semaphore(&info, None) }.during(NAME)?;
        device.raw.name(raw, NAME);
        Ok(Self { device: device.clone(), raw, is_exportable, promised: AtomicU64::new(0) })
    }

    pub fn value(&self) -> Result<u64> {
        // SAFETY: it is a timeline semaphore of this device.
        unsafe { self.device.raw.get_semaphore_counter_value(self.raw) }.during("reading a shared semaphore")
    }

    pub fn promised(&self) -> u64 {
        self.promised.load(SeqCst)
    }

    #[cfg(unix)]
    pub fn export(&self) -> Result<std::os::fd::OwnedFd> {
        assert!(self.is_exportable, "only a semaphore that was made for export has a descriptor");
        let functions = ash::khr::external_semaphore_fd::Device::new(&self.device.instance.raw, &self.device.raw);
        let info = vk::SemaphoreGetFdInfoKHR::default().semaphore(self.raw).handle_type(HANDLE);
        // SAFETY: the extension is enabled, and the semaphore was made for export as this handle type.
        let descriptor = unsafe { functions.get_semaphore_fd(&info) }.during("exporting a shared semaphore")?;
        // SAFETY: each call returns a new descriptor, which the caller owns.
        Ok(unsafe { std::os::fd::FromRawFd::from_raw_fd(descriptor) })
    }
}

fn timeline_type() -> vk::SemaphoreTypeCreateInfo<'static> {
    vk::SemaphoreTypeCreateInfo::default().semaphore_type(vk::SemaphoreType::TIMELINE)
}

fn can_export(device: &Device) -> bool {
    let mut timeline = timeline_type();
    let info = vk::PhysicalDeviceExternalSemaphoreInfo::default().handle_type(HANDLE).push_next(&mut timeline);
    let mut properties = vk::ExternalSemaphoreProperties::default();
    // SAFETY: the physical device is this instance's, and the query is part of Vulkan 1.1.
    unsafe {
        device.instance.raw.get_physical_device_external_semaphore_properties(
            device.adapter.raw,
            &info,
            &mut properties,
        )
    };
    let features = properties.external_semaphore_features;
    device.adapter.has_external_semaphores && features.contains(vk::ExternalSemaphoreFeatureFlags::EXPORTABLE)
}

impl Recorder {
    /// This submission, and so every later one, waits until the semaphore has reached `value`.
    pub fn wait_for_external(&mut self, semaphore: &ExternalSemaphore, value: u64) {
        self.external_wait = Some((semaphore.raw, value));
    }

    /// `value` must be above the semaphore's, and above what has been promised.
    pub fn signal_external(&mut self, semaphore: &ExternalSemaphore, value: u64) {
        semaphore.promised.store(value, SeqCst);
        self.external_signal = Some((semaphore.raw, value));
    }
}

impl Drop for ExternalSemaphore {
    fn drop(&mut self) {
        self.device.retire(Garbage::Semaphore(self.raw));
    }
}
