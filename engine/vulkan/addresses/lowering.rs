//! Rewrites a shader's accesses to storage buffers into accesses by address.

use super::declared_accesses::{self, Accesses};
use crate::{Error, Result, vulkan::descriptors::MAX_ENTRIES};
use foldhash::{HashMap, HashSet};
use rspirv::{
    binary::Assemble,
    dr::{Block, Builder, Instruction, Module, Operand, load_words},
    spirv::{AddressingModel, Capability, Decoration, MemoryAccess, MemoryModel, Op, StorageClass, Word},
};
use std::mem::take;

/// `binding` is that of the uniform buffer of addresses in set 0, and `binding_count` the number of storage buffers there.
pub(in crate::vulkan) fn lower(spirv: &[Word], binding: u32, binding_count: u32) -> Result<Vec<Word>> {
    let failure = |error: &dyn std::fmt::Display| Error::Driver(format!("a shader could not be rewritten: {error}"));
    let mut module = load_words(spirv).map_err(|error| failure(&error))?;
    let mut functions = take(&mut module.functions);
    let mut lowering = Lowering::new(module, binding, binding_count);
    functions.iter_mut().for_each(|function| lowering.lower_function(&mut function.blocks));
    let Lowering { mut builder, accesses, .. } = lowering;
    builder.module_mut().functions = functions;
    declared_accesses::keep(&mut builder, &accesses).map_err(|error| failure(&error))?;
    Ok(builder.module().assemble())
}

/// A pointer into a storage buffer.
#[derive(Clone, Copy)]
struct Pointer {
    variable: Word,
    pointee: Word,
}

struct Lowering {
    builder: Builder,
    /// The types, constants and variables that the module came with.
    globals: HashMap<Word, Instruction>,
    bindings: HashMap<Word, u32>,
    uint: Word,
    /// The type of an address, which is cast to a pointer to the buffer's block.
    address: Word,
    table: Word,
    /// The uniform buffer of addresses.
    addresses: Word,
    accesses: Accesses,
}

/// What is known of the function that is being rewritten.
#[derive(Default)]
struct Function {
    pointers: HashMap<Word, Pointer>,
    /// The values that are copies of others, as `nonuniformEXT` makes them.
    originals: HashMap<Word, Word>,
    /// The values that stand in `prologue`.
    invariants: HashSet<Word>,
    /// What goes to the function's start. A software driver moves nothing out of a loop by itself.
    prologue: Vec<Instruction>,
    /// What goes right after the instruction that gives this index into the bindless table.
    lookups: HashMap<Word, Vec<Instruction>>,
    /// The address that has been read for each such index, and for each variable of set 0.
    addresses: HashMap<Word, Word>,
    table: Option<Word>,
}

impl Lowering {
    fn new(module: Module, binding: u32, binding_count: u32) -> Self {
        let globals = module.types_global_values.iter().filter_map(|global| Some((global.result_id?, global.clone())));
        let globals = globals.collect();
        let bindings = module.annotations.iter().filter_map(|annotation| match annotation.operands[..] {
            [Operand::IdRef(id), Operand::Decoration(Decoration::Binding), Operand::LiteralBit32(at)] => Some((id, at)),
            _ => None,
        });
        let bindings = bindings.collect();

        let mut builder = Builder::new_from_module(module);
        builder.capability(Capability::PhysicalStorageBufferAddresses);
        builder.memory_model(AddressingModel::PhysicalStorageBuffer64, MemoryModel::GLSL450);
        let uint = builder.type_int(32, 0);
        let address = builder.type_pointer(None, StorageClass::PhysicalStorageBuffer, uint);
        let entries = address_array(&mut builder, address, MAX_ENTRIES);
        let table_block = block_of(&mut builder, &[entries]);
        let table = builder.type_pointer(None, StorageClass::PhysicalStorageBuffer, table_block);
        // One member for each, since the elements of an array in a uniform buffer would need a stride of 16.
        let members = [vec![table], vec![address; binding_count as usize]].concat();
        let block = block_of(&mut builder, &members);
        let pointer = builder.type_pointer(None, StorageClass::Uniform, block);
        let addresses = builder.variable(pointer, None, StorageClass::Uniform, None);
        builder.decorate(addresses, Decoration::DescriptorSet, [Operand::LiteralBit32(0)]);
        builder.decorate(addresses, Decoration::Binding, [Operand::LiteralBit32(binding)]);
        builder.module_mut().entry_points[0].operands.push(Operand::IdRef(addresses));
        Self { builder, globals, bindings, uint, address, table, addresses, accesses: Accesses::default() }
    }

    fn lower_function(&mut self, blocks: &mut [Block]) {
        let mut function = Function::default();
        for block in &mut *blocks {
            for mut instruction in take(&mut block.instructions) {
                if self.follows_from_push_constants(&instruction, &function) {
                    function.invariants.extend(instruction.result_id);
                    function.prologue.push(instruction);
                    continue;
                }
                block.instructions.extend(self.lower_instruction(&mut instruction, &mut function));
                block.instructions.push(instruction);
            }
        }
        // Variables and phis have to come first in their block.
        let mut waiting = function.prologue;
        for block in blocks {
            for instruction in take(&mut block.instructions) {
                if !matches!(instruction.class.opcode, Op::Variable | Op::Phi | Op::Line) {
                    block.instructions.append(&mut waiting);
                }
                waiting.extend(instruction.result_id.and_then(|id| function.lookups.remove(&id)).into_iter().flatten());
                block.instructions.push(instruction);
            }
        }
    }

    fn follows_from_push_constants(&self, instruction: &Instruction, function: &Function) -> bool {
        let is_invariant = |id| {
            function.invariants.contains(&id)
                || self.globals.get(&id).is_some_and(|global| global.class.opcode == Op::Constant)
                || self.storage_class_of(id) == Some(StorageClass::PushConstant)
        };
        let opcode = instruction.class.opcode;
        matches!(opcode, Op::AccessChain | Op::Load | Op::CompositeExtract | Op::CopyObject | Op::CopyLogical)
            && instruction.operands.iter().filter_map(Operand::id_ref_any).all(is_invariant)
    }

    fn storage_class_of(&self, variable: Word) -> Option<StorageClass> {
        let global = self.globals.get(&variable).filter(|global| global.class.opcode == Op::Variable)?;
        Some(global.operands[0].unwrap_storage_class())
    }

    /// Returns an instruction that has to come before it.
    fn lower_instruction(&mut self, instruction: &mut Instruction, function: &mut Function) -> Option<Instruction> {
        let first = instruction.operands.first()?.id_ref_any()?;
        let opcode = instruction.class.opcode;
        if opcode == Op::AccessChain && self.storage_class_of(first) == Some(StorageClass::StorageBuffer) {
            self.retype(instruction, first, function);
            return Some(self.rebase(instruction, function));
        }
        match (opcode, function.pointers.get(&first).copied()) {
            (Op::CopyObject, None) => function.originals.extend(instruction.result_id.map(|copy| (copy, first))),
            (_, None) | (Op::Line, _) => {}
            (Op::AccessChain | Op::CopyObject, Some(pointer)) => self.retype(instruction, pointer.variable, function),
            (_, Some(pointer)) => {
                if !self.is_bindless(pointer.variable) {
                    *self.accesses.entry(pointer.variable).or_default() |= opcode != Op::Load;
                }
                if matches!(opcode, Op::Load | Op::Store) {
                    self.declare_alignment(instruction, pointer.pointee);
                }
            }
        }
        None
    }

    fn pointee_of(&self, pointer_type: Option<Word>) -> Word {
        self.globals[&pointer_type.unwrap_or_default()].operands[1].unwrap_id_ref()
    }

    /// The type of a buffer's block, or that of the array of blocks.
    fn type_of(&self, variable: Word) -> &Instruction {
        &self.globals[&self.pointee_of(self.globals[&variable].result_type)]
    }

    fn is_bindless(&self, variable: Word) -> bool {
        self.type_of(variable).class.opcode != Op::TypeStruct
    }

    fn retype(&mut self, instruction: &mut Instruction, variable: Word, function: &mut Function) {
        let pointee = self.pointee_of(instruction.result_type);
        instruction.result_type = Some(self.builder.type_pointer(None, StorageClass::PhysicalStorageBuffer, pointee));
        function.pointers.extend(instruction.result_id.map(|id| (id, Pointer { variable, pointee })));
    }

    /// Makes an access chain start at the buffer's address. Returns the cast of that address to a pointer to its block.
    fn rebase(&mut self, chain: &mut Instruction, function: &mut Function) -> Instruction {
        let variable = chain.operands[0].unwrap_id_ref();
        let (block, address) = if self.is_bindless(variable) {
            let index = chain.operands.remove(1).unwrap_id_ref();
            (self.type_of(variable).operands[0].unwrap_id_ref(), self.bindless_address(index, function))
        } else {
            (self.pointee_of(self.globals[&variable].result_type), self.bound_address(variable, function))
        };
        let pointer = self.builder.type_pointer(None, StorageClass::PhysicalStorageBuffer, block);
        let cast = self.builder.id();
        chain.operands[0] = Operand::IdRef(cast);
        Instruction::new(Op::Bitcast, Some(pointer), Some(cast), vec![Operand::IdRef(address)])
    }

    fn bound_address(&mut self, variable: Word, function: &mut Function) -> Word {
        let member = 1 + self.bindings[&variable];
        let known = function.addresses.entry(variable);
        *known.or_insert_with(|| self.read_uniform(member, self.address, &mut function.prologue))
    }

    /// It is read where the index is defined, which is often outside the loop that uses it.
    fn bindless_address(&mut self, mut index: Word, function: &mut Function) -> Word {
        while let Some(&original) = function.originals.get(&index) {
            index = original;
        }
        if let Some(&address) = function.addresses.get(&index) {
            return address;
        }
        let table = *function.table.get_or_insert_with(|| self.read_uniform(0, self.table, &mut function.prologue));
        let is_invariant = function.invariants.contains(&index) || self.globals.contains_key(&index);
        let code = if is_invariant { &mut function.prologue } else { function.lookups.entry(index).or_default() };
        // The index may be one that the shader tests before it uses it, such as `NONE`.
        let [zero, mask] = [0, MAX_ENTRIES - 1].map(|value| self.builder.constant_bit32(self.uint, value));
        let in_range = self.emit(Op::BitwiseAnd, self.uint, &[index, mask], code);
        let pointer = self.builder.type_pointer(None, StorageClass::PhysicalStorageBuffer, self.address);
        let entry = self.emit(Op::AccessChain, pointer, &[table, zero, in_range], code);
        let address = self.builder.id();
        let operands = vec![Operand::IdRef(entry), Operand::MemoryAccess(MemoryAccess::ALIGNED), 8u32.into()];
        code.push(Instruction::new(Op::Load, Some(self.address), Some(address), operands));
        function.addresses.insert(index, address);
        address
    }

    fn read_uniform(&mut self, member: u32, member_type: Word, code: &mut Vec<Instruction>) -> Word {
        let member = self.builder.constant_bit32(self.uint, member);
        let pointer = self.builder.type_pointer(None, StorageClass::Uniform, member_type);
        let chain = self.emit(Op::AccessChain, pointer, &[self.addresses, member], code);
        self.emit(Op::Load, member_type, &[chain], code)
    }

    fn emit(&mut self, opcode: Op, result_type: Word, operands: &[Word], code: &mut Vec<Instruction>) -> Word {
        let result = self.builder.id();
        let operands = operands.iter().copied().map(Operand::IdRef).collect();
        code.push(Instruction::new(opcode, Some(result_type), Some(result), operands));
        result
    }

    /// Vulkan requires it of a load or a store by address. Our buffers have 64-bit integers only as arrays of their own.
    fn declare_alignment(&self, access: &mut Instruction, pointee: Word) {
        let is_wide = self.globals[&pointee].operands.first() == Some(&Operand::LiteralBit32(64));
        access.operands.push(Operand::MemoryAccess(MemoryAccess::ALIGNED));
        access.operands.push(Operand::LiteralBit32(if is_wide { 8 } else { 4 }));
    }
}

fn address_array(builder: &mut Builder, address: Word, length: u32) -> Word {
    let uint = builder.type_int(32, 0);
    let length = builder.constant_bit32(uint, length);
    let array = builder.type_array(address, length);
    builder.decorate(array, Decoration::ArrayStride, [Operand::LiteralBit32(8)]);
    array
}

/// A block whose members start eight bytes apart.
fn block_of(builder: &mut Builder, members: &[Word]) -> Word {
    let block = builder.type_struct(members.iter().copied());
    builder.decorate(block, Decoration::Block, []);
    for member in 0..members.len() as u32 {
        builder.member_decorate(block, member, Decoration::Offset, [Operand::LiteralBit32(8 * member)]);
    }
    block
}
