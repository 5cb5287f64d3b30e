//! `farview edit`, driven through X as a hand would drive it. `hosts/editor/tests` has what needs no window.

#![cfg(target_os = "linux")]

mod building;
mod losing_nothing;

use crate::{
    cli::hand::launch,
    window::x11::{Display, Process, Window, eventually},
};
use image::RgbImage;
use std::{
    fs,
    path::{Path, PathBuf},
    process::{Command, ExitStatus},
    time::Duration,
};
use tempfile::TempDir;

const FARVIEW: &str = env!("CARGO_BIN_EXE_farview");

/// A working directory, in which the editor keeps its own files too.
struct Home(TempDir);

impl Home {
    fn new() -> Self {
        Self(tempfile::Builder::new().prefix("mes scènes ").tempdir().unwrap())
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn read(&self, name: impl AsRef<Path>) -> String {
        fs::read_to_string(self.0.path().join(name)).unwrap()
    }

    /// With no display.
    fn command(&self, program: &str) -> Command {
        let mut command = Command::new(program);
        command.current_dir(self.0.path());
        command.env("XDG_CONFIG_HOME", self.path("config")).env("XDG_STATE_HOME", self.path("state"));
        command.env_remove("DISPLAY").env_remove("WAYLAND_DISPLAY").env_remove("WAYLAND_SOCKET");
        command
    }

    fn edit(&self, arguments: &str) -> Editor<'_> {
        self.edit_with(self.command(FARVIEW), arguments)
    }

    /// Its window has the keyboard.
    fn edit_with(&self, mut farview: Command, arguments: &str) -> Editor<'_> {
        farview.args(["edit", "--validate"]).args(arguments.split_whitespace()).env("WINIT_X11_SCALE_FACTOR", "1");
        let (process, window) = launch(&mut farview, &self.path("stderr"), "farview");
        Editor { process, window, home: self }
    }
}

struct Editor<'a> {
    process: Process,
    window: Window,
    home: &'a Home,
}

impl Editor<'_> {
    fn click(&self, (x, y): (u32, u32)) {
        self.window.send(&format!("mousemove {x} {y} click 1"));
    }

    #[track_caller]
    fn wait_for_title(&self, title: &str) {
        let whole = format!("{title} - farview");
        eventually(&format!("the title is {title}"), || (self.window.title() == whole).then_some(()));
    }

    #[track_caller]
    fn wait_to_see(&self, what: &str, is_shown: impl Fn(&RgbImage) -> bool) -> RgbImage {
        eventually(&format!("the window shows {what}"), || Some(self.window.screenshot()).filter(&is_shown))
    }

    /// Until none of its threads takes any CPU time.
    #[track_caller]
    fn wait_for_sleep(&self) {
        let ticks = || {
            let status = self.home.read(format!("/proc/{}/stat", self.process.0.id()));
            Vec::from_iter(status.split(' ').skip(13).take(2).map(String::from))
        };
        eventually("the editor sleeps", || {
            let before = ticks();
            std::thread::sleep(Duration::from_millis(700));
            (ticks() == before).then_some(())
        });
    }

    /// With the lines that it wrote to standard error, where validation's findings go too.
    #[track_caller]
    fn wait_for_exit(mut self) -> (ExitStatus, Vec<String>) {
        let status = eventually("the editor ends", || self.process.0.try_wait().unwrap());
        (status, self.home.read("stderr").lines().map(String::from).collect())
    }

    #[track_caller]
    fn quit_cleanly(self) {
        self.window.send("key ctrl+q");
        let (status, errors) = self.wait_for_exit();
        assert!(status.success() && errors.is_empty(), "{status}: {errors:?}");
    }
}

#[test]
fn a_missing_file_or_display_gives_status_1_and_one_sentence() {
    let home = Home::new();
    let display = Display::start();
    for (name, cause) in [(Some(&display.name), "No such file"), (None, "no display")] {
        let mut command = home.command(FARVIEW);
        let output = command.args(["edit", "lost.ron"]).envs(name.map(|name| ("DISPLAY", name))).output().unwrap();
        let message = String::from_utf8(output.stderr).unwrap();
        assert_eq!((output.status.code(), message.lines().count()), (Some(1), 1), "{message}");
        assert!(message.contains("lost.ron") && message.contains(cause), "{message}");
    }
}

#[test]
fn the_benchmark_reports_each_activity() {
    let home = Home::new();
    fs::write(home.path("four.ron"), "Scene(project: Inline(), entities: [(), (), (), ()])").unwrap();
    let arguments = ["edit", "four.ron", "--bench", "--validate", "--size", "480x360"];
    let output = home.command(FARVIEW).args(arguments).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    let report: serde_json::Value = serde_json::from_slice(&output.stdout).unwrap();
    assert_eq!(report["entities"], 4);
    for activity in ["scrolling", "selecting", "orbiting", "moving"] {
        assert!(report["ui_milliseconds"][activity]["median"].as_f64() > Some(0.0), "{report}");
    }
}
