//! A readback that a C ticket stands for, until it is read or cancelled.

use crate::status::{Failure, FarviewStatus, Result};
use bytemuck::Pod;
use farview::{Pick, Pixels, Snapshot, Ticket};

pub enum Readback {
    /// Gives the bytes, waiting for them if told to.
    Picture(Box<dyn Fn(bool) -> Result<Vec<u8>> + Send>),
    /// A pick, and the snapshot that its frame drew. The picked id is looked up in that snapshot.
    Pick(Ticket<Pick>, Option<Snapshot>),
}

impl Readback {
    pub fn of<T: Pod>(ticket: Ticket<T>) -> Self {
        Self::Picture(Box::new(move |wait| Ok(bytemuck::cast_slice(&collect(&ticket, wait)?.data).to_vec())))
    }

    /// Call it after each frame. A pick stays pending through frames in which its target is suspended or skipped.
    pub fn note_frame(&mut self, snapshot: &Snapshot) {
        if let Self::Pick(ticket, drawn @ None) = self {
            *drawn = ticket.is_drawn().then(|| snapshot.clone());
        }
    }
}

pub fn collect<T: Pod>(ticket: &Ticket<T>, wait: bool) -> Result<Pixels<T>> {
    let pixels = if wait { Some(ticket.wait()?) } else { ticket.try_read()? };
    pixels.ok_or_else(|| Failure(FarviewStatus::Pending, "the picture is not finished".into()))
}
