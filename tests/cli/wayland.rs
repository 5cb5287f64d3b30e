//! Windows on Wayland: under weston, and under sway, which can be told to resize, hide and close them.

use super::{Folder, succeeds};
use crate::window::x11::{Process, eventually};
use image::{DynamicImage, RgbImage, imageops::crop_imm};
use serde_json::Value;
use std::{
    fs::{self, File, Permissions},
    os::unix::{
        fs::{MetadataExt, PermissionsExt},
        process::CommandExt,
    },
    process::{Command, Stdio},
};

const SOCKET: &str = "wayland-1";
const NOBODY: u32 = 65534;

/// A compositor without a screen, whose sockets are in the folder.
struct Desktop {
    _compositor: Process,
    folder: Folder,
}

impl Desktop {
    fn start(folder: Folder, compositor: &mut Command) -> Self {
        compositor.env("XDG_RUNTIME_DIR", folder.path("")).stdout(Stdio::null()).stderr(Stdio::null());
        let process = Process(compositor.spawn().expect("the tests need weston and sway, which tools/setup installs"));
        eventually("the compositor listens", || folder.path(SOCKET).exists().then_some(()));
        Self { _compositor: process, folder }
    }

    fn sway(scale: &str) -> Self {
        // Where another user can reach it, which need not hold for `TMPDIR`.
        let folder = Folder(tempfile::TempDir::new_in("/tmp").unwrap());
        let mut sway = Command::new("sway");
        folder.write("scene.gltf", super::scene::courtyard(0.0).to_string());
        let output = format!("output * resolution 800x600 scale {scale}");
        folder.write(
            "sway",
            ["xwayland disable", "swaybg_command -", &output, "for_window [title=.] floating enable"].join("\n"),
        );
        if fs::metadata(folder.path("")).unwrap().uid() == 0 {
            // It is not meant to run as root.
            std::os::unix::fs::chown(folder.path(""), Some(NOBODY), Some(NOBODY)).unwrap();
            sway.uid(NOBODY).gid(NOBODY);
        }
        sway.arg("-c").arg(folder.path("sway")).env("SWAYSOCK", folder.path("ipc"));
        Self::start(folder, sway.env("WLR_BACKENDS", "headless").env("WLR_RENDERER", "pixman"))
    }

    fn client<'a>(&self, command: &'a mut Command) -> &'a mut Command {
        command.current_dir(self.folder.path("")).env("SWAYSOCK", self.folder.path("ipc"));
        command.env("XDG_RUNTIME_DIR", self.folder.path("")).env("WAYLAND_DISPLAY", SOCKET)
    }

    /// Its standard error has its Wayland messages too.
    fn open(&self, arguments: &str) -> Process {
        let mut command = self.folder.drawing(arguments);
        let log = File::create(self.folder.path("log")).unwrap();
        Process(self.client(&mut command).env("WAYLAND_DEBUG", "client").stderr(log).spawn().unwrap())
    }

    fn log(&self) -> String {
        String::from_utf8_lossy(&self.folder.read("log")).into()
    }

    #[track_caller]
    fn wait_for_buffers(&self, width: u64, height: u64) {
        let is_made = |line: &str| line.contains("create_buffer") && line.contains(&format!(", {width}, {height}, "));
        eventually(&format!("buffers of {width}x{height}"), || self.log().lines().any(is_made).then_some(()));
    }

    fn tell_sway(&self, order: &str) {
        succeeds(self.client(Command::new("swaymsg").arg(format!("[title=farview] {order}"))));
    }

    /// The left, top, width and height of what the program draws, in the compositor's units.
    fn content(&self) -> [u64; 4] {
        eventually("the window is shown", || {
            let tree = succeeds(self.client(Command::new("swaymsg").args(["-t", "get_tree"])));
            let tree: Value = serde_json::from_str(&tree).unwrap();
            let window = &tree["nodes"][1]["nodes"][0]["floating_nodes"][0];
            let outer = |side| window["rect"][side].as_u64();
            let inner = |side| window["window_rect"][side].as_u64();
            Some([outer("x")? + inner("x")?, outer("y")? + inner("y")?, inner("width")?, inner("height")?])
        })
    }

    fn screenshot(&self, [left, top, width, height]: [u64; 4]) -> RgbImage {
        succeeds(self.client(Command::new("grim").arg("screen.png")));
        let screen = DynamicImage::from(self.folder.png("screen.png")).into_rgb8();
        crop_imm(&screen, left as u32, top as u32, width as u32, height as u32).to_image()
    }

    #[track_caller]
    fn close(&self, mut program: Process) {
        self.tell_sway("kill");
        let status = eventually("the program ends", || program.0.try_wait().unwrap());
        assert!(status.success(), "{status}: {}", self.log());
    }
}

#[test]
fn under_weston_the_viewer_runs_and_is_resized_to_the_scale_of_its_output() {
    let folder = Folder::new();
    let mut weston = Command::new("weston");
    fs::set_permissions(folder.path(""), Permissions::from_mode(0o700)).unwrap();
    weston.args(["--backend=headless-backend.so", "--no-config", "--socket", SOCKET]);
    let desktop = Desktop::start(folder, weston.args(["--width=400", "--height=300", "--scale=2"]));
    let mut viewer = desktop.open("view scene.gltf --size 101x67");
    desktop.wait_for_buffers(202, 134);
    let is_shown = |log: String| log.split(", 202, 134, ").last().is_some_and(|after| after.contains(".damage"));
    eventually("a frame of that size is shown", || is_shown(desktop.log()).then_some(()));
    assert!(viewer.0.try_wait().unwrap().is_none() && !desktop.log().contains("ERROR"), "{}", desktop.log());
}

#[test]
fn a_decorated_window_is_drawn_at_its_physical_size_at_any_scale_and_after_a_resize() {
    for scale in ["1.25", "2"] {
        let desktop = Desktop::sway(scale);
        let viewer = desktop.open("view scene.gltf --camera corner --size 101x67");
        desktop.content();
        desktop.tell_sway("resize set 135 124");
        // This compositor has clients draw at the next whole scale.
        let in_pixels = || desktop.content().map(|units| units * 2);
        let place = eventually("it is resized", || Some(in_pixels()).filter(|place| place[2] > 240));
        desktop.wait_for_buffers(place[2], place[3]);
        if scale == "2" {
            let expected = desktop.folder.picture(&format!("--camera corner --size {}x{}", place[2], place[3]));
            let expected = DynamicImage::from(expected).into_rgb8();
            eventually("it shows what render draws", || (desktop.screenshot(in_pixels()) == expected).then_some(()));
        }
        desktop.close(viewer);
    }
}

#[test]
fn a_hidden_window_keeps_its_timers_and_closes_when_asked() {
    let desktop = Desktop::sway("1");
    let viewer = desktop.open("view scene.gltf");
    desktop.content();
    desktop.tell_sway("move scratchpad");
    // A reload is started by a timer, and asks for frames that cannot be shown.
    let scene = desktop.folder.read("scene.gltf");
    for (contents, title) in [(&b"{"[..], "(failed to load)"), (&scene, "scene.gltf - farview")].repeat(2) {
        desktop.folder.write("scene.gltf", contents);
        let has_title =
            |log: String| log.lines().rfind(|line| line.contains("set_title")).is_some_and(|it| it.contains(title));
        eventually(&format!("the title says {title}"), || has_title(desktop.log()).then_some(()));
        std::thread::sleep(std::time::Duration::from_millis(200));
    }
    desktop.close(viewer);
}
