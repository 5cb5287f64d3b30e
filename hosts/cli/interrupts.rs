//! Holds back Ctrl-C and a request to terminate while a file is being replaced, so that no temporary file stays behind.

use signal_hook::{
    consts::{SIGINT, SIGTERM},
    flag, low_level,
};
use std::{
    io,
    sync::{
        Arc, Mutex, PoisonError,
        atomic::{AtomicBool, AtomicUsize, Ordering::SeqCst},
    },
};

struct Handlers {
    /// While this is true, a signal ends the program at once.
    is_idle: Arc<AtomicBool>,
    /// The number of the signal that has arrived, or 0.
    pending: Arc<AtomicUsize>,
}

impl Handlers {
    fn install() -> io::Result<Self> {
        let handlers = Self { is_idle: Arc::new(AtomicBool::new(true)), pending: Arc::default() };
        for signal in [SIGINT, SIGTERM] {
            flag::register_usize(signal, handlers.pending.clone(), signal as usize)?;
            flag::register_conditional_default(signal, handlers.is_idle.clone())?;
        }
        Ok(handlers)
    }
}

/// Finishes `work`, and only then lets a signal that arrived meanwhile end the program.
pub fn uninterrupted<T>(work: impl FnOnce() -> T) -> io::Result<T> {
    static HANDLERS: Mutex<Option<Handlers>> = Mutex::new(None);
    let mut installed = HANDLERS.lock().unwrap_or_else(PoisonError::into_inner);
    let handlers = installed.take().map_or_else(Handlers::install, Ok)?;
    let handlers = installed.insert(handlers);
    handlers.is_idle.store(false, SeqCst);
    let result = work();
    handlers.is_idle.store(true, SeqCst);
    if let signal @ 1.. = handlers.pending.load(SeqCst) {
        low_level::emulate_default_handler(signal as i32)?;
    }
    Ok(result)
}
