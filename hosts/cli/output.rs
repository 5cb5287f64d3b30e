//! Output files, each replaced whole or not at all.

use anyhow::{Context, Result, ensure};
use atomic_write_file::AtomicWriteFile;
use exr::prelude::{AnyChannel, AnyChannels, Encoding, FlatSamples, Image, Layer, LayerAttributes, WritableImage};
use farview::{Pixels, glam::UVec2};
use image::{ExtendedColorType, ImageEncoder, codecs::png::PngEncoder};
use std::{
    fs::File,
    io::{BufWriter, Write},
    path::{Path, PathBuf},
};

/// A temporary file beside its destination. It is made before drawing, so that a bad path is reported at once.
pub struct OutputFile {
    path: PathBuf,
    temporary: AtomicWriteFile,
}

impl OutputFile {
    pub fn create(path: &Path) -> Result<Self> {
        ensure!(!path.is_dir(), "cannot write {}: it is a folder", path.display());
        // A symbolic link is written through, so it stays a link.
        let destination = path.canonicalize().unwrap_or_else(|_| path.into());
        // The rename would put a file in the place of a broken link, a pipe or a device such as /dev/null.
        let is_special = destination.symlink_metadata().is_ok_and(|old| !old.is_file());
        ensure!(!is_special, "cannot write {}: it is not an ordinary file", path.display());
        let temporary = AtomicWriteFile::open(destination).with_context(|| cannot_write(path))?;
        Ok(Self { path: path.into(), temporary })
    }

    pub fn save_png(self, picture: &Pixels<[u8; 4]>) -> Result<()> {
        let Pixels { width, height, data, .. } = picture;
        let data: Vec<[u8; 4]> = data.iter().map(straight_alpha).collect();
        self.save(|file| {
            Ok(PngEncoder::new(file).write_image(data.as_flattened(), *width, *height, ExtendedColorType::Rgba8)?)
        })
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

    /// Replaces the destination with what `write` writes.
    pub fn save(self, write: impl FnOnce(&mut BufWriter<&File>) -> Result<()>) -> Result<()> {
        let replace = || -> Result<()> {
            let mut file = BufWriter::new(self.temporary.as_file());
            write(&mut file)?;
            file.into_inner().map_err(std::io::IntoInnerError::into_error)?;
            Ok(self.temporary.commit()?)
        };
        replace().with_context(|| cannot_write(&self.path))
    }
}

/// Targets hold colour multiplied by alpha, and a PNG does not.
fn straight_alpha(&[r, g, b, alpha]: &[u8; 4]) -> [u8; 4] {
    if alpha == 0 || alpha == u8::MAX {
        return [r, g, b, alpha];
    }
    let [r, g, b] = [r, g, b].map(|channel| (f32::from(channel) * 255.0 / f32::from(alpha)).round() as u8);
    [r, g, b, alpha]
}

fn cannot_write(path: &Path) -> String {
    format!("cannot write {}", path.display())
}

#[cfg(all(test, target_os = "linux"))]
#[test]
fn a_full_disk_is_named_and_leaves_the_old_file_and_no_other() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("report.json");
    std::fs::write(&path, "precious").unwrap();
    let mut file = OutputFile::create(&path).unwrap();
    *file.temporary.as_file_mut() = File::create("/dev/full").unwrap();
    let message = format!("{:#}", file.save_json(&"new".into()).unwrap_err());
    assert!(message.contains("report.json") && message.contains("No space left"), "{message}");
    assert_eq!((std::fs::read(&path).unwrap(), folder.path().read_dir().unwrap().count()), (b"precious".to_vec(), 1));
}

#[cfg(all(test, target_os = "linux"))]
#[test]
fn a_link_is_written_through_and_a_pipe_is_refused() {
    let folder = tempfile::tempdir().unwrap();
    let [real, link, pipe] = ["real.json", "link.json", "pipe.json"].map(|name| folder.path().join(name));
    std::fs::write(&real, "old").unwrap();
    std::os::unix::fs::symlink(&real, &link).unwrap();
    OutputFile::create(&link).unwrap().save_json(&7.into()).unwrap();
    assert!(link.is_symlink() && std::fs::read(&real).unwrap() == b"7\n");
    assert!(std::process::Command::new("mkfifo").arg(&pipe).status().unwrap().success());
    let message = OutputFile::create(&pipe).err().unwrap().to_string();
    assert!(message.contains("pipe.json: it is not an ordinary file"), "{message}");
    std::fs::remove_file(&real).unwrap();
    assert!(OutputFile::create(&link).is_err() && link.is_symlink(), "a broken link is left as it is");
}
