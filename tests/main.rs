//! farview's tests, as one program with a module a topic. They use the public API only, and compare with answers
//! that are known without the renderer.

mod accumulation;
mod addresses;
mod air;
mod ambient_occlusion;
mod anti_aliasing;
mod api;
mod assets;
mod bad_input;
mod batches;
mod blending;
mod bounds;
mod calibration;
mod camera_blur;
mod cameras;
#[cfg(feature = "cli")]
mod cli;
mod color_grading;
mod cut_outs;
mod deformation;
mod detail_and_occlusion;
#[cfg(feature = "editor")]
mod editor;
mod environments;
mod exposure_and_bloom;
mod extraction;
mod faults;
mod files;
mod foreign_files;
mod formats;
mod gltf;
mod imports;
mod lamp_shadows;
mod lamps;
mod large_worlds;
mod layer_2d;
mod lifetimes;
mod lighting;
mod lines_and_points;
mod material_extensions;
mod mattes;
mod memory_budget;
mod overlaps;
mod overlays;
mod picking;
mod pipeline_cache;
mod product_shots;
mod rasterizers;
mod ray_tracing;
mod scale;
mod sections;
#[cfg(feature = "shader-reload")]
mod shader_reload;
mod shadow_cache;
mod shadow_reach;
mod shadows;
mod snapshots;
mod stack;
mod support;
mod surfaces;
mod targets;
#[cfg(feature = "text")]
mod text;
mod textures;
mod translucency;
mod translucent_shadows;
mod unlit;
#[cfg(feature = "user-shaders")]
mod user_shaders;
mod validation;
mod views;
mod window;
mod world;
