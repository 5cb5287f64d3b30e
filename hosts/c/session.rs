//! Sessions, and the ids through which C names all that they hold.

use crate::{
    pointers::given,
    readback::Readback,
    status::{Failure, FarviewStatus, Result, guarded, invalid},
};
use farview::{EngineSession, Entity, Frame, RenderTargetId, RenderViewId, RendererOptions};
use std::{
    collections::{BTreeMap, HashMap},
    mem::MaybeUninit,
    sync::{
        Arc, Mutex, MutexGuard, PoisonError,
        atomic::{AtomicU64, Ordering::Relaxed},
    },
};

/// A world, and the renderer that draws it.
pub type FarviewSession = u64;

/// Loads the validation layer. `farview_session_destroy` reports what it found.
pub const FARVIEW_VALIDATE: u32 = 1;

/// The objects of one kind, by id. All kinds in all sessions share one counter, so one id is never mistaken for
/// another.
pub struct Ids<T> {
    kind: &'static str,
    pub things: BTreeMap<u64, T>,
}

impl<T> Ids<T> {
    const fn of(kind: &'static str) -> Self {
        Self { kind, things: BTreeMap::new() }
    }

    pub fn add(&mut self, thing: T) -> u64 {
        static LAST: AtomicU64 = AtomicU64::new(0);
        let id = LAST.fetch_add(1, Relaxed) + 1;
        self.things.insert(id, thing);
        id
    }

    pub fn get(&self, id: u64) -> Result<&T> {
        self.things.get(&id).ok_or_else(|| stale(self.kind, id))
    }

    pub fn remove(&mut self, id: u64) -> Result<T> {
        self.things.remove(&id).ok_or_else(|| stale(self.kind, id))
    }
}

fn stale(kind: &str, id: u64) -> Failure {
    Failure(FarviewStatus::StaleId, format!("there is no {kind} {id}"))
}

pub struct Session {
    pub tickets: Ids<Readback>,
    pub targets: Ids<RenderTargetId>,
    pub views: Ids<RenderViewId>,
    pub entities: Ids<Entity>,
    pub entity_ids: HashMap<Entity, u64>,
    pub engine: EngineSession,
}

impl Session {
    pub fn id_of(&mut self, entity: Entity) -> u64 {
        *self.entity_ids.entry(entity).or_insert_with(|| self.entities.add(entity))
    }
}

/// A session. It becomes `None` when it is destroyed, which a call that was waiting for the lock then sees.
type Shared = Arc<Mutex<Option<Session>>>;

fn sessions() -> MutexGuard<'static, Ids<Shared>> {
    static SESSIONS: Mutex<Ids<Shared>> = Mutex::new(Ids::of("session"));
    SESSIONS.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Runs the body of an exported function on a session, which other threads wait for meanwhile.
pub fn with(id: FarviewSession, body: impl FnOnce(&mut Session) -> Result) -> FarviewStatus {
    guarded(|| {
        let shared = sessions().get(id)?.clone();
        let broken = |_| Failure(FarviewStatus::Panic, "an earlier panic has broken the session".into());
        body(shared.lock().map_err(broken)?.as_mut().ok_or_else(|| stale("session", id))?)
    })
}

/// Like `with`, for a function that has a result. `make` runs only if the pointer `out`, whose name in C is `name`, is
/// not null.
pub fn produce<T>(
    id: FarviewSession,
    out: Option<&mut MaybeUninit<T>>,
    name: &str,
    make: impl FnOnce(&mut Session) -> Result<T>,
) -> FarviewStatus {
    with(id, |session| {
        given(out, name)?.write(make(session)?);
        Ok(())
    })
}

/// Makes an empty world, and opens the best device. `flags` is 0 or `FARVIEW_VALIDATE`.
#[unsafe(no_mangle)]
pub extern "C" fn farview_session_create(
    flags: u32,
    session: Option<&mut MaybeUninit<FarviewSession>>,
) -> FarviewStatus {
    guarded(|| {
        let session = given(session, "session")?;
        if flags & !FARVIEW_VALIDATE != 0 {
            return Err(invalid(format!("the flags {flags:#x} are not all known")));
        }
        let mut options = RendererOptions::default();
        options.validation = flags & FARVIEW_VALIDATE != 0;
        let made = Session {
            tickets: Ids::of("ticket"),
            targets: Ids::of("target"),
            views: Ids::of("view"),
            entities: Ids::of("entity"),
            entity_ids: HashMap::new(),
            engine: EngineSession::new(options)?,
        };
        session.write(sessions().add(Arc::new(Mutex::new(Some(made)))));
        Ok(())
    })
}

/// Ends a session and all that it holds. Its windows may be closed afterwards.
#[unsafe(no_mangle)]
pub extern "C" fn farview_session_destroy(session: FarviewSession) -> FarviewStatus {
    guarded(|| {
        let shared = sessions().remove(session)?;
        let ended = shared.lock().unwrap_or_else(PoisonError::into_inner).take();
        let log = ended.map(|ended| ended.engine.renderer.validation_log()).unwrap_or_default();
        let findings = log.findings().join("\n");
        if findings.is_empty() { Ok(()) } else { Err(Failure(FarviewStatus::Validation, findings)) }
    })
}

/// Draws every target once, showing the moment `seconds`. A complete frame leaves nothing for a later one, however long
/// that takes. A view that fails does not keep the others from being drawn.
#[unsafe(no_mangle)]
pub extern "C" fn farview_run_frame(session: FarviewSession, seconds: f64, complete: bool) -> FarviewStatus {
    with(session, |session| {
        let snapshot = session.engine.world.snapshot();
        let frame = if complete { Frame::complete(seconds) } else { Frame::realtime(seconds) };
        let drawn = session.engine.run_frame_with(&snapshot, frame);
        session.tickets.things.values_mut().for_each(|readback| readback.note_frame(&snapshot));
        Ok(drawn?)
    })
}

/// Starts afresh on a device after `FARVIEW_STATUS_DEVICE_LOST`. Only unread tickets are lost.
#[unsafe(no_mangle)]
pub extern "C" fn farview_reopen_device(session: FarviewSession) -> FarviewStatus {
    with(session, |session| Ok(session.engine.renderer.reopen_device()?))
}
