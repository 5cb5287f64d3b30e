//! The `ash` device and its debug naming, for the parts of a [`Device`](super::Device) that are created before it is.

use ash::{ext, vk};
use std::{ffi::CString, ops::Deref};

pub(super) struct RawDevice {
    pub functions: ash::Device,
    /// `None` where the instance lacks `VK_EXT_debug_utils`.
    pub debug: Option<ext::debug_utils::Device>,
}

impl RawDevice {
    /// Labels an object for the validation layer and for debuggers.
    pub fn name(&self, object: impl vk::Handle, name: &str) {
        let Some(debug) = &self.debug else { return };
        let Ok(name) = CString::new(name) else { return };
        let info = vk::DebugUtilsObjectNameInfoEXT::default().object_handle(object).object_name(&name);
        // SAFETY: callers pass objects that they have just created on this device. Failing to set a name is harmless.
        let _ = unsafe { debug.set_debug_utils_object_name(&info) };
    }
}

impl Deref for RawDevice {
    type Target = ash::Device;

    fn deref(&self) -> &ash::Device {
        &self.functions
    }
}
