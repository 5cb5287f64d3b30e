//! Keeps a rewritten shader's accesses to descriptor set 0 visible to the validation layer.
//!
//! Its synchronization checks take a dispatch to read or write the descriptors that the SPIR-V does anywhere, and know nothing
//! of addresses. So each buffer is also accessed through its descriptor, in a branch that is never taken.

use rspirv::{
    dr::{Builder, Error, Instruction, Operand},
    spirv::{FunctionControl, Op, SelectionControl, StorageClass, Word},
};
use std::collections::BTreeMap;

/// Whether each buffer's variable is written, and not only read.
pub(super) type Accesses = BTreeMap<Word, bool>;

/// Gives the module a new entry point, which has that branch and then calls the old one.
pub(super) fn keep(builder: &mut Builder, accesses: &Accesses) -> Result<(), Error> {
    let old_entry = builder.module_ref().entry_points[0].operands[1].clone();
    let void = builder.type_void();
    let signature = builder.type_function(void, []);
    let boolean = builder.type_bool();
    let never = builder.constant_false(boolean);
    let [branch, merge] = [builder.id(), builder.id()];

    let entry = builder.begin_function(void, None, FunctionControl::NONE, signature)?;
    builder.begin_block(None)?;
    builder.selection_merge(merge, SelectionControl::NONE)?;
    builder.branch_conditional(never, branch, merge, [])?;
    builder.begin_block(Some(branch))?;
    accesses.iter().try_for_each(|(&variable, &is_written)| access_first_word(builder, variable, is_written))?;
    builder.branch(merge)?;
    builder.begin_block(Some(merge))?;
    builder.function_call(void, None, old_entry.unwrap_id_ref(), [])?;
    builder.ret()?;
    builder.end_function()?;

    let module = builder.module_mut();
    let operands = module.entry_points.iter_mut().chain(&mut module.execution_modes).flat_map(|it| &mut it.operands);
    operands.filter(|operand| **operand == old_entry).for_each(|operand| *operand = Operand::IdRef(entry));
    Ok(())
}

fn access_first_word(builder: &mut Builder, variable: Word, is_written: bool) -> Result<(), Error> {
    let pointer = global(builder, variable).result_type.unwrap_or_default();
    let mut element = global(builder, pointer).operands[1].unwrap_id_ref();
    let mut depth = 0;
    while !matches!(global(builder, element).class.opcode, Op::TypeInt | Op::TypeFloat) {
        element = global(builder, element).operands[0].unwrap_id_ref();
        depth += 1;
    }
    let uint = builder.type_int(32, 0);
    let zero = builder.constant_bit32(uint, 0);
    let pointer = builder.type_pointer(None, StorageClass::StorageBuffer, element);
    let word = builder.access_chain(pointer, None, variable, vec![zero; depth])?;
    if is_written {
        let value = builder.constant_null(element);
        builder.store(word, value, None, [])
    } else {
        builder.load(element, None, word, None, []).map(drop)
    }
}

fn global(builder: &Builder, id: Word) -> &Instruction {
    let mut globals = builder.module_ref().types_global_values.iter();
    globals.find(|global| global.result_id == Some(id)).expect("SPIR-V defines each id that it uses")
}
