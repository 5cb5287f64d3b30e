//! A bounding volume hierarchy (BVH) over numbered boxes, split at the median of their centres.

use crate::assets::Bounds;
use glam::DVec3;
use std::ops::ControlFlow;

const LEAF_ITEMS: usize = 8;
/// A smaller subtree is not worth handing to another thread.
const PARALLEL_ITEMS: usize = 8192;

/// Each node has half of its parent's items, so only the boxes are stored, with each node before its two subtrees.
pub(super) struct Bvh {
    nodes: Vec<Bounds>,
    items: Vec<u32>,
}

impl Bvh {
    pub fn new(items: impl Iterator<Item = u32>, bounds_of: impl Fn(u32) -> Bounds + Sync) -> Self {
        let mut centers = Vec::from_iter(items.map(|item| (bounds_of(item).center(), item)));
        let leaves = centers.len().div_ceil(LEAF_ITEMS).next_power_of_two();
        let mut nodes = vec![Bounds::EMPTY; 2 * leaves - 1];
        build(&mut nodes, &mut centers, &bounds_of);
        Self { nodes, items: centers.into_iter().map(|(_, item)| item).collect() }
    }

    /// Visits the items of each leaf that `enters` accepts, along with all the nodes above it.
    pub fn visit(
        &self,
        enters: impl Fn(&Bounds) -> bool,
        mut visit: impl FnMut(u32) -> ControlFlow<()>,
    ) -> ControlFlow<()> {
        descend(&self.nodes, &self.items, &enters, &mut visit)
    }
}

fn build(nodes: &mut [Bounds], items: &mut [(DVec3, u32)], bounds_of: &(impl Fn(u32) -> Bounds + Sync)) {
    let (root, below) = nodes.split_first_mut().expect("a subtree has a root");
    if below.is_empty() {
        *root = items.iter().map(|&(_, item)| bounds_of(item)).fold(Bounds::EMPTY, Bounds::union);
        return;
    }
    let axis = items.iter().fold(Bounds::EMPTY, |all, &(center, _)| all.including(center)).size().max_position();
    let middle = items.len() / 2;
    items.select_nth_unstable_by(middle, |a, b| a.0[axis].total_cmp(&b.0[axis]));
    let (left_items, right_items) = items.split_at_mut(middle);
    let (left, right) = below.split_at_mut(below.len() / 2);
    if middle < PARALLEL_ITEMS {
        build(left, left_items, bounds_of);
        build(right, right_items, bounds_of);
    } else {
        rayon::join(|| build(left, left_items, bounds_of), || build(right, right_items, bounds_of));
    }
    *root = left[0].union(right[0]);
}

fn descend(
    nodes: &[Bounds],
    items: &[u32],
    enters: &impl Fn(&Bounds) -> bool,
    visit: &mut impl FnMut(u32) -> ControlFlow<()>,
) -> ControlFlow<()> {
    if !enters(&nodes[0]) {
        return ControlFlow::Continue(());
    }
    if nodes.len() == 1 {
        return items.iter().copied().try_for_each(visit);
    }
    let (left, right) = nodes[1..].split_at(nodes.len() / 2);
    let (left_items, right_items) = items.split_at(items.len() / 2);
    descend(left, left_items, enters, visit)?;
    descend(right, right_items, enters, visit)
}

pub(super) fn touch(a: &Bounds, b: &Bounds) -> bool {
    a.min.cmple(b.max).all() && b.min.cmple(a.max).all()
}

#[cfg(test)]
#[test]
fn every_box_that_touches_is_found_once() {
    let bounds_of = |item: u32| Bounds::around(DVec3::new((item * 7 % 31).into(), (item % 13).into(), 0.0), DVec3::ONE);
    let wanted = Bounds::around(DVec3::new(9.0, 4.0, 0.5), DVec3::splat(3.5));
    for count in [0, 1, 8, 9, 17, 1000, 20_001] {
        let mut found = Vec::new();
        let _ = Bvh::new(0..count, bounds_of).visit(
            |node| touch(node, &wanted),
            |item| {
                found.extend(touch(&bounds_of(item), &wanted).then_some(item));
                ControlFlow::Continue(())
            },
        );
        found.sort_unstable();
        assert_eq!(found, Vec::from_iter((0..count).filter(|&item| touch(&bounds_of(item), &wanted))));
    }
}
