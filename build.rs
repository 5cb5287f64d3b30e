//! Compiles shaders/ to embedded SPIR-V, and writes the Rust side of shaders/shared*.glsl.

use shaderc::{CompileOptions, Compiler, EnvVersion, OptimizationLevel, ResolvedInclude, ShaderKind, TargetEnv};
use std::{
    error::Error,
    fmt::Write,
    fs,
    path::{Path, PathBuf},
};

type Result<T> = std::result::Result<T, Box<dyn Error>>;

fn main() {
    println!("cargo::rerun-if-changed=shaders");
    let generate = || -> Result<()> {
        let out = PathBuf::from(std::env::var("OUT_DIR")?);
        let mut paths = fs::read_dir("shaders")?.map(|entry| Ok(entry?.path())).collect::<Result<Vec<_>>>()?;
        paths.sort();
        let shared =
            paths.iter().filter(|path| path.file_name().unwrap_or_default().to_string_lossy().starts_with("shared"));
        let declarations = shared.map(fs::read_to_string).collect::<std::io::Result<String>>()?;
        fs::write(out.join("shared.rs"), mirror_in_rust(&declarations)?)?;
        Ok(fs::write(out.join("shaders.rs"), compile_all(&paths, &out)?)?)
    };
    if let Err(error) = generate() {
        error.to_string().lines().for_each(|line| println!("cargo::error={line}"));
    }
}

/// Compiles each shader, and once more with the names defined for each line `#pragma variant NAME...` in it.
/// Returns a Rust constant for each, such as `SHADE_COMP` and `SHADE_COMP_TEXTURED`.
fn compile_all(paths: &[PathBuf], out: &Path) -> Result<String> {
    let (compiler, mut constants) = (Compiler::new()?, String::new());
    for path in paths {
        let kind = match path.extension().and_then(|extension| extension.to_str()) {
            Some("comp") => ShaderKind::Compute,
            Some("vert") => ShaderKind::Vertex,
            Some("frag") => ShaderKind::Fragment,
            Some("rgen") => ShaderKind::RayGeneration,
            Some("rmiss") => ShaderKind::Miss,
            Some("rchit") => ShaderKind::ClosestHit,
            Some("rahit") => ShaderKind::AnyHit,
            _ => continue,
        };
        let (file, source) = (path.file_name().unwrap_or_default().to_string_lossy(), fs::read_to_string(path)?);
        let variants = source.lines().filter_map(|line| line.strip_prefix("#pragma variant ")).map(Some);
        for variant in [None].into_iter().chain(variants) {
            let suffix = variant.map(|variant| format!("_{}", variant.replace(' ', "_"))).unwrap_or_default();
            let name = file.replace('.', "_").to_uppercase() + &suffix;
            // Optimising takes long, so it is skipped for a shader that would come out as it did last time.
            let (options, last_text) = (options(variant)?, out.join(format!("{name}.txt")));
            let text =
                compiler.preprocess(&source, &file, "main", Some(&options))?.as_text() + include_str!("build.rs");
            if !fs::read_to_string(&last_text).is_ok_and(|last| last == text) {
                let spirv = compiler.compile_into_spirv(&source, kind, &file, "main", Some(&options))?;
                fs::write(out.join(format!("{name}.spv")), spirv.as_binary_u8())?;
                fs::write(last_text, text)?;
            }
            writeln!(
                constants,
                r#"pub const {name}: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/{name}.spv"));"#
            )?;
        }
    }
    Ok(constants)
}

fn options(variant: Option<&str>) -> Result<CompileOptions<'static>> {
    let mut options = CompileOptions::new()?;
    options.set_target_env(TargetEnv::Vulkan, EnvVersion::Vulkan1_2 as u32);
    options.set_optimization_level(OptimizationLevel::Performance);
    options.set_warnings_as_errors();
    options.set_include_callback(|name, _, _, _| {
        let content = fs::read_to_string(Path::new("shaders").join(name)).map_err(|error| error.to_string())?;
        Ok(ResolvedInclude { resolved_name: name.into(), content })
    });
    variant.unwrap_or_default().split_whitespace().for_each(|name| options.add_macro_definition(name, None));
    Ok(options)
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
