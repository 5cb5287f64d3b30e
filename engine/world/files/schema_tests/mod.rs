//! `docs/scene-fields.md` lists every field and variant of the file formats, and no others.
//!
//! Each of its tables follows a comment that names the Rust types which it describes: `<!-- types: Fog -->`. The first
//! cell of a row has the names, in backticks.

mod tracer;

use super::schema::SceneRecord;
use crate::assets::linked_file::in_document;
use tracer::Names;

const PAGE: &str = include_str!("../../../../docs/scene-fields.md");

/// A scene can hold all that a material or a project file can.
fn names_in_format() -> Names {
    in_document(&std::env::temp_dir(), tracer::trace::<SceneRecord>).0
}

fn names_on(page: &str) -> Names {
    let mut names = Names::new();
    for section in page.split("<!-- types: ").skip(1) {
        let (types, text) = section.split_once(" -->").expect("a comment must be closed");
        let rows = text.trim_start().lines().take_while(|line| line.starts_with('|')).skip(2);
        let listed = Vec::from_iter(rows.flat_map(names_in_row));
        for type_name in types.split(", ") {
            names.entry(type_name.into()).or_default().extend(listed.iter().cloned());
        }
    }
    names
}

/// A variant is written with its contents, as in `Mask(cutoff)`.
fn names_in_row(row: &str) -> impl Iterator<Item = String> {
    let cells = Vec::from_iter(row.trim().trim_matches('|').split('|'));
    assert!(cells.iter().all(|cell| !cell.trim().is_empty()), "this row has an empty cell: {row}");
    cells[0].split('`').skip(1).step_by(2).map(|name| name.split('(').next().unwrap_or_default().into())
}

/// Each name of `these` that is not among `others`, as `Type.name`.
fn missing(these: &Names, others: &Names) -> Vec<String> {
    let all = these.iter().flat_map(|(type_name, names)| names.iter().map(move |name| (type_name, name)));
    let lacking = all.filter(|&(type_name, name)| !others.get(type_name).is_some_and(|known| known.contains(name)));
    lacking.map(|(type_name, name)| format!("{type_name}.{name}")).collect()
}

#[test]
fn the_manual_lists_every_field_and_variant_and_no_others() {
    let format = names_in_format();
    let page = names_on(PAGE);
    let undocumented = missing(&format, &page);
    assert!(
        undocumented.is_empty(),
        "add these to docs/scene-fields.md, under `<!-- types: Type -->`: {undocumented:?}"
    );
    let invented = missing(&page, &format);
    assert!(invented.is_empty(), "docs/scene-fields.md lists these, which the format lacks: {invented:?}");
}

#[test]
fn a_wrong_row_is_noticed_however_deep_its_type_is() {
    let format = names_in_format();
    let page = names_on(&PAGE.replace("| `min_ev100`", "| `lowest`").replace("| `Mirror`", "| `Flip`"));
    assert_eq!(missing(&format, &page), ["AutoExposure.min_ev100", "Wrap.Mirror"]);
    assert_eq!(missing(&page, &format), ["AutoExposure.lowest", "Wrap.Flip"]);
}
