//! RenderDoc captures, for `--capture` and the F12 key.

use crate::messages::print_message;

/// Asks RenderDoc for the next frame. Without RenderDoc, that frame is drawn all the same.
pub fn capture_next_frame(session: &mut farview::EngineSession) {
    session.capture_next_frame().unwrap_or_else(|error| print_message(&format!("warning: {error}")));
}
