//! Rewrites many slots of a [`SharedVec`] by reusing the memory of snapshots that have been dropped, like double
//! buffering.
//!
//! Plain copy-on-write would allocate each changed value and count a reference to each unchanged one in its page. The
//! renderer would then have to free and release them all, one by one, in every frame.

use super::shared_vec::{PAGE, Page, SharedVec, empty_page};
use crate::parallel;
use std::{collections::BTreeMap, sync::Arc};

/// A thread is woken only if there are at least this many slots for it.
const SLOTS_PER_THREAD: usize = 8;
/// A spare page is kept for this many rewrites, because a simulation may step less often than its camera moves.
const MAX_SPARE_AGE: u32 = 8;

struct Spare<T> {
    page: Page<Arc<T>>,
    age: u32,
}

/// The pages that were replaced recently, by page number. One is reused only when nothing else holds it.
pub(crate) struct Recycler<T>(BTreeMap<usize, Spare<T>>);

impl<T: Copy + Send + Sync> Recycler<T> {
    /// Drops the spare page of a slot. Call it when the slot is changed other than by [`rewrite`](Self::rewrite),
    /// because the spare copy then differs in more than a rewrite would set.
    pub fn forget(&mut self, index: usize) {
        self.0.remove(&(index / PAGE));
    }

    /// Runs `write` on the value at each job's index, in parallel. The indices must ascend, and their slots must be
    /// filled. If `is_whole` holds for a job, it overwrites all that any rewrite changes, so a recycled value need not
    /// be updated first.
    pub fn rewrite<J: Sync, R: Default + Send>(
        &mut self,
        values: &mut SharedVec<Arc<T>>,
        jobs: &[(usize, J)],
        is_whole: impl Fn(&J) -> bool + Sync,
        write: impl Fn(&mut T, &J) -> R + Sync,
    ) -> Vec<R> {
        self.0.retain(|_, spare| {
            spare.age += 1;
            spare.age <= MAX_SPARE_AGE
        });
        if jobs.is_empty() {
            return Vec::new();
        }
        let pages = values.pages_mut();
        let by_page = jobs.chunk_by(|a, b| a.0 / PAGE == b.0 / PAGE);
        for number in by_page.clone().map(|jobs| jobs[0].0 / PAGE) {
            self.swap_if_shared(number, &mut pages[number]);
        }

        let mut writes = Vec::with_capacity(jobs.len());
        let mut pages = pages.iter_mut();
        let mut passed = 0;
        for jobs in by_page {
            let number = jobs[0].0 / PAGE;
            let page = pages.nth(number - passed).expect("a filled slot has a page");
            passed = number + 1;
            let replaced = self.0.get(&number).filter(|spare| spare.age == 0);
            let mut jobs = jobs.iter().peekable();
            for (place, slot) in Arc::make_mut(page).iter_mut().enumerate() {
                let original = replaced.map(|replaced| &replaced.page[place]);
                if let Some((_, job)) = jobs.next_if(|(index, _)| index % PAGE == place) {
                    writes.push((slot, original.and_then(Option::as_deref), job, R::default()));
                } else if let Some(original) = original
                    && slot.as_ref().map(Arc::as_ptr) != original.as_ref().map(Arc::as_ptr)
                {
                    slot.clone_from(original);
                }
            }
        }
        parallel::for_each(&mut writes, SLOTS_PER_THREAD, |(slot, original, job, result)| {
            *result = write(writable(slot, *original, is_whole(job)), job);
        });
        writes.into_iter().map(|(.., result)| result).collect()
    }

    /// If `page` is shared, replaces it with an unshared one, which may be out of date, and keeps the shared one as a
    /// spare.
    fn swap_if_shared(&mut self, number: usize, page: &mut Page<Arc<T>>) {
        if Arc::strong_count(page) > 1 {
            let free = self.0.remove(&number).map(|spare| spare.page).filter(|page| Arc::strong_count(page) == 1);
            self.0.insert(number, Spare { page: std::mem::replace(page, free.unwrap_or_else(empty_page)), age: 0 });
        }
    }
}

/// Returns the slot's value for writing. If `original` is given, the slot is in a recycled page and is first updated
/// from it, unless it `may_be_outdated`.
fn writable<'a, T: Copy>(slot: &'a mut Option<Arc<T>>, original: Option<&T>, may_be_outdated: bool) -> &'a mut T {
    if let Some(original) = original {
        match slot.as_mut().and_then(Arc::get_mut) {
            Some(_) if may_be_outdated => {}
            Some(outdated) => *outdated = *original,
            None => *slot = Some(Arc::new(*original)),
        }
    }
    Arc::make_mut(slot.as_mut().expect("only filled slots are rewritten"))
}

impl<T> Default for Recycler<T> {
    fn default() -> Self {
        Self(BTreeMap::new())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn plain(values: &SharedVec<Arc<u32>>) -> BTreeMap<usize, u32> {
        values.iter().map(|(index, value)| (index, **value)).collect()
    }

    #[test]
    fn clones_keep_their_values_however_long_they_are_held() {
        let mut rng = fastrand::Rng::with_seed(1);
        let mut values = SharedVec::default();
        let mut recycler = Recycler::default();
        let mut expected = BTreeMap::new();
        let mut held = Vec::new();
        for step in 0..2000 {
            for _ in 0..if step == 0 { 500 } else { rng.u32(..3) } {
                let index = rng.usize(..5 * PAGE);
                let value = (rng.u32(..4) > 0).then_some(step);
                *values.slot_mut(index) = value.map(Arc::new);
                expected.remove(&index);
                expected.extend(value.map(|value| (index, value)));
            }
            let share = [0.0, 0.01, 0.5, 1.0][rng.usize(..4)];
            let jobs: Vec<_> = expected.keys().filter(|_| rng.f32() < share).map(|&index| (index, step)).collect();
            let sums = recycler.rewrite(
                &mut values,
                &jobs,
                |_| false,
                |value, step| {
                    *value += step;
                    *value
                },
            );
            for (&(index, step), sum) in jobs.iter().zip(sums) {
                assert_eq!(expected.insert(index, sum), Some(sum - step));
            }
            held.retain(|_| rng.u32(..3) == 0);
            held.push((values.clone(), expected.clone()));
            held.iter().for_each(|(values, expected)| assert_eq!(&plain(values), expected, "step {step}"));
        }
    }

    #[test]
    fn steady_rewriting_alternates_between_two_copies_and_rest_frees_one() {
        let mut values = SharedVec::default();
        let mut recycler = Recycler::default();
        let jobs: Vec<_> = (0..3 * PAGE).map(|index| (index, ())).collect();
        jobs.iter().for_each(|&(index, ())| *values.slot_mut(index) = Some(Arc::new(0_u32)));
        let mut frame = || {
            let _drawn = values.clone();
            recycler.rewrite(&mut values, &jobs, |()| false, |value, ()| std::ptr::from_mut(value).addr())
        };
        let first_two = [frame(), frame()];
        assert_ne!(first_two[0], first_two[1]);
        assert_eq!([frame(), frame()], first_two);
        (0..=MAX_SPARE_AGE).for_each(|_| drop(recycler.rewrite(&mut values, &[], |()| false, |_, ()| ())));
        assert!(recycler.0.is_empty());
    }
}
