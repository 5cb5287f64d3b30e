//! Reads the statements of an OBJ file.

use crate::assets::import::{
    ABSENT, Attributes, CREASED, Corner, FLAT, Geometry, Input, Outcome, Shapes, Warnings, Welder, limits, srgb_color,
    words::{Words, is_not},
};
use std::{collections::HashMap, rc::Rc};

/// A file has at most about one vertex for this many bytes.
const BYTES_PER_VERTEX: u64 = 128;

pub struct Contents {
    pub geometry: Geometry,
    pub parts: Vec<Part>,
    /// What each `mtllib` statement says.
    pub libraries: Vec<String>,
}

/// A name is empty where the file gives none.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub struct Part {
    pub object: Rc<str>,
    pub group: Rc<str>,
    pub material: Rc<str>,
}

struct Reader {
    attributes: Attributes,
    corners: Welder<Corner>,
    shapes: Shapes,
    libraries: Vec<String>,
    part_numbers: HashMap<Part, u32>,
    part: Part,
    /// The number of `part`, once a shape has needed it.
    part_number: Option<u32>,
    /// Of the positions, UVs and normals, how many the shapes need and the line that needs that many. A shape may come
    /// before its vertices.
    needed: [(u32, u64); 3],
    line: u64,
    /// The vertices of the shape that is being read.
    vertices: Vec<u32>,
    /// The first statement that OBJ does not have, as an error.
    unknown: Option<String>,
}

pub fn read(input: &mut Input, warnings: &mut Warnings) -> Outcome<Contents> {
    let mut reader = Reader {
        attributes: Attributes::default(),
        corners: Welder::new((input.length() / BYTES_PER_VERTEX) as usize),
        shapes: Shapes::default(),
        libraries: Vec::new(),
        part_numbers: HashMap::new(),
        part: Part::default(),
        part_number: None,
        needed: Default::default(),
        line: 0,
        vertices: Vec::new(),
        unknown: None,
    };
    reader.read_lines(input, warnings).map_err(|reason| input.locate(reason))?;
    reader.finish(warnings)
}

impl Reader {
    fn read_lines(&mut self, input: &mut Input, warnings: &mut Warnings) -> Outcome<()> {
        let mut continued = Vec::new();
        loop {
            self.line = input.line_number() + 1;
            let Some(line) = input.line()? else { return self.statement(Words(&continued), warnings) };
            let line = line.trim_ascii();
            if let Some(start) = line.strip_suffix(b"\\").filter(|_| !line.starts_with(b"#")) {
                continued.extend(start.iter().chain(b" "));
            } else if continued.is_empty() {
                self.statement(Words(line), warnings)?;
            } else {
                continued.extend(line);
                self.statement(Words(&std::mem::take(&mut continued)), warnings)?;
            }
        }
    }

    fn statement(&mut self, mut words: Words, warnings: &mut Warnings) -> Outcome<()> {
        let Some(keyword) = words.next() else { return Ok(()) };
        match keyword {
            b"v" => self.position(words)?,
            b"vn" => self.attributes.normals.push(words.numbers()?.map(|value| value as f32)),
            b"vt" => {
                let u = words.number()?;
                self.attributes.uvs.push([u as f32, 1.0 - words.optional_number().unwrap_or(0.0) as f32]);
            }
            b"f" | b"fo" | b"l" | b"p" => self.shape(keyword[0], words)?,
            b"o" => {
                self.part_mut().object = name_in(words);
                self.part.group = Rc::default();
            }
            b"g" => self.part_mut().group = name_in(words),
            b"usemtl" => self.part_mut().material = name_in(words),
            b"mtllib" => self.libraries.push(words.name()),
            b"s" => {
                let is_off = words.clone().next().is_none_or(|word| matches!(word, b"off" | b"null"));
                let group = words.optional_number().map_or(1, |group| (group as u32).min(CREASED - 1));
                self.shapes.set_smoothing(if is_off { FLAT } else { group });
            }
            b"curv" | b"curv2" | b"surf" => warnings.add("free-form curves and surfaces are left out"),
            b"vp" | b"cstype" | b"deg" | b"bmat" | b"step" | b"parm" | b"trim" | b"hole" | b"scrv" | b"sp" | b"end" => {
            }
            b"con" | b"mg" | b"bevel" | b"c_interp" | b"d_interp" | b"lod" | b"maplib" | b"usemap" | [b'#', ..] => {}
            b"shadow_obj" | b"trace_obj" | b"ctech" | b"stech" => {}
            _ if self.unknown.is_some() => {}
            _ => self.unknown = Some(format!("line {}: {}", self.line, is_not(keyword, "a statement of OBJ"))),
        }
        Ok(())
    }

    fn part_mut(&mut self) -> &mut Part {
        self.part_number = None;
        &mut self.part
    }

    fn position(&mut self, mut words: Words) -> Outcome<()> {
        let Attributes { positions, colors, .. } = &mut self.attributes;
        positions.push(words.finite_numbers()?.into());
        // One more number would be a weight, which only free-form geometry uses.
        if let [Some(r), Some(g), Some(b)] = [(); 3].map(|()| words.optional_number()) {
            colors.resize(positions.len() - 1, [1.0; 4]);
            colors.push([r, g, b, 1.0].map(|channel| channel as f32));
        }
        Ok(())
    }

    fn shape(&mut self, kind: u8, words: Words) -> Outcome<()> {
        self.vertices.clear();
        for word in words.take_while(|word| word[0] != b'#') {
            let corner = self.corner(word)?;
            self.vertices.push(self.corners.index_of(corner));
        }
        let count = self.part_numbers.len() as u32;
        limits::check("objects and materials", count.into(), limits::ENTITIES)?;
        let part =
            *self.part_number.get_or_insert_with(|| *self.part_numbers.entry(self.part.clone()).or_insert(count));
        match (kind, self.vertices.len()) {
            (b'f', 3..) => self.shapes.add_face(part, &self.vertices),
            (b'p', _) => self.shapes.add_points(part, self.vertices.iter().copied()),
            (_, 2..) => self.shapes.add_line_strip(part, &self.vertices),
            _ => Err("a face or a line has too few vertices".into()),
        }
    }

    /// Reads `position`, `position/uv`, `position//normal` or `position/uv/normal`.
    #[inline]
    fn corner(&mut self, word: &[u8]) -> Outcome<Corner> {
        let counts = [self.attributes.positions.len(), self.attributes.uvs.len(), self.attributes.normals.len()];
        let mut indices = [ABSENT; 3];
        for (attribute, field) in word.splitn(3, |&byte| byte == b'/').enumerate() {
            // Some exporters write 0 for a UV or a normal that is not there.
            if attribute > 0 && matches!(field, b"" | b"0") {
                continue;
            }
            let index = index_in(field, counts[attribute]).ok_or_else(|| is_not(word, "the index of a vertex"))?;
            if index >= self.needed[attribute].0 {
                self.needed[attribute] = (index + 1, self.line);
            }
            indices[attribute] = index;
        }
        let [position, uv, normal] = indices;
        Ok(Corner { position, normal, uv, color: position })
    }

    fn finish(self, warnings: &mut Warnings) -> Outcome<Contents> {
        let Self { mut attributes, mut shapes, .. } = self;
        let counts = [attributes.positions.len(), attributes.uvs.len(), attributes.normals.len()];
        for (((needed, line), count), noun) in self.needed.into_iter().zip(counts).zip(["vertex", "UV", "normal"]) {
            if needed as usize > count && (count > 0 || noun == "vertex") {
                return Err(format!("line {line}: it refers to {noun} {needed}, and the file has {count}"));
            }
        }
        match self.unknown {
            Some(mistake) if attributes.positions.is_empty() => return Err(mistake),
            Some(mistake) => warnings.add(&format!("{mistake}, and such lines are ignored")),
            None => {}
        }
        decode_colors(&mut attributes.colors);
        let mut parts = vec![Part::default(); self.part_numbers.len().max(1)];
        self.part_numbers.into_iter().for_each(|(part, number)| parts[number as usize] = part);
        let mut corners = self.corners.into_values();
        // A file of vertices alone is a cloud of points.
        if shapes.is_empty() {
            let vertices = 0..counts[0] as u32;
            let normal = |index| if counts[2] == counts[0] { index } else { ABSENT };
            let point = |index| Corner { position: index, normal: normal(index), uv: ABSENT, color: index };
            corners = vertices.clone().map(point).collect();
            shapes.add_points(0, vertices)?;
        }
        Ok(Contents { geometry: attributes.into_geometry(corners, shapes), parts, libraries: self.libraries })
    }
}

fn name_in(words: Words) -> Rc<str> {
    let name = words.name();
    name[..name.floor_char_boundary(limits::NAME_BYTES)].into()
}

/// An index counts from 1, or if it is negative, back from the `count` values so far.
#[inline]
fn index_in(field: &[u8], count: usize) -> Option<u32> {
    let digits = field.strip_prefix(b"-").unwrap_or(field);
    let add_digit = |value: u32, &byte: &u8| value.checked_mul(10)?.checked_add(char::from(byte).to_digit(10)?);
    let value = digits.iter().try_fold(0, add_digit).filter(|&value| value > 0)?;
    if digits.len() < field.len() { (count as u32).checked_sub(value) } else { Some(value - 1) }
}

/// The colours are sRGB, from 0 to 1 in most files and to 255 in some.
fn decode_colors(colors: &mut [[f32; 4]]) {
    let white = if colors.as_flattened().iter().any(|&channel| channel >= 2.0) { 255.0 } else { 1.0 };
    for color in colors {
        let linear = srgb_color([0, 1, 2].map(|channel| f64::from(color[channel]) / white));
        *color = [linear.r, linear.g, linear.b, 1.0];
    }
}
