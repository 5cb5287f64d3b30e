//! Shares a frame's short loops among the cores.
//!
//! Such a loop takes about as long as waking a few threads does. A parallel iterator would put its caller to sleep, and
//! have each thread wake the next. Here the caller wakes them all, works with them, and spins while they finish.

use parking_lot::Mutex;
use std::sync::Arc;

/// Threads take this share of what is worth waking one for at a time, so that they finish together.
const TAKES_PER_SHARE: usize = 4;

/// Runs `work` on each item, in no set order. Fewer than `share` items are not worth another thread's waking.
pub(crate) fn for_each<T: Send>(items: &mut [T], share: usize, work: impl Fn(&mut T) + Sync) {
    if items.len() < 2 * share {
        return items.iter_mut().for_each(work);
    }
    let threads = (items.len() / share).min(rayon::current_num_threads());
    let (takes, working) = (Mutex::new(items.chunks_mut(share.div_ceil(TAKES_PER_SHARE))), Arc::new(()));
    let take_part = || {
        let _working = working.clone();
        std::iter::from_fn(|| takes.lock().next()).flatten().for_each(&work);
    };
    rayon::in_place_scope(|scope| {
        (1..threads).for_each(|_| scope.spawn(|_| take_part()));
        take_part();
        // The others have one take left at most.
        while Arc::strong_count(&working) > 1 {
            std::thread::yield_now();
        }
    });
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
