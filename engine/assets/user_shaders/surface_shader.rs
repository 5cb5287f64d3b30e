//! A user's function that changes a material's inputs, and one that moves its vertices.

use super::{EntryPoint, Interface, ShaderParameter, ShaderValue, UserCode};
use crate::{
    Error, Result,
    assets::{Handle, read_file},
};
use std::{path::Path, sync::Arc};

/// The parameter that bounds how far vertices move.
pub(super) const MAX_DISPLACEMENT: &str = "max_displacement";

static INTERFACE: Interface = Interface {
    glsl: include_str!("../../../shaders/user/surface_interface.glsl"),
    names: &[("Point", "UserPoint"), ("Surface", "UserSurface"), ("Vertex", "UserVertex")],
    entry_points: &[
        EntryPoint { name: "surface", parameters: &["Point p", "inout Surface s"] },
        EntryPoint { name: "vertex", parameters: &["inout Vertex v"] },
    ],
};

/// A handle to a [`SurfaceShader`].
pub type ShaderHandle = Handle<SurfaceShader>;

/// GLSL that changes a material's inputs at each point, moves its vertices, or both. The manual's page on shaders says what
/// it can read and write. The default changes nothing.
///
/// ```
/// # use farview::{SurfaceShader, prelude::*};
/// let source = "uniform float stripes = 8.0;
///     void surface(Point p, inout Surface s) { s.albedo *= step(0.5, fract(p.uv.x * stripes)); }";
/// let shader = SurfaceShader::new("stripes.glsl", source)?;
/// assert_eq!(shader.parameters()[0].name, "stripes");
/// let material = Material::diffuse(Color::RED).with_shader(shader);
///
/// let mistake = SurfaceShader::new("stripes.glsl", &source.replace("p.uv", "p.st")).unwrap_err();
/// assert!(mistake.to_string().starts_with("stripes.glsl:2: "));
/// # Ok::<(), farview::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct SurfaceShader {
    pub(crate) code: Option<Arc<UserCode>>,
    source: Arc<str>,
}

impl SurfaceShader {
    /// Checks the code. `file` is what messages call it.
    ///
    /// # Errors
    ///
    /// [`Error::Shader`] with the line of the first mistake, or if farview was built without the feature `user-shaders`.
    pub fn new(file: &str, source: &str) -> Result<Self> {
        let code = UserCode::new(file, source, &INTERFACE, Ok)?;
        let is_bound =
            |it: &ShaderParameter| it.name == MAX_DISPLACEMENT && matches!(it.default, ShaderValue::Float(_));
        if code.defines("vertex") && !code.parameters().iter().any(is_bound) {
            let reason =
                format!("culling needs to know how far vertices move: declare `uniform float {MAX_DISPLACEMENT} = …;`");
            return Err(Error::Shader { file: file.into(), line: code.line_of("vertex"), reason });
        }
        Ok(Self { code: Some(Arc::new(code)), source: source.into() })
    }

    /// Its parameters other than textures, in the order of their declarations.
    pub fn parameters(&self) -> &[ShaderParameter] {
        self.code.as_ref().map_or(&[], |code| code.parameters())
    }

    /// The names of its `sampler2D` parameters.
    pub fn textures(&self) -> &[String] {
        self.code.as_ref().map_or(&[], |code| code.textures())
    }

    /// Its code, if that defines this function.
    pub(crate) fn defining(&self, function: &str) -> Option<&Arc<UserCode>> {
        self.code.as_ref().filter(|code| code.defines(function))
    }
}

impl ShaderHandle {
    /// Reads and checks a file. Saved scenes and materials name the shader by its path.
    ///
    /// # Errors
    ///
    /// [`Error::Read`], or as for [`SurfaceShader::new`].
    pub fn load(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        Ok(Self::of_file(path, SurfaceShader::new(&path.display().to_string(), &read_text(path)?)?))
    }

    /// Reads its file again, and returns whether that has changed. Every material that uses it changes too.
    ///
    /// # Errors
    ///
    /// As for [`load`](Self::load). The last good version then stays in use.
    pub fn reload(&self) -> Result<bool> {
        let Some(path) = self.path() else { return Ok(false) };
        let source = read_text(path)?;
        let has_changed = *source != *self.get().source;
        if has_changed {
            self.replace(SurfaceShader::new(self.name().unwrap_or_default(), &source)?);
            self.mark_loaded();
        }
        Ok(has_changed)
    }
}

fn read_text(path: &Path) -> Result<String> {
    Ok(encoding_rs::UTF_8.decode(&read_file(path)?).0.into_owned())
}
