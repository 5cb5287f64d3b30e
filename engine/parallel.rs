//! A parallel loop for work that takes only microseconds in each frame.
//!
//! Such a loop takes about as long as waking a few threads. A rayon parallel iterator would put its caller to sleep and
//! wake the threads one after another. Here the caller works alongside them, and spins while they finish. They then
//! stay awake for a moment, because a frame has several such loops in a row. Those loops go over the same objects, so
//! each thread has the same share in all of them, and finds its objects in its own cache. A share may be larger than that
//! cache, so the loops go through it in alternate directions, and each starts with what the last one touched last.

use parking_lot::Mutex;
use rayon::{Scope, ThreadPool, ThreadPoolBuilder};
use std::{
    cell::Cell,
    sync::{
        Arc, LazyLock,
        atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed},
    },
    time::{Duration, Instant},
};

/// Each thread's share is handed out in this many chunks, so that the threads finish at about the same time.
const CHUNKS_PER_SHARE: usize = 12;

/// How long a helper stays awake after its last work.
const STAY_AWAKE: Duration = Duration::from_micros(400);
/// And how long at most, since it may have taken that job while it was waiting for the end of another.
const MAX_AWAKE: Duration = Duration::from_millis(4);

/// One thread fewer than rayon's global pool has, since the caller works too. In the global pool a loop would wake the spare
/// thread, which would take another's share. The loop would also wait for any long jobs that the program has queued there.
static HELPERS: LazyLock<Option<ThreadPool>> = LazyLock::new(|| {
    let count = rayon::current_num_threads() - 1;
    let builder = ThreadPoolBuilder::new().num_threads(count).thread_name(|index| format!("farview-loop-{index}"));
    (count > 0).then(|| builder.build().ok())?
});

thread_local! {
    /// Whether the last loop that this thread called went backwards.
    static WENT_BACKWARDS: Cell<bool> = const { Cell::new(false) };
    /// The share that this thread had when it last helped.
    static LAST_SHARE: Cell<usize> = const { Cell::new(0) };
    static IS_STAYING_AWAKE: Cell<bool> = const { Cell::new(false) };
}

/// One thread's part of the items. It starts at the front, and the others help from the back once they have finished their own.
#[repr(align(128))]
struct Share<'a, T> {
    /// Each has a lock of its own, since threads that met at one lock would put each other to sleep.
    chunks: Vec<Mutex<&'a mut [T]>>,
    has_owner: AtomicBool,
    /// From both ends together.
    taken: AtomicUsize,
    taken_from_back: AtomicUsize,
}

impl<'a, T> Share<'a, T> {
    fn new(items: &'a mut [T], goes_backwards: bool) -> Self {
        let mut chunks = Vec::from_iter(items.chunks_mut(items.len().div_ceil(CHUNKS_PER_SHARE)).map(Mutex::new));
        if goes_backwards {
            chunks.reverse();
        }
        Self { chunks, has_owner: false.into(), taken: 0.into(), taken_from_back: 0.into() }
    }

    /// Only one call returns true.
    fn try_own(&self) -> bool {
        !self.has_owner.load(Relaxed) && !self.has_owner.swap(true, Relaxed)
    }

    fn reserve_chunk(&self) -> bool {
        // Reading first spares a finished share's cache line from passing between all the threads.
        self.taken.load(Relaxed) < self.chunks.len() && self.taken.fetch_add(1, Relaxed) < self.chunks.len()
    }

    /// Only its owner may call it.
    fn work_from_front(&self, work: impl Fn(&mut T)) {
        for chunk in self.chunks.iter().take_while(|_| self.reserve_chunk()) {
            chunk.lock().iter_mut().for_each(&work);
        }
    }

    fn work_from_back(&self, work: impl Fn(&mut T)) {
        while self.reserve_chunk() {
            let index = self.chunks.len() - 1 - self.taken_from_back.fetch_add(1, Relaxed);
            self.chunks[index].lock().iter_mut().for_each(&work);
        }
    }
}

/// Runs `work` on each item, in no set order. A thread is woken only if there are at least `share` items for it.
pub(crate) fn for_each<T: Send>(items: &mut [T], share: usize, work: impl Fn(&mut T) + Sync) {
    if items.len() < 2 * share {
        return items.iter_mut().for_each(work);
    }
    let threads = (items.len() / share).min(rayon::current_num_threads());
    let goes_backwards = !WENT_BACKWARDS.get();
    WENT_BACKWARDS.set(goes_backwards);
    let shares = items.chunks_mut(items.len().div_ceil(threads)).map(|items| Share::new(items, goes_backwards));
    let shares = Vec::from_iter(shares);
    let start_at = |own: usize| {
        shares[own].work_from_front(&work);
        shares[own + 1..].iter().chain(&shares[..own]).for_each(|other| other.work_from_back(&work));
    };
    let working = Arc::new(());
    let help = || {
        let _working = working.clone();
        // The first share is the caller's.
        let others = 1..shares.len();
        let last = Some(LAST_SHARE.get()).filter(|last| others.contains(last));
        if let Some(own) = last.into_iter().chain(others).find(|&index| shares[index].try_own()) {
            LAST_SHARE.set(own);
            start_at(own);
        }
    };
    in_helpers_scope(|scope| {
        start_helpers(scope, shares.len() - 1, &help);
        start_at(0);
        // Each of the other threads has at most one chunk left, so spinning is cheaper than sleeping.
        while Arc::strong_count(&working) > 1 {
            std::thread::yield_now();
        }
    });
}

/// A caller that is in a pool already stays in it, so that a program can limit the threads that a loop takes.
fn in_helpers_scope<'scope>(run: impl FnOnce(&Scope<'scope>)) {
    match rayon::current_thread_index().is_none().then(|| HELPERS.as_ref()).flatten() {
        Some(helpers) => helpers.in_place_scope(run),
        None => rayon::in_place_scope(run),
    }
}

/// Waking a thread takes a system call, so the helpers wake each other, as a tree.
fn start_helpers<'scope>(scope: &Scope<'scope>, count: usize, run: &'scope (impl Fn() + Sync)) {
    const BRANCHES: usize = 3;
    for branch in 0..count.min(BRANCHES) {
        let descendants = (count - branch).div_ceil(BRANCHES) - 1;
        scope.spawn(move |scope| {
            start_helpers(scope, descendants, run);
            run();
            if !IS_STAYING_AWAKE.get() {
                rayon::spawn(stay_awake);
            }
        });
    }
}

/// Keeps a thread of the pool looking for work.
fn stay_awake() {
    if IS_STAYING_AWAKE.replace(true) {
        return;
    }
    let started = Instant::now();
    let mut idle_since = started;
    while idle_since.elapsed() < STAY_AWAKE && started.elapsed() < MAX_AWAKE {
        match rayon::yield_now() {
            Some(rayon::Yield::Executed) => idle_since = Instant::now(),
            _ => std::thread::yield_now(),
        }
    }
    IS_STAYING_AWAKE.set(false);
}

#[cfg(test)]
#[test]
fn each_item_is_worked_on_once_however_many_there_are() {
    let pool = ThreadPoolBuilder::new().num_threads(7).build().unwrap();
    for (count, share) in [(0, 1), (1, 1), (8, 1), (63, 32), (64, 32), (1001, 1), (10_007, 32)] {
        let mut visits = vec![0; count];
        // Yielding lets the threads meet in the middle of a share, even on one core.
        let visit = |visits: &mut i32| {
            *visits += 1;
            std::thread::yield_now();
        };
        for_each(&mut visits, share, visit);
        pool.install(|| for_each(&mut visits, share, visit));
        assert_eq!(visits, vec![2; count]);
    }
}
