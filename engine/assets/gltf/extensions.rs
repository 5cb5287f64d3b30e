//! Which extensions are read. Any other is a warning, or stops the load if the file requires it.

use super::{Outcome, Warnings, quoted, schema::Header};

const READ: &[&str] = &[
    "EXT_mesh_gpu_instancing",
    "EXT_meshopt_compression",
    "EXT_texture_webp",
    "KHR_draco_mesh_compression",
    "KHR_lights_punctual",
    "KHR_materials_anisotropy",
    "KHR_materials_clearcoat",
    "KHR_materials_dispersion",
    "KHR_materials_emissive_strength",
    "KHR_materials_ior",
    "KHR_materials_iridescence",
    "KHR_materials_pbrSpecularGlossiness",
    "KHR_materials_sheen",
    "KHR_materials_specular",
    "KHR_materials_transmission",
    "KHR_materials_unlit",
    "KHR_materials_variants",
    "KHR_materials_volume",
    "KHR_mesh_quantization",
    "KHR_meshopt_compression",
    "KHR_node_visibility",
    "KHR_texture_basisu",
    "KHR_texture_transform",
];

pub fn check(header: &Header, warnings: &mut Warnings) -> Outcome<()> {
    let is_unknown = |name: &&String| !READ.contains(&name.as_str());
    if let Some(name) = header.extensions_required.iter().find(is_unknown) {
        return Err(format!("it requires the extension {}, which is not supported", quoted(name)));
    }
    for name in header.extensions_used.iter().filter(is_unknown) {
        warnings.add(&format!("the extension {} is not supported, and is ignored", quoted(name)));
    }
    Ok(())
}
