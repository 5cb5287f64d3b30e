//! farview's tests, as one program with a module a topic. They use the public API only, and compare with answers
//! that are known without the renderer.

mod assets;
mod bad_input;
mod cameras;
#[cfg(feature = "cli")]
mod cli;
mod extraction;
mod large_worlds;
mod lifetimes;
mod lighting;
mod overlays;
mod rasterizers;
mod scale;
mod shadows;
mod snapshots;
mod support;
mod surfaces;
mod targets;
mod textures;
mod validation;
mod views;
mod window;
mod world;
