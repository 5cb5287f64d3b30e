//! The SPIR-V that build.rs compiled: `BLOOM_COMP` is shaders/bloom/bloom.comp, and `SHADE_COMP_TEXTURED` is
//! shade.comp with `TEXTURED` defined.

#![cfg_attr(not(feature = "text"), allow(dead_code, reason = "the shaders of text are compiled all the same"))]

#[cfg(feature = "user-shaders")]
#[path = "../../shaders/compiler.rs"]
#[allow(dead_code, reason = "the build script uses the rest")]
pub mod compiler;

use crate::{Error, Result, vulkan::Shader};

include!(concat!(env!("OUT_DIR"), "/shaders.rs"));

/// The SPIR-V of one of our shaders with users' code in it. That code has been checked, so this fails only if the two conflict.
#[cfg(feature = "user-shaders")]
pub fn compile_with(shader: Shader, user_code: &str) -> Result<Vec<u8>> {
    let compile = || {
        let folder = compiler::ShaderFolder::of(SOURCES.iter().map(|&(path, text)| (path.into(), text.into())))?;
        let variants = folder.variants();
        let variant = variants.iter().find(|variant| variant.name == shader.name).ok_or("it has no source")?;
        folder.compile(variant, Some(user_code))
    };
    compile().map_err(|error| Error::invalid("shader", error.to_string()))
}

#[cfg(not(feature = "user-shaders"))]
pub fn compile_with(_: Shader, _: &str) -> Result<Vec<u8>> {
    Err(Error::invalid("shader", "farview was built without the feature `user-shaders`"))
}

#[cfg(test)]
mod non_uniform_tests;
