//! What belongs to the process as a whole: forks and signals.

use crate::errors::{DeviceError, INTERRUPTION};
use pyo3::Python;
use std::{
    sync::OnceLock,
    time::{Duration, Instant},
};

/// Taking the GIL can cost milliseconds while other threads run, so it is not done for every group of worlds.
const SIGNAL_INTERVAL: Duration = Duration::from_millis(50);

/// The process in which farview first started threads or opened a device.
static OWNER: OnceLock<u32> = OnceLock::new();

/// A forked child has none of its parent's threads, and would wait for them for ever.
pub fn is_forked() -> bool {
    OWNER.get().is_some_and(|&owner| owner != std::process::id())
}

/// Call it before anything that uses threads or a device.
pub fn claim() -> Result<(), DeviceError> {
    OWNER.get_or_init(std::process::id);
    if is_forked() {
        return Err(DeviceError(
            "farview was used before this process was forked, and cannot be used after; start workers with \
             multiprocessing's \"spawn\" method, or use farview only in them"
                .into(),
        ));
    }
    Ok(())
}

/// For [`farview::Renderer::cancel_if`]: runs Python's signal handlers, and cancels if one raises, as that of Ctrl-C does.
pub fn signal_check() -> impl FnMut() -> bool + Send + Sync + 'static {
    let mut last_check = Instant::now();
    move || {
        if last_check.elapsed() < SIGNAL_INTERVAL {
            return false;
        }
        last_check = Instant::now();
        let raised = Python::attach(|py| py.check_signals()).err();
        let is_cancelled = raised.is_some();
        INTERRUPTION.set(raised);
        is_cancelled
    }
}
