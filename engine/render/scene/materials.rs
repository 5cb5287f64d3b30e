use crate::{
    Result,
    assets::{Filter, Material, Sampler, Wrap},
    render::gpu,
    snapshot::MaterialEntry,
    vulkan::{SamplerDesc, Samplers},
};
use glam::Vec3;

const _: () = assert!(Material::TEXTURE_COUNT == gpu::TEXTURE_COUNT as usize);

/// Values out of range, and NaN, are brought into range here, so that shaders need not.
pub(super) fn encode(entry: &MaterialEntry, samplers: &mut Samplers) -> Result<gpu::Material> {
    let material = &*entry.version.value;
    let mut textures = [gpu::NONE; Material::TEXTURE_COUNT];
    for ((reference, slot), used) in textures.iter_mut().zip(entry.textures).zip(material.textures()) {
        if let (Some(slot), Some(used)) = (slot, used) {
            *reference = slot | samplers.index(describe(used.sampler))? << gpu::SAMPLER_SHIFT;
        }
    }
    let unit = |value: f32| if value.is_nan() { 0.0 } else { value.clamp(0.0, 1.0) };
    Ok(gpu::Material {
        albedo: material.albedo.to_vec3().map(unit),
        metallic: unit(material.metallic),
        emission: (material.emissive.to_vec3() * material.emissive_intensity).max(Vec3::ZERO).min(Vec3::MAX),
        roughness: unit(material.roughness),
        normal_scale: if material.normal_scale.is_finite() { material.normal_scale } else { 1.0 },
        occlusion_strength: unit(material.occlusion_strength),
        kind: if entry.textures.iter().any(Option::is_some) { gpu::KIND_TEXTURED } else { gpu::KIND_PLAIN },
        double_sided: material.double_sided.into(),
        textures,
        padding: [0; 3],
    })
}

fn describe(sampler: Sampler) -> SamplerDesc {
    let wraps = [sampler.wrap_u, sampler.wrap_v];
    SamplerDesc {
        repeats: wraps.map(|wrap| wrap != Wrap::Clamp),
        mirrors: wraps.map(|wrap| wrap == Wrap::Mirror),
        linear_mag: sampler.mag_filter == Filter::Linear,
        linear_min: sampler.min_filter == Filter::Linear,
        linear_mipmaps: sampler.mipmap_filter.map(|filter| filter == Filter::Linear),
    }
}
