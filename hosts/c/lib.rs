//! farview as a C library. farview.h is generated from this crate.

#![allow(clippy::missing_safety_doc, reason = "the head of farview.h has the one rule for all pointers")]

mod pictures;
mod pointers;
mod session;
mod status;
mod targets;
mod views;
mod world;
