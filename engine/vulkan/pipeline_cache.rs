//! A `VkPipelineCache` that is saved to disk between runs. It is only an optimisation, so its failures are not errors.

use super::{adapter::Adapter, cache_file::CacheFile, instance::Instance, raw_device::RawDevice};
use ash::vk;
use std::path::Path;

pub(super) struct PipelineCache {
    pub raw: vk::PipelineCache,
    file: CacheFile,
    loaded_bytes: usize,
}

impl PipelineCache {
    pub fn open(instance: &Instance, adapter: &Adapter, device: &RawDevice, folder: &Path) -> Option<Self> {
        let file = CacheFile::new(folder, file_name(instance, adapter, "pipelines"));
        let create = |data: &[u8]| {
            let info = vk::PipelineCacheCreateInfo::default().initial_data(data);
            // SAFETY: the data is empty, or its checksum shows that this driver produced it for this model of device.
            let raw = unsafe { device.create_pipeline_cache(&info, None) }.ok()?;
            Some((raw, data.len()))
        };
        let (raw, loaded_bytes) = file.read().and_then(|data| create(&data)).or_else(|| create(&[]))?;
        device.name(raw, "pipeline cache");
        Some(Self { raw, file, loaded_bytes })
    }

    /// Destroys the cache, and saves its data if that has grown since it was loaded.
    pub fn close(self, device: &RawDevice) {
        // SAFETY: it was made on this device, and is owned here, so no pipeline is being built with it.
        let data = unsafe {
            let data = device.get_pipeline_cache_data(self.raw);
            device.destroy_pipeline_cache(self.raw, None);
            data.unwrap_or_default()
        };
        if data.len() > self.loaded_bytes
            && let Err(error) = self.file.write(&data)
        {
            tracing::debug!("the pipeline cache {} was not saved: {error}", self.file.path().display());
        }
    }
}

/// The name includes the driver version, because some drivers fail to change their pipeline cache UUID in an update.
pub(super) fn file_name(instance: &Instance, adapter: &Adapter, extension: &str) -> String {
    // SAFETY: the adapter came from this instance, and this only reads.
    let properties = unsafe { instance.raw.get_physical_device_properties(adapter.raw) };
    let vk::PhysicalDeviceProperties { vendor_id, device_id, driver_version, pipeline_cache_uuid, .. } = properties;
    let uuid = u128::from_be_bytes(pipeline_cache_uuid);
    format!("{vendor_id:x}-{device_id:x}-{driver_version:x}-{uuid:032x}.{extension}")
}
