//! Which extensions are read, which can be done without, and which stop a file from loading.

use super::{Outcome, quoted, schema::Header, warnings::Warnings};

const READ: &[&str] =
    &["EXT_mesh_gpu_instancing", "KHR_lights_punctual", "KHR_materials_emissive_strength", "KHR_mesh_quantization"];

/// These change only how surfaces look, so a file that requires one is still worth showing, with a warning.
const APPEARANCE_ONLY: &[&str] = &[
    "EXT_texture_webp",
    "KHR_materials_anisotropy",
    "KHR_materials_clearcoat",
    "KHR_materials_dispersion",
    "KHR_materials_ior",
    "KHR_materials_iridescence",
    "KHR_materials_pbrSpecularGlossiness",
    "KHR_materials_sheen",
    "KHR_materials_specular",
    "KHR_materials_transmission",
    "KHR_materials_unlit",
    "KHR_materials_variants",
    "KHR_materials_volume",
    "KHR_texture_basisu",
    "KHR_texture_transform",
];

pub fn check(header: &Header, warnings: &mut Warnings) -> Outcome<()> {
    let is_in = |list: &[&str], name: &str| list.contains(&name);
    if let Some(name) = header.extensions_required.iter().find(|n| !is_in(READ, n) && !is_in(APPEARANCE_ONLY, n)) {
        return Err(format!("it requires the extension {}, which is not supported", quoted(name)));
    }
    for name in header.extensions_used.iter().chain(&header.extensions_required).filter(|name| !is_in(READ, name)) {
        warnings.add(&format!("the extension {} is not supported, and is ignored", quoted(name)));
    }
    Ok(())
}
