//! Compiles this folder's GLSL: for the build script, and for the renderer when it reloads shaders.

use shaderc::{CompileOptions, Compiler, EnvVersion, OptimizationLevel, ResolvedInclude, ShaderKind, TargetEnv};
use std::{
    error::Error,
    fs,
    hash::{DefaultHasher, Hash, Hasher},
    path::{Path, PathBuf},
};

pub type Result<T> = std::result::Result<T, Box<dyn Error>>;

pub struct ShaderFolder {
    compiler: Compiler,
    folder: PathBuf,
    files: Vec<String>,
}

/// A shader as it is, or with the names defined that one of its lines `#pragma variant NAME...` lists.
pub struct Variant {
    /// Such as `SHADE_COMP` or `SHADE_COMP_TEXTURED`.
    pub name: String,
    file: String,
    source: String,
    kind: ShaderKind,
    defines: Vec<String>,
}

impl ShaderFolder {
    pub fn open(folder: &Path) -> Result<Self> {
        let names = fs::read_dir(folder)?.map(|entry| Ok(entry?.file_name().to_string_lossy().into_owned()));
        let mut files = names.collect::<Result<Vec<_>>>()?;
        // Editors keep locks and backups under such names.
        files.retain(|file| !file.starts_with('.'));
        files.sort();
        Ok(Self { compiler: Compiler::new()?, folder: folder.into(), files })
    }

    /// What the host and the shaders both know.
    pub fn shared_declarations(&self) -> Result<String> {
        let shared = self.files.iter().filter(|file| file.starts_with("shared") && file.ends_with(".glsl"));
        shared.map(|file| Ok(fs::read_to_string(self.folder.join(file))?)).collect()
    }

    pub fn variants(&self) -> Result<Vec<Variant>> {
        let mut variants = Vec::new();
        for file in &self.files {
            let kind = match file.rsplit('.').next() {
                Some("comp") => ShaderKind::Compute,
                Some("vert") => ShaderKind::Vertex,
                Some("frag") => ShaderKind::Fragment,
                Some("rgen") => ShaderKind::RayGeneration,
                Some("rmiss") => ShaderKind::Miss,
                Some("rchit") => ShaderKind::ClosestHit,
                Some("rahit") => ShaderKind::AnyHit,
                _ => continue,
            };
            let source = fs::read_to_string(self.folder.join(file))?;
            for line in [""].into_iter().chain(source.lines().filter_map(|line| line.strip_prefix("#pragma variant ")))
            {
                let defines: Vec<String> = line.split_whitespace().map(String::from).collect();
                let name = [&[file.replace('.', "_").to_uppercase()], &defines[..]].concat().join("_");
                variants.push(Variant { name, file: file.clone(), source: source.clone(), kind, defines });
            }
        }
        Ok(variants)
    }

    /// Changes whenever the SPIR-V may, and is far quicker to find.
    pub fn fingerprint(&self, variant: &Variant) -> Result<u64> {
        let text = self.compiler.preprocess(&variant.source, &variant.file, "main", Some(&self.options(variant)?))?;
        Ok(hash_of((text.as_text(), include_str!("compiler.rs"), cfg!(feature = "shader-source"))))
    }

    pub fn compile(&self, variant: &Variant) -> Result<Vec<u8>> {
        let (Variant { source, kind, file, .. }, options) = (variant, self.options(variant)?);
        Ok(self.compiler.compile_into_spirv(source, *kind, file, "main", Some(&options))?.as_binary_u8().to_vec())
    }

    fn options(&self, variant: &Variant) -> Result<CompileOptions<'_>> {
        let mut options = CompileOptions::new()?;
        options.set_target_env(TargetEnv::Vulkan, EnvVersion::Vulkan1_2 as u32);
        if cfg!(feature = "shader-source") {
            options.set_generate_debug_info();
        } else {
            options.set_optimization_level(OptimizationLevel::Performance);
        }
        options.set_warnings_as_errors();
        options.set_include_callback(|name, _, _, _| {
            let content = fs::read_to_string(self.folder.join(name)).map_err(|error| error.to_string())?;
            Ok(ResolvedInclude { resolved_name: name.into(), content })
        });
        variant.defines.iter().for_each(|name| options.add_macro_definition(name, None));
        Ok(options)
    }
}

pub fn hash_of(value: impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    hasher.finish()
}
