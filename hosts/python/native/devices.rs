//! Chooses devices, and keeps each open for all the calls that use it.

use crate::{
    cuda,
    errors::{DeviceError, Result},
    options::PictureOptions,
    process,
    shared_memory::SharedMemory,
    stage::Stage,
};
use farview::{DeviceKind, DeviceSelector, Rasterizer, RendererOptions, ValidationLog};
use parking_lot::{MappedMutexGuard, Mutex, MutexGuard};
use pyo3::prelude::*;
use std::sync::Arc;

const NVIDIA_ADVICE: &str = "this machine has an NVIDIA card, and Vulkan does not offer it. Install NVIDIA's Vulkan driver \
    (libnvidia-gl), libvulkan1, libegl1 and libxext6, and start a container with \
    NVIDIA_DRIVER_CAPABILITIES=compute,utility,graphics. If the driver's nvidia_icd.json is not in /etc/vulkan/icd.d or \
    /usr/share/vulkan/icd.d, name it in VK_DRIVER_FILES. To draw on the CPU instead, pass device=\"llvmpipe\"";

static OPEN: Mutex<Vec<(Key, Arc<Device>)>> = Mutex::new(Vec::new());

/// What tells two renderers apart.
#[derive(PartialEq)]
struct Key {
    selector: DeviceSelector,
    rasterizer: Rasterizer,
    validation: bool,
    skips_levels_of_detail: bool,
}

/// Lock it only without the GIL, because its holder takes the GIL to look for signals.
pub struct Device {
    /// `None` once the interpreter is exiting.
    state: Mutex<Option<DeviceState>>,
    log: ValidationLog,
}

pub struct DeviceState {
    /// It comes first, so that it is dropped before the renderer.
    pub shared: SharedMemory,
    pub stage: Stage,
}

impl Device {
    /// `cuda_index` is the N of `"cuda:N"`. Options that name no device get the one that is chosen.
    pub fn open(options: &mut PictureOptions, cuda_index: Option<i32>) -> Result<Arc<Self>> {
        process::claim()?;
        if let Some(index) = cuda_index {
            options.device.device = Some(DeviceSelector::Matching(cuda::driver()?.uuid(index)?));
        }
        let is_named = options.device.device.is_some() && cuda_index.is_none();
        let hides_cards = !is_named && cuda_index.is_none() && honour_visible_devices(options)?;
        let RendererOptions { device: selector, rasterizer, validation, skips_levels_of_detail, .. } =
            options.renderer_options();
        let key = Key { selector, rasterizer, validation, skips_levels_of_detail };
        let mut open = OPEN.lock();
        if let Some((_, device)) = open.iter().find(|(own, _)| *own == key) {
            return Ok(device.clone());
        }

        let wants_card = || !is_named && !hides_cards && has_nvidia_card();
        let mut stage = match Stage::empty(options) {
            Ok(stage) if stage.session.renderer.device().kind == DeviceKind::Software && wants_card() => {
                Err(DeviceError(NVIDIA_ADVICE.into()))?
            }
            Err(error) if lacks_device(&error) && wants_card() => {
                Err(DeviceError(format!("{error:#}; {NVIDIA_ADVICE}")))?
            }
            opened => opened?,
        };
        stage.session.renderer.cancel_if(process::signal_check());
        let log = stage.session.renderer.validation_log();
        let device =
            Arc::new(Self { state: Mutex::new(Some(DeviceState { shared: SharedMemory::default(), stage })), log });
        open.push((key, device.clone()));
        Ok(device)
    }

    pub fn lock(&self) -> Result<MappedMutexGuard<'_, DeviceState>> {
        process::claim()?;
        Ok(MutexGuard::try_map(self.state.lock(), Option::as_mut)
            .map_err(|_| DeviceError("the device has been closed".into()))?)
    }

    /// Frees what a dropped batch has left, unless the device is busy. Its next call does so then.
    pub fn tidy(&self) {
        if let Some(state) = self.state.try_lock().as_deref_mut().and_then(Option::as_mut) {
            state.shared.free_unused();
            drop(state.stage.session.renderer.finish());
        }
    }
}

fn has_nvidia_card() -> bool {
    std::path::Path::new("/dev/nvidiactl").exists() || cuda::driver().is_ok_and(|driver| driver.device_count() > 0)
}

fn lacks_device(error: &anyhow::Error) -> bool {
    matches!(error.downcast_ref(), Some(farview::Error::NoDriver(_) | farview::Error::NoSuitableDevice(_)))
}

/// `CUDA_VISIBLE_DEVICES` does not apply to Vulkan, so this names the first card that it leaves. If it leaves none, this
/// names the best device of another kind, and returns true.
fn honour_visible_devices(options: &mut PictureOptions) -> Result<bool> {
    let Some(driver) = std::env::var_os("CUDA_VISIBLE_DEVICES").and_then(|_| cuda::driver().ok()) else {
        return Ok(false);
    };
    if driver.device_count() > 0 {
        options.device.device = Some(DeviceSelector::Matching(driver.uuid(0)?));
        return Ok(false);
    }
    let mut others = farview::devices()?;
    others.retain(|device| !device.driver.contains("NVIDIA"));
    if others.is_empty() {
        Err(DeviceError("CUDA_VISIBLE_DEVICES hides every card, and there is no other Vulkan device".into()))?;
    }
    options.device.device = Some(DeviceSelector::Index(DeviceSelector::Best.choose(&others)?.index));
    Ok(true)
}

/// As JSON.
#[pyfunction]
pub fn list_devices(py: Python<'_>) -> Result<String> {
    process::claim()?;
    Ok(serde_json::to_string(&py.detach(farview::devices)?)?)
}

#[pyfunction]
pub fn validation_findings(py: Python<'_>) -> Result<Vec<String>> {
    process::claim()?;
    Ok(py.detach(|| OPEN.lock().iter().flat_map(|(_, device)| device.log.findings()).collect()))
}

/// Stops the renderers' threads and saves their pipeline caches, before the interpreter exits.
#[pyfunction]
pub fn close_devices(py: Python<'_>) {
    if !process::is_forked() {
        py.detach(|| OPEN.lock().iter().for_each(|(_, device)| drop(device.state.lock().take())));
    }
}
