//! The Rust twins of the constants and structs that the shaders declare in `#pragma host` blocks. The comments that
//! explain them are in the shaders: search shaders/ for the name.

#![allow(dead_code, clippy::unnecessary_cast, reason = "it is generated, and some is for the shaders alone")]

include!(concat!(env!("OUT_DIR"), "/host_declarations.rs"));
