//! Queries on a world. Those that can write record the entities that they visit.

use super::{
    World,
    changes::{Change, ENTITIES_PER_BATCH, EntityBits},
};
use crate::parallel;
use hecs::{Entity, Fetch, Query, QueryBorrow, QueryShared};
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};

/// A thread is woken only if there are at least this many batches for it.
const BATCHES_PER_THREAD: usize = 2;

impl World {
    /// Runs a read-only [`hecs`] query.
    ///
    /// One that could write does not compile, since the write would go unnoticed:
    ///
    /// ```compile_fail
    /// # use farview::prelude::*;
    /// World::new().query::<&mut Transform>();
    /// ```
    pub fn query<Q: Query + QueryShared>(&self) -> QueryBorrow<'_, Q> {
        self.ecs.query()
    }

    /// Runs a [`hecs`] query that may write. If it borrows one of farview's components mutably, each
    /// entity that the iterator reaches is noted as changed.
    ///
    /// ```
    /// # use farview::prelude::*;
    /// struct Velocity(DVec3);
    /// let mut world = World::new();
    /// world.spawn((Transform::IDENTITY, Velocity(DVec3::X)));
    /// for (transform, velocity) in world.query_mut::<(&mut Transform, &Velocity)>() {
    ///     transform.translation += velocity.0 / 60.0;
    /// }
    /// ```
    pub fn query_mut<Q: Query>(&mut self) -> impl Iterator<Item = Q::Item<'_>> {
        let mut note = self.changes.recorder(change_by::<Q>());
        self.ecs.query_mut::<(Entity, Q)>().into_iter().map(move |(entity, item)| {
            note(entity);
            item
        })
    }

    /// The same as a loop over [`query_mut`](Self::query_mut), but on all cores and in no set order.
    ///
    /// ```
    /// # use farview::prelude::*;
    /// # struct Velocity(DVec3);
    /// # let mut world = World::new();
    /// world.par_for_each_mut::<(&mut Transform, &Velocity)>(|(transform, velocity)| {
    ///     transform.translation += velocity.0 / 60.0;
    /// });
    /// ```
    pub fn par_for_each_mut<Q: Query>(&mut self, visit: impl Fn(Q::Item<'_>) + Sync)
    where
        for<'a> Q::Item<'a>: Send,
    {
        let query = self.ecs.query_mut::<(Entity, Q)>();
        let batches = query.into_iter_batched(ENTITIES_PER_BATCH as u32);
        let mut tasks = Vec::from_iter(batches.map(|batch| (batch, EntityBits::default())));
        let run = |(batch, visited): &mut (hecs::Batch<'_, (Entity, Q)>, EntityBits)| {
            for (entity, item) in batch {
                visited.insert(entity);
                visit(item);
            }
        };
        // The changes are recorded even if `visit` panics, because the caller may catch the panic and go on.
        let outcome = catch_unwind(AssertUnwindSafe(|| parallel::for_each(&mut tasks, BATCHES_PER_THREAD, run)));
        let change = change_by::<Q>();
        tasks.iter().for_each(|(_, visited)| self.changes.note_all(visited, change));
        outcome.unwrap_or_else(|panic| resume_unwind(panic));
    }
}

fn change_by<Q: Query>() -> Change {
    let mut change = Change::NONE;
    Q::Fetch::for_each_borrow(|component, writes| {
        if writes {
            change = change.and(Change::of_type(component));
        }
    });
    change
}
