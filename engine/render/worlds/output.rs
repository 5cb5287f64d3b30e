//! The outputs that a batch can have.

use crate::render::gpu;

/// One array that a [`Batch`](crate::Batch) gives in each step. Its first axis is the worlds, and the rest are given here.
/// The elements are `f32` unless it says otherwise.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
#[repr(u32)]
pub enum BatchOutput {
    /// `[cameras, height, width, 4]` of `u8`: sRGB and straight alpha.
    Color = gpu::PLANE_COLOR,
    /// `[cameras, height, width, 3]`: nits, before exposure. A background that is not the sky is zero.
    Radiance = gpu::PLANE_RADIANCE,
    /// `[cameras, height, width]`: metres along the camera's axis, and infinity for the background.
    Depth = gpu::PLANE_DEPTH,
    /// `[cameras, height, width, 3]`: shading normals in the world's axes, and zero for the background.
    Normals = gpu::PLANE_NORMALS,
    /// `[cameras, height, width]` of `u32`: the ids of [`Labels`](crate::Labels), and 0 for the background.
    Ids = gpu::PLANE_IDS,
    /// `[cameras, height, width]` of `u32`: the classes of [`Labels`](crate::Labels), and 0 for the background.
    Classes = gpu::PLANE_CLASSES,
    /// `[cameras, height, width, 2]`: the pixels, right and down, that each pixel's surface has moved since its world was last
    /// drawn. It is zero for the background.
    Flow = gpu::PLANE_FLOW,
    /// `[rays]`: metres along each ray of each lidar in turn, and infinity for one that hits nothing.
    Ranges = gpu::PLANE_RANGES,
    /// `[cameras, labels, 6]`: the left, top, width and height of the pixels that show each of
    /// [`Batch::labels`](crate::Batch::labels), their number, and that number as a share of what would show if nothing else
    /// were drawn. All are zero for one that is not seen. The share takes a further pass for each label.
    Boxes = gpu::PLANE_BOXES,
    /// `[cameras, labels, 4, 4]`: the rigid transform from each label's frame to OpenCV's frame of the camera, row by row. It
    /// is NaN if either is hidden.
    Poses = gpu::PLANE_POSES,
    /// `[cameras, 3, 3]`: OpenCV's camera matrix K, row by row.
    Intrinsics = gpu::PLANE_INTRINSICS,
    /// `[cameras, 4, 4]`: the transform from the world to OpenCV's frame of the camera, row by row.
    Extrinsics = gpu::PLANE_EXTRINSICS,
}

impl BatchOutput {
    pub(super) const ALL: [Self; gpu::OUTPUT_PLANES as usize] = [
        Self::Color,
        Self::Radiance,
        Self::Depth,
        Self::Normals,
        Self::Ids,
        Self::Classes,
        Self::Flow,
        Self::Ranges,
        Self::Boxes,
        Self::Poses,
        Self::Intrinsics,
        Self::Extrinsics,
    ];

    /// Whether it is read from the cameras' visibility buffers.
    pub(super) fn is_geometry(self) -> bool {
        matches!(self, Self::Depth | Self::Normals | Self::Ids | Self::Classes | Self::Flow | Self::Boxes)
    }

    /// Whether shaders/worlds/write_labels.comp writes it.
    pub(super) fn is_label(self) -> bool {
        matches!(self, Self::Boxes | Self::Poses | Self::Intrinsics | Self::Extrinsics)
    }
}
