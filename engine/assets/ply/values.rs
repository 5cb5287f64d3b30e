//! Reads the rows of a PLY file's elements as numbers, from text or from bytes in either order.

use super::header::Element;
use crate::assets::import::{Input, Outcome, words::Words};
use ply_rs_bw::ply::{Encoding, PropertyType, ScalarType};

/// One entry of an element. An f64 holds every type of PLY exactly.
#[derive(Default)]
pub struct Row {
    /// For each property its value, or for a list the offset of that in `items`.
    values: Vec<f64>,
    /// Each list's length, followed by its items.
    items: Vec<f64>,
}

impl Row {
    #[inline]
    pub fn value(&self, property: usize) -> f64 {
        self.values[property]
    }

    #[inline]
    pub fn list(&self, property: usize) -> &[f64] {
        let start = self.values[property] as usize;
        &self.items[start + 1..][..self.items[start] as usize]
    }

    #[inline]
    pub fn read(&mut self, element: &Element, encoding: Encoding, input: &mut Input) -> Outcome<()> {
        match encoding {
            Encoding::BinaryLittleEndian => self.fill(element, |kind| binary_value::<false>(kind, input)),
            Encoding::BinaryBigEndian => self.fill(element, |kind| binary_value::<true>(kind, input)),
            Encoding::Ascii => loop {
                let line = input.line()?.ok_or("the file ends too soon")?;
                if !line.trim_ascii_start().is_empty() {
                    let mut words = Words(line);
                    return self.fill(element, |_| words.number());
                }
            },
        }
    }

    #[inline]
    fn fill(&mut self, element: &Element, mut next: impl FnMut(&ScalarType) -> Outcome<f64>) -> Outcome<()> {
        self.values.clear();
        self.items.clear();
        for property in &element.properties {
            match &property.data_type {
                PropertyType::Scalar(kind) => self.values.push(next(kind)?),
                PropertyType::List(length_kind, kind) => {
                    let length = next(length_kind)?;
                    if f64::from(length as u32) != length {
                        return Err(format!("a list has a length of {length}"));
                    }
                    self.values.push(self.items.len() as f64);
                    self.items.push(length);
                    for _ in 0..length as u32 {
                        self.items.push(next(kind)?);
                    }
                }
            }
        }
        Ok(())
    }
}

#[inline]
fn binary_value<const IS_BIG_ENDIAN: bool>(kind: &ScalarType, input: &mut Input) -> Outcome<f64> {
    macro_rules! read {
        ($type:ty) => {
            if IS_BIG_ENDIAN { <$type>::from_be_bytes(input.bytes()?) } else { <$type>::from_le_bytes(input.bytes()?) }
        };
    }
    Ok(match kind {
        ScalarType::Char => read!(i8).into(),
        ScalarType::UChar => read!(u8).into(),
        ScalarType::Short => read!(i16).into(),
        ScalarType::UShort => read!(u16).into(),
        ScalarType::Int => read!(i32).into(),
        ScalarType::UInt => read!(u32).into(),
        ScalarType::Float => read!(f32).into(),
        ScalarType::Double => read!(f64),
    })
}
