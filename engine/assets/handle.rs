//! Handles to shared assets that can be replaced. A replacement notifies the asset's users, so nothing polls each
//! asset.

use super::paths;
use parking_lot::Mutex;
use std::{
    collections::BTreeSet,
    fmt,
    path::{Path, PathBuf},
    sync::{
        Arc, OnceLock, Weak,
        atomic::{AtomicU64, Ordering},
    },
};

/// A shared asset. Clones are the same asset, in any world and on any thread.
///
/// The asset lives as long as a handle does. A snapshot keeps the version that it saw.
///
/// Mesh, texture and environment handles serialise as their [name](Self::named), and come back as empty assets
/// of that name, to be filled with [`replace`](Self::replace). Material handles serialise by value.
///
/// ```
/// # use farview::{MaterialHandle, prelude::*};
/// let paint = MaterialHandle::new(Material::diffuse(Color::RED));
/// let cube = MeshRenderer::with_material(PrimitiveShape::Cube, &paint);
/// paint.replace(Material::diffuse(Color::BLUE));
/// assert_eq!(cube.material.get().albedo, Color::BLUE);
/// ```
pub struct Handle<T>(Arc<Shared<T>>);

struct Shared<T> {
    id: u64,
    name: Option<String>,
    origin: Origin,
    /// The version that holds what the origin does.
    loaded_version: AtomicU64,
    /// The value that was loaded, if it is kept for comparing with.
    original: OnceLock<Arc<T>>,
    state: Mutex<(Arc<Version<T>>, Watchers)>,
}

/// A handle that does not keep its asset alive.
pub(crate) struct WeakHandle<T>(Weak<Shared<T>>);

impl<T> WeakHandle<T> {
    pub fn upgrade(&self) -> Option<Handle<T>> {
        self.0.upgrade().map(Handle)
    }
}

/// Where an asset came from. A saved scene records this in order to load the asset again.
#[derive(Clone)]
pub(crate) enum Origin {
    Memory,
    /// A file, by its absolute path.
    File(PathBuf),
    /// A model's material, by the name that it has there. That may be empty.
    Model(String),
    /// A copy of the asset with this id.
    Duplicate(u64),
    UvSphere {
        sectors: u32,
        stacks: u32,
    },
}

impl<T> Handle<T> {
    /// Makes an asset of a value.
    pub fn new(value: T) -> Self {
        Self::build(None, Origin::Memory, value)
    }

    /// Makes an asset with a name, by which it is serialised and shown in messages.
    pub fn named(name: impl Into<String>, value: T) -> Self {
        Self::build(Some(name.into()), Origin::Memory, value)
    }

    pub(crate) fn of_file(path: &Path, value: T) -> Self {
        Self::build(Some(path.display().to_string()), Origin::File(paths::absolute(path)), value)
    }

    pub(crate) fn build(name: Option<String>, origin: Origin, value: T) -> Self {
        let version = Version::new(value);
        let loaded_version = AtomicU64::new(version.id);
        let state = Mutex::new((version, Watchers::default()));
        Self(Arc::new(Shared { id: unique_id(), name, origin, loaded_version, original: OnceLock::new(), state }))
    }

    /// The name that it was made with.
    pub fn name(&self) -> Option<&str> {
        self.0.name.as_deref()
    }

    /// The absolute path of the file that it was loaded from, or stands in for if that was missing.
    pub fn path(&self) -> Option<&Path> {
        if let Origin::File(path) = &self.0.origin { Some(path) } else { None }
    }

    /// The current value.
    pub fn get(&self) -> Arc<T> {
        self.version().value.clone()
    }

    /// Gives every user of the asset a new value, from their next snapshot on.
    pub fn replace(&self, value: T) {
        let mut state = self.0.state.lock();
        state.0 = Version::new(value);
        state.1.notify(self.0.id);
    }

    pub(crate) fn id(&self) -> u64 {
        self.0.id
    }

    pub(crate) fn origin(&self) -> &Origin {
        &self.0.origin
    }

    /// A handle that is equal to this one, and keeps the current value when this one is replaced. It is only for reading.
    pub(crate) fn frozen(&self) -> Self {
        Self(Arc::new(Shared {
            id: self.0.id,
            name: self.0.name.clone(),
            origin: self.0.origin.clone(),
            loaded_version: self.0.loaded_version.load(Ordering::Relaxed).into(),
            original: self.0.original.clone(),
            state: Mutex::new((self.version(), Watchers::default())),
        }))
    }

    pub(crate) fn downgrade(&self) -> WeakHandle<T> {
        WeakHandle(Arc::downgrade(&self.0))
    }

    /// Whether the value has been replaced since it was made or loaded.
    pub(crate) fn was_replaced(&self) -> bool {
        self.version().id != self.0.loaded_version.load(Ordering::Relaxed)
    }

    /// Says that the current value is the file's. It is for loaders that make a handle first and fill it later.
    pub(crate) fn mark_loaded(&self) {
        self.0.loaded_version.store(self.version().id, Ordering::Relaxed);
    }

    /// Keeps the current value as the [original](Self::original).
    pub(crate) fn keep_original(&self) {
        self.0.original.get_or_init(|| self.get());
    }

    /// The value that was kept when the asset was loaded, or else the current one.
    pub(crate) fn original(&self) -> Arc<T> {
        self.0.original.get().cloned().unwrap_or_else(|| self.get())
    }

    pub(crate) fn version(&self) -> Arc<Version<T>> {
        self.0.state.lock().0.clone()
    }

    /// The current version; `inbox` gets this handle's id whenever it is replaced.
    pub(crate) fn watch(&self, inbox: &Inbox) -> Arc<Version<T>> {
        let mut state = self.0.state.lock();
        state.1.add(inbox);
        state.0.clone()
    }
}

impl<T> Clone for Handle<T> {
    fn clone(&self) -> Self {
        Self(self.0.clone())
    }
}

impl<T> From<T> for Handle<T> {
    fn from(value: T) -> Self {
        Self::new(value)
    }
}

impl<T> From<&Handle<T>> for Handle<T> {
    fn from(handle: &Self) -> Self {
        handle.clone()
    }
}

impl<T: Default> Default for Handle<T> {
    fn default() -> Self {
        Self::new(T::default())
    }
}

impl<T> PartialEq for Handle<T> {
    fn eq(&self, other: &Self) -> bool {
        self.id() == other.id()
    }
}

impl<T> Eq for Handle<T> {}

impl<T> std::hash::Hash for Handle<T> {
    fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
        self.id().hash(state);
    }
}

impl<T> fmt::Debug for Handle<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Handle").field(&self.0.id).field(&self.0.name).finish()
    }
}

/// One immutable value of an asset.
pub(crate) struct Version<T> {
    pub id: u64,
    pub value: Arc<T>,
    drop_watchers: Mutex<Watchers>,
}

impl<T> Version<T> {
    fn new(value: T) -> Arc<Self> {
        Arc::new(Self { id: unique_id(), value: Arc::new(value), drop_watchers: Mutex::default() })
    }

    /// `inbox` gets this version's id once no handle or snapshot holds it.
    pub fn watch_drop(&self, inbox: &Inbox) {
        self.drop_watchers.lock().add(inbox);
    }
}

impl<T> Drop for Version<T> {
    fn drop(&mut self) {
        self.drop_watchers.get_mut().notify(self.id);
    }
}

/// Collects the ids of watched assets that were replaced or dropped.
#[derive(Default)]
pub(crate) struct Inbox(Arc<Mutex<BTreeSet<u64>>>);

impl Inbox {
    pub fn take(&self) -> BTreeSet<u64> {
        std::mem::take(&mut self.0.lock())
    }
}

#[derive(Default)]
struct Watchers(Vec<Weak<Mutex<BTreeSet<u64>>>>);

impl Watchers {
    fn add(&mut self, inbox: &Inbox) {
        self.0.retain(|watcher| watcher.strong_count() > 0 && watcher.as_ptr() != Arc::as_ptr(&inbox.0));
        self.0.push(Arc::downgrade(&inbox.0));
    }

    fn notify(&self, id: u64) {
        for inbox in self.0.iter().filter_map(Weak::upgrade) {
            inbox.lock().insert(id);
        }
    }
}

/// A number that no other call in this process returns, and never 0.
pub(crate) fn unique_id() -> u64 {
    static NEXT: AtomicU64 = AtomicU64::new(1);
    NEXT.fetch_add(1, Ordering::Relaxed)
}
