//! Encodes the values and textures that a user's code is run with.

use super::{gpu_texture::TargetTextures, materials::encode_texture, shared_assets::SharedAssets};
use crate::{
    Result,
    assets::{Arguments, MaterialTexture, ShaderValue, UserCode},
    render::gpu,
    vulkan::{Recorder, Samplers},
};
use bytemuck::Zeroable;
use std::collections::BTreeMap;

/// `textures` has one entry for each that the code declares: its slot, and how it is sampled.
pub(super) fn encode_arguments<'a>(
    code: &UserCode,
    values: &BTreeMap<String, ShaderValue>,
    textures: impl IntoIterator<Item = Option<(u32, &'a MaterialTexture)>>,
    samplers: &mut Samplers,
) -> Result<gpu::ShaderArguments> {
    let absent = gpu::TextureUse { uv_set: gpu::NONE, ..Zeroable::zeroed() };
    let mut encoded =
        gpu::ShaderArguments { numbers: [gpu::NONE; 3], words: code.words(values), textures: [absent; _] };
    for (place, texture) in encoded.textures.iter_mut().zip(textures) {
        if let Some((slot, used)) = texture {
            *place = gpu::TextureUse { uv_set: 0, ..encode_texture(slot, used, samplers)? };
        }
    }
    Ok(encoded)
}

impl SharedAssets {
    /// For a pass or a simulation, whose textures are in no scene's table. They are uploaded at once, and their slots are their
    /// bindless indices.
    pub fn upload_arguments(
        &mut self,
        recorder: &mut Recorder,
        code: &UserCode,
        arguments: &Arguments,
        target_textures: &TargetTextures,
    ) -> Result<gpu::ShaderArguments> {
        let mut upload = |used: &'_ MaterialTexture| -> Result<u32> {
            Ok(self.textures.get_or_upload(recorder, &used.texture.version())?.index(target_textures))
        };
        let given = code.textures().iter().map(|name| arguments.textures.get(name));
        let textures = given.map(|used| used.map(|used| Ok((upload(used)?, used))).transpose());
        encode_arguments(code, &arguments.values, textures.collect::<Result<Vec<_>>>()?, &mut self.samplers)
    }
}
