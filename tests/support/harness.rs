//! A validated session that fails its test on any finding.

use super::devices::simulate_chosen_devices;
use farview::{EngineSession, Frame, RendererOptions, ValidationLog};
use std::ops::{Deref, DerefMut};

/// A session under the validation layer. Making one fails without a device, and dropping it fails on any finding.
///
/// Tickets keep the device alive, so declare them after it: they then go first, and leaks at shutdown are seen.
pub struct Gpu {
    session: EngineSession,
    // Fields drop in order, so this sees what the layer says as the device is destroyed.
    _findings: NoFindings,
}

impl Gpu {
    pub fn new() -> Self {
        Self::with(|_| {})
    }

    pub fn with(configure: impl FnOnce(&mut RendererOptions)) -> Self {
        let mut options = RendererOptions::default();
        // So that a test draws the same way on any device, and traces rays only where it asks to.
        options.test_limits.chooses_like_software = Some(true);
        // Most tests use few pipelines. Those that count them turn this off.
        options.has_fixed_views = true;
        simulate_chosen_devices(&mut options.test_limits);
        configure(&mut options);
        options.validation = true;
        let session = EngineSession::new(options).unwrap_or_else(|error| panic!("the tests need a device: {error}"));
        Self { _findings: NoFindings(session.renderer.validation_log()), session }
    }

    /// Draws one complete frame of the world.
    #[track_caller]
    pub fn frame(&mut self) {
        self.session.run_frame(Frame::complete(0.0)).unwrap();
    }
}

impl Deref for Gpu {
    type Target = EngineSession;

    fn deref(&self) -> &EngineSession {
        &self.session
    }
}

impl DerefMut for Gpu {
    fn deref_mut(&mut self) -> &mut EngineSession {
        &mut self.session
    }
}

struct NoFindings(ValidationLog);

impl Drop for NoFindings {
    fn drop(&mut self) {
        let findings = self.0.findings().join("\n\n");
        if std::thread::panicking() {
            // A second panic would abort every other test, but the findings may explain the first.
            eprintln!("{findings}");
        } else {
            assert!(findings.is_empty(), "the validation layer reported:\n{findings}");
        }
    }
}
