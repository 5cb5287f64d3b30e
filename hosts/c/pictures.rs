//! Reading pictures back, and picking.

use crate::{
    pointers::given,
    readback::{Readback, collect},
    session::{FarviewSession, produce, with},
    status::{FarviewStatus, invalid},
    views::FarviewView,
    world::FarviewEntity,
};
use farview::{ObjectSource, Pick};
use std::{ffi::c_void, mem::MaybeUninit};

/// A claim on what the next frame draws. It ends when it has been read, or is cancelled.
pub type FarviewTicket = u64;

/// Four bytes a pixel: sRGB, premultiplied by alpha.
pub const FARVIEW_COLOR: u32 = 1;
/// Four floats a pixel: nits before exposure, and coverage.
pub const FARVIEW_RADIANCE: u32 = 2;
/// One float a pixel: metres along the view's axis, or infinity.
pub const FARVIEW_DEPTH: u32 = 3;
/// Three floats a pixel: the normal in the world's axes, or zeros.
pub const FARVIEW_NORMALS: u32 = 4;

/// What a view showed in one pixel.
#[repr(C)]
pub struct FarviewPick {
    /// 0 for the background, or for an entity that has been destroyed since.
    pub entity: FarviewEntity,
    /// Metres along the view's axis; infinity for the background.
    pub depth: f32,
}

/// Asks for a view's next picture: `FARVIEW_COLOR`, `FARVIEW_RADIANCE`, `FARVIEW_DEPTH` or `FARVIEW_NORMALS`.
#[unsafe(no_mangle)]
pub extern "C" fn farview_view_request(
    session: FarviewSession,
    view: FarviewView,
    output: u32,
    ticket: Option<&mut MaybeUninit<FarviewTicket>>,
) -> FarviewStatus {
    produce(session, ticket, "ticket", |session| {
        let renderer = &mut session.engine.renderer;
        let view = *session.views.get(view)?;
        let readback = match output {
            FARVIEW_COLOR => Readback::of(renderer.read_color(view)?),
            FARVIEW_RADIANCE => Readback::of(renderer.read_radiance(view)?),
            FARVIEW_DEPTH => Readback::of(renderer.read_depth(view)?),
            FARVIEW_NORMALS => Readback::of(renderer.read_normals(view)?),
            _ => return Err(invalid(format!("there is no output {output}"))),
        };
        Ok(session.tickets.add(readback))
    })
}

/// Asks what a view's next frame shows in one pixel of its viewport.
#[unsafe(no_mangle)]
pub extern "C" fn farview_view_pick(
    session: FarviewSession,
    view: FarviewView,
    x: u32,
    y: u32,
    ticket: Option<&mut MaybeUninit<FarviewTicket>>,
) -> FarviewStatus {
    produce(session, ticket, "ticket", |session| {
        let readback = Readback::Pick(session.engine.renderer.pick(*session.views.get(view)?, x, y)?, None);
        Ok(session.tickets.add(readback))
    })
}

/// Copies a picture, top row first, into exactly as many `bytes` as its viewport needs. Without `wait`, it gives
/// `FARVIEW_STATUS_PENDING` until the GPU has finished.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn farview_ticket_read(
    session: FarviewSession,
    ticket: FarviewTicket,
    wait: bool,
    pixels: *mut c_void,
    bytes: usize,
) -> FarviewStatus {
    with(session, |session| {
        given((!pixels.is_null()).then_some(()), "pixels")?;
        let Readback::Picture(read) = session.tickets.get(ticket)? else {
            return Err(invalid("the ticket is for a pick"));
        };
        let picture = read(wait)?;
        if picture.len() != bytes {
            return Err(invalid(format!("the picture has {} bytes, and not {bytes}", picture.len())));
        }
        // SAFETY: the caller has room for `bytes` there, and the picture is our own.
        unsafe { pixels.cast::<u8>().copy_from_nonoverlapping(picture.as_ptr(), bytes) };
        session.tickets.remove(ticket).map(drop)
    })
}

/// The same for a pick.
#[unsafe(no_mangle)]
pub extern "C" fn farview_ticket_read_pick(
    session: FarviewSession,
    ticket: FarviewTicket,
    wait: bool,
    pick: Option<&mut MaybeUninit<FarviewPick>>,
) -> FarviewStatus {
    produce(session, pick, "pick", |session| {
        let Readback::Pick(readback, drawn) = session.tickets.get(ticket)? else {
            return Err(invalid("the ticket is for a picture"));
        };
        let Pick { id, depth, .. } = collect(readback, wait)?.data[0];
        let entity = match drawn.as_ref().and_then(|snapshot| snapshot.object(id)) {
            Some(ObjectSource::Entity(entity)) if session.engine.world.contains(entity) => session.id_of(entity),
            _ => 0,
        };
        session.tickets.remove(ticket)?;
        Ok(FarviewPick { entity, depth })
    })
}

/// Ends a ticket without reading it.
#[unsafe(no_mangle)]
pub extern "C" fn farview_ticket_cancel(session: FarviewSession, ticket: FarviewTicket) -> FarviewStatus {
    with(session, |session| session.tickets.remove(ticket).map(drop))
}
