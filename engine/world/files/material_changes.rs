//! The fields in which a part's material differs from the one that its model gives it.

use crate::assets::{
    AlphaMode, Anisotropy, Clearcoat, Color, Iridescence, Material, MaterialShader, MaterialTexture, Sheen, Specular,
    Texture, TextureHandle, TextureRole, Transmission,
};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

macro_rules! material_changes {
    ($($field:ident: $kind:ty,)*) => {
        /// A texture whose name is empty stands for the model's own texture in that slot.
        #[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
        #[serde(default, deny_unknown_fields)]
        pub struct MaterialChanges {
            $(#[serde(skip_serializing_if = "Option::is_none", serialize_with = "bare", deserialize_with = "given")]
            $field: Option<$kind>,)*
        }

        impl MaterialChanges {
            /// The fields of `material` that differ from `base`, and those of `written` that are still right.
            pub fn between(base: &Material, material: &Material, written: &Self) -> Self {
                // Naming every field makes the compiler point here when `Material` gets a new one.
                let Material { $($field,)* } = material;
                Self {
                    $($field: (*$field != base.$field || written.$field.as_ref() == Some($field))
                        .then(|| Clone::clone($field)),)*
                }
            }

            pub fn applied_to(&self, base: &Material) -> Material {
                Material { $($field: Clone::clone(self.$field.as_ref().unwrap_or(&base.$field)),)* }
            }

            /// The same fields, with the values that `material` has.
            fn with_values_of(&self, material: Material) -> Self {
                Self { $($field: self.$field.is_some().then_some(material.$field),)* }
            }
        }
    };
}

material_changes! {
    albedo: Color,
    albedo_texture: Option<MaterialTexture>,
    alpha_mode: AlphaMode,
    metallic: f32,
    roughness: f32,
    metallic_roughness_texture: Option<MaterialTexture>,
    normal_texture: Option<MaterialTexture>,
    normal_scale: f32,
    occlusion_texture: Option<MaterialTexture>,
    occlusion_strength: f32,
    emissive: Color,
    emissive_intensity: f32,
    emissive_texture: Option<MaterialTexture>,
    double_sided: bool,
    unlit: bool,
    ior: f32,
    specular: Option<Specular>,
    clearcoat: Option<Clearcoat>,
    sheen: Option<Sheen>,
    transmission: Option<Transmission>,
    iridescence: Option<Iridescence>,
    anisotropy: Option<Anisotropy>,
    shader: Option<MaterialShader>,
    shadow_catcher: bool,
}

impl MaterialChanges {
    /// Replaces each texture by what `convert` returns for its field and itself.
    pub fn map_textures<E>(
        &self,
        mut convert: impl FnMut(&'static str, TextureRole, &TextureHandle) -> Result<TextureHandle, E>,
    ) -> Result<Self, E> {
        let mut material = self.applied_to(&Material::default());
        for (field, role, texture) in material.textures_mut() {
            *texture = convert(field, role, texture)?;
        }
        Ok(self.with_values_of(material))
    }

    /// The shader that it gives the material, if any.
    pub fn shader_mut(&mut self) -> Option<&mut MaterialShader> {
        self.shader.as_mut()?.as_mut()
    }

    /// Puts the textures of `base` in the slots that name none. A slot that `base` has no texture for becomes empty.
    pub fn with_textures_of(&self, base: &Material) -> Self {
        let mut material = self.applied_to(&Material::default());
        for (field, _, texture) in material.textures_mut() {
            if let Some(own) = texture_in(base, field).filter(|_| is_the_models(texture)) {
                *texture = own.clone();
            }
        }
        for slot in material.texture_slots_mut() {
            slot.take_if(|slot| is_the_models(&slot.texture));
        }
        self.with_values_of(material)
    }
}

/// The texture in one field of a material.
pub fn texture_in<'a>(material: &'a Material, field: &str) -> Option<&'a TextureHandle> {
    let slot = Material::texture_fields().iter().position(|&other| other == field)?;
    Some(&material.textures()[slot]?.texture)
}

/// What stands in a record for the model's own texture.
pub fn the_models_texture() -> TextureHandle {
    TextureHandle::named("", Texture::default())
}

pub fn is_the_models(texture: &TextureHandle) -> bool {
    texture.name() == Some("")
}

/// Reads changes, and gives a texture whose path is left out the empty name.
pub fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Box<MaterialChanges>, D::Error> {
    let named = MaterialChanges::deserialize(deserializer)?.map_textures(|_, _, texture| {
        Ok(if texture.name().is_some() { texture.clone() } else { the_models_texture() })
    });
    named.map(Box::new)
}

/// A field that is written is a change, so `None` there removes a texture or an extension.
fn given<'de, D: Deserializer<'de>, T: Deserialize<'de>>(deserializer: D) -> Result<Option<T>, D::Error> {
    T::deserialize(deserializer).map(Some)
}

fn bare<S: Serializer, T: Serialize>(value: &Option<T>, serializer: S) -> Result<S::Ok, S::Error> {
    match value {
        Some(value) => value.serialize(serializer),
        None => serializer.serialize_none(),
    }
}
