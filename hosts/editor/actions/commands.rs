//! Turns key presses into commands, and carries commands out.

use crate::editor::{
    commands::{Command, KEYS},
    document::Template,
    files::{CloseAction, Job, Purpose},
    layout::Tab,
    state::Editor,
};
use anyhow::{Context as _, Result};
use egui::{Context, Event, Id, Popup};
use farview::{Entity, Visibility};

impl Editor {
    pub fn read_shortcuts(&mut self, ctx: &Context) {
        let is_free = !self.files.is_asking() && self.notices.alerts.is_empty() && !self.is_dragging_gizmo();
        let is_typing = ctx.wants_keyboard_input() || self.panels.was_typing || Popup::is_any_open(ctx);
        let is_flying = self.tools.is_flying || ctx.input(|input| input.pointer.secondary_down());
        for event in if is_free { ctx.input(|input| input.events.clone()) } else { Vec::new() } {
            let Event::Key { key, pressed: true, repeat, modifiers, .. } = event else { continue };
            let bound = KEYS.iter().find(|entry| entry.3 == key && modifiers.matches_exact(entry.2));
            let Some(&(command, ..)) = bound else { continue };
            match command {
                _ if repeat && !matches!(command, Command::Undo | Command::Redo) => {}
                _ if is_typing && !command.interrupts_typing() => {}
                // While flying, these keys move the camera.
                Command::Use(_) | Command::AddMenu if is_flying => {}
                Command::Deselect if self.panels.shows_help => self.commands.push(Command::Help),
                Command::Deselect if self.tools.is_flying => self.commands.push(Command::Fly),
                command => self.commands.push(command),
            }
        }
        // A field commits its value when it loses the focus, and that must happen before a command such as Save.
        if let Some(field) = ctx.memory(|memory| memory.focused()).filter(|_| !self.commands.is_empty()) {
            ctx.memory_mut(|memory| memory.surrender_focus(field));
        }
    }

    pub fn run(&mut self, command: Command) -> Result<()> {
        match command {
            Command::New => self.request_close(CloseAction::New),
            Command::Open => self.choose_file(Purpose::Open),
            Command::Import => self.choose_file(Purpose::Load(Job::Import)),
            Command::Save => self.save(),
            Command::SaveAs => self.choose_file(Purpose::SaveAs),
            Command::Quit => self.request_close(CloseAction::Quit),
            Command::Undo => self.document.undo()?,
            Command::Redo => self.document.redo()?,
            Command::AddMenu => self.open_add_menu(),
            Command::Add(template) => {
                let mut components = template.components(self.ground(), self.document.world().project_settings());
                if template == Template::Camera {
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
                let camera = self.chosen_camera()?;
                let pose = self.viewports[self.active].pose();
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

    fn is_dragging_gizmo(&self) -> bool {
        self.viewports.iter().any(|viewport| viewport.gizmo_drag.is_some())
    }

    fn open_add_menu(&mut self) {
        self.panels.add_menu_at = self.ctx.pointer_latest_pos().unwrap_or(self.ctx.content_rect().center());
        Popup::open_id(&self.ctx, Id::new("add"));
    }

    fn begin_renaming(&mut self) {
        let Some(entity) = self.document.active() else { return };
        self.panels.hierarchy.renaming = Some(entity);
        self.panels.hierarchy.followed = None;
        self.panels.to_reveal = Some(Tab::Hierarchy);
    }

    pub fn toggle_hidden(&mut self, entities: &[Entity]) -> Result<()> {
        let hides = entities.iter().any(|&entity| !self.document.hides(entity));
        let edit = |&entity: &Entity| {
            let mut components = self.document.components(entity);
            components.visibility = hides.then_some(Visibility::Hidden);
            (entity, components)
        };
        self.document.edit(if hides { "Hide" } else { "Show" }, Vec::from_iter(entities.iter().map(edit)))
    }

    fn possess(&mut self) -> Result<()> {
        self.document.catalog().camera.context("the scene has no camera, so it plays in the editor's view")?;
        self.possessed = Some(self.main_viewport());
        Ok(())
    }

    /// The selected camera, or else the scene's first.
    fn chosen_camera(&self) -> Result<Entity> {
        let selected = self.document.active().filter(|&entity| self.document.components(entity).camera.is_some());
        selected.or(self.document.catalog().camera).context("the scene has no camera; the Add menu makes one")
    }
}
