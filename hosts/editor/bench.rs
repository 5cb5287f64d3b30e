//! `farview edit --bench`: the CPU time that the editor takes for a frame, apart from the renderer's.

use super::{app::Setup, headless::Headless, state::Editor};
use anyhow::{Result, ensure};
use egui::{Event, Modifiers, MouseWheelUnit, PointerButton, Pos2, RawInput, pos2, vec2};
use farview::{RendererOptions, glam::UVec2};
use serde_json::{Value, json};
use std::{io::Write, path::Path, time::Duration};

const CUBES: u32 = 100_000;
const FRAMES: u32 = 24;
const SIZE: UVec2 = UVec2::new(1280, 800);

pub fn run(input: Option<&Path>, size: Option<UVec2>, renderer: RendererOptions) -> Result<()> {
    // A temporary folder gives the standard layout, whatever the user's is.
    let folder = tempfile::tempdir()?;
    let [layout_file, recovery_folder, cubes] =
        ["layout.ron", "recovery", "cubes.ron"].map(|it| folder.path().join(it));
    if input.is_none() {
        std::fs::write(&cubes, field_of_cubes())?;
    }
    let mut editor = Editor::new(Setup { renderer, layout_file, recovery_folder, recovery_interval: Duration::ZERO })?;
    editor.start(Some(input.unwrap_or(&cubes)));
    let mut host = Headless::new(editor, size.unwrap_or(SIZE));
    host.open_device()?;
    host.settle();
    host.editor.outcome.take().transpose()?;

    let window = vec2(host.size.x as f32, host.size.y as f32);
    let row = |frame: u32| pos2(window.x * 0.1, 90.0 + (frame % 3) as f32 * 22.0);
    let middle = |frame: u32| Pos2::ZERO + window * vec2(0.3, 0.2) + vec2(frame as f32, 0.0);
    host.send(Event::PointerMoved(row(0)));
    let scrolling = measure(&mut host, |host, _| {
        let delta = vec2(0.0, -window.y);
        host.send(Event::MouseWheel { unit: MouseWheelUnit::Point, delta, modifiers: Modifiers::NONE });
    })?;
    let selecting = measure(&mut host, |host, frame| {
        host.time += 1.0;
        // Point, press, release. As in a window, a button gets an update of its own before the frame's.
        let pos = row(frame / 3);
        let button = PointerButton::Primary;
        let modifiers = Modifiers::NONE;
        if frame % 3 == 0 {
            return host.send(Event::PointerMoved(pos));
        }
        host.send(Event::PointerButton { pos, button, pressed: frame % 3 == 1, modifiers });
        host.update(RawInput::default());
    })?;
    host.button(middle(0), PointerButton::Primary, true);
    let orbiting = measure(&mut host, |host, frame| host.send(Event::PointerMoved(middle(frame + 8))))?;
    host.button(middle(FRAMES + 7), PointerButton::Primary, false);
    let position_field = |frame: u32| pos2(window.x - 50.0 + frame as f32, 144.0);
    host.button(position_field(0), PointerButton::Primary, true);
    let moving = measure(&mut host, |host, frame| host.send(Event::PointerMoved(position_field(frame + 8))))?;
    ensure!(host.editor.document.is_unsaved(), "the benchmark found nothing to move: it needs a few entities and room");

    let report = json!({
        "entities": host.editor.document.catalog().entities,
        "size": host.size,
        "frames": FRAMES,
        "ui_milliseconds": { "scrolling": scrolling, "selecting": selecting, "orbiting": orbiting, "moving": moving },
    });
    host.editor.close(Ok(()))?;
    Ok(writeln!(std::io::stdout(), "{report:#}")?)
}

/// Each frame takes the input that `act` sends, and is then drawn.
fn measure(host: &mut Headless, act: impl Fn(&mut Headless, u32)) -> Result<Value> {
    let mut milliseconds = Vec::new();
    for frame in 0..FRAMES {
        act(host, frame);
        host.editor.draw();
        milliseconds.push(host.editor.ui_time.as_micros() as f64 / 1e3);
        // A software device would otherwise take the CPU from the next frame's UI.
        host.editor.graphics.gpu.iter_mut().try_for_each(|gpu| gpu.session.renderer.finish())?;
    }
    milliseconds.sort_by(f64::total_cmp);
    Ok(json!({ "median": milliseconds[milliseconds.len() / 2], "worst": milliseconds.last() }))
}

/// A scene whose cubes are all at the top of the hierarchy, so that each has a row.
fn field_of_cubes() -> String {
    let cube = |index: u32| {
        let x = index % CUBES.isqrt() * 2;
        let z = index / CUBES.isqrt() * 2;
        format!(r#"(name: "Cube {index}", translation: ({x}, 0, {z}), mesh: (material: Named("grey"))),"#)
    };
    let cubes: String = (0..CUBES - 1).map(cube).collect();
    let light = r#"(name: "Light", lighting: (intensity: 500))"#;
    format!(r#"Scene(project: Inline(), materials: {{"grey": ()}}, entities: [{cubes}{light}])"#)
}
