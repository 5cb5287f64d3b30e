//! How handles are serialised: materials by value, and all other assets by name.

use super::{Environment, Handle, Material, MaterialHandle, Mesh, SurfaceShader, Texture};
use serde::{Deserialize, Deserializer, Serialize, Serializer, ser::Error as _};

macro_rules! serialise_by_name {
    ($asset:ty, $noun:literal) => {
        impl Serialize for Handle<$asset> {
            fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                let unnamed = || S::Error::custom(concat!("a ", $noun, " without a name cannot be serialised"));
                serializer.serialize_str(self.name().ok_or_else(unnamed)?)
            }
        }

        impl<'de> Deserialize<'de> for Handle<$asset> {
            fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
                Ok(Self::named(String::deserialize(deserializer)?, <$asset>::default()))
            }
        }
    };
}
serialise_by_name!(Mesh, "mesh");
serialise_by_name!(Texture, "texture");
serialise_by_name!(Environment, "panorama");
serialise_by_name!(SurfaceShader, "shader");

impl Serialize for MaterialHandle {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.get().as_ref().serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for MaterialHandle {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Material::deserialize(deserializer).map(Self::new)
    }
}
