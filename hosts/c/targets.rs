//! The C functions for render targets: windows and offscreen images.

use crate::{
    pointers::given,
    session::{FarviewSession, produce, with},
    status::{FarviewStatus, Result, invalid},
};
use farview::raw_window_handle::*;
use std::{
    ffi::{c_int, c_ulong, c_void},
    mem::MaybeUninit,
    num::NonZero,
    ptr::NonNull,
    sync::Arc,
};

/// A window or an image.
pub type FarviewTarget = u64;

/// `display` is a `Display *`, and `window` a `Window`.
pub const FARVIEW_XLIB: u32 = 1;
/// `display` is an `xcb_connection_t *`, and `window` an `xcb_window_t`.
pub const FARVIEW_XCB: u32 = 2;
/// `display` is a `wl_display *`, and `window` a `wl_surface *`.
pub const FARVIEW_WAYLAND: u32 = 3;
/// `display` is an `HINSTANCE`, and `window` an `HWND`.
pub const FARVIEW_WIN32: u32 = 4;

/// A native window. It must stay open until its target has been destroyed, or its session.
#[repr(C)]
pub struct FarviewWindow {
    /// `FARVIEW_XLIB`, `FARVIEW_XCB`, `FARVIEW_WAYLAND` or `FARVIEW_WIN32`.
    pub system: u32,
    /// The connection or module that it belongs to.
    pub display: *mut c_void,
    /// Its id, or its pointer as a number.
    pub window: u64,
}

struct Handles(RawDisplayHandle, RawWindowHandle);

// SAFETY: they are only handed to the Vulkan driver, by one thread at a time.
unsafe impl Send for Handles {}
// SAFETY: the handles are never written, and only the Vulkan driver dereferences them, from one thread at a time.
unsafe impl Sync for Handles {}

impl Handles {
    fn of(&FarviewWindow { system, display, window }: &FarviewWindow) -> Result<Self> {
        const SCREEN: c_int = 0;
        let display = given(NonNull::new(display), "display")?;
        let window = given(NonZero::new(window), "window")?;
        Ok(match system {
            FARVIEW_XLIB => Self(
                XlibDisplayHandle::new(Some(display), SCREEN).into(),
                XlibWindowHandle::new(window.get() as c_ulong).into(),
            ),
            FARVIEW_XCB => Self(
                XcbDisplayHandle::new(Some(display), SCREEN).into(),
                XcbWindowHandle::new(window.try_into().map_err(invalid)?).into(),
            ),
            FARVIEW_WAYLAND => Self(
                WaylandDisplayHandle::new(display).into(),
                WaylandWindowHandle::new(NonNull::with_exposed_provenance(window.try_into().map_err(invalid)?)).into(),
            ),
            FARVIEW_WIN32 => {
                let mut handle = Win32WindowHandle::new(window.try_into().map_err(invalid)?);
                handle.hinstance = Some(display.addr().cast_signed());
                Self(WindowsDisplayHandle::new().into(), handle.into())
            }
            _ => return Err(invalid(format!("there is no window system {system}"))),
        })
    }
}

impl HasDisplayHandle for Handles {
    fn display_handle(&self) -> std::result::Result<DisplayHandle<'_>, HandleError> {
        // SAFETY: the header asks that the window, and so its display, outlive the target that holds this.
        Ok(unsafe { DisplayHandle::borrow_raw(self.0) })
    }
}

impl HasWindowHandle for Handles {
    fn window_handle(&self) -> std::result::Result<WindowHandle<'_>, HandleError> {
        // SAFETY: the header asks that the window outlive the target that holds this.
        Ok(unsafe { WindowHandle::borrow_raw(self.1) })
    }
}

/// Adds an image to draw into.
#[unsafe(no_mangle)]
pub extern "C" fn farview_target_create_offscreen(
    session: FarviewSession,
    width: u32,
    height: u32,
    target: Option<&mut MaybeUninit<FarviewTarget>>,
) -> FarviewStatus {
    produce(session, target, "target", |session| {
        Ok(session.targets.add(session.engine.renderer.create_offscreen_target(width, height)?))
    })
}

/// Adds a target that presents to a window, which is now `width` by `height` physical pixels.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn farview_target_create_window(
    session: FarviewSession,
    window: Option<&FarviewWindow>,
    width: u32,
    height: u32,
    target: Option<&mut MaybeUninit<FarviewTarget>>,
) -> FarviewStatus {
    produce(session, target, "target", |session| {
        let window = Arc::new(Handles::of(given(window, "window")?)?);
        Ok(session.targets.add(session.engine.renderer.create_surface_target(window, width, height)?))
    })
}

/// Gives a target a new size from the next frame on. A width or height of 0 suspends it.
#[unsafe(no_mangle)]
pub extern "C" fn farview_target_resize(
    session: FarviewSession,
    target: FarviewTarget,
    width: u32,
    height: u32,
) -> FarviewStatus {
    with(session, |session| Ok(session.engine.renderer.resize_target(*session.targets.get(target)?, width, height)?))
}

/// Removes a target and its views. For a window it waits for the GPU, so that the window can be closed at once.
#[unsafe(no_mangle)]
pub extern "C" fn farview_target_destroy(session: FarviewSession, target: FarviewTarget) -> FarviewStatus {
    with(session, |session| {
        let renderer = &mut session.engine.renderer;
        let target = session.targets.remove(target)?;
        let is_window = renderer.target(target)?.kind() == farview::RenderTargetKind::Surface;
        renderer.destroy_target(target)?;
        session.views.things.retain(|_, &mut view| renderer.view(view).is_ok());
        Ok(if is_window { renderer.finish() } else { Ok(()) }?)
    })
}
