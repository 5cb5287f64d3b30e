//! Animations in the window, and files that change or are dropped on it.

use super::Viewer;
use crate::{
    cli::{
        Folder, fails_saying,
        scene::{animated, bare_model, courtyard},
        succeeds,
    },
    window::x11::{Display, eventually},
};
use base64::{Engine, engine::general_purpose::STANDARD};
use image::{DynamicImage, RgbImage};
use serde_json::json;
use std::collections::HashSet;
use x11rb::{
    connection::Connection,
    protocol::{
        Event,
        xproto::{
            ClientMessageEvent, ConnectionExt, EventMask, PropMode, SELECTION_NOTIFY_EVENT, SelectionNotifyEvent,
            SelectionRequestEvent,
        },
    },
    wrapper::ConnectionExt as _,
};

#[test]
fn an_animation_plays_until_paused_and_n_goes_to_the_start_of_the_next() {
    let viewer = Viewer::open(Folder::with(&animated(courtyard(0.0))), "", &[]);
    let mut seen = HashSet::new();
    eventually("the picture keeps changing", || {
        (seen.insert(viewer.window.screenshot()) && seen.len() > 4).then_some(())
    });
    viewer.window.send("key space");
    viewer.wait_for_title("scene.gltf (rise, paused) - farview");
    viewer.window.send("key n");
    viewer.wait_for_title("scene.gltf (crane, paused) - farview");
    let start = viewer.rendered("--animation crane");
    viewer.window.assert_shows(&start);
    viewer.assert_idles();

    viewer.window.send("key space");
    // The crane takes the camera up, so the floor leaves a pixel near its edge.
    let has_risen = |picture: RgbImage| picture.get_pixel(9, 32) == start.get_pixel(2, 2);
    assert!(!has_risen(start.clone()));
    eventually("the view rides with the camera", || has_risen(viewer.window.screenshot()).then_some(()));
    viewer.escape_cleanly();
}

#[test]
fn a_changed_file_or_buffer_is_reloaded_under_the_same_camera_and_a_damaged_one_leaves_the_scene() {
    let mut scene = courtyard(0.0);
    let mut viewer = Viewer::open(Folder::with(&scene), "--shadow-distance 7", &[]);
    viewer.window.assert_shows(&viewer.rendered("--shadow-distance 7"));

    let embedded = std::mem::replace(&mut scene["buffers"][0]["uri"], "data/scene.bin".into());
    let bytes = STANDARD.decode(embedded.as_str().unwrap().split_once(',').unwrap().1).unwrap();
    std::fs::create_dir(viewer.folder.path("data")).unwrap();
    viewer.folder.write("data/scene.bin", &bytes);
    scene["materials"][1]["pbrMetallicRoughness"]["baseColorFactor"] = json!([0, 0, 1, 1]);
    let mut moved = scene.clone();
    moved["nodes"][3]["translation"] = json!([1, 6, 0]);
    viewer.folder.write("saving", moved.to_string());
    std::fs::rename(viewer.folder.path("saving"), viewer.folder.path("scene.gltf")).unwrap();
    let from_the_first_camera = |bytes: &[u8]| {
        let folder = Folder::with(&scene);
        std::fs::create_dir(folder.path("data")).unwrap();
        folder.write("data/scene.bin", bytes);
        DynamicImage::from(folder.picture("--shadow-distance 7")).into_rgb8()
    };
    let blue = from_the_first_camera(&bytes);
    viewer.window.assert_shows(&blue);

    let halved: Vec<u8> =
        bytes.as_chunks().0.iter().flat_map(|&x| (f32::from_le_bytes(x) / 2.0).to_le_bytes()).collect();
    viewer.folder.write("data/scene.bin", &halved);
    let small = from_the_first_camera(&halved);
    assert!(small != blue);
    viewer.window.assert_shows(&small);

    viewer.folder.write("scene.gltf", "{");
    viewer.wait_for_title("scene.gltf (failed to load) - farview");
    viewer.window.resize(70, 70);
    viewer.window.resize(64, 64);
    viewer.window.assert_shows(&small);
    viewer.window.send("key Escape");
    let (status, message) = viewer.wait_for_exit();
    assert!(status == Some(0) && message.contains("cannot load scene.gltf: it is not valid JSON"), "{message}");
}

#[test]
fn a_scene_is_reloaded_when_its_material_or_the_project_changes_and_tells_what_rays_leave_out() {
    let folder = Folder::new();
    folder.write("room.ron", r#"Scene(entities: [(mesh: (material: File("paint.ron")))])"#);
    folder.write("paint.ron", "Material(albedo: (1, 0, 0))");
    folder.write("project.ron", "Project(gi: Raster)");
    let mut viewer = Viewer::open_file(folder, "room.ron", "--project project.ron", &[]);
    let mut seen = HashSet::new();
    let mut shows_a_new_picture = || {
        succeeds(&mut viewer.folder.drawing("render room.ron --project project.ron -o out.png"));
        let expected = DynamicImage::from(viewer.folder.png("out.png")).into_rgb8();
        viewer.window.assert_shows(&expected);
        assert!(seen.insert(expected));
    };
    shows_a_new_picture();
    viewer.folder.write("paint.ron", "Material(albedo: (0, 0, 1))");
    shows_a_new_picture();
    viewer.folder.write("project.ron", "Project(gi: Raster, background: Color(0, 1, 0))");
    shows_a_new_picture();

    viewer.folder.write("project.ron", "Project()");
    let room = r#"Scene(entities: [(name: "wire\u{1b}[2J", mesh: (), raytracing_excluded: true), (lighting: ())])"#;
    viewer.folder.write("room.ron", room);
    let info = succeeds(&mut viewer.folder.farview("info room.ron --project project.ron"));
    let gi = info.lines().find_map(|line| line.strip_prefix("  GI with its own lights: ")).unwrap();
    assert!(gi.starts_with("auto gives ") && gi.contains("; ray tracing ") && gi.ends_with("; 1 left out"), "{gi}");
    viewer.wait_for_title(&format!("room.ron - farview [GI {gi}]"));
    viewer.folder.write("project.ron", "Project(gi: Raster)");
    viewer.wait_for_title("room.ron - farview [GI raster gives raster; ray tracing not requested]");
    viewer.window.send("key Escape");
    let told = [
        r"farview: room.ron: left out of ray tracing: wire\u{1b}[2J (excluded from ray tracing)",
        "farview: room.ron: nothing is left out of ray tracing now\n",
    ];
    assert_eq!(viewer.wait_for_exit(), (Some(0), told.join("\n")));
}

#[test]
fn a_first_file_that_cannot_be_loaded_gives_status_1() {
    let folder = Folder::new();
    let display = Display::start();
    fails_saying(folder.drawing("view missing.glb").env("DISPLAY", &display.name), &["missing.glb"]);
}

#[test]
fn a_dropped_file_takes_the_place_of_the_first_and_is_framed_anew() {
    let viewer = Viewer::open(Folder::new(), "--camera corner", &[]);
    viewer.window.assert_shows(&viewer.rendered("--camera corner"));
    viewer.folder.write("other.gltf", bare_model().to_string());

    // The sender's side of the XDND protocol.
    let x = &viewer.window.display.connection;
    let id = viewer.window.id;
    let atom = |name: &str| x.intern_atom(false, name.as_bytes()).unwrap().reply().unwrap().atom;
    let sender = viewer.window.display.open(200, 8, 8);
    let tell = |name, [a, b, c, d]: [u32; 4]| {
        let message = ClientMessageEvent::new(32, id, atom(name), [sender.id, a, b, c, d]);
        x.send_event(false, id, EventMask::NO_EVENT, message).unwrap().check().unwrap();
    };
    x.set_selection_owner(sender.id, atom("XdndSelection"), x11rb::CURRENT_TIME).unwrap().check().unwrap();
    tell("XdndEnter", [5 << 24, atom("text/uri-list"), 0, 0]);
    tell("XdndPosition", [0, 0, 0, atom("XdndActionCopy")]);
    let SelectionRequestEvent { time, selection, target, property, .. } =
        eventually("the viewer asks for the file", || {
            if let Some(Event::SelectionRequest(request)) = x.poll_for_event().unwrap() { Some(request) } else { None }
        });
    let uri = format!("file://{}\r\n", viewer.folder.path("other.gltf").display());
    x.change_property8(PropMode::REPLACE, id, property, target, uri.as_bytes()).unwrap().check().unwrap();
    let response_type = SELECTION_NOTIFY_EVENT;
    let answer = SelectionNotifyEvent { response_type, sequence: 0, time, requestor: id, selection, target, property };
    x.send_event(false, id, EventMask::NO_EVENT, answer).unwrap().check().unwrap();
    tell("XdndDrop", [0; 4]);

    viewer.wait_for_title("other.gltf - farview");
    viewer.window.assert_shows(&DynamicImage::from(Folder::with(&bare_model()).picture("")).into_rgb8());
    viewer.escape_cleanly();
}
