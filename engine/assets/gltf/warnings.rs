//! What is not drawn as authored.

use std::{collections::HashSet, sync::Arc};

/// Each sentence once, in the order first met.
#[derive(Default)]
pub struct Warnings {
    in_order: Vec<String>,
    seen: HashSet<String>,
}

impl Warnings {
    pub fn add(&mut self, warning: &str) {
        if !self.seen.contains(warning) {
            self.seen.insert(warning.into());
            self.in_order.push(warning.into());
        }
    }

    pub fn finish(self) -> Arc<[String]> {
        self.in_order.into()
    }
}
