//! The place in a material that a chosen texture is to go to.

use anyhow::{Context, Result};
use farview::{ColorSpace, Material, MaterialTexture, TextureHandle};

/// Finds a slot, unless it belongs to an extension that the material lacks.
type Field = fn(&mut Material) -> Option<&mut Option<MaterialTexture>>;

#[derive(Clone)]
pub struct TextureSlot {
    place: Place,
    pub color_space: ColorSpace,
}

#[derive(Clone)]
enum Place {
    Field(Field),
    Sampler(String),
}

impl TextureSlot {
    pub fn of_field(field: Field, color_space: ColorSpace) -> Self {
        Self { place: Place::Field(field), color_space }
    }

    pub fn of_shader(sampler: &str, color_space: ColorSpace) -> Self {
        Self { place: Place::Sampler(sampler.into()), color_space }
    }

    /// The slot keeps its sampler and its UV transform.
    pub fn fill(&self, material: &mut Material, texture: TextureHandle) -> Result<()> {
        match &self.place {
            Place::Field(field) => {
                let used = field(material).context("the material has lost the extension for that texture")?;
                used.get_or_insert_default().texture = texture;
            }
            Place::Sampler(name) => {
                let shader = material.shader.take().context("the material has lost its shader")?;
                let mut used = shader.texture(name).cloned().unwrap_or_default();
                used.texture = texture;
                material.shader = Some(shader.with_texture(name, used)?);
            }
        }
        Ok(())
    }
}
