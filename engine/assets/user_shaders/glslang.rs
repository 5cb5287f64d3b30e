//! The two calls to shaderc that check a user's code.

use super::flaw::{Checked, Flaw};

/// Expands macros and removes comments. Each line keeps its number.
pub fn preprocess(source: &str) -> Checked<String> {
    let text = run(source, true).map_err(|message| flaw_in(&message))?;
    Ok(Vec::from_iter(text.lines().map(|line| if line.trim_start().starts_with('#') { "" } else { line })).join("\n"))
}

pub fn check(source: &str) -> Checked<()> {
    run(source, false).map(drop).map_err(|message| flaw_in(&message))
}

/// The first error among the compiler's messages. Later ones mostly follow from it.
fn flaw_in(messages: &str) -> Flaw {
    let (place, reason) = messages.lines().find_map(|line| line.split_once(" error: ")).unwrap_or(("", messages));
    let line = place.split(':').find_map(|part| part.parse().ok()).unwrap_or(1);
    Flaw { line, reason: reason.trim().trim_start_matches("'' :").trim().into() }
}

/// It compiles a vertex shader, because that stage has neither derivatives nor workgroups, and so has only what all have.
#[cfg(feature = "user-shaders")]
fn run(source: &str, only_preprocesses: bool) -> Result<String, String> {
    use shaderc::{CompileOptions, Compiler, EnvVersion, Error, GlslProfile, ShaderKind, TargetEnv};
    // glslang parses its built-in functions again whenever its last compiler has been dropped.
    static COMPILER: std::sync::LazyLock<Result<Compiler, Error>> = std::sync::LazyLock::new(Compiler::new);
    let compiler = COMPILER.as_ref().map_err(Error::to_string)?;
    let compile = || {
        let mut options = CompileOptions::new()?;
        options.set_target_env(TargetEnv::Vulkan, EnvVersion::Vulkan1_2 as u32);
        options.set_forced_version_profile(460, GlslProfile::None);
        if only_preprocesses {
            return Ok(compiler.preprocess(source, "user", "main", Some(&options))?.as_text());
        }
        compiler.compile_into_spirv(source, ShaderKind::Vertex, "user", "main", Some(&options))?;
        Ok(String::new())
    };
    compile().map_err(|error| match error {
        Error::CompilationError(_, messages) => messages,
        other => other.to_string(),
    })
}

#[cfg(not(feature = "user-shaders"))]
fn run(_: &str, _: bool) -> Result<String, String> {
    Err("this build of farview cannot compile shaders; turn on its Cargo feature `user-shaders`".into())
}
