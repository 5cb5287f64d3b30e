//! The SPIR-V that build.rs compiled: `BLOOM_COMP` is shaders/bloom/bloom.comp, and `SHADE_COMP_TEXTURED` is
//! shade.comp with `TEXTURED` defined.

use crate::vulkan::Shader;

include!(concat!(env!("OUT_DIR"), "/shaders.rs"));

#[cfg(test)]
mod non_uniform_tests;
