//! How much transient memory a frame may take at once. A smaller allowance cuts the work into more pieces, and never
//! changes the picture.

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Allowances {
    /// The visibility buffers, attachments and shadow maps of one batch of views.
    pub batch_bytes: u64,
    /// One work list of the rasterisers, or one buffer of outputs that are read back.
    pub list_bytes: u64,
    /// One wave of the path tracer. A launch waits long for its slowest ray, so fewer and larger waves are faster.
    pub wave_bytes: u64,
    /// The cascades that realtime views keep from one frame to the next.
    pub cached_shadow_bytes: u64,
    /// Building acceleration structures.
    pub scratch_bytes: u64,
}

impl Allowances {
    /// For a device with this much memory available. It goes by powers of two, so that nothing is allocated anew when
    /// the budget wavers.
    pub fn of(available_bytes: u64) -> Self {
        let eighth = 1_u64 << (available_bytes / 8).max(16 << 20).ilog2();
        let batch_bytes = eighth.min(512 << 20);
        Self {
            batch_bytes,
            list_bytes: batch_bytes / 2,
            wave_bytes: (eighth / 4).min(1 << 30),
            cached_shadow_bytes: (eighth / 2).min(1 << 30),
            scratch_bytes: batch_bytes / 4,
        }
    }
}

#[cfg(test)]
#[test]
fn allowances_together_stay_under_half_of_the_budget() {
    for available in [300 << 20, 1 << 30, 3_600 << 20, 8 << 30, 80 << 30] {
        let Allowances { batch_bytes, list_bytes, wave_bytes, cached_shadow_bytes, scratch_bytes } =
            Allowances::of(available);
        assert!(
            batch_bytes + 4 * list_bytes + wave_bytes + cached_shadow_bytes + scratch_bytes <= available / 2,
            "{available}"
        );
    }
    assert_eq!(Allowances::of(3_600 << 20).batch_bytes, 256 << 20);
    assert_eq!(Allowances::of(80 << 30).batch_bytes, 512 << 20);
}
