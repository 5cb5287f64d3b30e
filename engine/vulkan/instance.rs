//! The Vulkan instance, with the validation layer when asked for.

use super::{capture::Capture, error::During, validation::ValidationLog};
use crate::{Error, Result};
use ash::{ext, khr, vk};
use parking_lot::RwLock;
use std::{ffi::CStr, sync::OnceLock};

/// Works around a deadlock in NVIDIA's Linux driver. Creating or destroying an instance or device takes two of the
/// driver's locks in the opposite order from compiling or destroying a ray-tracing pipeline. So the former holds this lock for
/// writing, and the latter for reading.
pub(super) static DRIVER_LOCK: RwLock<()> = RwLock::new(());

const VALIDATION_LAYER: &CStr = c"VK_LAYER_KHRONOS_validation";

/// Each is enabled if available, so that a window of any window system can be attached later.
const OPTIONAL_EXTENSIONS: [&CStr; 8] = [
    ext::debug_utils::NAME,
    khr::surface::NAME,
    khr::xlib_surface::NAME,
    khr::xcb_surface::NAME,
    khr::wayland_surface::NAME,
    khr::win32_surface::NAME,
    khr::get_surface_capabilities2::NAME,
    ext::surface_maintenance1::NAME,
];

pub(super) struct Instance {
    pub entry: ash::Entry,
    pub raw: ash::Instance,
    pub log: ValidationLog,
    extensions: Vec<&'static CStr>,
    messenger: Option<vk::DebugUtilsMessengerEXT>,
}

impl Instance {
    /// Creates the instance. If `log` is given, the validation layer is enabled and reports to it.
    pub fn new(log: Option<&ValidationLog>) -> Result<Self> {
        let guard = DRIVER_LOCK.write();
        // SAFETY: loading the system's Vulkan loader runs only its own initialisers, and `entry` keeps it loaded.
        let entry = unsafe { ash::Entry::load() }.map_err(|_| Error::NoDriver("no Vulkan loader".into()))?;
        // SAFETY: a query with no parameters.
        let offered = unsafe { entry.enumerate_instance_extension_properties(None) }.unwrap_or_default();
        let mut extensions = OPTIONAL_EXTENSIONS.to_vec();
        extensions.retain(|&name| offered.iter().any(|extension| extension.extension_name_as_c_str() == Ok(name)));
        let mut names: Vec<_> = extensions.iter().map(|name| name.as_ptr()).collect();

        let validate = log.is_some();
        let log = log.cloned().unwrap_or_default();
        let application = vk::ApplicationInfo::default().engine_name(c"farview").api_version(vk::API_VERSION_1_3);
        let layers = [VALIDATION_LAYER.as_ptr()];
        let checks = [vk::ValidationFeatureEnableEXT::SYNCHRONIZATION_VALIDATION];
        let mut features = vk::ValidationFeaturesEXT::default().enabled_validation_features(&checks);
        // Without this setting, synchronization validation in newer layers ignores shader accesses.
        let mut shader_accesses = vk::LayerSettingEXT::default()
            .layer_name(VALIDATION_LAYER)
            .setting_name(c"syncval_shader_accesses_heuristic")
            .ty(vk::LayerSettingTypeEXT::BOOL32)
            .values(bytemuck::bytes_of(&vk::TRUE));
        shader_accesses.value_count = 1;
        let mut settings = vk::LayerSettingsCreateInfoEXT::default().settings(std::slice::from_ref(&shader_accesses));
        let mut startup_messenger = log.messenger_info();
        let mut info = vk::InstanceCreateInfo::default().application_info(&application);
        if validate {
            // SAFETY: the layer's name is a valid string.
            let from_layer = unsafe { entry.enumerate_instance_extension_properties(Some(VALIDATION_LAYER)) };
            let from_layer = from_layer.map_err(|_| Error::NoValidationLayer)?;
            names.push(ext::validation_features::NAME.as_ptr());
            info = info.enabled_layer_names(&layers).push_next(&mut features).push_next(&mut startup_messenger);
            if from_layer.iter().any(|extension| extension.extension_name_as_c_str() == Ok(ext::layer_settings::NAME)) {
                // The layer reads these itself. Enabling the extension would fail on loaders that predate it.
                info = info.push_next(&mut settings);
            }
        }

        // SAFETY: everything that `info` points to lives to the end of this function, and `log` moves into `Self`.
        let raw = match unsafe { entry.create_instance(&info.enabled_extension_names(&names), None) } {
            Err(vk::Result::ERROR_LAYER_NOT_PRESENT) => return Err(Error::NoValidationLayer),
            Err(vk::Result::ERROR_INCOMPATIBLE_DRIVER) => return Err(Error::NoDriver("the loader lists none".into())),
            result => result.during("the instance")?,
        };
        drop(guard);
        let mut instance = Self { entry, raw, log, extensions, messenger: None };
        if validate {
            let info = instance.log.messenger_info();
            // SAFETY: the layer provides debug utils, and `drop` destroys the messenger before the log goes.
            let messenger = unsafe { instance.debug_utils().create_debug_utils_messenger(&info, None) };
            instance.messenger = Some(messenger.during("the validation messenger")?);
        }
        Ok(instance)
    }

    pub fn has(&self, extension: &CStr) -> bool {
        self.extensions.contains(&extension)
    }

    /// Leaks one minimal instance, to keep the drivers loaded. The loader unloads them with the last instance, but
    /// NVIDIA's driver registers a thread-local destructor in each thread that calls it, so those threads would crash
    /// on exit.
    fn keep_drivers_loaded(&self) {
        static LEAKED: OnceLock<(ash::Entry, Option<ash::Instance>)> = OnceLock::new();
        // RenderDoc would not know which of two instances to capture.
        if Capture::check_attached().is_err() {
            LEAKED.get_or_init(|| {
                // SAFETY: the default description is valid, and the loader is kept with the instance.
                let instance = unsafe { self.entry.create_instance(&Default::default(), None) };
                (self.entry.clone(), instance.ok())
            });
        }
    }

    fn debug_utils(&self) -> ext::debug_utils::Instance {
        ext::debug_utils::Instance::new(&self.entry, &self.raw)
    }
}

impl Drop for Instance {
    fn drop(&mut self) {
        let _guard = DRIVER_LOCK.write();
        self.keep_drivers_loaded();
        // SAFETY: the device owns this instance and has destroyed itself and every surface by now.
        unsafe {
            if let Some(messenger) = self.messenger {
                self.debug_utils().destroy_debug_utils_messenger(messenger, None);
            }
            self.raw.destroy_instance(None);
        }
    }
}
