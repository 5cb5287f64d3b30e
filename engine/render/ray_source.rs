//! What the resident scene gives a ray-traced view for one frame.

use glam::{UVec2, Vec3};

#[derive(Clone, Copy)]
pub(super) struct RaySource {
    /// The device address of its top-level acceleration structure (TLAS).
    pub tlas: UVec2,
    /// The view's origin, relative to that of the TLAS.
    pub eye: Vec3,
    /// The table of emissive objects, as an index into the bindless table of buffers.
    pub emitters: u32,
    pub emitter_count: u32,
    pub emitted_power: f32,
    /// A version that changes whenever a light is switched, or changes about as abruptly.
    pub lighting_version: u64,
    /// A version that changes whenever any object or light moves or changes.
    pub arrangement_version: (u64, u64),
}
