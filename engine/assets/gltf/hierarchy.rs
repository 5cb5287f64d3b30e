//! Checks that the nodes form trees, and lists those of a scene. Nothing here recurses.

use super::{Outcome, list::Uint, schema::Document};

pub struct Visit {
    pub node: usize,
    /// The index of the parent's visit.
    pub parent: Option<usize>,
}

pub fn scene_names(document: &Document) -> Vec<String> {
    document.scenes.all().iter().map(|scene| scene.name.clone().unwrap_or_default()).collect()
}

/// Lists a scene's nodes depth first, with parents before their children. A file without scenes gives all its nodes.
pub fn walk_scene(document: &Document, chosen: Option<usize>) -> Outcome<Vec<Visit>> {
    let parents = parents(document)?;
    let all_roots: Vec<Uint> = (0..parents.len()).filter(|&node| parents[node].is_none()).map(Uint).collect();
    let everything = walk(document, &all_roots);
    check_for_cycles(&parents, &everything)?;

    let first_scene = document.scenes.all().first().map(|_| Uint(0));
    let Some(scene) = chosen.map(Uint).or(document.scene).or(first_scene) else { return Ok(everything) };
    let roots = &document.scenes.get(scene)?.nodes;
    let mut is_listed = vec![false; parents.len()];
    for &root in roots {
        document.nodes.get(root).map_err(|reason| format!("scene {scene}: {reason}"))?;
        if let Some(parent) = parents[root.0] {
            return Err(format!("node {root} is both a root of scene {scene} and a child of node {parent}"));
        }
        if std::mem::replace(&mut is_listed[root.0], true) {
            return Err(format!("scene {scene} lists node {root} twice"));
        }
    }
    Ok(walk(document, roots))
}

pub fn parents(document: &Document) -> Outcome<Vec<Option<usize>>> {
    let mut parents = vec![None; document.nodes.all().len()];
    for (parent, node) in document.nodes.all().iter().enumerate() {
        for &child in &node.children {
            document.nodes.get(child).map_err(|reason| format!("node {parent}: {reason}"))?;
            if let Some(other) = parents[child.0].replace(parent) {
                return Err(format!("node {child} is a child twice, of nodes {other} and {parent}"));
            }
        }
    }
    Ok(parents)
}

/// Each node has at most one parent, so a node that no root reaches is in a cycle or below one.
fn check_for_cycles(parents: &[Option<usize>], from_roots: &[Visit]) -> Outcome<()> {
    let mut is_reached = vec![false; parents.len()];
    for visit in from_roots {
        is_reached[visit.node] = true;
    }
    let unreached = is_reached.iter().position(|&is_reached| !is_reached);
    match std::iter::successors(unreached, |&node| parents[node]).nth(parents.len()) {
        Some(node) => Err(format!("node {node} is its own ancestor")),
        None => Ok(()),
    }
}

fn walk(document: &Document, roots: &[Uint]) -> Vec<Visit> {
    let mut visits = Vec::new();
    let mut pending: Vec<Visit> = roots.iter().rev().map(|root| Visit { node: root.0, parent: None }).collect();
    while let Some(visit) = pending.pop() {
        let children = &document.nodes.all()[visit.node].children;
        pending.extend(children.iter().rev().map(|child| Visit { node: child.0, parent: Some(visits.len()) }));
        visits.push(visit);
    }
    visits
}
