//! The file's binary data, handed out by buffer view, with compressed views already decoded.

use super::{
    LoadProgress, Outcome, Phase,
    limits::{self, Budget},
    list::{List, Uint},
    meshopt_views,
    schema::{Buffer, BufferView, Document},
    uri::NamedFiles,
};
use bytemuck::BoxBytes;
use rayon::prelude::*;
use std::{borrow::Cow, collections::HashMap};

pub struct Buffers<'a> {
    buffers: List<Buffer>,
    views: List<BufferView>,
    /// `None` for a buffer without data, which an extension's placeholder may be.
    contents: Vec<Option<Cow<'a, [u8]>>>,
    /// The decoded contents of compressed views, which are used instead of their buffers.
    decompressed: HashMap<Uint, BoxBytes>,
}

pub struct View<'a> {
    pub bytes: &'a [u8],
    /// `None` where elements are tightly packed.
    pub stride: Option<usize>,
}

impl<'a> Buffers<'a> {
    /// Takes the buffers and their views out of the document.
    pub fn load(
        document: &mut Document,
        binary_chunk: Option<&'a [u8]>,
        files: &NamedFiles,
        progress: &LoadProgress,
    ) -> Outcome<Self> {
        let buffers = std::mem::take(&mut document.buffers);
        let views = std::mem::take(&mut document.buffer_views);
        let declared = buffers.all().iter().map(|buffer| buffer.byte_length.0 as u64).sum();
        limits::check("bytes of buffers", declared, limits::BUFFER_BYTES)?;

        let phase = progress.phase(Phase::BUFFERS, declared);
        let mut contents = Vec::with_capacity(buffers.all().len());
        for (index, buffer) in buffers.all().iter().enumerate() {
            let length = buffer.byte_length.0;
            let bytes = match &buffer.uri {
                // A meshopt fallback buffer is for readers that cannot decompress, and need not exist.
                _ if buffer.extensions.get().is_some_and(|meshopt| meshopt.fallback) => None,
                Some(uri) => {
                    let bytes = files.read(uri, length as u64, &|bytes| phase.advance(bytes));
                    Some(Cow::Owned(bytes.map_err(|reason| format!("buffer {index}: {reason}"))?))
                }
                None => binary_chunk.filter(|_| index == 0).map(Cow::Borrowed),
            };
            if let Some(bytes) = bytes.as_ref().filter(|bytes| bytes.len() < length) {
                return Err(format!("buffer {index} has only {} of its {length} bytes", bytes.len()));
            }
            contents.push(bytes);
        }
        Ok(Self { buffers, views, contents, decompressed: HashMap::new() })
    }

    /// Decodes the views that are compressed with meshopt, in parallel.
    pub fn decompress(&mut self, budget: &mut Budget, progress: &LoadProgress) -> Outcome<()> {
        let mut jobs = Vec::new();
        for (index, view) in self.views.all().iter().enumerate() {
            let Some(stream) = view.extensions.get() else { continue };
            let index = Uint(index);
            let encoded = self.range(index, stream.buffer, stream.byte_offset, stream.byte_length)?;
            budget.spend(stream.count.0, stream.byte_stride.0).map_err(at(index))?;
            jobs.push((index, stream, encoded));
        }
        let phase = progress.phase(Phase::MESHOPT, jobs.len() as u64);
        let decoded = jobs.par_iter().map(|&(index, stream, encoded)| {
            phase.advance(1)?;
            Ok((index, meshopt_views::decode(stream, encoded).map_err(at(index))?))
        });
        // The results are checked in order, so that a file with several faults always reports the same one.
        self.decompressed = decoded.collect::<Vec<_>>().into_iter().collect::<Outcome<_>>()?;
        Ok(())
    }

    /// Adds a view of tightly packed data that was decompressed.
    pub fn add_view(&mut self, bytes: BoxBytes) -> Uint {
        let index = self.views.push(BufferView::default());
        self.decompressed.insert(index, bytes);
        index
    }

    pub fn stored_bytes(&self) -> u64 {
        self.contents.iter().flatten().map(|bytes| bytes.len() as u64).sum()
    }

    pub fn decompressed_bytes(&self) -> u64 {
        self.decompressed.values().map(|bytes| bytes.len() as u64).sum()
    }

    pub fn view(&self, index: Uint) -> Outcome<View<'_>> {
        let view = self.views.get(index)?;
        let bytes = match self.decompressed.get(&index) {
            Some(bytes) => bytes,
            None => self.range(index, view.buffer, view.byte_offset, view.byte_length)?,
        };
        Ok(View { bytes, stride: Some(view.byte_stride.0).filter(|&stride| stride != 0) })
    }

    fn range(&self, view: Uint, buffer: Uint, offset: Uint, length: Uint) -> Outcome<&[u8]> {
        let declared = self.buffers.get(buffer).map_err(at(view))?.byte_length;
        let contents = self.contents[buffer.0].as_deref().ok_or_else(|| format!("buffer {buffer} has no data"))?;
        contents[..declared.0]
            .get(offset.0..)
            .and_then(|rest| rest.get(..length.0))
            .ok_or_else(|| format!("buffer view {view} ends past buffer {buffer}"))
    }
}

fn at(view: Uint) -> impl Fn(String) -> String {
    move |reason| format!("buffer view {view}: {reason}")
}
