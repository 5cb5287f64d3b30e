//! Chooses which of a primitive's UV sets become the two that a mesh has.

use super::Warnings;
use crate::assets::Material;
use std::collections::BTreeSet;

/// For the first and the second UV set of a mesh, the `n` of the `TEXCOORD_n` that it is read from.
pub type UvSets = [u32; 2];

/// Renumbers the material's textures from the file's sets to the mesh's. Sets 0 and 1 keep their numbers, and a later
/// one takes a place that the material does not use.
pub fn assign(material: &mut Material, warnings: &mut Warnings) -> UvSets {
    let used = BTreeSet::from_iter(material.textures().into_iter().flatten().map(|texture| texture.uv_set));
    let mut later = used.range(2..).copied();
    let sets = [0, 1].map(|own| if used.contains(&own) { own } else { later.next().unwrap_or(own) });
    for slot in material.texture_slots_mut() {
        let Some(texture) = slot else { continue };
        if let Some(place) = sets.iter().position(|&set| set == texture.uv_set) {
            texture.uv_set = place as u32;
        } else {
            warnings.add("a material can use two UV sets, so its textures that use a third are left out");
            *slot = None;
        }
    }
    sets
}
