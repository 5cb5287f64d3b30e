//! What happens while a save or a recovery copy is being written.

use super::user::{CTRL, User, named};
use crate::editor::worker::Worker;
use egui::Key;
use std::{
    fs,
    sync::mpsc::{Sender, channel},
    time::Instant,
};

const YARD: &str = r#"Scene(
    materials: {"paint": (roughness: 0.5)},
    entities: [(name: "wall", mesh: (material: Named("paint"))), (name: "crate", mesh: (material: Inline(metallic: 0.5)))],
)"#;

/// Keeps a worker busy, as a slow disk would, until the result is dropped.
fn stall(worker: &Worker) -> Sender<()> {
    let (hold, released) = channel();
    worker.run(move || released.recv());
    hold
}

impl User {
    fn in_the_yard() -> Self {
        let mut user = Self::new();
        user.open_text(YARD);
        user.select("wall");
        user.fill("Roughness", &["0.25"]);
        user
    }

    fn begin_slow_save(&mut self) -> Sender<()> {
        self.waits_for_saves = false;
        let hold = stall(&self.files.saves.worker);
        self.chord(CTRL, Key::S);
        hold
    }

    fn end_slow_save(&mut self, hold: Sender<()>) {
        drop(hold);
        self.wait_until("the end of the saves", |user| !user.files.saves.is_busy());
    }

    fn recovery_copies(&self) -> Vec<String> {
        let slots = fs::read_dir(self.path("recovery")).into_iter().flatten();
        slots.map(|slot| fs::read_to_string(slot.unwrap().path().join("scene.ron")).unwrap()).collect()
    }
}

#[test]
fn edits_go_on_during_a_save_and_are_neither_in_the_file_nor_marked_as_saved() {
    let mut user = User::in_the_yard();
    let hold = user.begin_slow_save();
    user.assert_sees("Saving written.ron");
    user.fill("Roughness", &["0.75"]);
    user.select("crate");
    user.fill("Metallic", &["1"]);
    user.press(Key::Delete);
    assert_eq!(user.read("written.ron"), YARD);

    user.end_slow_save(hold);
    assert_eq!(user.read("written.ron"), YARD.replacen("0.5", "0.25", 1));
    assert_eq!((user.title().as_str(), user.material("wall").roughness), ("written.ron* - farview", 0.75));
    user.wait_one_recovery_interval();
    assert!(user.recovery_copies()[0].contains("0.75"));
    (0..3).for_each(|_| user.chord(CTRL, Key::Z));
    assert!(!user.document.is_unsaved() && !user.sees("Saving"));
}

#[test]
fn a_save_during_a_save_follows_it_to_its_file() {
    let mut user = User::in_the_yard();
    user.waits_for_saves = false;
    let hold = stall(&user.files.saves.worker);
    let path = user.path("new.ron");
    user.save_as(path);
    user.fill("Roughness", &["0.75"]);
    user.chord(CTRL, Key::S);
    user.end_slow_save(hold);
    assert_eq!([user.read("written.ron"), user.read("new.ron")], [YARD.into(), YARD.replacen("0.5", "0.75", 1)]);
    assert_eq!((user.title().as_str(), user.notices.alerts.front()), ("new.ron - farview", None));
}

#[test]
fn new_open_and_quit_wait_for_a_save_and_then_ask_only_about_later_edits() {
    let departures: [fn(&mut User); 3] =
        [|it| it.chord(CTRL, Key::N), |it| it.open("scene.ron"), |it| it.chord(CTRL, Key::Q)];
    let has_left = |user: &User| user.outcome.is_some() || named(&user.document, "crate").is_none();
    for (depart, edits_meanwhile) in departures.into_iter().flat_map(|depart| [(depart, false), (depart, true)]) {
        let mut user = User::in_the_yard();
        let hold = user.begin_slow_save();
        if edits_meanwhile {
            user.fill("Metallic", &["1"]);
        }
        depart(&mut user);
        user.assert_sees("Waiting for written.ron to be saved");
        assert!(!has_left(&user));
        user.end_slow_save(hold);
        user.wait_for_loads();
        assert_eq!([user.sees("has changes that are not saved"), !has_left(&user)], [edits_meanwhile; 2]);
        assert!(user.read("written.ron").contains("0.25"));
    }
}

#[test]
fn a_late_failure_is_reported_and_calls_off_the_quitting() {
    let mut user = User::in_the_yard();
    let hold = user.begin_slow_save();
    user.chord(CTRL, Key::Q);
    fs::write(user.path("written.ron"), "// Theirs.\nScene()").unwrap();
    user.end_slow_save(hold);
    user.assert_sees("another program has changed it");
    assert!(user.outcome.is_none() && user.document.is_unsaved() && user.read("written.ron").contains("Theirs"));
}

#[test]
fn a_save_ends_the_editor_even_while_its_window_is_hidden() {
    let mut user = User::in_the_yard();
    let hold = user.begin_slow_save();
    user.chord(CTRL, Key::Q);
    assert!(user.files_due(Instant::now()).is_some());
    drop(hold);
    user.files.saves.worker.run(|| ()).wait();
    user.keep_files(Instant::now());
    assert!(matches!(user.outcome, Some(Ok(()))));
}

#[test]
fn a_slow_recovery_copy_holds_up_nothing_and_goes_if_the_work_was_saved_meanwhile() {
    let mut user = User::in_the_yard();
    let hold = stall(&user.files.recovery.worker);
    user.pass_one_recovery_interval();
    user.fill("Roughness", &["0.75"]);
    drop(hold);
    user.wait_for_recovery_copy();
    assert!(user.recovery_copies()[0].contains("0.25"));
    assert!(user.files.recovery.due().is_some(), "the later edit needs another copy");

    let hold = stall(&user.files.recovery.worker);
    user.pass_one_recovery_interval();
    user.chord(CTRL, Key::S);
    assert!(!user.document.is_unsaved() && user.files.recovery.is_writing());
    drop(hold);
    user.wait_for_recovery_copy();
    assert_eq!(user.recovery_copies(), Vec::<String>::new());
}
