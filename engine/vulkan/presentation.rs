//! Window surfaces, and which devices can present to one.

use super::{
    adapter::{Adapter, DeviceInfo},
    instance::Instance,
};
use crate::{Error, Result};
use ash::{khr, vk};
use raw_window_handle::{HasDisplayHandle, HasWindowHandle};

pub(crate) trait Window: HasWindowHandle + HasDisplayHandle + Send + Sync {}
impl<T: HasWindowHandle + HasDisplayHandle + Send + Sync> Window for T {}

/// The devices that can present to a window, which must have no surface now. On a machine with several GPUs, that may be
/// only the one that the display is plugged into.
pub(crate) fn presenting_devices(window: &dyn Window) -> Result<Vec<DeviceInfo>> {
    let instance = Instance::new(None)?;
    let adapters = Adapter::all(&instance)?;
    // SAFETY: the window is borrowed until the surface has been destroyed below.
    let surface = unsafe { create_surface(&instance, window) }?;
    let presenting = adapters.into_iter().filter(|adapter| can_present(&instance, adapter, surface));
    let devices = presenting.map(|adapter| adapter.info).collect();
    // SAFETY: the surface belongs to this instance, and no swapchain was made for it.
    unsafe { khr::surface::Instance::new(&instance.entry, &instance.raw).destroy_surface(surface, None) };
    Ok(devices)
}

/// # Safety
///
/// The window must outlive the surface.
pub(super) unsafe fn create_surface(instance: &Instance, window: &dyn Window) -> Result<vk::SurfaceKHR> {
    let display = window.display_handle().map_err(surface_error)?.as_raw();
    let window = window.window_handle().map_err(surface_error)?.as_raw();
    let needed = ash_window::enumerate_required_extensions(display).map_err(surface_error)?;
    // SAFETY: ash-window returns pointers to static, terminated strings.
    let mut needed = needed.iter().map(|&name| unsafe { std::ffi::CStr::from_ptr(name) });
    if let Some(name) = needed.find(|name| !instance.has(name)) {
        return Err(Error::Surface(format!("the driver lacks {}", name.to_string_lossy())));
    }
    // SAFETY: the extensions are enabled, and the caller keeps both handles valid until the surface is gone.
    unsafe { ash_window::create_surface(&instance.entry, &instance.raw, display, window, None) }.map_err(surface_error)
}

/// The adapter and the surface must belong to the instance.
pub(super) fn can_present(instance: &Instance, adapter: &Adapter, surface: vk::SurfaceKHR) -> bool {
    let surfaces = khr::surface::Instance::new(&instance.entry, &instance.raw);
    // SAFETY: the surface and the adapter belong to the instance, and the adapter has this queue family.
    let is_supported =
        || unsafe { surfaces.get_physical_device_surface_support(adapter.raw, adapter.queue_family, surface) };
    adapter.info.capabilities.presentation && is_supported() == Ok(true)
}

pub(super) fn surface_error(cause: impl ToString) -> Error {
    Error::Surface(cause.to_string())
}
