//! Pictures on their way from the GPU to the host.

use crate::{
    Error, Result,
    vulkan::{Buffer, Device, ResourceName},
};
use bytemuck::Pod;
use glam::UVec2;
use std::{
    marker::PhantomData,
    sync::{Arc, OnceLock, Weak},
};

/// The host buffers that pictures are copied to.
pub(super) const READBACK: ResourceName = "readback buffers";

/// A picture that was read back, top row first.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Pixels<T> {
    /// Pixels in a row.
    pub width: u32,
    /// The number of rows.
    pub height: u32,
    /// The [`Frame::time`](crate::Frame::time) that it shows.
    pub time: f64,
    /// `width * height` pixels, with no padding.
    pub data: Vec<T>,
}

impl<T: Copy> Pixels<T> {
    /// The pixel in column `x` of row `y`, if the picture has one.
    pub fn get(&self, x: u32, y: u32) -> Option<T> {
        self.data.get(y as usize * self.width as usize + x as usize).filter(|_| x < self.width).copied()
    }
}

/// What a view shows in one pixel.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Pod, bytemuck::Zeroable)]
#[non_exhaustive]
pub struct Pick {
    /// 0 for the background. [`Snapshot::object`](crate::Snapshot::object) tells what it stands for.
    pub id: u32,
    /// Metres along the view's axis; infinity for the background.
    pub depth: f32,
}

/// A claim on a picture of the next frame that draws its view or target. Neither asking for it nor
/// holding it stalls the GPU, and it can be sent to another thread. Dropping it cancels the request.
pub struct Ticket<T> {
    delivery: Arc<OnceLock<Delivery>>,
    device: Arc<Device>,
    pixel: PhantomData<fn() -> T>,
}

impl<T: Pod> Ticket<T> {
    pub(super) fn new(output: Output, device: &Arc<Device>) -> (Self, Request) {
        debug_assert_eq!(output.pixel_bytes(), size_of::<T>() as u64);
        let delivery = Arc::default();
        let request = Request { output, delivery: Arc::downgrade(&delivery) };
        (Self { delivery, device: device.clone(), pixel: PhantomData }, request)
    }

    /// Whether a frame has drawn it, which the GPU need not have finished. One that skips its target does not.
    pub fn is_drawn(&self) -> bool {
        self.delivery.get().is_some()
    }

    /// The picture if the GPU has finished it, without waiting. Fails with [`Error::NotDrawn`] if it never
    /// will, as when its view was destroyed first.
    pub fn try_read(&self) -> Result<Option<Pixels<T>>> {
        let is_requested = Arc::weak_count(&self.delivery) > 0;
        match self.delivery.get() {
            Some(delivery) if self.device.completed()? >= delivery.submission => self.wait().map(Some),
            None if !is_requested => Err(Error::NotDrawn),
            _ => Ok(None),
        }
    }

    /// Waits for the GPU to finish the picture. Fails with [`Error::NotDrawn`] if no frame has drawn it yet.
    pub fn wait(&self) -> Result<Pixels<T>> {
        let Delivery { buffer, offset, size, time, submission } = self.delivery.get().ok_or(Error::NotDrawn)?;
        self.device.wait_for(*submission, &self.device.counters.readback_waits)?;
        let bytes = &buffer.bytes()[*offset as usize..][..size.x as usize * size.y as usize * size_of::<T>()];
        Ok(Pixels { width: size.x, height: size.y, time: *time, data: bytemuck::cast_slice(bytes).to_vec() })
    }
}

impl<T> std::fmt::Debug for Ticket<T> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Ticket").field("drawn", &self.delivery.get().is_some()).finish()
    }
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Output {
    Color,
    Radiance,
    Depth,
    Normal,
    Id,
    /// Of this pixel.
    Pick(UVec2),
}

impl Output {
    /// Whether it comes from a visibility buffer, and not from a finished picture.
    pub fn is_geometry(self) -> bool {
        matches!(self, Self::Depth | Self::Normal | Self::Id | Self::Pick(_))
    }

    /// Of what is read from a viewport of this size; `None` for a pixel outside it.
    pub fn size_in(self, viewport: UVec2) -> Option<UVec2> {
        if let Self::Pick(pixel) = self { pixel.cmplt(viewport).all().then_some(UVec2::ONE) } else { Some(viewport) }
    }

    pub fn pixel_bytes(self) -> u64 {
        match self {
            Self::Color | Self::Depth | Self::Id => 4,
            Self::Pick(_) => 8,
            Self::Normal => 12,
            Self::Radiance => 16,
        }
    }
}

struct Delivery {
    buffer: Arc<Buffer>,
    offset: u64,
    size: UVec2,
    time: f64,
    submission: u64,
}

/// The renderer's end of a ticket, until a frame takes it up.
pub(super) struct Request {
    pub output: Output,
    delivery: Weak<OnceLock<Delivery>>,
}

impl Request {
    pub fn is_wanted(&self) -> bool {
        self.delivery.strong_count() > 0
    }

    pub fn begin(self, buffer: Arc<Buffer>, offset: u64, size: UVec2) -> Readback {
        Readback { output: self.output, buffer, offset, size, delivery: self.delivery }
    }
}

/// A request that a frame is recording.
pub(super) struct Readback {
    pub output: Output,
    pub buffer: Arc<Buffer>,
    pub offset: u64,
    pub size: UVec2,
    delivery: Weak<OnceLock<Delivery>>,
}

impl Readback {
    /// Call once the submission that fills it has been made.
    pub fn deliver(self, submission: u64, time: f64) {
        if let Some(delivery) = self.delivery.upgrade() {
            delivery.get_or_init(|| Delivery {
                buffer: self.buffer,
                offset: self.offset,
                size: self.size,
                time,
                submission,
            });
        }
    }
}
