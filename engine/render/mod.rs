//! The renderer: views, targets, and the frame that draws snapshots into them.
//!
//! From the top down:
//!
//! - `renderer.rs` is the public API, and `frame.rs` its frame boundary.
//! - `target_frame.rs` records one target's submission. It readies each view, and hands the views to `passes/`.
//! - `passes/mod.rs` is the frame: the passes from the scene to the target, in order. **Start reading there.**
//! - `scene/` keeps snapshots resident on the GPU.
//! - `worlds/` poses the worlds of a batch on the GPU, and draws them through the same passes.
//! - `graph/` is how a pass declares its resources and records its commands.

mod allowances;
mod calibration;
mod device_profile;
#[cfg(feature = "test-hooks")]
mod faults;
mod frame;
mod frame_view;
mod gpu;
mod graph;
mod history;
mod ids;
mod layer_2d;
mod opening;
mod options;
mod overlay;
mod passes;
mod pipeline_statistics;
mod pipelines;
mod programs;
mod projection;
mod ray_source;
mod readback;
mod readback_pool;
mod rect;
mod renderer;
mod scene;
#[cfg(feature = "shader-reload")]
mod shader_watch;
mod shaders;
mod slots;
mod stack;
mod statistics;
mod subframes;
mod target;
mod target_frame;
mod test_limits;
#[cfg(feature = "text")]
mod text;
mod view;
mod view_pass;
mod warmup;
mod warmups;
mod worlds;

#[cfg(feature = "test-hooks")]
pub use faults::InjectFaults;
pub use ids::{RenderTargetId, RenderViewId};
pub use layer_2d::{Layer2d, Vertex2d};
pub use options::{Frame, Rasterizer, RendererOptions};
pub use overlay::Overlay;
pub use pipeline_statistics::pipeline_statistics;
pub use projection::ViewProjection;
pub use readback::{Pick, Pixels, Ticket};
pub use rect::{Rect, Viewport};
pub use renderer::Renderer;
pub use statistics::Statistics;
pub use target::{RenderTarget, RenderTargetKind};
#[cfg(feature = "test-hooks")]
pub use test_limits::TestLimits;
#[cfg(feature = "text")]
pub use text::{Font, TextAlign, TextAnchor, TextStyle};
pub use view::{RenderView, ViewCamera};
pub use view_pass::{PassDesc, PassImage, PassPoint, ViewPass};
pub use worlds::{BatchOutput, Picture, Pictures, Poses, SharedBuffer, SharedSemaphore, Step, WorldValue};
pub(crate) use worlds::{GpuWorlds, SensorDesc, SensorKind, WorldsDesc};
