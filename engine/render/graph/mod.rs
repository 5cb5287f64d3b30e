//! The frame graph (O'Donnell 2017, "FrameGraph: Extensible Rendering Architecture in Frostbite"), in immediate mode:
//! each pass is recorded as it is written, and nothing is reordered or culled.
//!
//! A pass is a function. It takes handles to its inputs, makes its outputs, and returns handles to those:
//!
//! ```text
//! let blurred = graph.transient_images(BLURRED, views, |view| Some(view.size()))?;
//! let mut pass = graph.pass_over("blur", views);
//! let constants = gpu::BlurConstants { source: pass.read(color), destination: pass.write(&blurred) };
//! pass.dispatch_pixels(shaders::BLUR_COMP, &constants)?;
//! Ok(blurred)
//! ```
//!
//! - **Declarations.** [`Pass::read`] and [`Pass::write`] return what the shader needs in order to find the resource,
//!   so using a handle declares it. Barriers follow from the declarations. A few resources, such as the HZBs, are found
//!   through another table instead. Their declarations return nothing, and a pass has to remember them.
//! - **Views.** A pass runs over a set of [`Views`], in one dispatch. A [`ViewImages`] or [`ViewBuffers`] handle stands
//!   for one resource in each of them, and the shader looks its own view's up in a table.
//! - **Lifetimes.** A *transient* resource comes from a pool, and returns there when its last handle is dropped. A
//!   *history* resource belongs to the view's stack, and lasts for as long as a pass asks for it in every frame.
//! - **Pipelines** are described by values, and kept in a registry. `passes/setup.rs` lists those that are built in the
//!   background, and any other is built when it is first used.

mod buffers;
mod images;
mod pass;
mod pool;
mod recording;
mod state;
mod tables;
mod views;

pub(super) use buffers::{BufferDesc, BufferHandle, PageRange, Pages, ViewBuffers};
pub(super) use images::{ImageDesc, ViewImages};
pub(super) use pass::{Pass, Resource, folded, tiles_of};
pub(super) use recording::{Callbacks, Graph, RESIDENT};
pub(super) use state::{GraphState, RenderConfig};
pub(super) use tables::{BoundTable, PerView, Table};
pub(super) use views::{Region, Views};
