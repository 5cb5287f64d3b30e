//! Restores the `NonUniform` decorations that the optimiser drops.
//!
//! The accessors of include/bindless.glsl mark every index into a bindless table, but spirv-opt loses the mark when it
//! unrolls a loop or folds two access chains into one.

use rspirv::{
    binary::{Assemble, ParseState},
    dr::{Instruction, Module, Operand, load_words},
    spirv::{Decoration, Op, Word},
};
use std::collections::{BTreeSet, HashSet};

/// Decorates every pointer, image and sampler that comes from a run-time index into a bindless table.
pub fn restore_marks(spirv: &[Word]) -> Result<Vec<Word>, ParseState> {
    let mut module = load_words(spirv)?;
    let mark = Operand::Decoration(Decoration::NonUniform);
    let marked = decorated_ids(&module, |decoration| decoration[0] == mark);
    for id in table_handles(&module).into_iter().filter(|id| !marked.contains(id)) {
        module.annotations.push(Instruction::new(Op::Decorate, None, None, vec![Operand::IdRef(id), mark.clone()]));
    }
    Ok(module.assemble())
}

fn table_handles(module: &Module) -> BTreeSet<Word> {
    let tables = decorated_ids(module, |decoration| {
        matches!(decoration, [Operand::Decoration(Decoration::DescriptorSet), Operand::LiteralBit32(1..)])
    });
    let handle_types = [Op::TypePointer, Op::TypeImage, Op::TypeSampler, Op::TypeSampledImage];
    let globals = module.types_global_values.iter().filter(|global| handle_types.contains(&global.class.opcode));
    let handle_types: HashSet<_> = globals.map(|global| global.result_id).collect();

    // SPIR-V defines an id before its uses, so one pass finds them all.
    let mut handles = BTreeSet::new();
    for instruction in module.functions.iter().flat_map(|function| function.all_inst_iter()) {
        let mut operands = instruction.operands.iter().filter_map(Operand::id_ref_any);
        if handle_types.contains(&instruction.result_type)
            && operands.any(|id| tables.contains(&id) || handles.contains(&id))
        {
            handles.extend(instruction.result_id);
        }
    }
    handles
}

fn decorated_ids(module: &Module, is_wanted: impl Fn(&[Operand]) -> bool) -> HashSet<Word> {
    let decorations = module.annotations.iter().filter(|annotation| annotation.class.opcode == Op::Decorate);
    let wanted = decorations.filter(|annotation| is_wanted(&annotation.operands[1..]));
    wanted.map(|annotation| annotation.operands[0].unwrap_id_ref()).collect()
}
