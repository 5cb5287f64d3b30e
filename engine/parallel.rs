//! A parallel loop for work that takes only microseconds in each frame.
//!
//! Such a loop takes about as long as waking a few threads. A rayon parallel iterator would put its caller to sleep and
//! wake the threads one after another. Here the caller works alongside them, and spins while they finish. They then
//! stay awake for a moment, because a frame has several such loops in a row. Those loops go over the same objects, so
//! each thread starts at the same place in all of them, and finds its objects in its own cache.

use parking_lot::Mutex;
use rayon::Scope;
use std::{
    sync::{
        Arc,
        atomic::{AtomicUsize, Ordering::Relaxed},
    },
    time::{Duration, Instant},
};

/// Each thread's share is handed out in this many chunks, so that the threads finish at about the same time.
const CHUNKS_PER_SHARE: usize = 12;

const STAY_AWAKE: Duration = Duration::from_micros(400);

/// One thread's part of the items. The others help with it once they have finished their own.
#[repr(align(128))]
struct Share<'a, T> {
    /// Each has a lock of its own, since threads that met at one lock would put each other to sleep.
    chunks: Vec<Mutex<&'a mut [T]>>,
    taken: AtomicUsize,
}

impl<'a, T> Share<'a, T> {
    fn new(items: &'a mut [T]) -> Self {
        let chunk_length = items.len().div_ceil(CHUNKS_PER_SHARE);
        Self { chunks: items.chunks_mut(chunk_length).map(Mutex::new).collect(), taken: AtomicUsize::new(0) }
    }

    fn take_chunk(&self) -> Option<&Mutex<&'a mut [T]>> {
        // Reading first spares a finished share's cache line from passing between all the threads.
        self.chunks.get(self.taken.load(Relaxed))?;
        self.chunks.get(self.taken.fetch_add(1, Relaxed))
    }
}

/// Runs `work` on each item, in no set order. A thread is woken only if there are at least `share` items for it.
pub(crate) fn for_each<T: Send>(items: &mut [T], share: usize, work: impl Fn(&mut T) + Sync) {
    if items.len() < 2 * share {
        return items.iter_mut().for_each(work);
    }
    let threads = (items.len() / share).min(rayon::current_num_threads());
    let shares = Vec::from_iter(items.chunks_mut(items.len().div_ceil(threads)).map(Share::new));
    let working = Arc::new(());
    let run_shares = || {
        let _working = working.clone();
        let own = rayon::current_thread_index().unwrap_or(0) % shares.len();
        for share in shares[own..].iter().chain(&shares[..own]) {
            while let Some(chunk) = share.take_chunk() {
                chunk.lock().iter_mut().for_each(&work);
            }
        }
    };
    rayon::in_place_scope(|scope| {
        start_helpers(scope, threads - 1, &run_shares);
        run_shares();
        // Each of the other threads has at most one chunk left, so spinning is cheaper than sleeping.
        while Arc::strong_count(&working) > 1 {
            std::thread::yield_now();
        }
    });
}

/// Waking a thread takes a system call, so the helpers wake each other, as a tree.
fn start_helpers<'scope>(scope: &Scope<'scope>, count: usize, run: &'scope (impl Fn() + Sync)) {
    const BRANCHES: usize = 3;
    for branch in 0..count.min(BRANCHES) {
        let descendants = (count - branch).div_ceil(BRANCHES) - 1;
        scope.spawn(move |scope| {
            start_helpers(scope, descendants, run);
            run();
            rayon::spawn(stay_awake);
        });
    }
}

/// Keeps a thread of the pool looking for work, until it finds some.
fn stay_awake() {
    let started = Instant::now();
    while rayon::yield_now() == Some(rayon::Yield::Idle) && started.elapsed() < STAY_AWAKE {
        std::thread::yield_now();
    }
}

#[cfg(test)]
#[test]
fn each_item_is_worked_on_once_however_many_there_are() {
    for (count, share) in [(0, 1), (1, 1), (63, 32), (64, 32), (1001, 1), (10_007, 32)] {
        let mut visits = vec![0; count];
        for_each(&mut visits, share, |visits| *visits += 1);
        assert_eq!(visits, vec![1; count]);
    }
}
