//! Reads the faces and lines of a COLLADA mesh.

use super::sources::{Semantic, Sources};
use crate::assets::import::{ABSENT, Corner, Geometry, Outcome, Shapes, Warnings, Welder, words::is_not, xml::Element};
use std::ops::Range;

const PRIMITIVES: [&str; 7] = ["triangles", "polylist", "polygons", "trifans", "tristrips", "lines", "linestrips"];

/// Each primitive element is a part. Also returns the symbol by which each part asks for its material.
pub fn read<'a>(mesh: Element<'a>, warnings: &mut Warnings) -> Outcome<(Geometry, Vec<&'a str>)> {
    let mut sources = Sources::of(mesh);
    let mut corners = Welder::new(mesh.0.range().len() / 128);
    let mut shapes = Shapes::default();
    let mut symbols = Vec::new();
    for primitive in mesh.children().filter(|child| PRIMITIVES.contains(&child.name())) {
        let part = symbols.len() as u32;
        symbols.push(primitive.attribute("material").unwrap_or_default());
        let outlines = primitive.all("ph").filter_map(|polygon| polygon.child("p"));
        let outlines = outlines.inspect(|_| warnings.add("the holes in polygons are filled"));
        let lists = Vec::from_iter(primitive.all("p").chain(outlines).filter(|list| !list.text().is_empty()));
        if lists.is_empty() {
            continue;
        }
        let layout = Layout::of(primitive, &mut sources)?;
        for list in lists {
            let vertices = layout.vertices(list, &mut corners)?;
            add_shapes(primitive, part, &vertices, &mut shapes).map_err(|reason| primitive.mistake(reason))?;
        }
    }
    Ok((sources.attributes.into_geometry(corners.into_values(), shapes), symbols))
}

fn add_shapes(primitive: Element, part: u32, mut vertices: &[u32], shapes: &mut Shapes) -> Outcome<()> {
    match primitive.name() {
        "triangles" if !vertices.len().is_multiple_of(3) => {
            Err("its corners are not a whole number of triangles".into())
        }
        "triangles" => vertices.chunks(3).try_for_each(|triangle| shapes.add_face(part, triangle)),
        "polylist" => primitive.child("vcount").ok_or("it has no <vcount>")?.words().try_for_each(|word| {
            let face = vertices.split_off(..index_in(word)? as usize);
            shapes.add_face(part, face.ok_or("<vcount> asks for more corners than <p> has")?)
        }),
        "polygons" => shapes.add_face(part, vertices),
        "trifans" => {
            vertices.windows(2).skip(1).try_for_each(|edge| shapes.add_face(part, &[vertices[0], edge[0], edge[1]]))
        }
        "tristrips" => shapes.add_triangle_strip(part, vertices),
        "lines" => vertices.chunks(2).try_for_each(|line| shapes.add_line_strip(part, line)),
        _ => shapes.add_line_strip(part, vertices),
    }
}

fn index_in(word: &[u8]) -> Outcome<u32> {
    // Some exporters write -1 for a UV that is not there.
    let index = if word == b"-1" { Some(ABSENT) } else { str::from_utf8(word).ok().and_then(|text| text.parse().ok()) };
    index.ok_or_else(|| is_not(word, "an index"))
}

/// What the indices of one corner mean.
struct Layout {
    stride: usize,
    /// For each [`Semantic`], the offset of its index and the range of values that the index counts in.
    inputs: [Option<(usize, Range<u32>)>; 4],
}

impl Layout {
    /// Of several sets of UVs or colours, it takes the first.
    fn of(primitive: Element, sources: &mut Sources) -> Outcome<Self> {
        let mut layout = Self { stride: 1, inputs: Default::default() };
        for input in primitive.all("input") {
            let offset = input.count_in("offset")?.unwrap_or(0);
            layout.stride = layout.stride.max(offset + 1);
            let inputs = match input.attribute("semantic") {
                Some("VERTEX") => sources.library.required(input, "source", "vertices")?.all("input").collect(),
                _ => vec![input],
            };
            for input in inputs {
                if let Some(semantic) =
                    Semantic::of(input).filter(|&semantic| layout.inputs[semantic as usize].is_none())
                {
                    layout.inputs[semantic as usize] = Some((offset, sources.range(input, semantic)?));
                }
            }
        }
        match layout.inputs[Semantic::Position as usize] {
            Some(_) => Ok(layout),
            None => Err(primitive.mistake("it has no positions")),
        }
    }

    fn vertices(&self, list: Element, corners: &mut Welder<Corner>) -> Outcome<Vec<u32>> {
        let indices = list.words().map(index_in).collect::<Outcome<Vec<_>>>().map_err(|reason| list.mistake(reason))?;
        if !indices.len().is_multiple_of(self.stride) {
            return Err(list.mistake(format!("it has {} indices, and a corner takes {}", indices.len(), self.stride)));
        }
        let vertex = |indices: &[u32]| {
            let [position, normal, uv, color] = self.inputs.each_ref().map(|input| match input {
                Some((offset, values)) if (indices[*offset] as usize) < values.len() => values.start + indices[*offset],
                _ => ABSENT,
            });
            if position == ABSENT {
                return Err(list.mistake("an index is past the last position"));
            }
            Ok(corners.index_of(Corner { position, normal, uv, color }))
        };
        indices.chunks(self.stride).map(vertex).collect()
    }
}
