//! RenderDoc captures, for `--capture` and the F12 key.

use crate::messages::tell;

/// Asks RenderDoc for the next frame. Without RenderDoc, that frame is drawn all the same.
pub fn capture_next_frame(session: &mut farview::EngineSession) {
    session.capture_next_frame().unwrap_or_else(|error| tell(&format!("warning: {error}")));
}
