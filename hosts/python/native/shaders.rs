//! Surface shaders, and the values of their parameters.

use crate::errors::Result;
use anyhow::anyhow;
use farview::{ColorSpace, MaterialShader, MaterialTexture, ShaderHandle, ShaderValue, SurfaceShader, Texture};
use pyo3::prelude::*;
use std::path::PathBuf;

/// A texture's width, its height and its RGBA bytes.
pub type Texels = (u32, u32, Vec<u8>);

#[pyclass(frozen, module = "farview._native")]
pub struct Shader(pub MaterialShader);

#[derive(FromPyObject, IntoPyObject)]
enum Value {
    Bool(bool),
    Int(i32),
    Float(f32),
    Vector(Vec<f32>),
}

#[pymethods]
impl Shader {
    #[new]
    fn new(name: &str, source: &str) -> Result<Self> {
        Ok(Self(SurfaceShader::new(name, source)?.into()))
    }

    #[staticmethod]
    fn load(path: PathBuf) -> Result<Self> {
        Ok(Self(MaterialShader::new(ShaderHandle::load(path)?)))
    }

    fn defaults(&self) -> Vec<(String, Value)> {
        let to_python = |value| match value {
            ShaderValue::Bool(value) => Some(Value::Bool(value)),
            ShaderValue::Int(value) => Some(Value::Int(value)),
            ShaderValue::Float(value) => Some(Value::Float(value)),
            ShaderValue::Vec2(values) => Some(Value::Vector(values.into())),
            ShaderValue::Vec3(values) => Some(Value::Vector(values.into())),
            ShaderValue::Vec4(values) => Some(Value::Vector(values.into())),
            _ => None,
        };
        let code = self.0.code.get();
        code.parameters().iter().filter_map(|it| Some((it.name.clone(), to_python(it.default)?))).collect()
    }

    fn with_value(&self, name: &str, value: Value) -> Result<Self> {
        let value: ShaderValue = match value {
            Value::Bool(value) => value.into(),
            Value::Int(value) => value.into(),
            Value::Float(value) => value.into(),
            Value::Vector(values) => match values[..] {
                [x, y] => [x, y].into(),
                [x, y, z] => [x, y, z].into(),
                [x, y, z, w] => [x, y, z, w].into(),
                _ => Err(anyhow!("the parameter {name:?} must be a number, or two to four numbers"))?,
            },
        };
        Ok(Self(self.0.clone().with(name, value)?))
    }

    fn with_texture(&self, name: &str, texels: Texels, is_srgb: bool) -> Result<Self> {
        let (width, height, bytes) = texels;
        let color_space = if is_srgb { ColorSpace::Srgb } else { ColorSpace::Linear };
        let texture = MaterialTexture::new(Texture::from_rgba8(width, height, bytes, color_space)?);
        Ok(Self(self.0.clone().with_texture(name, texture)?))
    }
}
