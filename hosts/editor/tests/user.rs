//! Someone at an editor, who finds things by the text on the screen.

use crate::editor::{
    app::Setup,
    document::{Components, Document},
    headless::Headless,
    layout::Tab,
    state::Editor,
    viewport::ScreenProjection,
};
use egui::{DroppedFile, Event, Key, Modifiers, PointerButton, Pos2, RawInput, Rect, Shape, pos2, vec2};
use farview::{
    Entity, Material, RendererOptions, Statistics,
    glam::{DVec2, DVec3, UVec2},
};
use image::{RgbaImage, imageops::crop_imm};
use std::{
    fs,
    ops::{Deref, DerefMut},
    path::{Path, PathBuf},
    rc::Rc,
    time::{Duration, Instant},
};
use tempfile::TempDir;

pub const CTRL: Modifiers = Modifiers::COMMAND;
pub const RECOVERY_INTERVAL: Duration = Duration::from_secs(10);
/// More than any picture needs to settle.
const MAX_FRAMES: u32 = 200;

pub struct User {
    pub host: Headless,
    folder: Rc<Fixtures>,
    pub waits_for_saves: bool,
}

/// A copy of the files that use every field, with the scene as scene.ron.
pub struct Fixtures(TempDir);

impl Fixtures {
    pub fn new() -> Self {
        let copy = Self(TempDir::new().unwrap());
        let originals = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests");
        fs::create_dir(copy.path("")).unwrap();
        // The textures are one folder up.
        for (from, to) in [("fixtures", ".."), ("fixtures/version-1", ".")] {
            let files = fs::read_dir(originals.join(from)).unwrap().map(Result::unwrap);
            for file in files.filter(|file| file.path().is_file()) {
                fs::copy(file.path(), copy.path(to).join(file.file_name())).unwrap();
            }
        }
        copy
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join("mes scènes").join(name)
    }
}

pub fn named(document: &Document, name: &str) -> Option<Entity> {
    document.tree(document.root()).find(|&entity| document.components(entity).label() == name)
}

impl User {
    /// With no device, in a window so tall that no panel scrolls.
    pub fn new() -> Self {
        Self::in_folder(Fixtures::new().into(), UVec2::new(1280, 1400))
    }

    /// With a validated device, in a window of 640x400 points.
    pub fn with_device(scale: f32) -> Self {
        let mut user =
            Self::in_folder(Fixtures::new().into(), (DVec2::new(640.0, 400.0) * f64::from(scale)).as_uvec2());
        user.host.scale = scale;
        user.host.open_device().unwrap();
        user.look();
        user
    }

    /// Another editor with the same files, as after a restart.
    pub fn again(&self) -> Self {
        Self::in_folder(self.folder.clone(), self.host.size)
    }

    fn in_folder(folder: Rc<Fixtures>, size: UVec2) -> Self {
        let mut renderer = RendererOptions::default();
        renderer.validation = true;
        let [layout_file, recovery_folder] = ["layout.ron", "recovery"].map(|name| folder.path(name));
        let setup = Setup { renderer, layout_file, recovery_folder, recovery_interval: RECOVERY_INTERVAL };
        let mut user = Self { host: Headless::new(Editor::new(setup).unwrap(), size), folder, waits_for_saves: true };
        // So that a test draws the same on any device.
        user.change_settings(|settings| settings.gi = farview::GiMode::Raster);
        user.document.forget_history();
        user.look();
        user
    }

    pub fn change_settings(&mut self, change: impl FnOnce(&mut farview::RenderSettings)) {
        let mut settings = *self.document.world().project_settings();
        change(&mut settings);
        self.document.apply_settings(settings).unwrap();
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.path(name)
    }

    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    /// Lets the UI and the saves catch up, without drawing.
    pub fn look(&mut self) {
        let mut calm_updates = 0;
        while calm_updates < 3 {
            calm_updates += 1;
            if self.waits_for_saves && self.files.saves.is_busy() {
                // The worker takes its tasks in order.
                self.files.saves.worker.run(|| ()).wait();
                calm_updates = 0;
            }
            self.host.update(RawInput::default());
        }
    }

    pub fn save_as(&mut self, path: PathBuf) {
        self.host.editor.save_as(path);
        self.look();
    }

    pub fn wait_for_loads(&mut self) {
        self.wait_until("the end of a load", |user| user.files.jobs.running.is_empty());
    }

    /// For what another thread brings about. The limit is generous, for a busy machine.
    pub fn wait_until(&mut self, what: &str, is_so: impl Fn(&Self) -> bool) {
        let started = Instant::now();
        while !is_so(self) {
            assert!(started.elapsed() < Duration::from_secs(60), "timed out waiting for {what}: {:?}", self.texts());
            std::thread::sleep(Duration::from_millis(2));
            self.look();
        }
        self.look();
    }

    pub fn wait_for_pick(&mut self) {
        self.host.frame();
        self.graphics.gpu.as_mut().unwrap().session.renderer.finish().unwrap();
        self.look();
    }

    /// Draws until the editor would sleep.
    pub fn settle(&mut self) {
        for _ in 0..MAX_FRAMES {
            self.host.time += 1.0;
            self.host.frame();
            self.graphics.gpu.as_mut().unwrap().session.renderer.finish().unwrap();
            let Some(due) = self.next_frame() else { return };
            std::thread::sleep(due.saturating_duration_since(Instant::now()));
        }
        panic!("the editor still wants to draw after {MAX_FRAMES} frames");
    }

    pub fn drop_file(&mut self, path: &Path) {
        let dropped_files = vec![DroppedFile { path: Some(path.into()), ..Default::default() }];
        self.host.update(RawInput { dropped_files, ..Default::default() });
        self.look();
    }

    pub fn open(&mut self, name: &str) {
        self.drop_file(&self.path(name));
        self.wait_for_loads();
    }

    pub fn open_text(&mut self, scene: &str) {
        fs::write(self.path("written.ron"), scene).unwrap();
        self.open("written.ron");
        assert_eq!((self.document.title().as_str(), self.notices.alerts.front()), ("written.ron", None));
    }

    pub fn resize(&mut self, width: u32, height: u32) {
        self.host.size = UVec2::new(width, height);
        self.host.editor.resize(self.host.size);
        self.look();
    }

    /// Each text that can be seen, with its place, from back to front.
    pub fn texts(&self) -> Vec<(String, Rect)> {
        fn gather(shape: &Shape, clip: Rect, texts: &mut Vec<(String, Rect)>) {
            match shape {
                Shape::Vec(shapes) => shapes.iter().for_each(|shape| gather(shape, clip, texts)),
                Shape::Text(text) => {
                    let place = text.galley.rect.translate(text.pos.to_vec2()).intersect(clip);
                    texts.extend(place.is_positive().then(|| (text.galley.text().into(), place)));
                }
                _ => {}
            }
        }
        let mut texts = Vec::new();
        self.graphics.painter.shapes.iter().for_each(|it| gather(&it.shape, it.clip_rect, &mut texts));
        texts
    }

    pub fn sees(&self, words: &str) -> bool {
        self.texts().iter().any(|(text, _)| text.contains(words))
    }

    #[track_caller]
    pub fn assert_sees(&self, words: &str) {
        assert!(self.sees(words), "{words:?} is not in {:?}", Vec::from_iter(self.texts().into_iter().map(|it| it.0)));
    }

    pub fn panel(&self, tab: Tab) -> Rect {
        let (surface, node, _) = self.layout.dock.find_tab(&tab).unwrap();
        self.layout.dock[surface][node].rect().unwrap()
    }

    /// The frontmost, or in a panel the lowest.
    #[track_caller]
    pub fn find(&self, tab: impl Into<Option<Tab>>, wanted: &str) -> Rect {
        let area = tab.into().map_or(Rect::EVERYTHING, |tab| self.panel(tab));
        let found = self.texts().into_iter().rfind(|(text, place)| text == wanted && area.contains(place.center()));
        found.unwrap_or_else(|| panic!("{wanted:?} is not in {:?}", self.texts())).1
    }

    /// The texts to the right of a label in the right-hand panel.
    #[track_caller]
    pub fn values(&self, label: &str) -> Vec<(String, Rect)> {
        let label = self.find(Tab::Inspector, label);
        let is_beside = |place: &Rect| place.left() > label.right() && place.y_range().contains(label.center().y);
        self.texts().into_iter().filter(|(_, place)| is_beside(place)).collect()
    }

    pub fn click_at(&mut self, place: Pos2) {
        // Or it would be a double click.
        self.host.time += 1.0;
        [true, false].into_iter().for_each(|is_down| self.host.button(place, PointerButton::Primary, is_down));
        self.look();
    }

    #[track_caller]
    pub fn click(&mut self, text: &str) {
        self.click_at(self.find(None, text).center());
    }

    #[track_caller]
    pub fn select(&mut self, name: &str) {
        self.click_at(self.find(Tab::Hierarchy, name).center());
    }

    /// Adds a row of the hierarchy to the selection.
    #[track_caller]
    pub fn select_too(&mut self, name: &str) {
        self.host.modifiers = Modifiers::SHIFT;
        self.select(name);
        self.host.modifiers = Modifiers::NONE;
    }

    /// Chooses from the drop-down list beside a label.
    #[track_caller]
    pub fn pick(&mut self, label: &str, option: &str) {
        self.click_at(self.values(label)[0].1.center());
        self.click(option);
    }

    /// Clicks the check box at the right end of a heading.
    #[track_caller]
    pub fn tick_heading(&mut self, title: &str) {
        let right = self.find(Tab::Inspector, "Position X").left() + self.panel(Tab::Inspector).width();
        self.click_at(pos2(right - 28.0, self.find(Tab::Inspector, title).center().y));
    }

    #[track_caller]
    pub fn material(&self, name: &str) -> Material {
        Material::clone(&self.components(name).mesh.unwrap().material.get())
    }

    #[track_caller]
    pub fn add(&mut self, kind: &str) -> Entity {
        self.click("Add");
        self.click(kind);
        self.document.active().unwrap()
    }

    /// The button stays down.
    pub fn hold(&mut self, button: PointerButton, from: Pos2, to: Pos2) {
        self.host.time += 1.0;
        self.host.button(from, button, true);
        (1..=4).for_each(|step| self.host.send(Event::PointerMoved(from.lerp(to, step as f32 / 4.0))));
    }

    pub fn drag(&mut self, button: PointerButton, from: Pos2, to: Pos2) {
        self.hold(button, from, to);
        self.host.button(to, button, false);
        self.look();
    }

    pub fn press(&mut self, key: Key) {
        self.chord(Modifiers::NONE, key);
    }

    pub fn chord(&mut self, modifiers: Modifiers, key: Key) {
        for pressed in [true, false] {
            self.host.send(Event::Key { key, physical_key: None, pressed, repeat: false, modifiers });
        }
        self.look();
    }

    /// Replaces what the focused field holds, and ends with Enter.
    pub fn enter(&mut self, text: &str) {
        self.chord(CTRL, Key::A);
        self.host.send(Event::Text(text.into()));
        self.press(Key::Enter);
    }

    /// Types into the first fields beside a label.
    #[track_caller]
    pub fn fill(&mut self, label: &str, texts: &[&str]) {
        for (index, text) in texts.iter().enumerate() {
            self.click_at(self.values(label)[index].1.center());
            self.enter(text);
        }
    }

    #[track_caller]
    pub fn entity(&self, name: &str) -> Entity {
        named(&self.document, name).unwrap_or_else(|| panic!("there is no {name}"))
    }

    #[track_caller]
    pub fn components(&self, name: &str) -> Components {
        self.document.components(self.entity(name))
    }

    pub fn screen_projection(&mut self, index: usize) -> ScreenProjection {
        let Editor { graphics, viewports, .. } = &mut self.host.editor;
        ScreenProjection::new(graphics.projection(index, &viewports[index]).unwrap(), viewports[index].scale)
    }

    /// Where the pointer is when it is on a pixel of the first viewport.
    pub fn on_pixel(&self, pixel: DVec2) -> Pos2 {
        let pixel = self.viewports[0].corner + pixel.round();
        pos2(pixel.x as f32, pixel.y as f32) / self.host.scale
    }

    pub fn on_point(&mut self, point: DVec3) -> Pos2 {
        let pixel = self.screen_projection(0).pixel(point).unwrap();
        self.on_pixel(pixel)
    }

    /// In the first viewport, where there is no handle.
    pub fn on_nothing(&self) -> Pos2 {
        self.on_pixel(DVec2::ZERO) + vec2(12.0, 12.0)
    }

    pub fn statistics(&self) -> Statistics {
        self.graphics.gpu.as_ref().unwrap().session.renderer.statistics()
    }

    /// Draws one frame, and returns the whole window.
    pub fn screenshot(&mut self) -> RgbaImage {
        let gpu = self.graphics.gpu.as_mut().unwrap();
        let ticket = gpu.session.renderer.read_target(gpu.screen).unwrap();
        self.host.frame();
        let pixels = ticket.wait().unwrap();
        RgbaImage::from_vec(pixels.width, pixels.height, pixels.data.into_flattened()).unwrap()
    }

    /// The same for the first viewport.
    pub fn picture(&mut self) -> RgbaImage {
        let whole = self.screenshot();
        let viewport = &self.viewports[0];
        let corner = viewport.corner.as_uvec2();
        let size = viewport.size;
        crop_imm(&whole, corner.x, corner.y, size.x, size.y).to_image()
    }

    /// The same for the first of the thumbnails.
    pub fn thumbnail(&mut self) -> RgbaImage {
        let whole = self.screenshot();
        let caption = self.find(Tab::Assets, "Shapes").left_bottom();
        crop_imm(&whole, caption.x as u32, caption.y as u32, 68, 68).to_image()
    }

    pub fn settled_picture(&mut self) -> RgbaImage {
        self.settle();
        self.picture()
    }
}

impl Deref for User {
    type Target = Editor;

    fn deref(&self) -> &Editor {
        &self.host.editor
    }
}

impl DerefMut for User {
    fn deref_mut(&mut self) -> &mut Editor {
        &mut self.host.editor
    }
}

impl Drop for User {
    fn drop(&mut self) {
        let findings = self.graphics.close();
        // A second panic would abort every other test.
        assert!(findings.is_empty() || std::thread::panicking(), "validation reported:\n{}", findings.join("\n\n"));
    }
}

/// Guards a comparison against passing on two blank pictures.
#[track_caller]
pub fn assert_detailed(picture: &RgbaImage) {
    let colors = std::collections::HashSet::<_>::from_iter(picture.pixels()).len();
    assert!(colors > 50, "the picture has only {colors} colours");
}

#[track_caller]
pub fn assert_same(a: &RgbaImage, b: &RgbaImage, what: &str) {
    assert_eq!(a.dimensions(), b.dimensions(), "{what}");
    assert_eq!(a.pixels().zip(b.pixels()).filter(|(a, b)| a != b).count(), 0, "pixels differ {what}");
}
