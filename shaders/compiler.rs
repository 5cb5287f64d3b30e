//! Compiles this folder's GLSL: for the build script, and for the renderer when it reloads shaders or adds a user's code.
//!
//! Besides `#include`, whose paths start at this folder, a file may use these pragmas of ours:
//!
//! - `#pragma variant NAME...` also compiles the shader with those names defined.
//! - `#pragma preload [NAME...]` builds that variant's pipeline from the moment that the device is opened. Any other
//!   compute pipeline is built at its first use, or ahead of it once there is a window.
//! - `#pragma listed_by_pass` exempts a shader from the latter, because only some devices can or need to build it.
//! - `#pragma user_code STAGE [NAME...]` compiles it again with the scene's code of that stage, if there is any. That is done for
//!   the variants that have one of the names, where `-` stands for the plain one, or for all if there is no name.
//! - `#pragma needs_user_code STAGE` is the same for a shader that is never compiled without such code.
//! - `#pragma host begin` and `#pragma host end` enclose constants and structs that get a twin in Rust.

#[path = "non_uniform.rs"]
mod non_uniform;

use shaderc::{CompileOptions, Compiler, EnvVersion, OptimizationLevel, ResolvedInclude, ShaderKind, TargetEnv};
use std::{
    error::Error,
    fs,
    hash::{DefaultHasher, Hash, Hasher},
    path::Path,
};

pub type Result<T> = std::result::Result<T, Box<dyn Error>>;

pub struct ShaderFolder {
    compiler: Compiler,
    files: Vec<SourceFile>,
}

struct SourceFile {
    /// Relative to the folder, such as `bloom/bloom.comp`.
    path: String,
    /// `None` for a file that is only included.
    stage: Option<ShaderKind>,
    text: String,
}

/// A shader as it is, or with the names defined that one of its `#pragma variant` lines lists.
pub struct Variant<'a> {
    /// Such as `SHADE_COMP` or `SHADE_COMP_TEXTURED`.
    pub name: String,
    pub preload: Preload,
    /// The stage of users' code that it takes, if any.
    pub user_stage: Option<&'a str>,
    pub needs_user_code: bool,
    file: &'a SourceFile,
    stage: ShaderKind,
    defines: Vec<&'a str>,
}

/// When a variant's pipeline is built ahead of its first use.
#[derive(Clone, Copy, PartialEq)]
pub enum Preload {
    Always,
    ForWindows,
    ByItsPass,
}

impl ShaderFolder {
    /// Reads the GLSL in each of the folder's subfolders.
    pub fn open(folder: &Path) -> Result<Self> {
        let mut files = Vec::new();
        for subfolder in names_in(folder)?.into_iter().filter(|name| folder.join(name).is_dir()) {
            for name in names_in(&folder.join(&subfolder))? {
                if stage_of(&name).is_some() || name.ends_with(".glsl") {
                    let path = format!("{subfolder}/{name}");
                    let text = fs::read_to_string(folder.join(&path))?;
                    files.push((path, text));
                }
            }
        }
        Self::of(files)
    }

    /// Each file is its path in the folder, and its text.
    pub fn of(files: impl IntoIterator<Item = (String, String)>) -> Result<Self> {
        let files = files.into_iter().map(|(path, text)| SourceFile { stage: stage_of(&path), path, text });
        Ok(Self { compiler: Compiler::new()?, files: files.collect() })
    }

    pub fn paths(&self) -> impl Iterator<Item = &str> {
        self.files.iter().map(|file| file.path.as_str())
    }

    /// The declarations of all `#pragma host` blocks, one a line and without comments.
    pub fn host_declarations(&self) -> Vec<&str> {
        let blocks = self.files.iter().flat_map(|file| file.text.split("\n#pragma host begin").skip(1));
        let lines = blocks.flat_map(|block| block.lines().take_while(|line| line.trim() != "#pragma host end"));
        let code = lines.map(|line| line.split("//").next().unwrap_or_default().trim());
        code.filter(|line| !line.is_empty()).collect()
    }

    pub fn variants(&self) -> Vec<Variant<'_>> {
        let mut variants = Vec::new();
        for file in &self.files {
            let Some(stage) = file.stage else { continue };
            let file_name = file.path.rsplit('/').next().unwrap_or_default();
            let stem = file_name.replace('.', "_").to_uppercase();
            for defines in std::iter::once(Vec::new()).chain(file.pragmas("variant")) {
                let name = [&[stem.as_str()], &defines[..]].concat().join("_");
                let required_stage = file.pragmas("needs_user_code").find_map(|words| words.first().copied());
                let is_named = |name: &&str| defines.contains(name) || *name == "-" && defines.is_empty();
                let takes = |words: &Vec<&str>| words.len() == 1 || words.iter().skip(1).any(is_named);
                let user_stage = required_stage.or(file.pragmas("user_code").find(takes).map(|words| words[0]));
                let needs_user_code = required_stage.is_some();
                let is_listed =
                    needs_user_code || stage != ShaderKind::Compute || file.pragmas("listed_by_pass").next().is_some();
                let preload = if file.pragmas("preload").any(|preloaded| preloaded == defines) {
                    Preload::Always
                } else if is_listed || defines.contains(&"UNIFORM_TABLES") {
                    Preload::ByItsPass
                } else {
                    Preload::ForWindows
                };
                variants.push(Variant { name, preload, user_stage, needs_user_code, file, stage, defines });
            }
        }
        variants
    }

    /// A hash that changes whenever the SPIR-V may change, and that is far quicker to compute than the SPIR-V.
    pub fn fingerprint(&self, variant: &Variant<'_>) -> Result<u64> {
        let options = self.options(variant, None)?;
        let text = self.compiler.preprocess(&variant.file.text, &variant.file.path, "main", Some(&options))?;
        let compiler_source = [include_str!("compiler.rs"), include_str!("non_uniform.rs")];
        Ok(hash_of((text.as_text(), compiler_source, cfg!(feature = "shader-source"))))
    }

    /// `user_code` is what `#include "user_code"` gives.
    pub fn compile(&self, variant: &Variant<'_>, user_code: Option<&str>) -> Result<Vec<u8>> {
        let SourceFile { path, text, .. } = variant.file;
        let options = self.options(variant, user_code)?;
        let spirv = self.compiler.compile_into_spirv(text, variant.stage, path, "main", Some(&options));
        // The optimiser's errors name no file.
        let spirv = spirv.map_err(|error| format!("{}: {error}", variant.name))?;
        let words = non_uniform::restore_marks(spirv.as_binary())?;
        Ok(words.into_iter().flat_map(u32::to_ne_bytes).collect())
    }

    fn options<'a>(&'a self, variant: &Variant<'_>, user_code: Option<&'a str>) -> Result<CompileOptions<'a>> {
        let mut options = CompileOptions::new()?;
        options.set_target_env(TargetEnv::Vulkan, EnvVersion::Vulkan1_2 as u32);
        if cfg!(feature = "shader-source") {
            options.set_generate_debug_info();
        } else {
            options.set_optimization_level(OptimizationLevel::Performance);
        }
        match user_code {
            Some(_) => options.add_macro_definition("USER_CODE", None),
            None => options.set_warnings_as_errors(),
        }
        options.set_include_callback(move |name, _, _, _| {
            let own = self.files.iter().find(|file| file.path == name).map(|file| file.text.as_str());
            let content = own.or(user_code.filter(|_| name == "user_code")).ok_or("there is no such file")?.into();
            Ok(ResolvedInclude { resolved_name: name.into(), content })
        });
        variant.defines.iter().for_each(|name| options.add_macro_definition(name, None));
        Ok(options)
    }
}

impl SourceFile {
    /// The words after each `#pragma KIND`.
    fn pragmas(&self, kind: &str) -> impl Iterator<Item = Vec<&str>> {
        self.text.lines().filter_map(move |line| {
            let mut words = line.strip_prefix("#pragma ")?.split_whitespace();
            (words.next() == Some(kind)).then(|| words.collect())
        })
    }
}

/// Sorted, and without the hidden files under which editors keep their locks and backups.
fn names_in(folder: &Path) -> Result<Vec<String>> {
    let names = fs::read_dir(folder)?.map(|entry| Ok(entry?.file_name().to_string_lossy().into_owned()));
    let mut names = names.collect::<Result<Vec<_>>>()?;
    names.retain(|name| !name.starts_with('.'));
    names.sort();
    Ok(names)
}

fn stage_of(file_name: &str) -> Option<ShaderKind> {
    match file_name.rsplit('.').next()? {
        "comp" => Some(ShaderKind::Compute),
        "vert" => Some(ShaderKind::Vertex),
        "mesh" => Some(ShaderKind::Mesh),
        "frag" => Some(ShaderKind::Fragment),
        "rgen" => Some(ShaderKind::RayGeneration),
        "rmiss" => Some(ShaderKind::Miss),
        "rchit" => Some(ShaderKind::ClosestHit),
        "rahit" => Some(ShaderKind::AnyHit),
        _ => None,
    }
}

pub fn hash_of(value: impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    hasher.finish()
}
