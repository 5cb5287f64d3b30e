//! The Wavefront OBJ importer. Each object or group becomes a frame, with a mesh for each of its materials.

mod mtl;
mod statements;

use super::{
    Transform, UpAxis,
    codec::quoted,
    import::{Input, ModelBuilder, Outcome},
};
use statements::Contents;
use std::collections::{BTreeMap, HashMap};

pub fn read(input: &mut Input, builder: &mut ModelBuilder) -> Outcome<()> {
    let Contents { geometry, parts, libraries } = statements::read(input, &mut builder.warnings)?;
    let mut surfaces = mtl::read_libraries(&libraries, builder)?;
    let has_materials = !surfaces.is_empty();
    let mut materials = HashMap::new();
    let mut objects = Vec::new();
    let mut object_indices = BTreeMap::new();
    for piece in builder.cut(geometry)? {
        let part = &parts[piece.part as usize];
        let material = materials.entry(&part.material).or_insert_with(|| {
            let surface = surfaces.remove(&*part.material);
            if surface.is_none() && has_materials && !part.material.is_empty() {
                builder.warnings.add(&format!("no library has the material {}", quoted(&part.material)));
            }
            surface.map(|surface| builder.add_material(surface))
        });
        let index = *object_indices.entry((&part.object, &part.group)).or_insert(objects.len());
        if index == objects.len() {
            objects.push((part, Vec::new()));
        }
        objects[index].1.push((piece, material.clone()));
    }

    let root = builder.add_root(UpAxis::Y, 1.0)?;
    let stem = builder.path.file_stem().unwrap_or_default().to_string_lossy();
    let mut object_frames = HashMap::new();
    for (part, pieces) in objects {
        let is_ungrouped = part.group.is_empty();
        if !object_frames.contains_key(&part.object) && (is_ungrouped || !part.object.is_empty()) {
            let name = if part.object.is_empty() { &*stem } else { &*part.object };
            object_frames.insert(&part.object, builder.add_frame(root, name, Transform::IDENTITY)?);
        }
        let frame = match object_frames.get(&part.object) {
            Some(&object) if is_ungrouped => object,
            Some(&object) if !part.object.is_empty() => {
                builder.add_frame(Some(object), &part.group, Transform::IDENTITY)?
            }
            _ => builder.add_frame(root, &part.group, Transform::IDENTITY)?,
        };
        builder.draw(frame, &pieces)?;
    }
    Ok(())
}
