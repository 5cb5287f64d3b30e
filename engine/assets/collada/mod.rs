//! The COLLADA importer, which reads the static scene of a version 1.4 or 1.5 file.

mod effects;
mod library;
mod meshes;
mod nodes;
mod sources;

use super::{
    UpAxis,
    import::{
        Input, ModelBuilder, Outcome,
        xml::{self, Element},
    },
};
use library::Library;

pub fn read(input: &mut Input, builder: &mut ModelBuilder) -> Outcome<()> {
    let text = input.text()?;
    let document = xml::parse(&text, "COLLADA")?;
    let collada = Element(document.root_element());
    let library = Library::of(collada);
    if collada.all("library_animations").any(|animations| animations.children().next().is_some()) {
        builder.warnings.add("its animations are left out");
    }

    let asset = |name| collada.child("asset")?.child(name);
    let up = match asset("up_axis").map(Element::text) {
        Some("X_UP") => UpAxis::X,
        Some("Z_UP") => UpAxis::Z,
        _ => UpAxis::Y,
    };
    let root = builder.add_root(up, asset("unit").map_or(Ok(1.0), metres_in)?)?;
    let scene = match collada.child("scene").and_then(|scene| scene.child("instance_visual_scene")) {
        Some(instance) => Some(library.required(instance, "url", "visual_scene")?),
        None => collada.all("library_visual_scenes").find_map(|scenes| scenes.child("visual_scene")),
    };
    nodes::add_scene(scene.ok_or_else(|| collada.mistake("it has no <visual_scene>"))?, root, &library, builder)
}

fn metres_in(unit: Element) -> Outcome<f64> {
    let metres = unit.number_in("meter")?.unwrap_or(1.0);
    if metres > 0.0 { Ok(metres) } else { Err(unit.mistake("`meter` has to be positive")) }
}
