//! What the editor does on a user's request. The panels call these methods, and these draw no UI.

mod commands;
mod files;
mod navigation;
mod saving;
