//! Automatic barrier placement, from the reads and writes that passes declare.
//!
//! Every image stays in the general layout, so one global memory barrier resolves any hazard. It is placed before a
//! pass that reads what an earlier pass wrote, or that writes what an earlier pass read or wrote, unless a barrier
//! already lies between the two.

/// The key for hazard tracking. Resources that share a name count as one, which can add barriers but never omits one.
pub(crate) type ResourceName = &'static str;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Access {
    Read,
    /// A write, or both a read and a write.
    Write,
}

#[derive(Default)]
pub(super) struct Hazards {
    /// The accesses since the last barrier. It is `None` at the start of a submission, because earlier submissions may
    /// still be accessing anything.
    unsynchronized: Option<Vec<(ResourceName, Access)>>,
}

impl Hazards {
    /// Notes the next pass's accesses, and returns whether a barrier must come before it.
    pub fn add_pass(&mut self, accesses: &[(ResourceName, Access)]) -> bool {
        let conflicts = |&(name, access): &(ResourceName, Access)| {
            accesses.iter().any(|&(other_name, other)| name == other_name && [access, other].contains(&Access::Write))
        };
        let needs_barrier = self.unsynchronized.as_ref().is_none_or(|earlier| earlier.iter().any(conflicts));
        let unsynchronized = self.unsynchronized.get_or_insert_default();
        if needs_barrier {
            unsynchronized.clear();
        }
        for access in accesses {
            if !unsynchronized.contains(access) {
                unsynchronized.push(*access);
            }
        }
        needs_barrier
    }
}

#[cfg(test)]
mod tests {
    use super::{Access::*, *};

    fn barriers<const N: usize>(passes: [&[(ResourceName, Access)]; N]) -> [bool; N] {
        let mut hazards = Hazards::default();
        passes.map(|accesses| hazards.add_pass(accesses))
    }

    #[test]
    fn a_submission_starts_with_a_barrier_and_only_two_reads_need_none() {
        assert_eq!(barriers([&[("a", Read)], &[("a", Read)]]), [true, false]);
        assert_eq!(barriers([&[("a", Write)], &[("a", Read)]]), [true, true]);
        assert_eq!(barriers([&[("a", Read)], &[("a", Write)]]), [true, true]);
        assert_eq!(barriers([&[("a", Write)], &[("a", Write)]]), [true, true]);
    }

    #[test]
    fn a_hazard_is_seen_past_unrelated_passes_and_one_barrier_resolves_all() {
        let passes: [&[_]; 5] =
            [&[("a", Write)], &[("b", Write)], &[("c", Write)], &[("a", Read)], &[("b", Read), ("c", Write)]];
        assert_eq!(barriers(passes), [true, false, false, true, false]);
    }
}
