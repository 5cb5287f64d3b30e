//! Asset streaming. Each asset version is uploaded once, shared by all scenes, and freed when the version is dropped.
//! Assets that exceed a realtime frame's budget are prepared on background threads.

use crate::{
    Error, Result,
    assets::{Inbox, Version},
    vulkan::{Buffer, Device, Memory, Recorder},
};
use rayon::prelude::*;
use std::{
    collections::{BTreeMap, HashMap, HashSet},
    sync::{
        Arc, OnceLock,
        atomic::{AtomicBool, Ordering::Relaxed},
        mpsc,
    },
};

/// How much a realtime frame may prepare synchronously, in the units of [`Upload::cost`]. It takes a millisecond or
/// two.
const FRAME_BUDGET: usize = 4 << 20;
/// How much background work a realtime frame commits, in the same units. The asset that crosses the budget is included.
const COMMIT_BUDGET: usize = 64 << 20;

/// The GPU form of an asset, which is uploaded in two steps: `stage`, then `commit`.
pub(super) trait Upload: Sized + 'static {
    type Asset: Send + Sync + 'static;
    type Options: Copy + Send + Sync;
    type Staged: Send + 'static;

    /// Estimates the cost of `stage`. One unit is about the time to copy one byte.
    fn cost(asset: &Self::Asset) -> usize;
    /// Converts the asset and writes it to staging memory. This is the slow step, and can run on any thread.
    fn stage(device: &Arc<Device>, asset: &Self::Asset, options: Self::Options) -> Result<Self::Staged>;
    /// Records the copy to the GPU.
    fn commit(recorder: &mut Recorder, staged: Self::Staged) -> Result<Self>;
}

/// Packs an image's mip levels into a new staging buffer.
pub(super) fn stage_levels(device: &Arc<Device>, levels: &[impl AsRef<[u8]>]) -> Result<Buffer> {
    let bytes = levels.iter().map(|level| level.as_ref().len() as u64).sum();
    let mut buffer = Buffer::new(device, "an image's upload", bytes, Memory::Host)?;
    let mut start = 0;
    for level in levels.iter().map(AsRef::as_ref) {
        buffer.bytes_mut()[start..][..level.len()].copy_from_slice(level);
        start += level.len();
    }
    Ok(buffer)
}

/// The result of a background job.
struct Finished<U: Upload> {
    version: u64,
    cost: usize,
    staged: Result<U::Staged>,
}

pub(super) struct Residency<U: Upload> {
    device: Arc<Device>,
    options: U::Options,
    /// By version id.
    ready: HashMap<u64, Arc<U>>,
    in_background: HashSet<u64>,
    /// What [`Self::stage_ahead`] has prepared for this frame.
    staged: HashMap<u64, Result<U::Staged>>,
    /// Errors from background jobs, kept until a scene requests the version.
    failed: HashMap<u64, Error>,
    sender: mpsc::Sender<Finished<U>>,
    finished: mpsc::Receiver<Finished<U>>,
    is_closing: Arc<AtomicBool>,
    dropped: Inbox,
    /// What remains of this frame's budget. It is `None` in a complete frame, which has no limit.
    budget: Option<usize>,
    pub uploads: u64,
}

impl<U: Upload> Residency<U> {
    pub fn new(device: &Arc<Device>, options: U::Options) -> Self {
        let (sender, finished) = mpsc::channel();
        Self {
            device: device.clone(),
            options,
            ready: HashMap::new(),
            in_background: HashSet::new(),
            staged: HashMap::new(),
            failed: HashMap::new(),
            sender,
            finished,
            is_closing: Arc::default(),
            dropped: Inbox::default(),
            budget: None,
            uploads: 0,
        }
    }

    pub fn begin_frame(&mut self, complete: bool) {
        self.budget = (!complete).then_some(FRAME_BUDGET);
        self.staged.clear();
    }

    pub fn is_complete(&self) -> bool {
        self.budget.is_none()
    }

    pub fn get(&self, version: u64) -> Option<&Arc<U>> {
        self.ready.get(&version)
    }

    pub fn evict(&mut self, version: u64) {
        self.ready.remove(&version);
    }

    /// Frees the copies that no scene holds. They are uploaded again when they are next drawn.
    pub fn evict_unused(&mut self) {
        self.ready.retain(|_, copy| Arc::strong_count(copy) > 1);
        // A frame that ran out of memory is tried again after this, and must not meet its old errors.
        self.staged.clear();
    }

    pub fn evict_dropped(&mut self) {
        for version in self.dropped.take() {
            self.ready.remove(&version);
            self.in_background.remove(&version);
            self.failed.remove(&version);
        }
    }

    /// Uploads those of `versions` that this frame has time for, and prepares the others in the background.
    pub fn request(&mut self, recorder: &mut Recorder, versions: &[&Arc<Version<U::Asset>>]) -> Result<()> {
        self.commit_finished(recorder);
        if let Some(error) = versions.iter().find_map(|version| self.take_failure(version.id)) {
            return Err(error);
        }
        let mut now = Vec::new();
        for &version in versions.iter().filter(|version| !self.ready.contains_key(&version.id)) {
            version.watch_drop(&self.dropped);
            let cost = U::cost(&version.value);
            match (self.budget, background_pool()) {
                (Some(_), _) if self.in_background.contains(&version.id) => {}
                (Some(budget), Some(pool)) if cost > budget => {
                    let device = self.device.clone();
                    let id = version.id;
                    let asset = version.value.clone();
                    let sender = self.sender.clone();
                    let is_closing = self.is_closing.clone();
                    let options = self.options;
                    self.in_background.insert(id);
                    pool.spawn_fifo(move || {
                        let staged = (!is_closing.load(Relaxed)).then(|| U::stage(&device, &asset, options));
                        // Release the device before the sender. `Drop for Residency` takes a closed channel to mean
                        // that no job still holds the device.
                        drop(device);
                        staged.into_iter().for_each(|staged| drop(sender.send(Finished { version: id, cost, staged })));
                    });
                }
                (budget, _) => {
                    self.budget = budget.map(|budget| budget.saturating_sub(cost));
                    now.push(version);
                }
            }
        }
        self.stage_ahead(now.iter().copied());
        let mut staged = std::mem::take(&mut self.staged);
        for version in now {
            staged.remove(&version.id).map_or(Ok(()), |staged| self.commit(recorder, version.id, staged))?;
        }
        self.staged = staged;
        Ok(())
    }

    /// Does the slow step for versions that this frame will request. It needs no recorder, so other work can go on beside it.
    pub fn stage_ahead<'a>(&mut self, versions: impl IntoIterator<Item = &'a Arc<Version<U::Asset>>>) {
        let is_new = |id: &u64| !self.ready.contains_key(id) && !self.staged.contains_key(id);
        let new = BTreeMap::from_iter(
            versions.into_iter().filter(|version| is_new(&version.id)).map(|it| (it.id, &it.value)),
        );
        let device = &self.device;
        let options = self.options;
        let staged: Vec<_> = new.into_par_iter().map(|(id, asset)| (id, U::stage(device, asset, options))).collect();
        self.staged.extend(staged);
    }

    /// Uploads all of `versions` now, regardless of the budget.
    pub fn request_at_once(&mut self, recorder: &mut Recorder, versions: &[&Arc<Version<U::Asset>>]) -> Result<()> {
        let budget = self.budget.take();
        let outcome = self.request(recorder, versions);
        self.budget = budget;
        outcome
    }

    /// Returns the GPU copy, and uploads it now if necessary, regardless of the budget.
    pub fn get_or_upload(&mut self, recorder: &mut Recorder, version: &Arc<Version<U::Asset>>) -> Result<&U> {
        if !self.ready.contains_key(&version.id) {
            version.watch_drop(&self.dropped);
            self.commit(recorder, version.id, U::stage(&self.device, &version.value, self.options))?;
        }
        Ok(&self.ready[&version.id])
    }

    /// Returns a version's background error. Most errors, such as running out of memory, are cleared so that the upload
    /// is retried. A limit error is permanent, so it is kept.
    fn take_failure(&mut self, version: u64) -> Option<Error> {
        match self.failed.get(&version)? {
            &Error::Limit { ref what, limit, available, needed } => {
                Some(Error::Limit { what: what.clone(), limit, available, needed })
            }
            _ => self.failed.remove(&version),
        }
    }

    fn commit_finished(&mut self, recorder: &mut Recorder) {
        let mut committed = 0;
        while let Some(Finished { version, cost, staged }) =
            (committed < COMMIT_BUDGET).then(|| self.finished.try_recv().ok()).flatten()
        {
            // Skip a version that has been dropped since, or that a complete frame has uploaded without waiting for the
            // job.
            if self.in_background.contains(&version) {
                committed += cost;
                if let Err(error) = self.commit(recorder, version, staged) {
                    self.failed.insert(version, error);
                }
            }
        }
    }

    fn commit(&mut self, recorder: &mut Recorder, version: u64, staged: Result<U::Staged, Error>) -> Result<()> {
        self.in_background.remove(&version);
        self.ready.insert(version, Arc::new(U::commit(recorder, staged?)?));
        self.uploads += 1;
        Ok(())
    }
}

impl<U: Upload> Drop for Residency<U> {
    /// Waits for the jobs that are running, so that none is inside the driver when the process ends.
    fn drop(&mut self) {
        self.is_closing.store(true, Relaxed);
        self.sender = mpsc::channel().0;
        self.finished.iter().for_each(drop);
    }
}

/// The thread pool for background preparation. In rayon's global pool, a long job would delay snapshot extraction.
pub(super) fn background_pool() -> Option<&'static rayon::ThreadPool> {
    static POOL: OnceLock<Option<rayon::ThreadPool>> = OnceLock::new();
    let build = || {
        let builder = rayon::ThreadPoolBuilder::new().num_threads(rayon::current_num_threads().div_ceil(2));
        builder.thread_name(|index| format!("farview-prepare-{index}")).build().ok()
    };
    POOL.get_or_init(build).as_ref()
}
