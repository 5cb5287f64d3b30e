//! What the menus, the toolbar and the keys ask for.

use super::{
    app::Editor,
    document::Addition,
    files::{Departure, Job, Purpose},
    viewport::{Facing, Tool},
};
use anyhow::{Context as _, Result};
use egui::{Context, Event, Key, KeyboardShortcut, Modifiers, Popup};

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
    Add(Addition),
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
    (Command::Import, "Import glTF…", CTRL, Key::I),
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
    fn interrupts_typing(self) -> bool {
        use Command::*;
        matches!(self, New | Open | Import | Save | SaveAs | Quit | Play | Eject)
    }
}

impl Editor {
    pub fn read_shortcuts(&mut self, ctx: &Context) {
        let is_free = !self.files.is_asking() && self.notices.alerts.is_empty() && !self.is_grabbing();
        let is_typing = ctx.wants_keyboard_input() || self.panels.was_typing || Popup::is_any_open(ctx);
        let is_flying = self.tools.is_flying || ctx.input(|input| input.pointer.secondary_down());
        for event in if is_free { ctx.input(|input| input.events.clone()) } else { Vec::new() } {
            let Event::Key { key, pressed: true, repeat, modifiers, .. } = event else { continue };
            let bound = KEYS.iter().find(|entry| entry.3 == key && modifiers.matches_exact(entry.2));
            let Some(&(command, ..)) = bound else { continue };
            match command {
                _ if repeat && !matches!(command, Command::Undo | Command::Redo) => {}
                _ if is_typing && !command.interrupts_typing() => {}
                // These keys fly now.
                Command::Use(_) | Command::AddMenu if is_flying => {}
                Command::Deselect if self.panels.shows_help => self.commands.push(Command::Help),
                Command::Deselect if self.tools.is_flying => self.commands.push(Command::Fly),
                command => self.commands.push(command),
            }
        }
        // A field gives up its value when it loses the focus, which it must do before a save.
        if let Some(field) = ctx.memory(|memory| memory.focused()).filter(|_| !self.commands.is_empty()) {
            ctx.memory_mut(|memory| memory.surrender_focus(field));
        }
    }

    pub fn run(&mut self, command: Command) -> Result<()> {
        match command {
            Command::New => self.depart(Departure::New),
            Command::Open => self.choose_file(Purpose::Open),
            Command::Import => self.choose_file(Purpose::Load(Job::Import)),
            Command::Save => self.save(),
            Command::SaveAs => self.choose_file(Purpose::SaveAs),
            Command::Quit => self.depart(Departure::Quit),
            Command::Undo => self.document.undo()?,
            Command::Redo => self.document.redo()?,
            Command::AddMenu => self.open_add_menu(),
            Command::Add(addition) => {
                let mut components = addition.components(self.ground(), self.document.world().project_settings());
                if addition == Addition::Camera {
                    components.transform = self.viewports[self.active].pose();
                }
                self.document.add(components)?;
            }
            Command::Rename => self.begin_renaming(),
            Command::Duplicate => self.document.duplicate()?,
            Command::Delete => self.document.delete()?,
            Command::Hide => self.toggle_hidden(&self.document.selection.clone())?,
            Command::Deselect => self.document.select(None, false),
            Command::Use(tool) => self.tools.tool = tool,
            Command::Frame => self.frame_selection(),
            Command::Fly => self.tools.is_flying ^= true,
            Command::Face(facing) => self.viewports[self.active].face(facing),
            Command::LookThroughCamera => self.look_through(self.active, self.chosen_camera()?),
            Command::MoveCameraHere => {
                let (camera, pose) = (self.chosen_camera()?, self.viewports[self.active].pose());
                self.document.pose(camera, pose)?;
                self.look_through(self.active, camera);
                self.notices.say(format!("Moved {} to this view", self.document.components(camera).label()));
            }
            Command::Overlays => self.tools.shows_overlays ^= true,
            Command::Play if self.document.is_playing() => {
                self.document.stop();
                self.possessed = None;
                self.notices.say("Stopped");
            }
            Command::Play => {
                self.document.play();
                self.notices.say("Playing: F5 stops, and F8 leaves and retakes the camera");
                self.possess()?;
            }
            Command::Eject if !self.document.is_playing() => self.notices.say("F8 works during play, which F5 starts"),
            Command::Eject if self.possessed.is_some() => self.possessed = None,
            Command::Eject => self.possess()?,
            Command::Help => self.panels.shows_help ^= true,
        }
        Ok(())
    }

    fn possess(&mut self) -> Result<()> {
        self.document.catalog().camera.context("the scene has no camera, so it plays in the editor's view")?;
        self.possessed = Some(self.main_viewport());
        Ok(())
    }

    /// The selected one, or else the scene's first.
    fn chosen_camera(&self) -> Result<farview::Entity> {
        let selected = self.document.active().filter(|&entity| self.document.components(entity).camera.is_some());
        selected.or(self.document.catalog().camera).context("the scene has no camera; the Add menu makes one")
    }
}
