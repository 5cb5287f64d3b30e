//! The editor without a window, through made-up input. `tests/editor` drives the real one.

mod files;
mod history;
mod layout;
mod panels;
mod parts;
mod play;
mod robots;
mod saving;
mod user;
mod viewports;
