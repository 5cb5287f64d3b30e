//! Checks on the built SPIR-V that every access to a bindless table is marked `NonUniform`.
//!
//! Vulkan wants the decoration on the very operand that names the resource: the pointer of a load, store or atomic, and
//! the image or sampled image of an image instruction. Lavapipe and NVIDIA's driver forgive its absence, so no picture
//! test would notice. See shaders/include/bindless.glsl.

use rspirv::{
    dr::{Instruction, Module, Operand, load_bytes},
    spirv::{Decoration, Op, Word},
};
use std::{collections::HashSet, fs, path::PathBuf};

/// The accesses through a run-time index into a descriptor array.
struct Accesses {
    marked: usize,
    unmarked: Vec<Op>,
}

fn decorated_ids(module: &Module, is_wanted: impl Fn(&[Operand]) -> bool) -> HashSet<Word> {
    let decorations = module.annotations.iter().filter(|annotation| annotation.class.opcode == Op::Decorate);
    let wanted = decorations.filter(|annotation| is_wanted(&annotation.operands[1..]));
    wanted.map(|annotation| annotation.operands[0].unwrap_id_ref()).collect()
}

fn global_ids(module: &Module, opcodes: &[Op]) -> HashSet<Word> {
    let globals = module.types_global_values.iter();
    globals.filter(|global| opcodes.contains(&global.class.opcode)).filter_map(|global| global.result_id).collect()
}

fn id_operands(instruction: &Instruction) -> Vec<Word> {
    instruction.operands.iter().filter_map(Operand::id_ref_any).collect()
}

fn find_accesses(module: &Module) -> Accesses {
    let marked = decorated_ids(module, |decoration| decoration == [Operand::Decoration(Decoration::NonUniform)]);
    let tables = decorated_ids(module, |decoration| {
        matches!(decoration, [Operand::Decoration(Decoration::DescriptorSet), Operand::LiteralBit32(1..)])
    });
    let constants = global_ids(module, &[Op::Constant]);
    let handle_types = global_ids(module, &[Op::TypePointer, Op::TypeImage, Op::TypeSampler, Op::TypeSampledImage]);

    // The pointers, images and samplers that come from an entry of a table. SPIR-V defines an id before its uses.
    let mut handles = HashSet::new();
    let mut accesses = Accesses { marked: 0, unmarked: Vec::new() };
    for instruction in module.functions.iter().flat_map(|function| function.all_inst_iter()) {
        let operands = id_operands(instruction);
        let indexes_table =
            matches!(operands[..], [table, index, ..] if tables.contains(&table) && !constants.contains(&index));
        let used_handles = Vec::from_iter(operands.iter().filter(|id| handles.contains(*id)));
        if instruction.result_type.is_some_and(|kind| handle_types.contains(&kind)) {
            if indexes_table || !used_handles.is_empty() {
                handles.extend(instruction.result_id);
            }
        } else if used_handles.iter().any(|id| !marked.contains(id)) {
            accesses.unmarked.push(instruction.class.opcode);
        } else {
            accesses.marked += used_handles.len();
        }
    }
    accesses
}

#[test]
fn every_access_to_a_bindless_table_is_marked_non_uniform() {
    let mut marked = 0;
    let mut failures = Vec::new();
    for shader in super::ALL {
        let accesses = find_accesses(&load_bytes(shader.spirv).unwrap());
        marked += accesses.marked;
        if !accesses.unmarked.is_empty() {
            failures.push(format!("{}: {:?}", shader.name, accesses.unmarked));
        }
    }
    assert!(failures.is_empty(), "use the accessors of bindless.glsl in\n{}", failures.join("\n"));
    assert!(marked > super::ALL.len());
}

#[test]
fn an_access_without_the_mark_is_found() {
    let mut module = load_bytes(super::TAA_COMP.spirv).unwrap();
    module.annotations.retain(|annotation| !annotation.operands.contains(&Operand::Decoration(Decoration::NonUniform)));
    let accesses = find_accesses(&module);
    assert_eq!(accesses.marked, 0);
    for opcode in [Op::Load, Op::ImageRead, Op::ImageWrite, Op::ImageSampleExplicitLod] {
        assert!(accesses.unmarked.contains(&opcode), "{opcode:?}");
    }
}

#[test]
fn only_the_accessors_declare_and_name_the_tables() {
    let entries_of = |folder: PathBuf| fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let folders = entries_of([env!("CARGO_MANIFEST_DIR"), "shaders"].iter().collect()).filter(|path| path.is_dir());
    let mut checked = 0;
    for path in folders.flat_map(entries_of).filter(|path| !path.ends_with("include/bindless.glsl")) {
        let text = fs::read_to_string(&path).unwrap();
        for word in ["bindless_", "nonuniformEXT", "set = 1", "set = 2", "set = 3", "set = 4"] {
            assert!(!text.contains(word), "{} has `{word}`: use the accessors of bindless.glsl", path.display());
        }
        checked += 1;
    }
    assert!(checked > 50);
}
