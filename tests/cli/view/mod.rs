//! `farview view`, driven through X as a hand would drive it.

mod files_and_playback;

use super::{Folder, hand::launch, scene::bare_model};
use crate::window::x11::{Process, Window, eventually};
use image::{DynamicImage, RgbImage, imageops::crop_imm};
use std::time::Duration;
use x11rb::connection::Connection;
use x11rb::protocol::xproto::{ConnectionExt, CreateGCAux, Rectangle};

struct Viewer {
    process: Process,
    window: Window,
    folder: Folder,
}

impl Viewer {
    fn open(folder: Folder, options: &str, variables: &[(&str, &str)]) -> Self {
        Self::open_file(folder, "scene.gltf", options, variables)
    }

    /// Its window is found by its title, and has the keyboard.
    fn open_file(folder: Folder, file: &str, options: &str, variables: &[(&str, &str)]) -> Self {
        let mut command = folder.drawing(&format!("view {file} {options}"));
        command.envs(variables.iter().copied());
        let (process, window) = launch(&mut command, &folder.path("stderr"), &format!("{file}.*farview"));
        window.send("mousemove 20 20");
        Self { process, window, folder }
    }

    fn rendered(&self, options: &str) -> RgbImage {
        DynamicImage::from(self.folder.picture(options)).into_rgb8()
    }

    fn wait_for_title(&self, title: &str) {
        eventually(&format!("the title starts {title}"), || self.window.title().starts_with(title).then_some(()));
    }

    fn assert_idles(&self) {
        let x = &self.window.display.connection;
        let id = self.window.id;
        let brush = x.generate_id().unwrap();
        x.create_gc(brush, id, &CreateGCAux::new().foreground(0x00ff00)).unwrap();
        eventually("a mark on the window is not drawn over", || {
            x.poly_fill_rectangle(id, brush, &[Rectangle { x: 0, y: 0, width: 8, height: 8 }])
                .unwrap()
                .check()
                .unwrap();
            std::thread::sleep(Duration::from_secs(1));
            (self.window.screenshot().get_pixel(0, 0).0 == [0, 255, 0]).then_some(())
        });
    }

    /// Returns its exit status, and what it wrote to standard error.
    fn wait_for_exit(&mut self) -> (Option<i32>, String) {
        let status = eventually("the viewer ends", || self.process.0.try_wait().unwrap());
        (status.code(), String::from_utf8(self.folder.read("stderr")).unwrap())
    }

    #[track_caller]
    fn escape_cleanly(mut self) {
        self.window.send("key Escape");
        assert_eq!(self.wait_for_exit(), (Some(0), String::new()));
    }
}

#[test]
fn the_window_shows_what_render_draws_at_its_physical_size_at_any_scale_and_after_a_resize() {
    let folder = Folder::new();
    let [first, resized] = ["101x67", "75x91"]
        .map(|size| DynamicImage::from(folder.picture(&format!("--camera corner --size {size}"))).into_rgb8());
    for scale in ["1.25", "2"] {
        let viewer = Viewer::open(Folder::new(), "--camera corner --size 101x67", &[("WINIT_X11_SCALE_FACTOR", scale)]);
        viewer.window.assert_shows(&first);
        viewer.window.resize(75, 91);
        viewer.window.assert_shows(&resized);
        viewer.escape_cleanly();
    }
}

#[test]
fn a_split_window_has_two_views_and_a_drag_turns_only_the_one_under_the_pointer() {
    let viewer = Viewer::open(Folder::new(), "--split --camera corner", &[]);
    assert_eq!(viewer.window.size().to_array(), [128, 64]);
    let halves = || {
        let whole = viewer.window.screenshot();
        [0, 64].map(|left| crop_imm(&whole, left, 0, 64, 64).to_image())
    };
    let expected = viewer.rendered("--camera corner");
    eventually("the left half is what render draws", || (halves()[0] == expected).then_some(()));
    let [left, right] = halves();
    assert!(right != left && right.pixels().any(|pixel| pixel[0] / 2 > pixel[1]), "the roof is seen from elsewhere");

    viewer.window.send("mousemove 80 30 mousedown 1 mousemove 50 30 mouseup 1");
    eventually("the right half turns", || (halves()[1] != right).then_some(()));
    assert!(halves()[0] == left);
    viewer.escape_cleanly();
}

#[test]
fn each_control_moves_the_camera_a_billion_metres_out_and_f_brings_it_back() {
    let viewer = Viewer::open(Folder::with(&bare_model()), "--origin 1e9,1e9,1e9", &[]);
    let framed = viewer.rendered("--origin 1e9,1e9,1e9");
    viewer.window.assert_shows(&framed);
    let drag = |button| format!("mousemove 20 20 mousedown {button} mousemove 30 26 mouseup {button}");
    let gestures =
        [(drag(1), ""), (drag(2), ""), (drag(3), ""), ("click 4".into(), ""), ("keydown w".into(), "keyup w")];
    for (gesture, release) in gestures {
        viewer.window.send(&gesture);
        eventually(&format!("`{gesture}` shows"), || (viewer.window.screenshot() != framed).then_some(()));
        viewer.window.send(&format!("{release} key f"));
        viewer.window.assert_shows(&framed);
    }
    viewer.escape_cleanly();
}

#[test]
fn an_idle_viewer_draws_only_when_exposed_takes_f12_and_closes_when_the_window_manager_asks() {
    let mut viewer = Viewer::open(Folder::new(), "", &[]);
    let expected = viewer.rendered("");
    viewer.window.assert_shows(&expected);
    let x = &viewer.window.display.connection;
    let id = viewer.window.id;
    viewer.assert_idles();
    x.clear_area(true, id, 0, 0, 8, 8).unwrap().check().unwrap();
    viewer.window.assert_shows(&expected);

    viewer.window.send("key F12");
    eventually("F12 asks for RenderDoc", || (!viewer.folder.read("stderr").is_empty()).then_some(()));
    viewer.window.ask_to_close();
    let (status, message) = viewer.wait_for_exit();
    assert!(status == Some(0) && message.lines().count() == 1 && message.contains("RenderDoc"), "{message}");
}

#[test]
fn validation_findings_give_status_1() {
    // The layer's advice on style is the one kind of finding that a correct program can be given.
    // Older layers know only the second variable.
    let advice = [
        ("VK_KHRONOS_VALIDATION_VALIDATE_BEST_PRACTICES", "true"),
        ("VK_LAYER_ENABLES", "VK_VALIDATION_FEATURE_ENABLE_BEST_PRACTICES_EXT"),
    ];
    let mut viewer = Viewer::open(Folder::new(), "", &advice);
    viewer.window.send("key Escape");
    let (status, message) = viewer.wait_for_exit();
    assert!(status == Some(1) && message.contains("validation reported"), "{status:?}: {message}");
}
