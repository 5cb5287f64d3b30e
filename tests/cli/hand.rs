//! Works the program's window through X, as a hand and a window manager would.

use super::succeeds;
use crate::window::x11::{Display, Process, Window, eventually};
use std::{
    fs::{self, File},
    path::Path,
    process::Command,
};
use x11rb::protocol::xproto::{ClientMessageEvent, ConnectionExt, EventMask};

/// Starts it on a display of its own, and gives the keyboard to its window once the title matches a pattern.
pub fn launch(farview: &mut Command, stderr: &Path, title: &str) -> (Process, Window) {
    let display = Display::start();
    let mut process =
        Process(farview.env("DISPLAY", &display.name).stderr(File::create(stderr).unwrap()).spawn().unwrap());
    let id = eventually("the window opens", || {
        assert_eq!(process.0.try_wait().unwrap(), None, "{}", fs::read_to_string(stderr).unwrap());
        let found = xdotool(&display, &format!("search --onlyvisible --name {title}")).output();
        String::from_utf8(found.expect("the tests need xdotool").stdout).unwrap().trim().parse().ok()
    });
    let window = Window { display, id };
    window.send(&format!("windowfocus --sync {id}"));
    (process, window)
}

impl Window {
    /// Takes xdotool's commands.
    #[track_caller]
    pub fn send(&self, input: &str) {
        succeeds(&mut xdotool(&self.display, input));
    }

    pub fn title(&self) -> String {
        succeeds(&mut xdotool(&self.display, &format!("getwindowname {}", self.id))).trim().into()
    }

    pub fn ask_to_close(&self) {
        let x = &self.display.connection;
        let id = self.id;
        let atom = |name: &str| x.intern_atom(false, name.as_bytes()).unwrap().reply().unwrap().atom;
        let close = ClientMessageEvent::new(32, id, atom("WM_PROTOCOLS"), [atom("WM_DELETE_WINDOW"), 0, 0, 0, 0]);
        x.send_event(false, id, EventMask::NO_EVENT, close).unwrap().check().unwrap();
    }
}

fn xdotool(display: &Display, arguments: &str) -> Command {
    let mut command = Command::new("xdotool");
    command.env("DISPLAY", &display.name).args(arguments.split_whitespace());
    command
}
