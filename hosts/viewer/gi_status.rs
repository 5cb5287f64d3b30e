//! Tracks the active pane's indirect light, and reports when the objects that ray tracing leaves out have changed.

use crate::{indirect::IndirectLight, messages::print_message, stage::Stage};
use farview::{EffectiveRenderStack, GiMode};
use std::time::{Duration, Instant};

/// Listing visits every object, which is too slow for each frame of an animation.
const LIST_EVERY: Duration = Duration::from_secs(1);
const MAX_PRINTED: usize = 20;

#[derive(Default)]
pub struct GiStatus {
    /// The indirect light of the last frame.
    pub indirect: Option<IndirectLight>,
    /// The world's revision and the GI mode that the list was made for, and the time when it was made.
    listed: Option<((u64, GiMode), Instant)>,
}

impl GiStatus {
    /// Call it when the world is replaced, because the new one may have the same revision.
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
            let print_line = |line: &str| print_message(&format!("{}: {line}", stage.options.input.display()));
            now.left_out.iter().take(MAX_PRINTED).for_each(|object| print_line(&object.to_string()));
            match now.left_out.len() {
                0 => print_line("nothing is left out of ray tracing now"),
                1..=MAX_PRINTED => {}
                count => print_line(&format!("{} more are left out; `farview info` lists all", count - MAX_PRINTED)),
            }
        }
        self.indirect = Some(now);
        self.listed = Some((subject, Instant::now()));
    }
}
