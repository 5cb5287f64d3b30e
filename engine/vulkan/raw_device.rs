//! The device's function table, for the parts of a [`Device`](super::Device) that exist before it does.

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
        // SAFETY: callers name objects that they have just made on this device. A lost label harms nothing.
        let _ = unsafe { debug.set_debug_utils_object_name(&info) };
    }
}

impl Deref for RawDevice {
    type Target = ash::Device;

    fn deref(&self) -> &ash::Device {
        &self.functions
    }
}
