//! A scene from nothing to its picture.

use super::{FARVIEW, Home};
use farview::{Color, MeshRenderer, PointLight, Transform, World, load_scene};
use image::{Rgb, RgbImage, imageops::crop_imm};

// Places in a window of 720x440.
const ADD_MENU: (u32, u32) = (96, 14);
const ADD_CUBE: (u32, u32) = (110, 41);
const ADD_POINT_LIGHT: (u32, u32) = (110, 123);
const VIEWPORT_MIDDLE: (u32, u32) = (338, 232);
const ALBEDO_DIGITS: (u32, u32) = (685, 392);
/// Left, top, width and height.
const VIEWPORT: [u32; 4] = [138, 52, 400, 360];
/// The same in a window of 680x400.
const RESIZED_VIEWPORT: [u32; 4] = [130, 52, 379, 320];

const OUTLINE: Rgb<u8> = Rgb([255, 160, 40]);
const X_ARROW: Rgb<u8> = Rgb([240, 70, 84]);

fn crop(window: &RgbImage, [left, top, width, height]: [u32; 4]) -> RgbImage {
    crop_imm(window, left, top, width, height).to_image()
}

/// Their places in the window.
fn pixels_in_viewport(window: &RgbImage, is_wanted: impl Fn(Rgb<u8>) -> bool) -> Vec<(u32, u32)> {
    let viewport = crop(window, VIEWPORT);
    let wanted = viewport.enumerate_pixels().filter(|&(_, _, &pixel)| is_wanted(pixel));
    wanted.map(|(x, y, _)| (VIEWPORT[0] + x, VIEWPORT[1] + y)).collect()
}

fn has_outline(window: &RgbImage) -> bool {
    pixels_in_viewport(window, |pixel| pixel == OUTLINE).len() > 300
}

fn has_green_cube(window: &RgbImage) -> bool {
    pixels_in_viewport(window, |Rgb([red, green, blue])| green / 3 > red.max(blue)).len() > 2000
}

#[test]
fn a_scene_that_is_built_played_and_saved_in_the_window_renders_as_the_viewport_shows_it() {
    let home = Home::new();
    let editor = home.edit("--size 720x440");
    editor.wait_for_title("Untitled");
    editor.wait_to_see("its panels", |window| pixels_in_viewport(window, |pixel| pixel[0] > 50).len() > 100_000);
    [ADD_MENU, ADD_CUBE, ADD_MENU, ADD_POINT_LIGHT].into_iter().for_each(|place| editor.click(place));
    editor.wait_for_title("Untitled*");
    let arrow_tip = |window: &RgbImage| pixels_in_viewport(window, |pixel| pixel == X_ARROW).into_iter().max();
    editor.wait_to_see("the lamp's gizmo", |window| arrow_tip(window).is_some() && !has_outline(window));

    editor.click(VIEWPORT_MIDDLE);
    let (x, y) = arrow_tip(&editor.wait_to_see("the cube selected", has_outline)).unwrap();
    // The pointer then leaves, since an arrow under it is yellow.
    editor.window.send(&format!(
        "mousemove {x} {y} mousedown 1 mousemove {} {} mouseup 1 mousemove 9 9",
        x + 50,
        y + 12
    ));
    editor.wait_to_see("the gizmo moved", |window| arrow_tip(window).is_some_and(|(now, _)| now > x + 30));

    editor.click(ALBEDO_DIGITS);
    editor.window.send("key ctrl+a type 00ff00");
    editor.window.send("key Return");
    editor.wait_to_see("a green cube", has_green_cube);
    editor.window.send("key ctrl+z");
    editor.wait_to_see("a grey cube", |window| has_outline(window) && !has_green_cube(window));
    editor.window.send("key ctrl+shift+z");
    editor.wait_to_see("a green cube again", has_green_cube);

    editor.window.send("key F5");
    editor.wait_for_title("Untitled* (playing)");
    editor.wait_to_see("the scene alone", |window| has_green_cube(window) && !has_outline(window));
    editor.window.send("key F5");
    editor.wait_to_see("the overlays again", has_outline);

    editor.window.send("key o");
    editor.window.resize(680, 400);
    editor.window.send("key ctrl+s type lit");
    editor.window.send("key Return");
    editor.wait_for_title("lit.ron");

    let size = format!("{}x{}", RESIZED_VIEWPORT[2], RESIZED_VIEWPORT[3]);
    let render = ["render", "lit.ron", "-o", "lit.png", "--validate", "--size", &size];
    let output = home.command(FARVIEW).args(render).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    let rendered = image::open(home.path("lit.png")).unwrap().into_rgb8();
    editor.wait_to_see("exactly what `render` draws", |window| crop(window, RESIZED_VIEWPORT) == rendered);
    editor.wait_for_sleep();
    editor.quit_cleanly();

    let mut world = World::new();
    world.spawn_scene(&load_scene(home.path("lit.ron")).unwrap(), None).unwrap();
    assert_eq!(world.query::<&PointLight>().iter().count(), 1);
    let mut cubes = world.query::<(&Transform, &MeshRenderer)>();
    let (Transform { translation, .. }, cube) = cubes.iter().next().unwrap();
    assert!((0.7..1.3).contains(&translation.x) && (translation.y, translation.z) == (0.5, 0.0), "{translation}");
    assert_eq!(cube.material.get().albedo, Color::GREEN);
}
