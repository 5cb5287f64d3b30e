//! Asynchronous readback. A [`Ticket`] is the caller's handle to a picture that a frame copies to host memory.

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

/// The name under which all readback buffers are tracked for hazards.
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
    /// The object's id, or 0 for the background. Look it up with [`Snapshot::object`](crate::Snapshot::object).
    pub id: u32,
    /// Metres along the view's axis; infinity for the background.
    pub depth: f32,
}

/// A handle to an asynchronous readback from the next frame that draws its view or target. Requesting or holding one
/// never stalls the GPU, and it can be sent to another thread. Dropping it cancels the request.
///
/// ```
/// # use farview::prelude::*;
/// # let mut session = EngineSession::new(RendererOptions::default().with_validation(true))?;
/// let target = session.renderer.create_offscreen_target(8, 8)?;
/// let ticket = session.renderer.read_target(target)?;
/// assert!(ticket.try_read()?.is_none());
///
/// session.run_frame(Frame::complete(2.5))?;
/// assert!(ticket.is_drawn());
/// let picture = ticket.wait()?;
/// assert_eq!(picture.time, 2.5);
/// assert_eq!(picture.get(0, 0), Some([0, 0, 0, 255]));
/// # assert_eq!(session.renderer.validation_log().findings(), Vec::<String>::new());
/// # Ok::<(), farview::Error>(())
/// ```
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

    /// Whether a frame has submitted the readback, even if the GPU has not finished it. A frame that skips the target
    /// does not count.
    pub fn is_drawn(&self) -> bool {
        self.delivery.get().is_some()
    }

    /// Returns the picture if the GPU has finished it, without waiting. Fails with [`Error::NotDrawn`] if it can never
    /// be drawn, for example because its view was destroyed first.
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
    Flow,
    /// The id and depth at this pixel.
    Pick(UVec2),
}

impl Output {
    /// Whether it is read from the visibility buffer, and not from a shaded picture.
    pub fn is_geometry(self) -> bool {
        matches!(self, Self::Depth | Self::Normal | Self::Id | Self::Flow | Self::Pick(_))
    }

    /// The size of the readback for a viewport of this size, or `None` if a picked pixel is outside the viewport.
    pub fn size_in(self, viewport: UVec2) -> Option<UVec2> {
        if let Self::Pick(pixel) = self { pixel.cmplt(viewport).all().then_some(UVec2::ONE) } else { Some(viewport) }
    }

    pub fn pixel_bytes(self) -> u64 {
        match self {
            Self::Color | Self::Depth | Self::Id => 4,
            Self::Flow | Self::Pick(_) => 8,
            Self::Normal => 12,
            Self::Radiance => 16,
        }
    }
}

/// Where a submitted readback's pixels will be, and the submission that writes them.
struct Delivery {
    buffer: Arc<Buffer>,
    offset: u64,
    size: UVec2,
    time: f64,
    submission: u64,
}

/// The renderer's side of a ticket, until a frame records it.
#[derive(Clone)]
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
    /// Hands the buffer to the ticket. Call it once the copy has been submitted.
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
