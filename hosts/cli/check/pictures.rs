//! The folder of pictures that `--pictures` asks for.

use super::{
    expected::{Expected, displayed},
    mode::Mode,
};
use crate::output::OutputFile;
use anyhow::{Context, Result};
use farview::{Pixels, glam::UVec2};
use image::{Rgba, RgbaImage, codecs::png::PngEncoder};
use std::path::{Path, PathBuf};

pub struct PictureFolder(PathBuf);

impl PictureFolder {
    pub fn create(path: &Path) -> Result<Self> {
        std::fs::create_dir_all(path).with_context(|| format!("cannot create the folder {}", path.display()))?;
        Ok(Self(path.into()))
    }

    pub fn save_drawn(&self, scene: &str, mode: Mode, picture: &Pixels<[u8; 4]>) -> Result<()> {
        self.file(scene, mode.name())?.save_target(picture)
    }

    /// Saves the formula's picture. The pixels that are not judged are transparent.
    pub fn save_expected(&self, scene: &str, size: UVec2, views: &[Vec<Expected>]) -> Result<()> {
        let mut picture = RgbaImage::new(size.x, size.y);
        for pixel in views.iter().flatten() {
            let [red, green, blue] = displayed(pixel.answer.radiance);
            let alpha = if pixel.is_judged { u8::MAX } else { 0 };
            picture.put_pixel(pixel.position.x, pixel.position.y, Rgba([red, green, blue, alpha]));
        }
        self.file(scene, "expected")?.save(|file| Ok(picture.write_with_encoder(PngEncoder::new(file))?))
    }

    fn file(&self, scene: &str, kind: &str) -> Result<OutputFile> {
        OutputFile::create(&self.0.join(format!("{scene}.{kind}.png")))
    }
}
