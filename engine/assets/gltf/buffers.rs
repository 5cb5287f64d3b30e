//! The file's binary data, handed out by buffer view.

use super::{Outcome, limits, list::Uint, schema::Document, uri};
use std::{borrow::Cow, path::Path};

pub struct Buffers<'a> {
    document: &'a Document,
    /// `None` for a buffer without data, which an extension's placeholder may be.
    contents: Vec<Option<Cow<'a, [u8]>>>,
}

pub struct View<'a> {
    pub bytes: &'a [u8],
    /// `None` where elements are tightly packed.
    pub stride: Option<usize>,
}

impl<'a> Buffers<'a> {
    pub fn load(document: &'a Document, binary_chunk: Option<&'a [u8]>, folder: Option<&Path>) -> Outcome<Self> {
        let buffers = document.buffers.all();
        let declared = buffers.iter().map(|buffer| buffer.byte_length.0 as u64).sum();
        limits::check("bytes of buffers", declared, limits::BUFFER_BYTES)?;

        let mut contents = Vec::with_capacity(buffers.len());
        for (index, buffer) in buffers.iter().enumerate() {
            let length = buffer.byte_length.0;
            let bytes = match &buffer.uri {
                Some(uri) => Some(Cow::Owned(
                    uri::read(uri, folder, length as u64).map_err(|reason| format!("buffer {index}: {reason}"))?,
                )),
                None => binary_chunk.filter(|_| index == 0).map(Cow::Borrowed),
            };
            if let Some(bytes) = bytes.as_ref().filter(|bytes| bytes.len() < length) {
                return Err(format!("buffer {index} has only {} of its {length} bytes", bytes.len()));
            }
            contents.push(bytes);
        }
        Ok(Self { document, contents })
    }

    pub fn total_bytes(&self) -> u64 {
        self.contents.iter().flatten().map(|bytes| bytes.len() as u64).sum()
    }

    pub fn view(&self, index: Uint) -> Outcome<View<'_>> {
        let view = self.document.buffer_views.get(index)?;
        let buffer = view.buffer;
        let length = self.document.buffers.get(buffer).map_err(|r| format!("buffer view {index}: {r}"))?.byte_length;
        let contents = self.contents[buffer.0].as_deref().ok_or_else(|| format!("buffer {buffer} has no data"))?;
        let bytes = contents[..length.0]
            .get(view.byte_offset.0..)
            .and_then(|rest| rest.get(..view.byte_length.0))
            .ok_or_else(|| format!("buffer view {index} ends past buffer {buffer}"))?;
        Ok(View { bytes, stride: Some(view.byte_stride.0).filter(|&stride| stride != 0) })
    }
}
