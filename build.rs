//! Compiles shaders/ to embedded SPIR-V, and writes the Rust side of shaders/shared*.glsl.

#[path = "shaders/compiler.rs"]
mod compiler;

use compiler::{Result, ShaderFolder, hash_of};
use std::{
    env,
    fmt::Write,
    fs,
    path::{Path, PathBuf},
};

fn main() {
    println!("cargo::rerun-if-changed=shaders");
    let generate = || -> Result<()> {
        let (out, shaders) = (PathBuf::from(env::var("OUT_DIR")?), ShaderFolder::open(Path::new("shaders"))?);
        fs::write(out.join("shared.rs"), mirror_in_rust(&shaders.shared_declarations()?)?)?;
        Ok(fs::write(out.join("shaders.rs"), compile_all(&shaders, &out)?)?)
    };
    if let Err(error) = generate() {
        error.to_string().lines().for_each(|line| println!("cargo::error={line}"));
    }
}

/// Returns a Rust constant for each variant, and the fingerprints that reloading starts from.
fn compile_all(shaders: &ShaderFolder, out: &Path) -> Result<String> {
    let (mut rust, mut fingerprints) = (String::new(), Vec::new());
    for variant in shaders.variants()? {
        let (name, fingerprint) = (&variant.name, shaders.fingerprint(&variant)?);
        // Optimising takes long, so it is skipped for a shader that would come out as it did last time.
        let last = out.join(format!("{name}.fingerprint"));
        if !fs::read(&last).is_ok_and(|last| last == fingerprint.to_le_bytes()) {
            fs::write(out.join(format!("{name}.spv")), shaders.compile(&variant)?)?;
            fs::write(last, fingerprint.to_le_bytes())?;
        }
        let spirv = format!(r#"include_bytes!(concat!(env!("OUT_DIR"), "/{name}.spv"))"#);
        writeln!(rust, "pub const {name}: Shader = Shader {{ name: {name:?}, spirv: {spirv} }};")?;
        fingerprints.push((variant.name, fingerprint));
    }
    if cfg!(feature = "shader-reload") {
        writeln!(rust, "pub const FINGERPRINTS: &[(&str, u64)] = &{fingerprints:?};")?;
        writeln!(rust, "pub const SHARED_FINGERPRINT: u64 = {};", hash_of(shaders.shared_declarations()?))?;
    }
    Ok(rust)
}

/// Translates constants and structs, one declaration a line. Every scalar is four bytes and the shaders
/// use the scalar layout, so `repr(C)` gives the same offsets.
fn mirror_in_rust(glsl: &str) -> Result<String> {
    let mut rust = String::new();
    for line in glsl.lines().map(|line| line.split("//").next().unwrap_or_default().trim()) {
        match line.trim_end_matches(';').split_whitespace().collect::<Vec<_>>()[..] {
            [] => {}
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
            _ => return Err(format!("shaders/shared*.glsl: cannot translate `{line}`").into()),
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
        "uvec2" => "glam::UVec2",
        "uvec3" => "glam::UVec3",
        other => other,
    }
}
