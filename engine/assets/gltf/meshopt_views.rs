//! Decodes a buffer view of `EXT_meshopt_compression` or `KHR_meshopt_compression`.
//!
//! The library is C++ that aborts on a stride or count that its format forbids, so those are refused first.

use super::{Outcome, quoted, schema::MeshoptStream};
use crate::assets::codec;
use bytemuck::{BoxBytes, box_bytes_of, cast_slice_mut};

pub fn decode(stream: &MeshoptStream, encoded: &[u8]) -> Outcome<BoxBytes> {
    let count = stream.count.0;
    let stride = stream.byte_stride.0;
    codec::check_allocatable(count.saturating_mul(stride))?;
    match (stream.mode.as_str(), stride) {
        ("ATTRIBUTES", 4..=256) if stride.is_multiple_of(4) => {
            let mut words = ATTRIBUTE_DECODERS[stride / 4 - 1](encoded, count).map_err(damaged)?;
            unfilter(stream.filter.as_deref().unwrap_or("NONE"), stride, &mut words)?;
            Ok(box_bytes_of(words.into_boxed_slice()))
        }
        ("TRIANGLES", _) if !count.is_multiple_of(3) => Err(format!("{count} indices are not whole triangles")),
        ("TRIANGLES", 2) => bytes(meshopt::decode_index_buffer::<u16>(encoded, count)),
        ("TRIANGLES", 4) => bytes(meshopt::decode_index_buffer::<u32>(encoded, count)),
        ("INDICES", 2) => bytes(meshopt::decode_index_sequence::<u16>(encoded, count)),
        ("INDICES", 4) => bytes(meshopt::decode_index_sequence::<u32>(encoded, count)),
        (mode, _) => Err(format!("meshopt has no mode {} with a stride of {stride}", quoted(mode))),
    }
}

fn unfilter(filter: &str, stride: usize, words: &mut [u32]) -> Outcome<()> {
    match (filter, stride) {
        ("NONE", _) => {}
        ("OCTAHEDRAL", 4) => meshopt::decode_filter_oct::<i8>(cast_slice_mut(words)),
        ("OCTAHEDRAL", 8) => meshopt::decode_filter_oct::<i16>(cast_slice_mut(words)),
        ("QUATERNION", 8) => meshopt::decode_filter_quat(cast_slice_mut(words)),
        ("EXPONENTIAL", _) => meshopt::decode_filter_exp::<1>(cast_slice_mut(words)),
        ("COLOR", 4) => meshopt::decode_filter_color::<u8>(cast_slice_mut(words)),
        ("COLOR", 8) => meshopt::decode_filter_color::<u16>(cast_slice_mut(words)),
        _ => return Err(format!("meshopt has no filter {} with a stride of {stride}", quoted(filter))),
    }
    Ok(())
}

fn bytes<T: bytemuck::Pod>(decoded: meshopt::Result<Vec<T>>) -> Outcome<BoxBytes> {
    Ok(box_bytes_of(decoded.map_err(damaged)?.into_boxed_slice()))
}

fn damaged(_: meshopt::Error) -> String {
    "its meshopt data is damaged".into()
}

#[derive(Clone)]
#[repr(transparent)]
struct Element<const WORDS: usize>([u32; WORDS]);

impl<const WORDS: usize> Default for Element<WORDS> {
    fn default() -> Self {
        Self([0; WORDS])
    }
}

fn attributes<const WORDS: usize>(encoded: &[u8], count: usize) -> meshopt::Result<Vec<u32>> {
    let elements = meshopt::decode_vertex_buffer::<Element<WORDS>>(encoded, count)?;
    Ok(elements.into_iter().map(|element| element.0).collect::<Vec<_>>().into_flattened())
}

type AttributeDecoder = fn(&[u8], usize) -> meshopt::Result<Vec<u32>>;

macro_rules! attribute_decoders {
    ($($words:literal)*) => { [$(attributes::<$words>),*] };
}

/// The library's safe interface takes the stride from a type, so this table has a decoder for each stride.
const ATTRIBUTE_DECODERS: [AttributeDecoder; 64] = attribute_decoders!(
    1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16 17 18 19 20 21 22 23 24 25 26 27 28 29 30 31 32
    33 34 35 36 37 38 39 40 41 42 43 44 45 46 47 48 49 50 51 52 53 54 55 56 57 58 59 60 61 62 63 64
);
