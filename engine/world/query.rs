use super::{World, changes::Change};
use hecs::{Entity, Fetch, Query, QueryBorrow, QueryShared};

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
        let mut change = Change::NONE;
        Q::Fetch::for_each_borrow(|component, writes| {
            if writes {
                change = change.and(Change::of_type(component));
            }
        });
        let mut note = self.changes.noting(change);
        self.ecs.query_mut::<(Entity, Q)>().into_iter().map(move |(entity, item)| {
            note(entity);
            item
        })
    }
}
