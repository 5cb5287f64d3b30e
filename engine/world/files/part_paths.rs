//! The paths by which a scene names the parts of a model.
//!
//! A path is as short as the model's names allow, so that it survives a new export that reorders or regroups nodes. A
//! node whose name is unique in the model goes by that name alone. Any other part goes by the path of its nearest
//! named ancestor, a slash and its own name, with an index in brackets if that name repeats there too.

use crate::{
    assets::Model,
    world::parts::{OriginalPart, original_parts},
};
use std::collections::HashMap;

pub struct PartPaths<'a> {
    parts: Vec<Part<'a>>,
    /// The node that has each name, or `None` if several have it.
    nodes: HashMap<&'a str, Option<usize>>,
    /// The parts by their name and then their scope, in ascending order.
    namesakes: HashMap<&'a str, HashMap<Option<usize>, Vec<usize>>>,
}

struct Part<'a> {
    /// It is empty if the part has none.
    name: &'a str,
    /// The nearest ancestor that has a name.
    scope: Option<usize>,
}

impl<'a> PartPaths<'a> {
    pub fn of(model: &'a Model) -> Self {
        let mut paths = Self { parts: Vec::new(), nodes: HashMap::new(), namesakes: HashMap::new() };
        for (index, original) in original_parts(model).enumerate() {
            let scope = original.parent.and_then(|parent| match paths.parts[parent] {
                Part { name: "", scope } => scope,
                _ => Some(parent),
            });
            let name = name_of(&original);
            if let Some(name) = original.name() {
                paths.nodes.entry(name).and_modify(|only| *only = None).or_insert(Some(index));
            }
            paths.namesakes.entry(name).or_default().entry(scope).or_default().push(index);
            paths.parts.push(Part { name, scope });
        }
        paths
    }

    /// The path of the part with this index.
    pub fn path(&self, part: usize) -> String {
        let mut segments = Vec::new();
        let mut next = Some(part);
        while let Some(index) = next {
            let Part { name, scope } = self.parts[index];
            let escaped = name.replace('\\', r"\\").replace('/', r"\/").replace('[', r"\[");
            let unique_node = self.nodes.get(name).copied().flatten();
            if unique_node == Some(index) {
                segments.push(escaped);
                break;
            }
            let namesakes = &self.namesakes[name][&scope];
            let is_ambiguous = name.is_empty() || namesakes.len() > 1 || (scope.is_none() && unique_node.is_some());
            let position = namesakes.partition_point(|&other| other < index);
            segments.push(if is_ambiguous { format!("{escaped}[{position}]") } else { escaped });
            next = scope;
        }
        segments.reverse();
        segments.join("/")
    }

    /// The index of the one part that has this path.
    pub fn find(&self, path: &str) -> Option<usize> {
        let mut found = None;
        for Segment { name, position } in segments(path)? {
            let unique_node = self.nodes.get(&*name).copied().flatten();
            found = Some(match unique_node.filter(|_| found.is_none() && position.is_none()) {
                Some(node) => node,
                None => {
                    let namesakes = self.namesakes.get(&*name)?.get(&found)?;
                    *namesakes.get(position.or((namesakes.len() == 1).then_some(0))?)?
                }
            });
        }
        found
    }
}

/// A node's name. A primitive or an instance has that of its material, which outlasts its position in a list.
fn name_of<'a>(part: &OriginalPart<'a>) -> &'a str {
    let material_name = || part.primitive.filter(|_| part.node.is_none())?.material.name_in_model();
    part.name().or_else(material_name).unwrap_or_default()
}

#[derive(Default)]
struct Segment {
    name: String,
    position: Option<usize>,
}

fn segments(path: &str) -> Option<Vec<Segment>> {
    let mut segments = vec![Segment::default()];
    let mut characters = path.chars();
    while let Some(character) = characters.next() {
        let last = segments.last_mut()?;
        match character {
            '/' => segments.push(Segment::default()),
            _ if last.position.is_some() => return None,
            '\\' => last.name.push(characters.next()?),
            '[' => {
                let (digits, rest) = characters.as_str().split_once(']')?;
                last.position = Some(digits.parse().ok()?);
                characters = rest.chars();
            }
            _ => last.name.push(character),
        }
    }
    Some(segments)
}
