//! Reads typed elements out of buffers. Every range is checked on opening, so reading cannot fail.

use super::{Outcome, Source, limits::Budget, list::Uint, quoted, schema};
use crate::assets::codec;

/// An accessor of `N` components an element.
pub struct Accessor<'a, const N: usize> {
    pub index: Uint,
    pub count: usize,
    component: Component,
    normalized: bool,
    /// The elements before sparse substitution. `None` means that they are all zero.
    dense: Option<Elements<'a>>,
    sparse: Option<Sparse<'a>>,
}

struct Sparse<'a> {
    /// The indices of the elements that are replaced, in ascending order.
    replaced: Vec<u32>,
    values: Elements<'a>,
}

impl<'a, const N: usize> Accessor<'a, N> {
    pub fn open(source: &'a Source, index: Uint, budget: &mut Budget) -> Outcome<Self> {
        let accessor = source.document.accessors.get(index)?;
        let shape = if N == 16 { "MAT4" } else { ["SCALAR", "VEC2", "VEC3", "VEC4"][N - 1] };
        if accessor.shape != shape {
            return Err(format!("accessor {index} is {}, where {shape} is needed", quoted(&accessor.shape)));
        }
        let component = Component::from_code(accessor.component_type)
            .ok_or_else(|| format!("accessor {index} has the unknown component type {}", accessor.component_type))?;
        let count = accessor.count.0;
        let size = N * component.size();
        let dense =
            accessor.buffer_view.map(|view| Elements::open(source, index, view, accessor.byte_offset, count, size));
        let sparse = accessor.sparse.as_ref().map(|sparse| Sparse::open(source, index, sparse, count, size, budget));
        let dense = dense.transpose()?;
        let sparse = sparse.transpose()?;
        Ok(Self { index, count, component, normalized: accessor.normalized, dense, sparse })
    }

    /// Reads one element as floats. `element` must be less than `count`.
    pub fn floats(&self, element: usize) -> [f32; N] {
        let Some(bytes) = self.bytes(element) else { return [0.0; N] };
        let size = self.component.size();
        std::array::from_fn(|component| self.component.float(&bytes[component * size..], self.normalized))
    }

    pub fn all_floats(&self) -> Vec<[f32; N]> {
        (0..self.count).map(|element| self.floats(element)).collect()
    }

    fn bytes(&self, element: usize) -> Option<&'a [u8]> {
        if let Some(sparse) = &self.sparse
            && let Ok(position) = sparse.replaced.binary_search(&(element as u32))
        {
            return Some(sparse.values.get(position));
        }
        self.dense.as_ref().map(|dense| dense.get(element))
    }
}

impl Accessor<'_, 1> {
    pub fn all_indices(&self) -> Outcome<Vec<u32>> {
        if !self.component.is_unsigned() {
            return Err(format!("accessor {} holds indices that are not unsigned integers", self.index));
        }
        codec::collect((0..self.count).map(|element| self.bytes(element).map_or(0, |bytes| self.component.bits(bytes))))
    }
}

impl<'a> Sparse<'a> {
    fn open(
        source: &'a Source,
        accessor: Uint,
        sparse: &schema::Sparse,
        element_count: usize,
        element_size: usize,
        budget: &mut Budget,
    ) -> Outcome<Self> {
        let schema::Sparse { count: Uint(count), ref indices, ref values } = *sparse;
        let component = Component::from_code(indices.component_type)
            .filter(|component| component.is_unsigned())
            .ok_or_else(|| format!("accessor {accessor} has sparse indices that are not unsigned integers"))?;
        let indices =
            Elements::open(source, accessor, indices.buffer_view, indices.byte_offset, count, component.size())?;
        let values = Elements::open(source, accessor, values.buffer_view, values.byte_offset, count, element_size)?;
        budget.spend(count, size_of::<u32>())?;
        let replaced: Vec<u32> = (0..count).map(|position| component.bits(indices.get(position))).collect();
        if !replaced.is_sorted_by(|a, b| a < b) {
            return Err(format!("accessor {accessor} has sparse indices that do not ascend"));
        }
        if let Some(last) = replaced.last().filter(|&&last| last as usize >= element_count) {
            return Err(format!("accessor {accessor} has the sparse index {last}, past its {element_count} elements"));
        }
        Ok(Self { replaced, values })
    }
}

/// Evenly spaced elements in a buffer view.
struct Elements<'a> {
    bytes: &'a [u8],
    stride: usize,
}

impl<'a> Elements<'a> {
    fn open(source: &'a Source, accessor: Uint, view: Uint, offset: Uint, count: usize, size: usize) -> Outcome<Self> {
        let contents = source.buffers.view(view).map_err(|reason| format!("accessor {accessor}: {reason}"))?;
        let stride = contents.stride.unwrap_or(size);
        if stride < size {
            return Err(format!("accessor {accessor} has elements wider than the stride of buffer view {view}"));
        }
        let length = count.checked_sub(1).map_or(0, |last| last.saturating_mul(stride).saturating_add(size));
        let bytes = contents.bytes.get(offset.0..).and_then(|rest| rest.get(..length));
        Ok(Self { bytes: bytes.ok_or_else(|| format!("accessor {accessor} ends past buffer view {view}"))?, stride })
    }

    /// The bytes from the element's first on.
    fn get(&self, element: usize) -> &'a [u8] {
        &self.bytes[element * self.stride..]
    }
}

#[derive(Clone, Copy)]
enum Component {
    I8,
    U8,
    I16,
    U16,
    U32,
    F32,
}

impl Component {
    fn from_code(code: Uint) -> Option<Self> {
        Some(match code.0 {
            5120 => Self::I8,
            5121 => Self::U8,
            5122 => Self::I16,
            5123 => Self::U16,
            5125 => Self::U32,
            5126 => Self::F32,
            _ => return None,
        })
    }

    fn size(self) -> usize {
        match self {
            Self::I8 | Self::U8 => 1,
            Self::I16 | Self::U16 => 2,
            Self::U32 | Self::F32 => 4,
        }
    }

    fn is_unsigned(self) -> bool {
        matches!(self, Self::U8 | Self::U16 | Self::U32)
    }

    #[inline]
    fn bits(self, bytes: &[u8]) -> u32 {
        match self {
            Self::I8 | Self::U8 => bytes[0].into(),
            Self::I16 | Self::U16 => u16::from_le_bytes([bytes[0], bytes[1]]).into(),
            Self::U32 | Self::F32 => u32::from_le_bytes([bytes[0], bytes[1], bytes[2], bytes[3]]),
        }
    }

    #[inline]
    fn float(self, bytes: &[u8], normalized: bool) -> f32 {
        let bits = self.bits(bytes);
        let (value, largest) = match self {
            Self::F32 => return f32::from_bits(bits),
            Self::I8 => (f32::from(bits as i8), f32::from(i8::MAX)),
            Self::U8 => (bits as f32, f32::from(u8::MAX)),
            Self::I16 => (f32::from(bits as i16), f32::from(i16::MAX)),
            Self::U16 => (bits as f32, f32::from(u16::MAX)),
            Self::U32 => (bits as f32, u32::MAX as f32),
        };
        if normalized { (value / largest).max(-1.0) } else { value }
    }
}

/// Opens a vertex attribute, which must have an element for each vertex.
pub fn open_attribute<'a, const N: usize>(
    source: &'a Source,
    index: Option<Uint>,
    vertex_count: usize,
    budget: &mut Budget,
) -> Outcome<Option<Accessor<'a, N>>> {
    let Some(index) = index else { return Ok(None) };
    let accessor = Accessor::open(source, index, budget)?;
    if accessor.count != vertex_count {
        return Err(format!("accessor {index} has {} elements for {vertex_count} vertices", accessor.count));
    }
    Ok(Some(accessor))
}

/// Decodes a vertex attribute: all of it, or `only` the listed vertices.
pub fn vertices<const N: usize>(attribute: &Accessor<N>, only: Option<&[u32]>) -> Outcome<Vec<[f32; N]>> {
    match only {
        Some(used) => codec::collect(used.iter().map(|&vertex| attribute.floats(vertex as usize))),
        None => codec::collect((0..attribute.count).map(|vertex| attribute.floats(vertex))),
    }
}
