//! farview's tests, as one program with a module a topic. They use the public API only, and compare with answers
//! that are known without the renderer.

mod assets;
mod bad_input;
mod cameras;
#[cfg(feature = "cli")]
mod cli;
mod deformation;
mod extraction;
mod files;
mod gltf;
mod large_worlds;
mod lifetimes;
mod lighting;
mod lines_and_points;
mod material_layers;
mod overlays;
mod rasterizers;
mod scale;
mod shadows;
mod snapshots;
mod support;
mod surfaces;
mod targets;
mod textures;
mod translucency;
mod validation;
mod views;
mod window;
mod world;
