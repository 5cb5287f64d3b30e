//! An X server of the test's own, and bare windows on it. winit allows one event loop a process, and the
//! library needs only a raw handle.

use glam::UVec2;
use image::{Rgb, RgbImage};
use raw_window_handle::{
    DisplayHandle, HandleError, HasDisplayHandle, HasWindowHandle, WindowHandle, XcbDisplayHandle, XcbWindowHandle,
};
use std::{
    ffi::CString,
    io::{BufRead, BufReader},
    num::NonZeroU32,
    process::{Child, Command, Stdio},
    ptr::NonNull,
    sync::Arc,
    time::{Duration, Instant},
};
use x11rb::{
    connection::Connection,
    protocol::xproto::{ConfigureWindowAux, ConnectionExt, CreateWindowAux, ImageFormat, WindowClass},
    xcb_ffi::XCBConnection,
};

/// An Xvfb on a free display number. It stops when this and its windows are gone.
pub struct Display {
    /// What `DISPLAY` must be for a child process to use it.
    #[cfg_attr(not(feature = "cli"), expect(dead_code, reason = "only the program is such a process"))]
    pub name: String,
    pub connection: XCBConnection,
    _server: Process,
}

impl Display {
    pub fn start() -> Arc<Self> {
        let mut command = Command::new("Xvfb");
        command.args(["-displayfd", "1", "-noreset", "-nolisten", "tcp", "-screen", "0", "1400x900x24"]);
        command.stdout(Stdio::piped()).stderr(Stdio::null());
        let mut server = Process(command.spawn().expect("the tests need Xvfb, which tools/setup installs"));
        let number = BufReader::new(server.0.stdout.take().unwrap()).lines().next().expect("Xvfb did not start");
        let name = format!(":{}", number.unwrap());
        let (connection, _) = XCBConnection::connect(Some(&CString::new(name.clone()).unwrap())).unwrap();
        Arc::new(Self { name, connection, _server: server })
    }

    /// A mapped window at the top of the screen. Windows that overlap cannot be photographed.
    pub fn open(self: &Arc<Self>, left: i16, width: u16, height: u16) -> Arc<Window> {
        let x = &self.connection;
        let id = self.connection.generate_id().unwrap();
        let root = x.setup().roots[0].root;
        let class = WindowClass::INPUT_OUTPUT;
        let extras = CreateWindowAux::new();
        x.create_window(0, id, root, left, 0, width, height, 0, class, 0, &extras).unwrap().check().unwrap();
        x.map_window(id).unwrap().check().unwrap();
        Arc::new(Window { display: self.clone(), id })
    }
}

/// A child process that a failing test does not leave behind.
pub struct Process(pub Child);

impl Drop for Process {
    fn drop(&mut self) {
        // It may have ended already.
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}

pub struct Window {
    pub display: Arc<Display>,
    pub id: u32,
}

impl Window {
    pub fn size(&self) -> UVec2 {
        let geometry = self.display.connection.get_geometry(self.id).unwrap().reply().unwrap();
        UVec2::new(geometry.width.into(), geometry.height.into())
    }

    pub fn resize(&self, width: u32, height: u32) {
        let size = ConfigureWindowAux::new().width(width).height(height);
        self.display.connection.configure_window(self.id, &size).unwrap().check().unwrap();
    }

    pub fn destroy(&self) {
        self.display.connection.destroy_window(self.id).unwrap().check().unwrap();
    }

    /// What the X server holds for it now.
    pub fn screenshot(&self) -> RgbImage {
        let size = self.size();
        let x = &self.display.connection;
        let request = x.get_image(ImageFormat::Z_PIXMAP, self.id, 0, 0, size.x as u16, size.y as u16, u32::MAX);
        let bytes = request.unwrap().reply().unwrap().data;
        RgbImage::from_fn(size.x, size.y, |x, y| {
            let [blue, green, red, _] = bytes.as_chunks().0[(y * size.x + x) as usize];
            Rgb([red, green, blue])
        })
    }

    /// Waits for exactly this picture, since presenting goes on after a frame has returned.
    #[track_caller]
    pub fn assert_shows(&self, expected: &RgbImage) {
        eventually("the window shows the expected picture", || (self.screenshot() == *expected).then_some(()));
    }
}

impl HasDisplayHandle for Window {
    fn display_handle(&self) -> Result<DisplayHandle<'_>, HandleError> {
        let handle = XcbDisplayHandle::new(NonNull::new(self.display.connection.get_raw_xcb_connection()), 0);
        // SAFETY: the connection stays open for as long as `self` is borrowed.
        Ok(unsafe { DisplayHandle::borrow_raw(handle.into()) })
    }
}

impl HasWindowHandle for Window {
    fn window_handle(&self) -> Result<WindowHandle<'_>, HandleError> {
        let handle = XcbWindowHandle::new(NonZeroU32::new(self.id).ok_or(HandleError::Unavailable)?);
        // SAFETY: the handle holds no pointer, and raw-window-handle allows an X id to outlive its window.
        Ok(unsafe { WindowHandle::borrow_raw(handle.into()) })
    }
}

/// Polls for what another process or thread brings about. The limit is generous, for a busy machine.
#[track_caller]
pub fn eventually<T>(what: &str, mut poll: impl FnMut() -> Option<T>) -> T {
    let start = Instant::now();
    loop {
        if let Some(value) = poll() {
            return value;
        }
        assert!(start.elapsed() < Duration::from_secs(60), "timed out waiting until {what}");
        std::thread::sleep(Duration::from_millis(20));
    }
}
