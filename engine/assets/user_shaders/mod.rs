//! GLSL that users write: surface shaders, simulations, and the code of a view's passes.
//!
//! All of it is checked here, as soon as it is given, against an interface in shaders/user/ and nothing else of ours. The
//! renderer later compiles it into its own shaders, often together with other users' code.

mod code;
mod declarations;
mod flaw;
mod glslang;
mod material_shader;
mod parameters;
mod simulation;
mod surface_shader;
mod tokens;

pub(crate) use code::{Arguments, EntryPoint, Interface, UserCode};
pub use material_shader::MaterialShader;
pub(crate) use parameters::{MAX_TEXTURES, MAX_WORDS};
pub use parameters::{ShaderParameter, ShaderValue};
pub use simulation::{Simulation, SimulationHandle};
pub use surface_shader::{ShaderHandle, SurfaceShader};
