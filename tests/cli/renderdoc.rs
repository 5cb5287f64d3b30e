//! Captures under RenderDoc.

use super::{Folder, succeeds};
use std::process::Command;

fn renderdoc(folder: &Folder, arguments: &str) -> Command {
    let mut command = Command::new("renderdoccmd");
    command.args(arguments.split_whitespace()).current_dir(folder.path(""));
    command
}

#[test]
fn a_capture_replays_and_names_its_passes_views_and_resources() {
    let folder = Folder::new();
    let render =
        folder.drawing("render scene.gltf -o out.png --camera all --gi raytraced --report report.json --capture");
    succeeds(renderdoc(&folder, "capture -w -d . -c shot").arg(render.get_program()).args(render.get_args()));
    assert_eq!(folder.json("report.json")["gi"]["reason"], "the device has no ray tracing");
    assert!(folder.png("out.png") == folder.picture("--camera all --gi raster"));

    let captures: Vec<_> = folder.listing().into_iter().filter(|name| name.ends_with(".rdc")).collect();
    let [capture] = &captures[..] else { panic!("the captures are {captures:?}") };
    let display = crate::window::x11::Display::start();
    succeeds(renderdoc(&folder, &format!("replay --loops 1 {capture}")).env("DISPLAY", &display.name));
    succeeds(&mut renderdoc(&folder, &format!("convert -f {capture} -o shot.xml -c xml")));
    let calls = String::from_utf8(folder.read("shot.xml")).unwrap();
    for name in ["shade plain", "tone map", "view 1's radiance", "depth attachments", "the scene's objects", "a target"]
    {
        assert!(calls.contains(&format!(">{name}<")), "nothing is named {name}");
    }
}
