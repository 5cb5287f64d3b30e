//! The PLY importer. A file without faces or edges is a cloud of points.

mod elements;
mod header;
mod values;

use super::{
    Transform, UpAxis,
    import::{Input, ModelBuilder, Outcome, Surface},
};
use header::Header;

pub fn read(input: &mut Input, builder: &mut ModelBuilder) -> Outcome<()> {
    let header = Header::read(input)?;
    let geometry = elements::read(&header, input, &mut builder.warnings).map_err(|reason| input.locate(reason))?;
    let textures = if geometry.uvs.is_empty() { &[] } else { header.textures.as_slice() };
    let mut materials = vec![None; textures.len()];
    let mut pieces = Vec::new();
    for piece in builder.cut(geometry)? {
        let material = materials.get_mut(piece.part as usize).map(|material| {
            let name = &textures[piece.part as usize];
            let add = || {
                let albedo = Some(builder.find_map(name));
                builder.add_material(Surface { albedo, ..Surface::new(name) })
            };
            material.get_or_insert_with(add).clone()
        });
        pieces.push((piece, material));
    }
    let root = builder.add_root(UpAxis::Y, 1.0)?;
    let name = builder.path.file_stem().unwrap_or_default().to_string_lossy();
    let frame = builder.add_frame(root, &name, Transform::IDENTITY)?;
    builder.draw(frame, &pieces)
}
