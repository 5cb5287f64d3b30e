//! Frame captures through RenderDoc's in-application API.

use crate::{Error, Result};
use renderdoc::{RenderDoc, V110};
use std::{ffi::c_void, ptr::null};

/// Records all Vulkan calls from its start until it is dropped.
pub(crate) struct Capture(RenderDoc<V110>);

impl Capture {
    pub fn check_attached() -> Result<()> {
        attached().map(drop)
    }

    pub fn start() -> Result<Self> {
        let mut api = attached()?;
        // Null handles are wildcards: they match the only device that RenderDoc allows, with any window or none.
        api.start_frame_capture(null::<c_void>(), null());
        Ok(Self(api))
    }
}

impl Drop for Capture {
    fn drop(&mut self) {
        self.0.end_frame_capture(null::<c_void>(), null());
    }
}

fn attached() -> Result<RenderDoc<V110>> {
    RenderDoc::new().map_err(|_| Error::NoRenderDoc)
}
