//! Reads `KHR_materials_variants`.

use super::{
    list::Uint,
    schema::{Document, Primitive},
};

pub fn names(document: &Document) -> Vec<String> {
    document.extensions.variants.variants.all().iter().map(|variant| variant.name.clone()).collect()
}

/// A primitive that the variant does not mention keeps its own material.
pub fn material(primitive: &Primitive, variant: Option<usize>) -> Option<Uint> {
    let mappings = &primitive.extensions.variants.mappings;
    let mapping = variant.and_then(|variant| mappings.iter().find(|mapping| mapping.variants.contains(&Uint(variant))));
    mapping.map(|mapping| mapping.material).or(primitive.material)
}
