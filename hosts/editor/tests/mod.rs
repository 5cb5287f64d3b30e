//! The editor without a window, through made-up input. `tests/editor` drives the real one.

mod background_saves;
mod files;
mod history;
mod layout;
mod materials;
mod panels;
mod parts;
mod play;
mod robots;
mod saving;
mod scripts;
mod several;
mod user;
mod viewports;
