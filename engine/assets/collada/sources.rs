//! Reads the arrays of a COLLADA mesh into attributes.

use super::library::Library;
use crate::assets::import::{Attributes, Outcome, srgb_color, words::number, xml::Element};
use glam::DVec3;
use std::{collections::HashMap, ops::Range};

/// In the order of a [`Corner`](crate::assets::import::Corner)'s fields.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Semantic {
    Position,
    Normal,
    Uv,
    Color,
}

impl Semantic {
    pub fn of(input: Element) -> Option<Self> {
        match input.attribute("semantic")? {
            "POSITION" => Some(Self::Position),
            "NORMAL" => Some(Self::Normal),
            "TEXCOORD" => Some(Self::Uv),
            "COLOR" => Some(Self::Color),
            _ => None,
        }
    }
}

/// The sources of one mesh, which follow each other in the attributes.
pub struct Sources<'a> {
    pub library: Library<'a>,
    pub attributes: Attributes,
    ranges: HashMap<(Element<'a>, Semantic), Range<u32>>,
}

impl<'a> Sources<'a> {
    pub fn of(mesh: Element<'a>) -> Self {
        Self { library: Library::of(mesh), attributes: Attributes::default(), ranges: HashMap::new() }
    }

    /// Where the values of an input are in its attribute.
    pub fn range(&mut self, input: Element, semantic: Semantic) -> Outcome<Range<u32>> {
        let source = self.library.required(input, "source", "source")?;
        if let Some(range) = self.ranges.get(&(source, semantic)) {
            return Ok(range.clone());
        }
        let Attributes { positions, normals, uvs, colors } = &mut self.attributes;
        let range = match semantic {
            Semantic::Position => append(positions, source, DVec3::from)?,
            Semantic::Normal => append(normals, source, |normal: [f64; 3]| normal.map(|value| value as f32))?,
            Semantic::Uv => append(uvs, source, |[u, v]| [u as f32, 1.0 - v as f32])?,
            Semantic::Color => append(colors, source, |channels| {
                let color = srgb_color(channels);
                [color.r, color.g, color.b, 1.0]
            })?,
        };
        if semantic == Semantic::Position && !positions[range.start as usize..].iter().all(|point| point.is_finite()) {
            return Err(source.mistake("a position is not finite"));
        }
        self.ranges.insert((source, semantic), range.clone());
        Ok(range)
    }
}

/// Converts the first `N` numbers of each entry. The counts that the file states are not trusted with any memory.
fn append<T, const N: usize>(
    values: &mut Vec<T>,
    source: Element,
    convert: impl Fn([f64; N]) -> T,
) -> Outcome<Range<u32>> {
    let array = source.required_child("float_array")?;
    let numbers = array.words().map(number).collect::<Outcome<Vec<_>>>().map_err(|reason| array.mistake(reason))?;
    let accessor = source.required_child("technique_common")?.required_child("accessor")?;
    let stride = accessor.count_in("stride")?.unwrap_or(1);
    if stride < N {
        return Err(accessor.mistake(format!("its stride is {stride}, and an entry needs {N} numbers")));
    }
    let entries = numbers.get(accessor.count_in("offset")?.unwrap_or(0)..).unwrap_or_default().chunks(stride);
    let start = values.len() as u32;
    values.extend(entries.filter_map(|entry| entry.first_chunk().copied()).map(convert));
    Ok(start..values.len() as u32)
}
