//! Collects what the validation layer reports.

use ash::vk;
use parking_lot::Mutex;
use std::{ffi::c_void, sync::Arc};

/// The validation layer's errors and warnings. The log outlives its renderer, so leaks reported at shutdown can be read
/// too.
#[derive(Clone, Debug, Default)]
pub struct ValidationLog(Arc<Mutex<Vec<String>>>);

impl ValidationLog {
    /// Limits memory use when a message repeats every frame.
    const MAX_FINDINGS: usize = 256;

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
    // SAFETY: the layer's callback data, and the strings in it, are valid for the duration of this call.
    let name = unsafe { (*data).message_id_name_as_c_str() }.unwrap_or_default().to_string_lossy();
    // SAFETY: as for the name.
    let message = unsafe { (*data).message_as_c_str() }.unwrap_or_default().to_string_lossy();
    // SAFETY: this is the pointer from `messenger_info`. The instance keeps the log alive longer than its messenger.
    let log = unsafe { &*log.cast::<Mutex<Vec<String>>>() };
    // A loader that is older than the driver (such as Debian 12's with NVIDIA's) causes this warning itself, by looking
    // up an instance function that it does not know as a device function.
    if name == "WARNING-vkGetDeviceProcAddr-device" && message.contains("VideoEncodeQualityLevel") {
        return vk::FALSE;
    }
    let mut log = log.lock();
    if log.len() < ValidationLog::MAX_FINDINGS {
        tracing::error!("{name}: {message}");
        log.push(format!("{name}: {message}"));
    }
    vk::FALSE
}
