//! On the lavapipe of Mesa 25.0, compute shaders reach storage buffers by their addresses instead of through descriptors.
//!
//! That driver compiles an access through a descriptor into a lookup, a bounds check and several branches for each of a subgroup's
//! threads. An access by address becomes one gather or scatter, which it compiles many times faster. Mesa 26 has
//! gathers for descriptors too. It must not get addresses, because it reads a uniform one even in a branch that no thread takes.
//!
//! The GLSL knows nothing of this. Its SPIR-V is rewritten as a pipeline is built, so the same shaders still run where there
//! are no addresses, as under RenderDoc. Each descriptor set 0 gets one more uniform buffer, which holds the address of the
//! [`AddressTable`] and then that of each of the set's bindings.

mod declared_accesses;
mod lowering;
mod table;

pub(super) use {lowering::lower, table::AddressTable};
