//! Collects what the validation layer reports.

use ash::vk;
use parking_lot::Mutex;
use std::{ffi::c_void, sync::Arc};

/// The validation layer's findings. It outlives its renderer, so leaks reported at shutdown can be read too.
#[derive(Clone, Debug, Default)]
pub struct ValidationLog(Arc<Mutex<Vec<String>>>);

impl ValidationLog {
    /// A finding that repeats every frame must not fill the memory.
    const MOST: usize = 256;

    /// The errors and warnings so far, up to the first 256.
    pub fn findings(&self) -> Vec<String> {
        self.0.lock().clone()
    }

    /// A messenger made from this must be destroyed before the last clone of the log is dropped.
    pub(super) fn messenger_info(&self) -> vk::DebugUtilsMessengerCreateInfoEXT<'static> {
        type Severity = vk::DebugUtilsMessageSeverityFlagsEXT;
        vk::DebugUtilsMessengerCreateInfoEXT::default()
            .message_severity(Severity::ERROR | Severity::WARNING)
            .message_type(vk::DebugUtilsMessageTypeFlagsEXT::VALIDATION)
            .pfn_user_callback(Some(record))
            .user_data(Arc::as_ptr(&self.0).cast_mut().cast())
    }
}

unsafe extern "system" fn record(
    _: vk::DebugUtilsMessageSeverityFlagsEXT,
    _: vk::DebugUtilsMessageTypeFlagsEXT,
    data: *const vk::DebugUtilsMessengerCallbackDataEXT<'_>,
    log: *mut c_void,
) -> vk::Bool32 {
    // SAFETY: the layer passes valid callback data for the length of this call, and `log` is the pointer
    // from `messenger_info`, whose log the instance keeps until its messenger is gone.
    let (name, message, log) =
        unsafe { ((*data).message_id_name_as_c_str(), (*data).message_as_c_str(), &*log.cast::<Mutex<Vec<String>>>()) };
    let [name, message] = [name, message].map(|text| text.unwrap_or_default().to_string_lossy());
    // A loader older than the driver, such as Debian 12's under NVIDIA's, earns this itself: it takes a function
    // that it does not know for a device's.
    if name == "WARNING-vkGetDeviceProcAddr-device" && message.contains("VideoEncodeQualityLevel") {
        return vk::FALSE;
    }
    let mut log = log.lock();
    if log.len() < ValidationLog::MOST {
        tracing::error!("{name}: {message}");
        log.push(format!("{name}: {message}"));
    }
    vk::FALSE
}
