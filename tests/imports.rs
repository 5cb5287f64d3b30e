//! Imports go one way. These tests read the source code, and need no GPU.
//!
//! An import counts against the file that defines the item, whichever re-exports it goes through. The children of each
//! module (files and whole folders), together with the module's own file, must form no cycle. So a `mod.rs` either only
//! declares and re-exports, or sits on top of children that import nothing from it.

mod modules;

use modules::{Crate, Import};
use std::{
    collections::{BTreeMap, BTreeSet, VecDeque},
    path::Path,
};

const ENGINE: &str = "engine/lib.rs";

fn read(root: &str) -> Crate {
    Crate::read(Path::new(env!("CARGO_MANIFEST_DIR")), root)
}

/// The program, the C library, the Python package and each example.
fn hosts() -> Vec<Crate> {
    let examples = std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/hosts/examples")).unwrap();
    let examples = examples.map(|entry| format!("hosts/examples/{}", entry.unwrap().file_name().display()));
    let roots = examples
        .filter(|file| file.ends_with(".rs"))
        .chain(["hosts/cli/main.rs", "hosts/c/lib.rs", "hosts/python/native/lib.rs"].map(Into::into));
    roots.map(|root| read(&root)).collect()
}

fn top_folder(module: &[String]) -> &str {
    module.first().map_or("", String::as_str)
}

/// For each pair of modules, the first import that leads from the one to the other.
type Graph<'a> = BTreeMap<&'a [String], BTreeMap<&'a [String], &'a Import>>;

/// Each cycle, as the imports that form it, one on each line.
fn cycles(imports: &[Import]) -> Vec<String> {
    let mut graphs: BTreeMap<&[String], Graph> = BTreeMap::new();
    for import in imports {
        let shared = import.from.iter().zip(&import.to).take_while(|(from, to)| from == to).count();
        let [from, to] = [&import.from, &import.to].map(|path| &path[..path.len().min(shared + 1)]);
        graphs.entry(&from[..shared]).or_default().entry(from).or_default().entry(to).or_insert(import);
    }
    let found = graphs.values().flat_map(|graph| graph.keys().filter_map(|start| shortest_cycle(graph, start)));
    let distinct: BTreeSet<BTreeSet<&str>> = found.collect();
    distinct.into_iter().map(|cycle| Vec::from_iter(cycle).join("\n")).collect()
}

/// A breadth-first search for a way back to `start`.
fn shortest_cycle<'a>(graph: &Graph<'a>, start: &'a [String]) -> Option<BTreeSet<&'a str>> {
    let mut visited = BTreeSet::new();
    let mut queue = VecDeque::from([(start, BTreeSet::new())]);
    while let Some((module, route)) = queue.pop_front() {
        for (&next, &import) in graph.get(module).into_iter().flatten() {
            let mut route = route.clone();
            route.insert(import.description.as_str());
            if next == start {
                return Some(route);
            }
            if visited.insert(next) {
                queue.push_back((next, route));
            }
        }
    }
    None
}

/// The imports that break a rule of the engine's folders, each with the rule.
fn forbidden(imports: &[Import]) -> Vec<String> {
    let broken_rule = |import: &Import| match (top_folder(&import.from), top_folder(&import.to)) {
        (_, "error") => None,
        ("render", "world") => Some("the renderer sees snapshots only"),
        ("vulkan", folder) if folder != "vulkan" => Some("vulkan imports nothing of ours but the error type"),
        _ if import.is_through_root => Some("name the folder that defines it, not the crate's root"),
        _ => None,
    };
    imports.iter().filter_map(|import| Some(format!("{}: {}", import.description, broken_rule(import)?))).collect()
}

/// Where `host` names something that `engine` hides from its documentation.
fn hidden_uses(engine: &Crate, host: &Crate) -> Vec<String> {
    let hidden: BTreeSet<&String> = engine.modules.values().flat_map(|module| &module.hidden).collect();
    assert!(hidden.contains(&"test_hooks".to_owned()), "{hidden:?}");
    let mut uses = Vec::new();
    for module in host.modules.values() {
        for (name, line) in module.identifiers.iter().filter(|(name, _)| hidden.contains(name)) {
            uses.push(format!("{}:{line} uses `{name}`", module.file.display()));
        }
    }
    uses
}

#[track_caller]
fn assert_none(what: &str, findings: &[String]) {
    assert!(findings.is_empty(), "{what}:\n\n{}\n", findings.join("\n\n"));
}

#[test]
fn the_engine_has_no_import_cycle() {
    assert_none("these imports form cycles", &cycles(&read(ENGINE).imports()));
}

#[test]
fn the_hosts_have_no_import_cycle() {
    let found: Vec<String> = hosts().iter().flat_map(|host| cycles(&host.imports())).collect();
    assert_none("these imports form cycles", &found);
}

#[test]
fn the_engines_folders_import_only_what_they_may() {
    assert_none("these imports are forbidden", &forbidden(&read(ENGINE).imports()));
}

#[test]
fn no_pass_or_shader_asks_whether_the_driver_is_software() {
    let engine = read(ENGINE);
    let passes =
        engine.modules.values().filter(|module| module.file.components().any(|part| part.as_os_str() == "passes"));
    let (asking, others): (Vec<_>, Vec<_>) =
        passes.partition(|module| module.identifiers.iter().any(|(name, _)| name == "is_software"));
    assert!(others.len() > 20);
    assert_none("use a field of DeviceProfile", &Vec::from_iter(asking.iter().map(|it| it.file.display().to_string())));

    let folders = std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/shaders")).unwrap();
    let shaders = folders.filter_map(|folder| std::fs::read_dir(folder.unwrap().path()).ok()).flatten().flatten();
    let asking = shaders.filter(|file| std::fs::read_to_string(file.path()).unwrap().contains("IS_SOFTWARE"));
    assert_eq!(Vec::from_iter(asking.map(|file| file.file_name())), ["software.glsl"]);
}

#[test]
fn the_hosts_use_no_hidden_api_outside_their_tests() {
    let engine = read(ENGINE);
    let found: Vec<String> = hosts().iter().flat_map(|host| hidden_uses(&engine, host)).collect();
    assert_none("the hosts use hidden API", &found);
}

/// A crate of these files, the first of which is its root.
fn planted(files: &[(&str, &str)]) -> Crate {
    let folder = tempfile::tempdir().unwrap();
    for (name, text) in files {
        let path = folder.path().join(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, text).unwrap();
    }
    Crate::read(folder.path(), files[0].0)
}

/// The cycles of a crate in which `upper` imports `lower/one.rs`, which has this text.
fn cycles_with(one: &str) -> Vec<String> {
    let source = planted(&[
        ("lib.rs", "mod lower; mod upper; pub use upper::Upper;"),
        ("upper.rs", "use crate::lower::One; pub struct Upper;"),
        ("lower/mod.rs", "mod one; mod two;\npub use {one::One, two::Two};\nstruct Parent;"),
        ("lower/one.rs", &format!("pub struct One;\n{one}")),
        ("lower/two.rs", "use super::One; pub struct Two;"),
    ]);
    cycles(&source.imports())
}

#[test]
fn a_planted_cycle_is_found_and_named_however_it_is_written() {
    let between_folders = "upper.rs:1 imports `crate::lower::One`";
    let between_siblings = "lower/two.rs:1 imports `super::One`";
    let with_parent = "lower/mod.rs:2 imports `one::One`";
    for (text, path, way_back) in [
        ("use crate::upper::Upper;", "crate::upper::Upper", between_folders),
        ("use crate::{upper::{self as renamed}};", "crate::upper", between_folders),
        ("use crate::Upper;", "crate::Upper", between_folders),
        ("use crate::upper::*;", "crate::upper", between_folders),
        ("fn f(_: super::super::Upper) {}", "super::super::Upper", between_folders),
        ("fn f() { assert!(crate::Upper::IS_TRUE); }", "crate::Upper::IS_TRUE", between_folders),
        ("fn f() { use super::Two; }", "super::Two", between_siblings),
        ("mod inline { use crate::lower::Two; }", "crate::lower::Two", between_siblings),
        ("use super::Parent;", "super::Parent", with_parent),
    ] {
        let expected = BTreeSet::from([format!("lower/one.rs:2 imports `{path}`"), way_back.to_owned()]);
        let found = cycles_with(text);
        assert!(found.contains(&Vec::from_iter(expected).join("\n")), "{text}: {found:?}");
    }
}

#[test]
fn tests_links_and_other_crates_make_no_cycle() {
    for text in [
        "#[cfg(test)] mod tests { use crate::Upper; }",
        "impl One { #[cfg(test)] fn f(_: crate::Upper) {} }",
        "/// See [`crate::Upper`].\npub(in crate::lower) struct Linked;",
        "use other::upper::Upper;",
    ] {
        assert_eq!(cycles_with(text), [""; 0], "{text}");
    }
}

#[test]
fn planted_imports_break_each_rule_of_the_folders() {
    let source = planted(&[
        ("lib.rs", "mod error; mod render; mod snapshot; mod vulkan; mod world; pub use {error::Error, vulkan::Gpu};"),
        ("error.rs", "pub struct Error;"),
        ("render.rs", "use crate::snapshot::World;"),
        ("snapshot.rs", "pub use crate::world::World; pub struct Snapshot;"),
        ("vulkan.rs", "use crate::{Error, snapshot::Snapshot}; pub struct Gpu;"),
        ("world.rs", "use crate::{Error, Gpu}; pub struct World;"),
    ]);
    let expected = [
        "render.rs:1 imports `crate::snapshot::World`: the renderer sees snapshots only",
        "vulkan.rs:1 imports `crate::snapshot::Snapshot`: vulkan imports nothing of ours but the error type",
        "world.rs:1 imports `crate::Gpu`: name the folder that defines it, not the crate's root",
    ];
    assert_eq!(forbidden(&source.imports()), expected);
}

#[test]
fn a_planted_use_of_hidden_api_is_found_unless_it_is_in_a_test() {
    let engine = planted(&[("lib.rs", "#[doc(hidden)] pub mod test_hooks {} struct A { #[doc(hidden)] limits: u8 }")]);
    let text =
        "use farview::test_hooks;\nfn f() { a.limits = 1; }\n#[cfg(test)] mod tests { use farview::test_hooks; }";
    let found = hidden_uses(&engine, &planted(&[("main.rs", text)]));
    assert_eq!(found, ["main.rs:1 uses `test_hooks`", "main.rs:2 uses `limits`"]);
}
