//! Failed saves, kills and lost devices.

use super::{Editor, FARVIEW, Home};
use crate::window::x11::eventually;
use std::{fs, os::unix::process::ExitStatusExt, process::Command};

const OPTIONS: &str = "scene.ron --size 420x260";
const FIRST_ROW: (u32, u32) = (30, 92);
/// Less than the scene, and more than anything else that is written meanwhile.
const FILE_LIMIT: u64 = 8192;
const SIGXFSZ: i32 = 25;

fn home_with_scene() -> (Home, String) {
    let home = Home::new();
    let filler = "x".repeat(FILE_LIMIT as usize);
    let scene = format!(r#"Scene(project: Inline(gi: Raster), entities: [(name: "Box"), (name: "{filler}")])"#);
    fs::write(home.path("scene.ron"), &scene).unwrap();
    (home, scene)
}

fn has_copy_with(home: &Home, name: &str) -> Option<()> {
    let mut copies = fs::read_dir(home.path("state/farview/recovery")).ok()?;
    fs::read_to_string(copies.next()?.ok()?.path().join("scene.ron")).ok()?.contains(name).then_some(())
}

impl Editor<'_> {
    fn duplicate_the_box(&self) {
        self.click(FIRST_ROW);
        self.window.send("key ctrl+d");
        self.wait_for_title("scene.ron*");
    }

    fn accept_recovery(&self) {
        self.wait_for_title("scene.ron");
        self.window.send("key Return");
        self.wait_for_title("scene.ron*");
    }

    /// A write past the limit fails, and the system kills a process that does not ignore SIGXFSZ.
    fn limit_files(&self, bytes: &str) {
        // The driver writes its caches while it draws.
        self.wait_for_sleep();
        let limits = [format!("--pid={}", self.process.0.id()), format!("--fsize={bytes}:"), "--core=0".into()];
        assert!(Command::new("prlimit").args(limits).status().expect("the tests need prlimit").success());
    }
}

#[test]
fn a_save_that_fails_part_way_is_shown_and_leaves_the_old_file_and_the_unsaved_scene() {
    let (home, scene) = home_with_scene();
    let mut shell = home.command("sh");
    shell.args(["-c", "trap '' XFSZ; exec \"$0\" \"$@\"", FARVIEW]);
    let editor = home.edit_with(shell, &format!("{OPTIONS} --recovery-interval 3600"));
    editor.wait_for_title("scene.ron");
    editor.duplicate_the_box();
    editor.limit_files(&FILE_LIMIT.to_string());
    let before = editor.window.screenshot();
    editor.window.send("key ctrl+s");
    editor.wait_to_see("a dialog that dims the rest", |window| window[(2, 2)][0] < before[(2, 2)][0]);
    editor.wait_for_title("scene.ron*");
    assert_eq!(home.read("scene.ron"), scene);

    editor.limit_files("unlimited");
    editor.window.send("key Return");
    editor.wait_to_see("no dialog", |window| window[(2, 2)] == before[(2, 2)]);
    editor.window.ask_to_close();
    editor.wait_to_see("the question", |window| window[(2, 2)][0] < before[(2, 2)][0]);
    editor.window.send("key Return");
    let (status, errors) = editor.wait_for_exit();
    assert!(status.success() && errors.len() == 1 && errors[0].contains("scene.ron: File too large"), "{errors:?}");
    assert!(home.read("scene.ron").contains("Box 2"));
}

#[test]
fn edits_are_offered_back_after_a_kill_and_a_kill_during_a_save() {
    let (home, scene) = home_with_scene();
    let mut editor = home.edit(&format!("{OPTIONS} --recovery-interval 1"));
    editor.wait_for_title("scene.ron");
    editor.duplicate_the_box();
    eventually("there is a recovery copy", || has_copy_with(&home, "Box 2"));
    editor.window.send("key F12");
    eventually("F12 asks for RenderDoc", || home.read("stderr").contains("RenderDoc").then_some(()));
    editor.process.0.kill().unwrap();
    assert_eq!(editor.wait_for_exit().1.len(), 1);

    let editor = home.edit(&format!("{OPTIONS} --recovery-interval 1"));
    editor.accept_recovery();
    editor.duplicate_the_box();
    eventually("there is a newer copy", || has_copy_with(&home, "Box 3"));
    editor.limit_files(&FILE_LIMIT.to_string());
    editor.window.send("key ctrl+s");
    let (status, errors) = editor.wait_for_exit();
    assert_eq!((status.signal(), errors.len()), (Some(SIGXFSZ), 0), "{errors:?}");
    let mut sizes = fs::read_dir(home.path("")).unwrap().map(|file| file.unwrap().metadata().unwrap().len());
    assert!(sizes.any(|size| size == FILE_LIMIT), "it died in the middle of the new file");

    let editor = home.edit(OPTIONS);
    editor.accept_recovery();
    assert_eq!(home.read("scene.ron"), scene);
    editor.window.send("key ctrl+s");
    editor.wait_for_title("scene.ron");
    editor.quit_cleanly();
    assert!(["Box 2", "Box 3"].iter().all(|name| home.read("scene.ron").contains(name)));
    assert_eq!(has_copy_with(&home, "Box"), None);
}
