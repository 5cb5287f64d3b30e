//! The GPU material tables, and counts of the material features in use, so that a frame can skip unneeded passes.

use super::resident_table::ResidentTable;
use crate::{
    Result,
    assets::{AlphaMode, Color, Filter, Material, MaterialTexture, Sampler, Wrap},
    render::gpu,
    snapshot::{MaterialEntry, SharedVec},
    vulkan::{Recorder, SamplerDesc, Samplers},
};
use bytemuck::Zeroable;
use glam::{Vec2, Vec3};

const _: () = assert!(Material::TEXTURE_COUNT == gpu::TEXTURE_COUNT as usize);

/// A blended surface blocks all light from this alpha on, and is then drawn in a shadow map as a cut-out is.
const OPAQUE_ALPHA: f32 = 0.997;

/// A material feature. Its passes run only if some material in the scene uses it.
#[derive(Clone, Copy)]
pub(in crate::render) enum Need {
    /// Without textures or extensions.
    Plain,
    Textured,
    /// With any of the glTF material extensions.
    Extended,
    /// Alpha-tested, in the picture or in shadow maps.
    CutOut,
    /// Alpha-blended or transmissive, and so drawn through per-pixel lists.
    Translucent,
    /// Transmissive, and so samples the picture behind it.
    Backdrop,
    Unlit,
    ShadowCatcher,
}

impl Need {
    pub(super) const ALL: [Self; 8] = [
        Self::Plain,
        Self::Textured,
        Self::Extended,
        Self::CutOut,
        Self::Translucent,
        Self::Backdrop,
        Self::Unlit,
        Self::ShadowCatcher,
    ];
}

pub(super) struct Materials {
    pub table: ResidentTable<gpu::Material>,
    /// Textures and extension parameters. The table ends at the last material that needs them.
    pub details: ResidentTable<gpu::MaterialDetail>,
    /// How many materials have each [`Need`].
    counts: [usize; Need::ALL.len()],
}

impl Materials {
    pub fn new() -> Self {
        let table = ResidentTable::new("the scene's materials");
        let details = ResidentTable::new("the scene's material details");
        Self { table, details, counts: [0; _] }
    }

    pub fn need(&self, need: Need) -> bool {
        self.counts[need as usize] > 0
    }

    /// Returns whether a material was replaced in a way that may change its shadow.
    pub fn update(
        &mut self,
        recorder: &mut Recorder,
        samplers: &mut Samplers,
        before: &SharedVec<MaterialEntry>,
        now: &SharedVec<MaterialEntry>,
    ) -> Result<bool> {
        let mut changes_shadows = false;
        for slot in now.differences(before, MaterialEntry::is_same) {
            let material = now.get(slot).map_or_else(Zeroable::zeroed, encode);
            let is_plain = material.kind == gpu::KIND_PLAIN && material.coverage != gpu::COVERAGE_TRANSLUCENT;
            if let Some(entry) = now.get(slot).filter(|entry| !is_plain || entry.shader.is_some()) {
                self.details
                    .set(slot, gpu::MaterialDetail { argument_row: slot as u32, ..encode_detail(entry, samplers)? });
            }
            let old = self.table.set(slot, material);
            let are_solid = [old, material].iter().all(|it| it.shadow_coverages == 1 << gpu::COVERAGE_SOLID);
            changes_shadows |= old.kind != 0 && material.kind != 0 && !are_solid;
            for ((count, has), had) in self.counts.iter_mut().zip(needs(&material)).zip(needs(&old)) {
                *count = *count + usize::from(has) - usize::from(had);
            }
        }
        self.table.flush(recorder)?;
        self.details.flush(recorder)?;
        Ok(changes_shadows)
    }
}

/// Whether a material has each [`Need`], in the order of the variants.
fn needs(material: &gpu::Material) -> [bool; Need::ALL.len()] {
    [
        material.kind == gpu::KIND_PLAIN,
        material.kind == gpu::KIND_TEXTURED,
        material.kind == gpu::KIND_EXTENDED,
        material.coverage == gpu::COVERAGE_CUT_OUT || material.shadow_coverages & 1 << gpu::COVERAGE_CUT_OUT != 0,
        material.coverage == gpu::COVERAGE_TRANSLUCENT,
        material.flags & gpu::MATERIAL_TRANSMITS != 0,
        material.flags & gpu::MATERIAL_UNLIT != 0,
        material.kind == gpu::KIND_CATCHER,
    ]
}

// These helpers sanitise NaN and out-of-range values, so that shaders do not have to.

fn saturate(value: f32) -> f32 {
    non_negative(value).min(1.0)
}

fn non_negative(value: f32) -> f32 {
    if value > 0.0 { value.min(f32::MAX) } else { 0.0 }
}

fn finite_or(value: f32, fallback: f32) -> f32 {
    if value.is_finite() { value } else { fallback }
}

fn rgb(color: Color) -> Vec3 {
    color.to_light(1.0)
}

fn encode(entry: &MaterialEntry) -> gpu::Material {
    let material = &*entry.version.value;
    if material.shadow_catcher {
        let flags = if material.double_sided { gpu::MATERIAL_DOUBLE_SIDED } else { 0 };
        let white = gpu::Material { albedo: Vec3::ONE, roughness: 1.0, alpha: 1.0, ..Zeroable::zeroed() };
        return gpu::Material { kind: gpu::KIND_CATCHER, coverage: gpu::COVERAGE_SOLID, flags, ..white };
    }
    let code = entry.code_of("surface");
    let sets_extensions = code.is_some_and(|code| code.mentions(&["clearcoat", "sheen"]));
    let textures = (0..).zip(material.textures()).fold(0, |bits, (bit, used)| bits | u32::from(used.is_some()) << bit);
    let Material { specular, clearcoat, sheen, transmission, iridescence, anisotropy, .. } = material;
    let extensions =
        [specular.is_some(), clearcoat.is_some(), sheen.is_some(), transmission.is_some(), iridescence.is_some()];
    let is_extended =
        extensions.contains(&true) || anisotropy.is_some() || material.ior != Material::DEFAULT_IOR || sets_extensions;
    let blends = material.alpha_mode == AlphaMode::Blend;
    let transmits = transmission.as_ref().is_some_and(|extension| extension.strength > 0.0);

    // Fully transparent texels of a blended material are alpha-tested away, so that they take no room in the lists.
    let (cutoff, shadow_cutoff) = match entry.alpha_mode() {
        AlphaMode::Opaque => (0.0, 0.0),
        AlphaMode::Mask(cutoff) => (non_negative(cutoff), non_negative(cutoff)),
        AlphaMode::Blend => (1e-4, OPAQUE_ALPHA),
    };
    let coverage_for = |cutoff| if cutoff > 0.0 { gpu::COVERAGE_CUT_OUT } else { gpu::COVERAGE_SOLID };
    let has_opaque_shadow = !transmits && (!blends || material.albedo.a >= OPAQUE_ALPHA);
    let shadow_coverages = u32::from(has_opaque_shadow) << coverage_for(shadow_cutoff)
        | u32::from(blends || transmits) << gpu::COVERAGE_TRANSLUCENT;
    let flags = [
        (gpu::MATERIAL_DOUBLE_SIDED, material.double_sided),
        (gpu::MATERIAL_UNLIT, material.unlit),
        (gpu::MATERIAL_BLENDS, blends),
        (gpu::MATERIAL_HAS_SHADER, code.is_some()),
        (gpu::MATERIAL_TRANSMITS, transmits),
        (gpu::MATERIAL_GLOSSINESS, specular.as_ref().is_some_and(|extension| extension.color_alpha_is_glossiness)),
    ];
    gpu::Material {
        albedo: rgb(material.albedo).map(saturate),
        metallic: saturate(material.metallic),
        emission: material.emissive.to_light(material.emissive_intensity),
        roughness: saturate(material.roughness),
        kind: match (is_extended, textures) {
            (true, _) => gpu::KIND_EXTENDED,
            (false, 0) if code.is_none() => gpu::KIND_PLAIN,
            (false, _) => gpu::KIND_TEXTURED,
        },
        flags: flags.into_iter().filter_map(|(flag, is_set)| is_set.then_some(flag)).sum(),
        coverage: if blends || transmits { gpu::COVERAGE_TRANSLUCENT } else { coverage_for(cutoff) },
        shadow_coverages,
        alpha: saturate(material.albedo.a),
        cutoff,
        shadow_cutoff,
        textures,
    }
}

fn encode_detail(entry: &MaterialEntry, samplers: &mut Samplers) -> Result<gpu::MaterialDetail> {
    let material = &*entry.version.value;
    let mut detail = gpu::MaterialDetail {
        normal_scale: finite_or(material.normal_scale, 1.0),
        occlusion_strength: saturate(material.occlusion_strength),
        ior: if material.ior == 0.0 { 0.0 } else { non_negative(material.ior).clamp(1.0, 1e6) },
        specular: material.specular.as_ref().map_or(1.0, |extension| saturate(extension.strength)),
        specular_color: material.specular.as_ref().map_or(Vec3::ONE, |extension| rgb(extension.color)),
        ..Zeroable::zeroed()
    };
    if let Some(coat) = &material.clearcoat {
        detail.coat = saturate(coat.strength);
        detail.coat_roughness = saturate(coat.roughness);
        detail.coat_normal_scale = finite_or(coat.normal_scale, 1.0);
    }
    if let Some(sheen) = &material.sheen {
        detail.sheen_color = rgb(sheen.color).map(saturate);
        detail.sheen_roughness = saturate(sheen.roughness);
    }
    if let Some(glass) = &material.transmission {
        detail.transmission = saturate(glass.strength);
        detail.thickness = non_negative(glass.thickness);
        let distance = glass.attenuation_distance.filter(|&distance| distance > 0.0).unwrap_or(f32::INFINITY);
        detail.absorption = rgb(glass.attenuation_color).map(|kept| non_negative(-kept.max(1e-9).ln() / distance));
        detail.dispersion = non_negative(glass.dispersion);
    }
    if let Some(film) = &material.iridescence {
        detail.film = saturate(film.strength);
        detail.film_ior = non_negative(film.ior).max(1.0);
        detail.film_thickness = Vec2::from(film.thickness_range).map(non_negative);
    }
    if let Some(anisotropy) = &material.anisotropy {
        detail.anisotropy = saturate(anisotropy.strength);
        detail.anisotropy_direction = Vec2::from_angle(finite_or(anisotropy.rotation, 0.0));
    }
    for ((encoded, slot), used) in detail.textures.iter_mut().zip(entry.textures).zip(material.textures()) {
        let (Some(slot), Some(used)) = (slot, used) else { continue };
        let single_level = single_level_desc(used.sampler).map(|desc| samplers.index(desc)).transpose()?;
        *encoded = pack_texture(encode_texture(slot, used, samplers)?, single_level.unwrap_or(gpu::NONE));
    }
    Ok(detail)
}

pub(super) fn encode_texture(slot: u32, used: &MaterialTexture, samplers: &mut Samplers) -> Result<gpu::TextureUse> {
    let transform = if used.transform.is_finite() { used.transform } else { glam::Affine2::IDENTITY };
    let u_axis = transform.matrix2.x_axis;
    let v_axis = transform.matrix2.y_axis;
    let offset = transform.translation;
    let filtering = samplers.index(sampler_desc(used.sampler))?;
    Ok(gpu::TextureUse { slot, filtering, uv_set: used.uv_set, u_axis, v_axis, offset })
}

fn pack_texture(used: gpu::TextureUse, single_level_filtering: u32) -> gpu::PackedTextureUse {
    let gpu::TextureUse { slot, filtering, uv_set, u_axis, v_axis, offset } = used;
    let has_transform = [u_axis, v_axis, offset] != [Vec2::X, Vec2::Y, Vec2::ZERO];
    let bits = (u32::from(has_transform) * gpu::USE_HAS_TRANSFORM)
        | (u32::from(uv_set != 0) * gpu::USE_SECOND_UV_SET)
        | filtering << gpu::USE_FILTERING_SHIFT
        | slot << gpu::USE_SLOT_SHIFT;
    gpu::PackedTextureUse { bits, single_level_filtering, axes: [u_axis.x, u_axis.y, v_axis.x, v_axis.y], offset }
}

/// `None` unless the sampler blends levels, and filters alike on both sides of the finest.
fn single_level_desc(sampler: Sampler) -> Option<SamplerDesc> {
    let can_dither = sampler.mipmap_filter == Some(Filter::Linear) && sampler.mag_filter == sampler.min_filter;
    can_dither.then(|| SamplerDesc { linear_mipmaps: Some(false), ..sampler_desc(sampler) })
}

fn sampler_desc(sampler: Sampler) -> SamplerDesc {
    let wraps = [sampler.wrap_u, sampler.wrap_v];
    SamplerDesc {
        repeats: wraps.map(|wrap| wrap != Wrap::Clamp),
        mirrors: wraps.map(|wrap| wrap == Wrap::Mirror),
        linear_mag: sampler.mag_filter == Filter::Linear,
        linear_min: sampler.min_filter == Filter::Linear,
        is_anisotropic: true,
        linear_mipmaps: sampler.mipmap_filter.map(|filter| filter == Filter::Linear),
    }
}
