//! farview's tests, as one program with a module a topic. They use the public API only, and compare with answers
//! that are known without the renderer.

#[cfg(feature = "cli")]
mod cli;
mod support;
mod validation;
mod window;
