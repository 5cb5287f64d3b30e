//! Opening, importing, saving and recovering.

use super::user::{CTRL, RECOVERY_INTERVAL, User, named};
use crate::editor::layout::Tab;
use egui::{Key, Modifiers};
use std::{fs, time::Instant};

impl User {
    /// Opens a file of the folder that the dialog shows.
    pub fn choose(&mut self, name: &str) {
        let entry = format!("🗋 {name}");
        self.wait_until(name, |user| user.sees(&entry));
        self.click(&entry);
        self.press(Key::Enter);
        self.wait_for_loads();
    }

    fn save_by_dialog(&mut self, name: &str) {
        self.chord(CTRL | Modifiers::SHIFT, Key::S);
        self.enter(name);
    }

    /// Lets a recovery copy begin.
    pub fn pass_one_recovery_interval(&mut self) {
        let now = Instant::now();
        self.keep_files(now);
        assert!(self.files.recovery.due().is_some_and(|due| due >= now + RECOVERY_INTERVAL));
        let due = self.files.recovery.due().unwrap();
        self.keep_files(due);
    }

    pub fn wait_one_recovery_interval(&mut self) {
        self.pass_one_recovery_interval();
        self.wait_for_recovery_copy();
    }

    pub fn wait_for_recovery_copy(&mut self) {
        // The worker takes its tasks in order.
        self.files.recovery.worker.run(|| ()).wait();
        self.keep_files(Instant::now() + RECOVERY_INTERVAL);
    }
}

#[test]
fn a_model_is_imported_by_dialog_or_by_drop_and_saved_as_its_path() {
    let mut user = User::new();
    fs::copy(user.path("sail.gltf"), user.path("Voile d'été.GLTF")).unwrap();
    user.open("scene.ron");
    user.chord(CTRL, Key::I);
    user.choose("Voile d'été.GLTF");
    user.open("Voile d'été.GLTF");
    user.find(Tab::Assets, "Voile d'été.GLTF");
    user.save_by_dialog("Ma scène");
    assert_eq!(user.title(), "Ma scène.ron - farview");
    assert_eq!(user.read("Ma scène.ron").matches("été.GLTF\"").count(), 2);

    user.chord(CTRL, Key::N);
    assert_eq!((user.title().as_str(), named(&user.document, "sail")), ("Untitled - farview", None));
    user.chord(CTRL, Key::O);
    user.choose("Ma scène.ron");
    assert_eq!(user.document.tree(user.entity("Voile d'été 2")).count(), 2);
}

#[test]
fn a_file_that_cannot_be_used_is_named_with_the_cause_and_the_scene_stays() {
    let mut user = User::new();
    user.open("scene.ron");
    for (name, contents, cause) in [
        ("typo.ron", "Scene(entities: [(nmae: \"x\")])", "typo.ron:1:"),
        ("future.RON", "Scene(version: 99)", "format version 99 is newer"),
        ("cut.glb", "glTF", "cut.glb"),
        ("notes.txt", "", "notes.txt: drop a glTF"),
    ] {
        fs::write(user.path(name), contents).unwrap();
        user.open(name);
        assert!(user.notices.alerts[0].contains(cause), "{}", user.notices.alerts[0]);
        user.click("OK");
        assert!(user.title() == "scene.ron - farview" && user.notices.alerts.is_empty());
    }
}

#[test]
fn an_import_shows_its_progress_and_can_be_cancelled() {
    let mut user = User::new();
    // An import is not taken in during play, so this one lasts.
    user.press(Key::F5);
    user.drop_file(&user.path("sail.gltf"));
    user.assert_sees("Loading sail.gltf");
    user.click("Cancel");
    user.press(Key::F5);
    user.wait_for_loads();
    assert!(!user.document.is_unsaved() && user.notices.alerts.is_empty());
    user.open("sail.gltf");
    assert!(named(&user.document, "sail").is_some());
}

#[test]
fn a_save_never_writes_over_a_model_or_a_file_that_the_scene_uses() {
    let mut user = User::new();
    let model = user.path("sail.gltf");
    user.start(Some(&model));
    user.wait_for_loads();
    user.add("Cube");
    user.chord(CTRL, Key::S);
    user.assert_sees("Save as");
    user.press(Key::Escape);

    let mut user = user.again();
    user.open("scene.ron");
    user.add("Cube");
    #[cfg(unix)]
    std::os::unix::fs::symlink(&model, user.path("link.ron")).unwrap();
    let links = cfg!(unix).then_some(("link.ron", "never written over a model"));
    for (name, cause) in
        [("sail.gltf", "never written over a model"), ("material.ron", "uses that")].into_iter().chain(links)
    {
        let before = user.read(name);
        let path = user.path(name);
        user.save_as(path);
        user.look();
        user.assert_sees(cause);
        user.click("OK");
        assert!(user.read(name) == before && user.title() == "scene.ron* - farview");
    }
}

#[test]
fn unsaved_edits_are_asked_about_and_the_path_of_a_renamed_model_survives() {
    let mut user = User::new();
    user.open("scene.ron");
    user.add("Cube");
    fs::rename(user.path("sail.gltf"), user.path("elsewhere.gltf")).unwrap();
    fs::write(user.path("other.ron"), "Scene()").unwrap();
    let departures: [fn(&mut User); 3] =
        [|it| it.open("other.ron"), |it| it.chord(CTRL, Key::N), |it| it.request_quit()];
    for request_close in departures {
        request_close(&mut user);
        user.look();
        user.assert_sees("scene.ron has changes that are not saved");
        user.click("Cancel");
        assert!(user.title() == "scene.ron* - farview" && user.outcome.is_none());
    }
    user.chord(CTRL, Key::Q);
    user.click("Save");
    assert!(matches!(user.outcome, Some(Ok(()))));

    let mut user = user.again();
    user.open("scene.ron");
    user.select("sail");
    user.assert_sees("It could not be loaded");
    user.chord(CTRL, Key::D);
    user.chord(CTRL, Key::S);
    assert_eq!(user.read("scene.ron").matches("\"sail.gltf\"").count(), 2);

    user.select("Cube");
    user.press(Key::Delete);
    user.open("other.ron");
    user.click("Discard");
    user.wait_for_loads();
    assert!(user.title() == "other.ron - farview" && user.read("scene.ron").contains("\"Cube\""));
}

#[test]
fn a_save_that_fails_calls_off_the_quitting() {
    let mut user = User::new();
    fs::create_dir(user.path("gone")).unwrap();
    let path = user.path("gone/scene.ron");
    user.save_as(path);
    fs::remove_dir_all(user.path("gone")).unwrap();
    user.add("Cube");
    user.chord(CTRL, Key::Q);
    user.click("Save");
    user.assert_sees("Cannot save");
    user.click("OK");
    assert!(user.outcome.is_none() && user.document.is_unsaved() && !user.files.is_asking());
}

#[test]
fn a_recovery_copy_is_offered_only_once_its_editor_is_gone_and_until_it_is_saved() {
    let mut first = User::new();
    first.open("scene.ron");
    first.add("Cube");
    first.wait_one_recovery_interval();
    let saved = first.read("scene.ron");
    let restarted = |user: &User| {
        let mut user = user.again();
        user.start(None);
        user.look();
        user
    };
    let second = restarted(&first);
    assert!(!second.sees("Recover the changes?"));

    drop(first);
    restarted(&second).click("Later");
    let mut third = restarted(&second);
    third.click("Recover");
    third.wait_for_loads();
    assert!(third.title() == "scene.ron* - farview" && named(&third.document, "Cube").is_some());
    assert_eq!(third.read("scene.ron"), saved);
    third.chord(CTRL, Key::S);
    let text = third.read("scene.ron");
    assert!(["\"Cube\"", "\"sail.gltf\"", "File(\"project.ron\")"].iter().all(|it| text.contains(it)), "{text}");
    assert_eq!(fs::read_dir(third.path("recovery")).unwrap().count(), 0);
}

#[test]
fn a_recovery_copy_that_fails_is_tried_again_without_another_edit_and_outlives_its_folder() {
    let mut user = User::new();
    fs::write(user.path("recovery"), "a file in the folder's place").unwrap();
    user.add("Cube");
    user.wait_one_recovery_interval();
    user.look();
    user.assert_sees("Cannot keep a recovery copy");

    fs::remove_file(user.path("recovery")).unwrap();
    let assert_copies = |user: &mut User, name: &str| {
        user.wait_one_recovery_interval();
        let slot = fs::read_dir(user.path("recovery")).unwrap().next().unwrap().unwrap().path();
        assert!(fs::read_to_string(slot.join("scene.ron")).unwrap().contains(&format!("{name:?}")));
        assert_eq!(user.files.recovery.due(), None);
    };
    assert_copies(&mut user, "Cube");
    fs::remove_dir_all(user.path("recovery")).unwrap();
    user.add("Sphere");
    assert_copies(&mut user, "Sphere");
}
