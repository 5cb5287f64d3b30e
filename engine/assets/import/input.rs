//! Reads a file piece by piece, as lines or as bytes, so that a large one is never in memory whole.

use super::{LoadProgress, Outcome, Phase, limits};
use crate::assets::reading;
use encoding_rs_io::DecodeReaderBytesBuilder;
use std::{
    io::{self, Read},
    path::Path,
};

const PIECE_BYTES: u64 = 256 << 10;

pub struct Input<'a> {
    /// After a byte order mark it gives UTF-8, and otherwise the file's own bytes.
    reader: Box<dyn Read>,
    buffer: Vec<u8>,
    /// The first byte of the buffer that has not been used.
    start: usize,
    /// The bytes before those in the buffer.
    dropped: u64,
    /// The number of the last line that was read, or `None` if bytes have been read since.
    line: Option<u64>,
    length: u64,
    phase: Phase<'a>,
}

impl<'a> Input<'a> {
    pub fn open(path: &Path, progress: &'a LoadProgress) -> io::Result<Self> {
        let (file, length) = reading::open(path, u64::MAX)?;
        let reader = Box::new(DecodeReaderBytesBuilder::new().build(file));
        let phase = progress.phase(Phase::STREAM, length);
        let mut input = Self { reader, buffer: Vec::new(), start: 0, dropped: 0, line: Some(0), length, phase };
        input.reader.by_ref().take(PIECE_BYTES).read_to_end(&mut input.buffer)?;
        reading::refuse_lfs_pointer(&input.buffer).map_err(io::Error::other)?;
        Ok(input)
    }

    /// The size of the file in bytes.
    pub fn length(&self) -> u64 {
        self.length
    }

    /// The next bytes, without using them up. At the start it is enough to tell what kind of file this is.
    pub fn peek(&self) -> &[u8] {
        &self.buffer[self.start..]
    }

    pub fn line_number(&self) -> u64 {
        self.line.unwrap_or(0)
    }

    /// Puts the line or the offset that reading has reached before a reason.
    pub fn locate(&self, reason: String) -> String {
        match self.line {
            Some(line) => format!("line {}: {reason}", line.max(1)),
            None => format!("byte {}: {reason}", self.dropped + self.start as u64),
        }
    }

    /// Appends to the buffer, and returns false at the end of the file.
    fn read_more(&mut self) -> Outcome<bool> {
        self.phase.advance(PIECE_BYTES)?;
        self.buffer.drain(..self.start);
        self.dropped += std::mem::take(&mut self.start) as u64;
        let count = self.reader.by_ref().take(PIECE_BYTES).read_to_end(&mut self.buffer);
        Ok(count.map_err(|error| error.to_string())? > 0)
    }

    /// The next line, without the LF, CRLF or CR that ends it.
    pub fn line(&mut self) -> Outcome<Option<&[u8]>> {
        let mut length = 0;
        loop {
            let rest = &self.peek()[length..];
            length += memchr::memchr2(b'\n', b'\r', rest).unwrap_or(rest.len());
            limits::check("bytes in a line", length as u64, limits::LINE_BYTES)?;
            // The byte after a CR is needed too.
            if length + 2 <= self.peek().len() || !self.read_more()? {
                break;
            }
        }
        if self.peek().is_empty() {
            return Ok(None);
        }
        let ending = match self.peek()[length..] {
            [] => 0,
            [b'\r', b'\n', ..] => 2,
            _ => 1,
        };
        self.line = Some(self.line_number() + 1);
        self.start += length + ending;
        Ok(Some(&self.buffer[self.start - length - ending..][..length]))
    }

    #[inline]
    pub fn bytes<const N: usize>(&mut self) -> Outcome<[u8; N]> {
        Ok(self.records(1)?[0])
    }

    /// At least one record of `N` bytes, and up to `most`.
    #[inline]
    pub fn records<const N: usize>(&mut self, most: usize) -> Outcome<&[[u8; N]]> {
        self.line = None;
        while self.peek().len() < N {
            if !self.read_more()? {
                return Err("the file ends too soon".into());
            }
        }
        let length = (self.peek().len() / N).clamp(1, most) * N;
        self.start += length;
        Ok(self.buffer[self.start - length..self.start].as_chunks().0)
    }

    /// All that is left.
    pub fn text(&mut self) -> Outcome<String> {
        while self.read_more()? {}
        Ok(String::from_utf8_lossy(&std::mem::take(&mut self.buffer)).into_owned())
    }
}
