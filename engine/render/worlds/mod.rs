//! A batch of worlds on the GPU. All are copies of one scene, and differ in arrays of poses and values.
//!
//! The worlds are drawn in *groups* of as many as fit the transient memory. For each group:
//!
//! 1. `posing.rs` runs three compute passes that fill the stacked tables with the group's objects, lights and cameras.
//! 2. The frame is replayed. `recorded.rs` recorded it once, through the same passes as any other frame, for placeholder
//!    views. `passes/worlds.rs` aims those on the GPU.
//! 3. `step.rs` copies the group's outputs to their place in the pictures.
//!
//! So the host's work follows the number of groups, and it never looks at a pose. The shaders are in shaders/worlds.

mod copy_outputs;
mod desc;
mod gpu_worlds;
mod output;
mod pictures;
mod posing;
mod recorded;
mod request;
mod sensors;
mod shared_buffer;
mod shared_semaphore;
mod stacks;
mod step;
mod tables;
mod values;

pub(crate) use desc::{SensorDesc, SensorKind, WorldsDesc};
pub(crate) use gpu_worlds::GpuWorlds;
pub use output::BatchOutput;
pub use pictures::{Picture, Pictures};
pub use request::{Poses, Step};
pub use shared_buffer::SharedBuffer;
pub use shared_semaphore::SharedSemaphore;
pub use values::WorldValue;
