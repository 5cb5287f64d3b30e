//! What the editor has to tell the user.

use super::file_names::name_of;
use crate::messages::{escape_controls, print_message, warn};
use anyhow::Result;
use std::{collections::VecDeque, path::Path};

const MAX_KEPT: usize = 200;

pub struct Notice {
    pub text: String,
    pub is_problem: bool,
}

#[derive(Default)]
pub struct Notices {
    /// The status bar shows the last, and the diagnostics all.
    pub log: VecDeque<Notice>,
    /// Failures that stay in front of the user until each is dismissed.
    pub alerts: VecDeque<String>,
}

impl Notices {
    pub fn say(&mut self, text: impl AsRef<str>) {
        self.push(text.as_ref(), false);
    }

    pub fn warn(&mut self, text: &str) {
        self.push(text, true);
    }

    pub fn warn_of(&mut self, file: &Path, warnings: &[String]) {
        for warning in warnings {
            warn(file, warning);
            self.warn(&format!("{}: {warning}", name_of(file)));
        }
    }

    /// Shows an error in the status bar. It is for edits that may be refused without loss.
    pub fn note<T>(&mut self, outcome: Result<T>) {
        if let Err(error) = outcome {
            self.warn(&format!("{error:#}"));
        }
    }

    /// Shows an error in a dialog. It is for failures that the user must not miss.
    pub fn alert(&mut self, outcome: Result<()>) {
        if let Err(error) = outcome {
            let text = format!("{error:#}");
            print_message(&text);
            self.warn(&text);
            self.alerts.push_back(sentence(&text));
        }
    }

    fn push(&mut self, text: &str, is_problem: bool) {
        let text = sentence(text);
        self.log.pop_back_if(|last| last.text == text);
        self.log.push_back(Notice { text, is_problem });
        if self.log.len() > MAX_KEPT {
            self.log.pop_front();
        }
    }
}

/// Escapes and shortens text for display, and capitalises it unless it begins with a file's name.
fn sentence(text: &str) -> String {
    let mut text = escape_controls(&format!("{text:.2000}"));
    if text.split(' ').next().is_some_and(|word| !word.contains('.')) {
        text.get_mut(..1).map(str::make_ascii_uppercase);
    }
    text
}
