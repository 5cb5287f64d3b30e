//! farview as a C library. farview.h is generated from this crate.

#![allow(clippy::missing_safety_doc, reason = "the head of farview.h has the one rule for all pointers")]

mod pictures;
mod pointers;
mod readback;
mod session;
mod status;
mod targets;
mod views;
mod world;

/// The version of this header. It rises with each release that adds to it.
pub const FARVIEW_API_VERSION: u32 = 1;

/// The `FARVIEW_API_VERSION` of the library that is loaded. It has all that headers up to that version declare.
#[unsafe(no_mangle)]
pub extern "C" fn farview_api_version() -> u32 {
    FARVIEW_API_VERSION
}
