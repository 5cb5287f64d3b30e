//! What one step of a batch is asked to draw.

use super::{output::BatchOutput, shared_buffer::SharedBuffer, shared_semaphore::SharedSemaphore};
use derive_setters::Setters;

/// A pose for each body of each world that is drawn, world by world. A pose is x, y, z and a quaternion, in the world's frame.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum Poses<'a> {
    /// In the host's memory.
    F32(&'a [[f32; 7]]),
    /// The same, for worlds that are far from the origin.
    F64(&'a [[f64; 7]]),
    /// From the start of a buffer on the GPU.
    SharedF32(&'a SharedBuffer),
    /// The same, in `f64`.
    SharedF64(&'a SharedBuffer),
}

/// What [`Batch::render`](crate::Batch::render) draws. A slice of poses converts into it.
#[derive(Clone, Copy, Debug, Setters)]
#[non_exhaustive]
#[setters(prefix = "with_", strip_option)]
pub struct Step<'a> {
    /// A pose that is not finite, or whose quaternion is zero, hides its body.
    pub poses: Poses<'a>,
    /// Whether a quaternion is w, x, y, z, as MuJoCo's are. Otherwise it is x, y, z, w.
    pub is_w_first: bool,
    /// Draws only these worlds. The poses and the outputs then have an entry for each, in this order.
    pub worlds: Option<&'a [u32]>,
    /// The outputs that go to the start of a buffer on the GPU, and not to the host.
    pub destinations: &'a [(BatchOutput, &'a SharedBuffer)],
    /// The GPU begins the step once this has reached the value, and then raises it by one. The other API must already have
    /// been told to signal that value. A step that fails signals nothing.
    pub semaphore: Option<(&'a SharedSemaphore, u64)>,
}

impl<'a> Step<'a> {
    /// All the worlds, with their outputs on the host.
    pub fn new(poses: Poses<'a>) -> Self {
        Self { poses, is_w_first: false, worlds: None, destinations: &[], semaphore: None }
    }
}

impl<'a> From<&'a [[f32; 7]]> for Step<'a> {
    fn from(poses: &'a [[f32; 7]]) -> Self {
        Self::new(Poses::F32(poses))
    }
}

impl<'a> From<&'a [[f64; 7]]> for Step<'a> {
    fn from(poses: &'a [[f64; 7]]) -> Self {
        Self::new(Poses::F64(poses))
    }
}

impl Poses<'_> {
    pub(super) fn is_double(self) -> bool {
        matches!(self, Self::F64(_) | Self::SharedF64(_))
    }
}
