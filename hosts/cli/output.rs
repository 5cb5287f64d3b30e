//! Outputs: files, each replaced whole or not at all, and the standard streams.

use crate::{interrupts::uninterrupted, shot::straight_alpha};
use anyhow::{Context, Result, ensure};
use exr::prelude::{AnyChannel, AnyChannels, Encoding, FlatSamples, Image, Layer, LayerAttributes, WritableImage};
use farview::{FileDestination, Pixels, glam::UVec2};
use image::{ExtendedColorType, ImageEncoder, codecs::png::PngEncoder};
use same_file::Handle;
use std::{
    io::{self, Cursor, Write},
    path::{Path, PathBuf},
};

/// A standard stream. It is appended to, because it may be a log that holds more than this program's output.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Stream {
    Output,
    Error,
}

impl Stream {
    /// The stream that a path names, or that has been redirected to it.
    pub fn at(path: &Path) -> Option<Self> {
        match path.to_str() {
            Some("-" | "/dev/stdout" | "/dev/fd/1") => return Some(Self::Output),
            Some("/dev/stderr" | "/dev/fd/2") => return Some(Self::Error),
            _ => {}
        }
        // Only a regular file is opened, because opening a pipe blocks.
        let file = path.is_file().then(|| Handle::from_path(path))?.ok()?;
        let streams = [(Self::Output, Handle::stdout()), (Self::Error, Handle::stderr())];
        streams.into_iter().find(|(_, handle)| handle.as_ref().ok() == Some(&file)).map(|(stream, _)| stream)
    }

    fn write(self, bytes: &[u8]) -> io::Result<()> {
        match self {
            Self::Output => io::stdout().write_all(bytes).and_then(|()| io::stdout().flush()),
            Self::Error => io::stderr().write_all(bytes),
        }
    }
}

pub enum Sink {
    File(FileDestination),
    Stream(Stream),
}

/// An output whose path has been checked. Nothing is on the disk until it is saved.
pub struct OutputFile {
    pub path: PathBuf,
    pub sink: Sink,
}

impl OutputFile {
    pub fn create(path: &Path) -> Result<Self> {
        if let Some(stream) = Stream::at(path) {
            return Ok(Self { path: path.into(), sink: Sink::Stream(stream) });
        }
        // Replacing the file behind a descriptor would lose what has been written to it.
        let folder = path.parent().and_then(|folder| folder.canonicalize().ok()).unwrap_or_default();
        let is_descriptor = folder.starts_with("/proc") || folder == Path::new("/dev/fd");
        ensure!(!is_descriptor, "{}: it is a file descriptor; `-` means standard output", cannot_save(path));
        Ok(Self { path: path.into(), sink: Sink::File(FileDestination::new(path)?) })
    }

    /// `pixels` have straight alpha.
    pub fn save_png(self, size: UVec2, pixels: &[[u8; 4]]) -> Result<()> {
        self.save(|file| {
            Ok(PngEncoder::new(file).write_image(pixels.as_flattened(), size.x, size.y, ExtendedColorType::Rgba8)?)
        })
    }

    /// A picture that was read back from a target.
    pub fn save_target(self, picture: &Pixels<[u8; 4]>) -> Result<()> {
        self.save_png(
            UVec2::new(picture.width, picture.height),
            &Vec::from_iter(picture.data.iter().map(straight_alpha)),
        )
    }

    /// Each channel has a name and its samples, top row first.
    pub fn save_exr(self, size: UVec2, channels: Vec<(&str, FlatSamples)>) -> Result<()> {
        let channels =
            AnyChannels::sort(channels.into_iter().map(|(name, samples)| AnyChannel::new(name, samples)).collect());
        // Its blocks are written in order, so the same picture gives the same bytes.
        let encoding = Encoding::SMALL_LOSSLESS;
        let layer = Layer::new((size.x as usize, size.y as usize), LayerAttributes::default(), encoding, channels);
        self.save(|file| Ok(Image::from_layer(layer).write().to_unbuffered(file)?))
    }

    pub fn save_json(self, value: &serde_json::Value) -> Result<()> {
        self.save(|file| Ok(writeln!(file, "{value:#}")?))
    }

    /// Saves what `encode` writes. That goes to memory first, so that the temporary file lives only briefly.
    pub fn save(self, encode: impl FnOnce(&mut Cursor<Vec<u8>>) -> Result<()>) -> Result<()> {
        let mut encoded = Cursor::default();
        encode(&mut encoded).with_context(|| cannot_save(&self.path))?;
        match &self.sink {
            Sink::File(destination) => Ok(uninterrupted(|| destination.write(encoded.get_ref()))??),
            Sink::Stream(stream) => stream.write(encoded.get_ref()).with_context(|| cannot_save(&self.path)),
        }
    }
}

pub fn cannot_save(path: &Path) -> String {
    format!("cannot save {}", path.display())
}
