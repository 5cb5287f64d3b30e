//! Follows how the active pane's indirect light is found, and tells when what rays leave out has changed.

use crate::{indirect::IndirectLight, messages::tell, stage::Stage};
use farview::{EffectiveRenderStack, GiMode};
use std::time::{Duration, Instant};

/// Listing visits each object, which an animation must not pay for in every frame.
const LIST_EVERY: Duration = Duration::from_secs(1);
const MOST_TOLD: usize = 20;

#[derive(Default)]
pub struct GiStatus {
    /// After the last frame.
    pub indirect: Option<IndirectLight>,
    /// The world's revision and the request that its list is for, and when that was made.
    listed: Option<((u64, GiMode), Instant)>,
}

impl GiStatus {
    /// Another world may have the same revision.
    pub fn forget_world(&mut self) {
        self.listed = None;
    }

    pub fn update(&mut self, stage: &mut Stage, stack: EffectiveRenderStack, is_playing: bool) {
        let snapshot = stage.session.world.snapshot();
        let subject = (snapshot.revision(), stack.requested_gi);
        let is_fresh = self.listed.is_some_and(|(of, at)| of == subject || (is_playing && at.elapsed() < LIST_EVERY));
        if let Some(indirect) = self.indirect.as_mut().filter(|_| is_fresh) {
            return indirect.stack = stack;
        }
        let now = IndirectLight::of(stack, &stage.session.world, &snapshot);
        if now.left_out != self.indirect.take().map(|before| before.left_out).unwrap_or_default() {
            let tell_of_file = |line: &str| tell(&format!("{}: {line}", stage.options.input.display()));
            now.left_out.iter().take(MOST_TOLD).for_each(|object| tell_of_file(&object.to_string()));
            match now.left_out.len() {
                0 => tell_of_file("nothing is left out of ray tracing now"),
                1..=MOST_TOLD => {}
                count => tell_of_file(&format!("{} more are left out; `farview info` lists all", count - MOST_TOLD)),
            }
        }
        (self.indirect, self.listed) = (Some(now), Some((subject, Instant::now())));
    }
}
