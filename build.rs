//! Compiles shaders/ to embedded SPIR-V, and writes the Rust twins of the shaders' `#pragma host` declarations.

#[path = "shaders/compiler.rs"]
#[allow(dead_code, reason = "the renderer uses the rest")]
mod compiler;

use compiler::{Preload, Result, ShaderFolder, Variant, hash_of};
use rayon::prelude::*;
use std::{
    env,
    fmt::Write,
    fs,
    path::{Path, PathBuf},
};

/// It may name a folder in which builds with different features or targets share their SPIR-V.
const SPIRV_CACHE: &str = "FARVIEW_SPIRV_CACHE";

fn main() {
    println!("cargo::rerun-if-changed=shaders");
    println!("cargo::rerun-if-env-changed={SPIRV_CACHE}");
    if let Err(error) = generate() {
        error.to_string().lines().for_each(|line| println!("cargo::error={line}"));
    }
}

fn generate() -> Result<()> {
    let out = PathBuf::from(env::var("OUT_DIR")?);
    let shaders = ShaderFolder::open(Path::new("shaders"))?;
    fs::write(out.join("host_declarations.rs"), translate_to_rust(&shaders.host_declarations())?)?;
    fs::write(out.join("shaders.rs"), compile_all(&shaders, &out)?)?;
    Ok(())
}

/// Returns Rust source with a constant for each variant, and the lists that the pipeline registry works from.
fn compile_all(shaders: &ShaderFolder, out: &Path) -> Result<String> {
    let cache = env::var_os(SPIRV_CACHE).map_or_else(|| out.join("cache"), PathBuf::from);
    fs::create_dir_all(&cache)?;
    let variants = shaders.variants();
    let embedded = Vec::from_iter(variants.iter().filter(|variant| !variant.needs_user_code));
    let compiled = embedded.par_iter().map(|variant| match compile(shaders, variant, &cache, out) {
        Ok(fingerprint) => Ok((&variant.name, fingerprint)),
        Err(error) => Err(error.to_string()),
    });
    let fingerprints = compiled.collect::<std::result::Result<Vec<_>, _>>()?;

    let mut rust = String::new();
    for Variant { name, needs_user_code, .. } in &variants {
        let included = format!(r#"include_bytes!(concat!(env!("OUT_DIR"), "/{name}.spv"))"#);
        let spirv = if *needs_user_code { "&[]" } else { &included };
        writeln!(rust, "pub static {name}: Shader = Shader::new({name:?}, {spirv});")?;
    }

    let names = Vec::from_iter(fingerprints.iter().map(|(name, _)| name.as_str()));
    writeln!(rust, "#[cfg(test)]")?;
    writeln!(rust, "pub static ALL: &[Shader] = &[{}];", names.join(", "))?;
    for (list, preload) in [("PRELOADED", Preload::Always), ("PRELOADED_FOR_WINDOWS", Preload::ForWindows)] {
        let names = variants.iter().filter(|variant| variant.preload == preload).map(|variant| variant.name.as_str());
        writeln!(rust, "pub static {list}: &[Shader] = &[{}];", Vec::from_iter(names).join(", "))?;
    }
    let pairs = variants.iter().filter_map(|variant| {
        let ordinary = variant.name.strip_suffix("_UNIFORM_TABLES")?;
        Some(format!("({ordinary}, {})", variant.name))
    });
    writeln!(rust, "pub static UNIFORM_VARIANTS: &[(Shader, Shader)] = &[{}];", Vec::from_iter(pairs).join(", "))?;
    let stages = variants.iter().filter_map(|variant| Some(format!("({}, {:?})", variant.name, variant.user_stage?)));
    writeln!(rust, "pub static USER_STAGES: &[(Shader, &str)] = &[{}];", Vec::from_iter(stages).join(", "))?;
    if cfg!(feature = "user-shaders") {
        let file =
            |path| format!(r#"({path:?}, include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/shaders/{path}")))"#);
        writeln!(
            rust,
            "static SOURCES: &[(&str, &str)] = &[{}];",
            Vec::from_iter(shaders.paths().map(file)).join(", ")
        )?;
    }
    if cfg!(feature = "shader-reload") {
        writeln!(rust, "pub const FINGERPRINTS: &[(&str, u64)] = &{fingerprints:?};")?;
        writeln!(rust, "pub const HOST_FINGERPRINT: u64 = {};", hash_of(shaders.host_declarations()))?;
    }
    Ok(rust)
}

/// Writes a variant's SPIR-V to `out`, and returns its fingerprint.
fn compile(shaders: &ShaderFolder, variant: &Variant<'_>, cache: &Path, out: &Path) -> Result<u64> {
    let name = &variant.name;
    let fingerprint = shaders.fingerprint(variant)?;
    // Optimising takes long, so it is skipped for a shader that would come out as it did last time.
    let last = cache.join(format!("{name}.fingerprint"));
    let cached = cache.join(format!("{name}.spv"));
    if !fs::read(&last).is_ok_and(|last| last == fingerprint.to_le_bytes()) {
        fs::write(&cached, shaders.compile(variant, None)?)?;
        fs::write(last, fingerprint.to_le_bytes())?;
    }
    fs::copy(cached, out.join(format!("{name}.spv")))?;
    Ok(fingerprint)
}

/// Every scalar is four bytes and the shaders use the scalar block layout, so `repr(C)` gives the same offsets.
fn translate_to_rust(declarations: &[&str]) -> Result<String> {
    let mut rust = String::new();
    for line in declarations {
        match line.trim_end_matches(';').split_whitespace().collect::<Vec<_>>()[..] {
            ["const", kind, name, "=", value] => writeln!(rust, "pub const {name}: {} = {value};", rust_type(kind))?,
            ["struct", name, "{"] => {
                writeln!(rust, "#[repr(C)]\n#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]")?;
                writeln!(rust, "pub struct {name} {{")?;
            }
            ["}"] => writeln!(rust, "}}")?,
            [kind, field] => match field.trim_end_matches(']').split_once('[') {
                Some((name, count)) => writeln!(rust, "pub {name}: [{}; {count} as usize],", rust_type(kind))?,
                None => writeln!(rust, "pub {field}: {},", rust_type(kind))?,
            },
            _ => return Err(format!("cannot translate `{line}` in a `#pragma host` block").into()),
        }
    }
    Ok(rust)
}

fn rust_type(glsl: &str) -> &str {
    match glsl {
        "uint" => "u32",
        "int" => "i32",
        "float" => "f32",
        "vec2" => "glam::Vec2",
        "vec3" => "glam::Vec3",
        // glam's own is aligned to 16 bytes, which the scalar layout is not.
        "vec4" => "[f32; 4]",
        "ivec2" => "glam::IVec2",
        "ivec3" => "glam::IVec3",
        "mat3" => "glam::Mat3",
        "uvec2" => "glam::UVec2",
        "uvec3" => "glam::UVec3",
        other => other,
    }
}
