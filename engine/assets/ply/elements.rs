//! Finds vertices, faces and edges among the elements of a PLY file, by the names that programs give their properties.

use super::{
    header::{Element, Header},
    values::Row,
};
use crate::assets::import::{
    ABSENT, Attributes, Corner, Geometry, Input, Outcome, Shapes, Warnings, Welder, limits, srgb_color,
};
use glam::DVec3;
use ply_rs_bw::ply::{PropertyType, ScalarType};
use rayon::prelude::*;

const UV_NAMES: [[&str; 2]; 4] = [["s", "t"], ["u", "v"], ["texture_u", "texture_v"], ["texture_s", "texture_t"]];
const COLOR_NAMES: [[&str; 3]; 3] =
    [["red", "green", "blue"], ["diffuse_red", "diffuse_green", "diffuse_blue"], ["r", "g", "b"]];

impl Element {
    fn find(&self, name: &str, is_list: bool) -> Option<usize> {
        self.properties.iter().position(|property| {
            property.name.eq_ignore_ascii_case(name) && matches!(property.data_type, PropertyType::List(..)) == is_list
        })
    }

    /// The properties of the first set of names that it has whole.
    fn scalars<const N: usize>(&self, choices: &[[&str; N]]) -> Option<[usize; N]> {
        let mut found = choices.iter().map(|names| names.map(|name| self.find(name, false)));
        found.find(|all| all.iter().all(Option::is_some)).map(|all| all.map(Option::unwrap_or_default))
    }

    fn vertex_list(&self) -> Option<usize> {
        self.find("vertex_indices", true).or(self.find("vertex_index", true))
    }

    fn has_bytes_in(&self, property: usize) -> bool {
        self.properties[property].data_type == PropertyType::Scalar(ScalarType::UChar)
    }
}

struct Reader<'a, 'b> {
    header: &'a Header,
    input: &'a mut Input<'b>,
    vertex_count: usize,
    /// The vertices' attributes come first, and then any that faces have.
    attributes: Attributes,
    shapes: Shapes,
    /// It is there if faces have UVs or colours of their own, so that their corners are not simply the file's vertices.
    corners: Option<Welder<Corner>>,
}

pub fn read(header: &Header, input: &mut Input, warnings: &mut Warnings) -> Outcome<Geometry> {
    let named = |name: &'static str| header.elements.iter().filter(move |element| element.name == name);
    let [vertices] = Vec::from_iter(named("vertex"))[..] else {
        return Err("the header has to have one element `vertex`".into());
    };
    // Every row takes at least a byte.
    if let Some(Element { name, count, .. }) = header.elements.iter().find(|it| it.count as u64 > input.length()) {
        return Err(format!("the header promises {count} of `{name:.100}`, and the file has {} bytes", input.length()));
    }
    limits::check("vertices", vertices.count as u64, limits::CORNERS)?;
    let has_own = |faces: &Element| faces.find("texcoord", true).is_some() || faces.scalars(&COLOR_NAMES).is_some();
    let mut reader = Reader {
        header,
        input,
        vertex_count: vertices.count,
        attributes: Attributes::default(),
        shapes: Shapes::default(),
        corners: named("face").any(has_own).then(|| Welder::new(vertices.count.min(1 << 16))),
    };
    for element in &header.elements {
        match element.name.as_str() {
            "vertex" => reader.vertices(element)?,
            "face" => reader.faces(element)?,
            "tristrips" => reader.strips(element)?,
            "edge" => reader.edges(element)?,
            _ => reader.for_each_row(element, |_, _| Ok(()))?,
        }
    }
    reader.finish(warnings)
}

impl Reader<'_, '_> {
    #[inline]
    fn for_each_row(
        &mut self,
        element: &Element,
        mut visit: impl FnMut(&mut Self, &Row) -> Outcome<()>,
    ) -> Outcome<()> {
        let mut row = Row::default();
        (0..element.count).try_for_each(|_| {
            row.read(element, self.header.encoding, self.input)?;
            visit(self, &row)
        })
    }

    fn vertices(&mut self, element: &Element) -> Outcome<()> {
        let position = element.scalars(&[["x", "y", "z"]]).ok_or("the vertices lack x, y or z")?;
        let normal = element.scalars(&[["nx", "ny", "nz"], ["normal_x", "normal_y", "normal_z"]]);
        let uv = element.scalars(&UV_NAMES);
        let color = element.scalars(&COLOR_NAMES);
        let of_faces = std::mem::take(&mut self.attributes);
        if !(of_faces.uvs.is_empty() && of_faces.colors.is_empty()) {
            return Err("faces with UVs or colours have to come after the vertices".into());
        }
        self.for_each_row(element, |Self { attributes, .. }, row| {
            attributes.positions.push(position.map(|property| row.value(property)).into());
            attributes.normals.extend(normal.map(|all| all.map(|property| row.value(property) as f32)));
            attributes.uvs.extend(uv.map(|[u, v]| [row.value(u) as f32, 1.0 - row.value(v) as f32]));
            attributes.colors.extend(color.map(|channels| raw_color(row, channels)));
            Ok(())
        })?;
        decode_colors(&mut self.attributes.colors, color.is_some_and(|[red, ..]| element.has_bytes_in(red)));
        Ok(())
    }

    fn faces(&mut self, element: &Element) -> Outcome<()> {
        let Some(indices) = element.vertex_list() else { return self.for_each_row(element, |_, _| Ok(())) };
        let texcoord = element.find("texcoord", true);
        let texture = element.find("texnumber", false);
        let has_vertex_colors = !self.attributes.colors.is_empty();
        let color = element.scalars(&COLOR_NAMES).filter(|_| !has_vertex_colors);
        let first_uv = self.attributes.uvs.len() as u32;
        let mut uvs = Welder::new(texcoord.map_or(0, |_| element.count.min(1 << 16)));
        let mut colors = Welder::new(0);
        let mut vertices = Vec::new();
        self.for_each_row(element, |reader, row| {
            let own_uvs = texcoord.map_or(&[][..], |property| row.list(property)).as_chunks().0;
            let own_color = color.map(|channels| colors.index_of(raw_color(row, channels).map(f32::to_bits)));
            vertices.clear();
            for (number, &index) in row.list(indices).iter().enumerate() {
                let own_uv = own_uvs.get(number).map(|&[u, v]| [u as f32, 1.0 - v as f32].map(f32::to_bits));
                vertices.push(reader.vertex(index, own_uv.map(|uv| first_uv + uvs.index_of(uv)), own_color)?);
            }
            let part = texture.map_or(0, |property| row.value(property) as i16 as u32);
            reader.shapes.add_face(part, &vertices)
        })?;
        self.attributes.uvs.extend(uvs.into_values().into_iter().map(|uv| uv.map(f32::from_bits)));
        if let Some([red, ..]) = color {
            self.attributes.colors = colors.into_values().into_iter().map(|color| color.map(f32::from_bits)).collect();
            decode_colors(&mut self.attributes.colors, element.has_bytes_in(red));
        }
        Ok(())
    }

    fn strips(&mut self, element: &Element) -> Outcome<()> {
        let indices = element.vertex_list().ok_or("the strips lack `vertex_indices`")?;
        self.for_each_row(element, |reader, row| {
            row.list(indices).split(|&index| index == -1.0).try_for_each(|strip| {
                let vertices =
                    strip.iter().map(|&index| reader.vertex(index, None, None)).collect::<Outcome<Vec<_>>>()?;
                reader.shapes.add_triangle_strip(0, &vertices)
            })
        })
    }

    fn edges(&mut self, element: &Element) -> Outcome<()> {
        let ends = element.scalars(&[["vertex1", "vertex2"]]);
        self.for_each_row(element, |reader, row| {
            let Some([from, to]) = ends else { return Ok(()) };
            let line = [reader.vertex(row.value(from), None, None)?, reader.vertex(row.value(to), None, None)?];
            reader.shapes.add_line_strip(0, &line)
        })
    }

    /// The vertex for a corner at one of the file's vertices, which may have a UV or a colour of its own.
    #[inline]
    fn vertex(&mut self, index: f64, uv: Option<u32>, color: Option<u32>) -> Outcome<u32> {
        let position = index as u32;
        if f64::from(position) != index || position as usize >= self.vertex_count {
            return Err(format!("it refers to vertex {index}, and the file has {}", self.vertex_count));
        }
        let Some(corners) = &mut self.corners else { return Ok(position) };
        let uv = uv.unwrap_or(if self.attributes.uvs.is_empty() { ABSENT } else { position });
        Ok(corners.index_of(Corner { position, normal: position, uv, color: color.unwrap_or(position) }))
    }

    fn finish(self, warnings: &mut Warnings) -> Outcome<Geometry> {
        let Self { attributes, mut shapes, corners, .. } = self;
        let is_cloud = shapes.is_empty();
        let is_valid = |&vertex: &u32| DVec3::is_finite(attributes.positions[vertex as usize]);
        let vertices = 0..attributes.positions.len() as u32;
        let first_invalid = vertices.clone().find(|vertex| !is_valid(vertex));
        if is_cloud {
            // A depth camera writes NaN for a pixel that saw nothing.
            shapes.add_points(0, vertices.filter(is_valid))?;
            first_invalid.inspect(|_| warnings.add("points that are not finite are left out"));
        } else if let Some(vertex) = first_invalid {
            return Err(format!("vertex {vertex} is not finite"));
        }
        if let Some(corners) = corners.filter(|_| !is_cloud) {
            return Ok(attributes.into_geometry(corners.into_values(), shapes));
        }
        let Attributes { positions, normals, uvs, colors } = attributes;
        Ok(Geometry { positions, position_indices: Vec::new(), normals, uvs, colors, shapes })
    }
}

/// Alpha is not read, because scanners fill it with zeros or with a confidence.
#[inline]
fn raw_color(row: &Row, [r, g, b]: [usize; 3]) -> [f32; 4] {
    [row.value(r) as f32, row.value(g) as f32, row.value(b) as f32, 1.0]
}

/// Makes sRGB colours linear. Wider types are used for every range, so theirs is found from the values.
fn decode_colors(colors: &mut [[f32; 4]], are_bytes: bool) {
    let brightest = if are_bytes { 255.0 } else { colors.as_flattened().iter().copied().fold(0.0, f32::max) };
    let white = match brightest {
        256.0.. => 65_535.0,
        2.0.. => 255.0,
        _ => 1.0,
    };
    let decode = |channel: f32| srgb_color([f64::from(channel) / white, 0.0, 0.0]).r;
    let table: [f32; 256] = std::array::from_fn(|byte| decode(byte as f32));
    colors.par_iter_mut().for_each(|color| {
        for channel in &mut color[..3] {
            *channel = if are_bytes { table[usize::from(*channel as u8)] } else { decode(*channel) };
        }
    });
}
