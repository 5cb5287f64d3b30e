//! A surface shader as one material uses it.

use super::{ShaderHandle, ShaderValue, SurfaceShader, UserCode, surface_shader::MAX_DISPLACEMENT};
use crate::{Error, Result, assets::MaterialTexture};
use serde::{Deserialize, Serialize};
use std::{collections::BTreeMap, sync::Arc};

/// A [`SurfaceShader`] with values for its parameters. One that is left out has the default that the shader gives it, and a
/// texture that is left out is white.
///
/// ```
/// # use farview::{MaterialShader, SurfaceShader, prelude::*};
/// let source = "uniform float heat; void surface(Point p, inout Surface s) { s.emission.r = heat; }";
/// let glow = MaterialShader::new(SurfaceShader::new("glow.glsl", source)?);
/// let ember = Material::default().with_shader(glow.clone().with("heat", 800.0)?);
/// assert!(glow.with("haet", 800.0).is_err());
/// # Ok::<(), farview::Error>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct MaterialShader {
    /// The shader.
    pub code: ShaderHandle,
    /// Values by name. One that does not fit the shader, as may happen when that is reloaded, has no effect.
    pub parameters: BTreeMap<String, ShaderValue>,
    /// Textures of colours, by name. A material file's are read as sRGB.
    pub textures: BTreeMap<String, MaterialTexture>,
    /// Textures of other data, by name. A material file's are read as linear.
    pub linear_textures: BTreeMap<String, MaterialTexture>,
}

impl MaterialShader {
    /// Every parameter has its default.
    pub fn new(code: impl Into<ShaderHandle>) -> Self {
        Self { code: code.into(), ..Self::default() }
    }

    /// Sets a parameter.
    ///
    /// # Errors
    ///
    /// [`Error::Invalid`] if the shader has no such parameter, or if the value is not finite or of another type.
    pub fn with(mut self, name: &str, value: impl Into<ShaderValue>) -> Result<Self> {
        self.parameters.insert(name.into(), self.user_code()?.check_value(name, value.into())?);
        Ok(self)
    }

    /// Sets a `sampler2D` parameter.
    ///
    /// # Errors
    ///
    /// [`Error::Invalid`] if the shader has no such parameter.
    pub fn with_texture(mut self, name: &str, texture: MaterialTexture) -> Result<Self> {
        self.user_code()?.check_texture(name)?;
        self.textures.remove(name);
        self.linear_textures.remove(name);
        let textures = if texture.texture.get().is_srgb() { &mut self.textures } else { &mut self.linear_textures };
        textures.insert(name.into(), texture);
        Ok(self)
    }

    /// The texture that it gives a parameter.
    pub fn texture(&self, name: &str) -> Option<&MaterialTexture> {
        self.textures.get(name).or(self.linear_textures.get(name))
    }

    /// Why some of its values have no effect.
    pub(crate) fn misfits(&self) -> Vec<Error> {
        let Ok(code) = self.user_code() else { return Vec::new() };
        let values = self.parameters.iter().filter_map(|(name, &value)| code.check_value(name, value).err());
        let textures = self.textures.keys().chain(self.linear_textures.keys());
        values.chain(textures.filter_map(|name| code.check_texture(name).err())).collect()
    }

    /// How far this version of its shader may move a vertex.
    pub(crate) fn max_displacement(&self, shader: &SurfaceShader) -> f32 {
        let bound = shader.parameters().iter().find(|parameter| parameter.name == MAX_DISPLACEMENT);
        match bound.filter(|_| shader.defining("vertex").is_some()).map(|bound| bound.value_in(&self.parameters)) {
            Some(ShaderValue::Float(distance)) => distance.clamp(0.0, 1e18),
            _ => 0.0,
        }
    }

    fn user_code(&self) -> Result<Arc<UserCode>> {
        self.code.get().code.clone().ok_or_else(|| Error::invalid("parameter", "the shader has no code"))
    }
}

impl From<SurfaceShader> for MaterialShader {
    fn from(shader: SurfaceShader) -> Self {
        Self::new(shader)
    }
}

impl From<&ShaderHandle> for MaterialShader {
    fn from(shader: &ShaderHandle) -> Self {
        Self::new(shader)
    }
}
