//! What the menus, the toolbar and the keys ask for.

use super::{
    document::Template,
    viewport::{Facing, Tool},
};
use egui::{Key, KeyboardShortcut, Modifiers};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Command {
    New,
    Open,
    Import,
    Save,
    SaveAs,
    Quit,
    Undo,
    Redo,
    AddMenu,
    Add(Template),
    Rename,
    Duplicate,
    Delete,
    Hide,
    Deselect,
    Use(Tool),
    Frame,
    Fly,
    Face(Facing),
    LookThroughCamera,
    MoveCameraHere,
    Overlays,
    Play,
    Eject,
    Help,
}

const CTRL: Modifiers = Modifiers::COMMAND;
const SHIFT: Modifiers = Modifiers::SHIFT;
const NONE: Modifiers = Modifiers::NONE;

/// Each command's name, and its key. Menus show the first key of a command.
pub const KEYS: [(Command, &str, Modifiers, Key); 30] = [
    (Command::New, "New", CTRL, Key::N),
    (Command::Open, "Open…", CTRL, Key::O),
    (Command::Import, "Import model…", CTRL, Key::I),
    (Command::Save, "Save", CTRL, Key::S),
    (Command::SaveAs, "Save as…", CTRL.plus(SHIFT), Key::S),
    (Command::Quit, "Quit", CTRL, Key::Q),
    (Command::Undo, "Undo", CTRL, Key::Z),
    (Command::Redo, "Redo", CTRL.plus(SHIFT), Key::Z),
    (Command::Redo, "Redo", CTRL, Key::Y),
    (Command::AddMenu, "Add…", SHIFT, Key::A),
    (Command::Rename, "Rename", NONE, Key::F2),
    (Command::Duplicate, "Duplicate", CTRL, Key::D),
    (Command::Delete, "Delete", NONE, Key::Delete),
    (Command::Hide, "Hide or show", NONE, Key::H),
    (Command::Deselect, "Select nothing", NONE, Key::Escape),
    (Command::Use(Tool::Move), "Move", NONE, Key::W),
    (Command::Use(Tool::Rotate), "Rotate", NONE, Key::E),
    (Command::Use(Tool::Scale), "Scale", NONE, Key::R),
    (Command::Frame, "Frame the selection", NONE, Key::F),
    (Command::Fly, "Fly", SHIFT, Key::F),
    (Command::Face(Facing::Perspective), "Perspective", NONE, Key::Num5),
    (Command::Face(Facing::Top), "Top", NONE, Key::Num7),
    (Command::Face(Facing::Front), "Front", NONE, Key::Num1),
    (Command::Face(Facing::Side), "Side", NONE, Key::Num3),
    (Command::LookThroughCamera, "Look through the camera", NONE, Key::Num0),
    (Command::MoveCameraHere, "Move the camera to this view", CTRL.plus(Modifiers::ALT), Key::Num0),
    (Command::Overlays, "Overlays", NONE, Key::O),
    (Command::Play, "Play or stop", NONE, Key::F5),
    (Command::Eject, "Leave or retake the camera", NONE, Key::F8),
    (Command::Help, "Keys", NONE, Key::F1),
];

impl Command {
    pub fn name_and_key(self) -> Option<(&'static str, KeyboardShortcut)> {
        let (_, name, modifiers, key) = KEYS.into_iter().find(|entry| entry.0 == self)?;
        Some((name, KeyboardShortcut::new(modifiers, key)))
    }

    /// Whether its key works in a text field too.
    pub fn interrupts_typing(self) -> bool {
        use Command::*;
        matches!(self, New | Open | Import | Save | SaveAs | Quit | Play | Eject)
    }
}
