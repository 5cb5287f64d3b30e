//! A parallel loop for work that takes only microseconds in each frame.
//!
//! Such a loop takes about as long as waking a few threads. A rayon parallel iterator would put its caller to sleep and
//! wake the threads one after another. Here the caller wakes them all, works alongside them, and spins while they
//! finish. They then stay awake for a moment, because a frame has several such loops in a row.

use parking_lot::Mutex;
use std::{
    sync::{
        Arc,
        atomic::{AtomicUsize, Ordering::Relaxed},
    },
    time::{Duration, Instant},
};

/// Each thread's share is handed out in this many chunks, so that the threads finish at about the same time.
const CHUNKS_PER_SHARE: usize = 4;

const STAY_AWAKE: Duration = Duration::from_micros(300);

/// Runs `work` on each item, in no set order. A thread is woken only if there are at least `share` items for it.
pub(crate) fn for_each<T: Send>(items: &mut [T], share: usize, work: impl Fn(&mut T) + Sync) {
    if items.len() < 2 * share {
        return items.iter_mut().for_each(work);
    }
    let threads = (items.len() / share).min(rayon::current_num_threads());
    // Each chunk has a lock of its own, since threads that met at one lock would put each other to sleep.
    let chunk_length = items.len().div_ceil(threads * CHUNKS_PER_SHARE);
    let chunks = Vec::from_iter(items.chunks_mut(chunk_length).map(Mutex::new));
    let next = AtomicUsize::new(0);
    let working = Arc::new(());
    let run_chunks = || {
        let _working = working.clone();
        while let Some(chunk) = chunks.get(next.fetch_add(1, Relaxed)) {
            chunk.lock().iter_mut().for_each(&work);
        }
    };
    rayon::in_place_scope(|scope| {
        for _ in 1..threads {
            scope.spawn(|_| {
                run_chunks();
                rayon::spawn(stay_awake);
            });
        }
        run_chunks();
        // Each of the other threads has at most one chunk left, so spinning is cheaper than sleeping.
        while Arc::strong_count(&working) > 1 {
            std::thread::yield_now();
        }
    });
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
