//! The URDF importer. Each link becomes a frame with its name, in the frame of its parent link.

mod joints;
mod packages;
mod solids;
mod visuals;

use super::{
    Model, Transform, UpAxis,
    codec::quoted,
    import::{
        Input, ModelBuilder, Outcome,
        xml::{self, Element},
    },
};
use std::{collections::HashMap, path::Path};

pub const EXPAND_XACRO: &str =
    "it is a xacro file; expand it first, as with `xacro robot.urdf.xacro > robot.urdf`, and open the result";

/// `load_mesh` reads a mesh file of any format.
pub fn read(input: &mut Input, builder: &mut ModelBuilder, load_mesh: fn(&Path) -> Outcome<Model>) -> Outcome<()> {
    let text = input.text()?;
    let document = xml::parse(&text, "robot");
    // An expanded file keeps the namespace, and may have macros in its comments.
    if document.as_ref().map_or(text.contains("<xacro:"), |document| has_macros(Element(document.root_element()))) {
        return Err(EXPAND_XACRO.into());
    }
    let document = document?;
    let robot = Element(document.root_element());
    let mut links = HashMap::new();
    for link in robot.all("link") {
        if links.insert(link.required("name")?, link).is_some() {
            return Err(link.mistake(format!("another link is named {} too", quoted(link.required("name")?))));
        }
    }
    if links.is_empty() {
        return Err(robot.mistake("it has no <link>"));
    }

    let mut joints = joints::read(robot, &links, &mut builder.warnings)?;
    let root = builder.add_root(UpAxis::Z, 1.0)?;
    let mut frames = HashMap::new();
    for base in joints.bases {
        frames.insert(base, builder.add_frame(root, base.required("name")?, Transform::IDENTITY)?);
    }
    for (joint, &[parent, child]) in joints.in_order.iter_mut().zip(&joints.links) {
        let transform = joint.transform_at(joint.mimic.map_or(0.0, |mimic| mimic.offset));
        let frame = builder.add_frame(Some(frames[&parent]), child.required("name")?, transform);
        joint.node = frame.map_err(|reason| child.mistake(reason))?;
        frames.insert(child, joint.node);
    }
    builder.joints = joints.in_order;
    visuals::add(robot, &frames, builder, load_mesh)
}

fn has_macros(robot: Element) -> bool {
    let is_macro = |element: Element| element.0.tag_name().namespace().is_some_and(|name| name.contains("xacro"));
    let is_expression = |value: &str| value.contains("${") || value.contains("$(");
    let has_expression = |element: Element| element.0.attributes().any(|attribute| is_expression(attribute.value()));
    let mut parts = robot.all("link").chain(robot.all("joint")).flat_map(Element::descendants);
    robot.descendants().any(is_macro) || parts.any(has_expression)
}
