//! Makes the textures of [`Surface`]s. It packs maps that are separate files into the channels that a [`Material`] reads.

use super::{Map, Outcome, Phase, Surface, Warnings, limits, pictures};
use crate::assets::{
    AlphaMode, ColorSpace, LoadProgress, Material, MaterialTexture, Specular, Texture, TextureHandle, codec, read_file,
};
use glam::Vec3;
use image::{DynamicImage, GrayImage, Rgba, RgbaImage, imageops};
use rayon::prelude::*;
use std::{
    collections::{BTreeMap, BTreeSet},
    path::{Path, PathBuf},
    sync::atomic::{AtomicU64, Ordering::Relaxed},
};

/// The height of white over black in a bump map, as a share of the image's width.
const BUMP_HEIGHT: f32 = 0.005;

/// How one texture is made.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
enum Recipe {
    Color(PathBuf),
    ColorAndOpacity(Option<PathBuf>, PathBuf),
    Bump(PathBuf),
    RoughnessAndMetallic([Option<PathBuf>; 2]),
}

/// The recipes for a material's albedo, emission, specular colour, normals and factors, each with the map that places it.
fn recipes(surface: &Surface) -> [Option<(Recipe, &Map)>; 5] {
    let path = |map: &Option<Map>| map.as_ref().map(|map| map.path.clone());
    let color = |map: &Map| Recipe::Color(map.path.clone());
    let albedo = |map| match path(&surface.opacity) {
        Some(opacity) => Recipe::ColorAndOpacity(path(&surface.albedo), opacity),
        None => color(map),
    };
    let factors = Recipe::RoughnessAndMetallic([&surface.roughness, &surface.metallic].map(path));
    [
        surface.albedo.as_ref().or(surface.opacity.as_ref()).map(|map| (albedo(map), map)),
        surface.emission.as_ref().map(|map| (color(map), map)),
        surface.specular.as_ref().map(|map| (color(map), map)),
        surface.bump.as_ref().map(|map| (Recipe::Bump(map.path.clone()), map)),
        surface.roughness.as_ref().or(surface.metallic.as_ref()).map(|map| (factors, map)),
    ]
}

/// Each texture, and what its alpha needs.
pub struct Textures(BTreeMap<Recipe, (TextureHandle, AlphaMode)>);

impl Textures {
    /// Decodes in parallel. An image that fails is a warning.
    pub fn load(surfaces: &[&Surface], name: &str, progress: &LoadProgress, warnings: &mut Warnings) -> Outcome<Self> {
        let wanted = surfaces.iter().flat_map(|surface| recipes(surface)).flatten().map(|(recipe, _)| recipe);
        let wanted = Vec::from_iter(BTreeSet::from_iter(wanted));
        let phase = progress.phase(Phase::IMAGES, wanted.len() as u64);
        let total_bytes = AtomicU64::new(0);
        let make = |recipe| {
            phase.advance(1)?;
            let mut reader = Reader { total_bytes: &total_bytes, failures: Vec::new() };
            Ok((reader.make(recipe), reader.failures))
        };
        let made = wanted.par_iter().map(make).collect::<Outcome<Vec<_>>>()?;
        limits::check("bytes of decoded textures", total_bytes.load(Relaxed), limits::TEXTURE_BYTES)?;
        let mut textures = BTreeMap::new();
        for (recipe, (texture, failures)) in wanted.into_iter().zip(made) {
            failures.iter().for_each(|failure| warnings.add(failure));
            if let Some((texture, alpha_mode)) = texture {
                let handle = TextureHandle::named(format!("{name}#image{}", textures.len()), texture);
                textures.insert(recipe, (handle, alpha_mode));
            }
        }
        Ok(Self(textures))
    }

    pub fn material(&self, surface: &Surface) -> Material {
        let mut material = surface.material.clone();
        let [albedo, emission, specular, bump, factors] = recipes(surface).map(|wanted| {
            let (recipe, map) = wanted?;
            let (handle, alpha_mode) = self.0.get(&recipe)?;
            if material.alpha_mode == AlphaMode::Opaque {
                material.alpha_mode = *alpha_mode;
            }
            Some(MaterialTexture::new(handle.clone()).with_sampler(map.sampler).with_transform(map.transform))
        });
        // Without its map, the white that was to multiply it would make the whole surface glow or turn to metal.
        if surface.emission.is_some() && emission.is_none() {
            material.emissive = Material::default().emissive;
        }
        if surface.metallic.is_some() && factors.is_none() {
            material.metallic = 0.0;
        }
        Material {
            albedo_texture: albedo,
            emissive_texture: emission,
            specular: specular.map(|texture| Specular::default().with_color_texture(texture)),
            normal_texture: bump,
            metallic_roughness_texture: factors,
            ..material
        }
    }
}

struct Reader<'a> {
    total_bytes: &'a AtomicU64,
    failures: Vec<String>,
}

impl Reader<'_> {
    fn make(&mut self, recipe: &Recipe) -> Option<(Texture, AlphaMode)> {
        let mut alpha_mode = AlphaMode::Opaque;
        let (image, space) = match recipe {
            Recipe::Color(path) => (self.read(path)?.into_rgba8(), ColorSpace::Srgb),
            Recipe::ColorAndOpacity(color, opacity) => {
                let color = color.as_ref().and_then(|path| self.read(path)).map(DynamicImage::into_rgba8);
                let opacity = self.read(opacity).map(opacity_of);
                alpha_mode = opacity.as_ref().map_or(alpha_mode, alpha_mode_for);
                (with_channel(color, 3, opacity)?, ColorSpace::Srgb)
            }
            Recipe::Bump(path) => (normals_of(self.read(path)?.into_rgba8()), ColorSpace::Linear),
            Recipe::RoughnessAndMetallic(paths) => {
                let [roughness, metallic] = paths.each_ref().map(|path| Some(self.read(path.as_ref()?)?.into_luma8()));
                let is_metal_missing = paths[1].is_some() && metallic.is_none();
                let metallic = metallic.or(is_metal_missing.then(|| GrayImage::new(1, 1)));
                (with_channel(with_channel(None, 1, roughness), 2, metallic)?, ColorSpace::Linear)
            }
        };
        Some((Texture::from_rgba8(image.width(), image.height(), image.into_raw(), space).ok()?, alpha_mode))
    }

    fn read(&mut self, path: &Path) -> Option<DynamicImage> {
        let decode = |file: Vec<u8>| {
            let bytes = pictures::decoded_size(&file)?;
            let total = self.total_bytes.fetch_add(bytes, Relaxed) + bytes;
            limits::check("bytes of decoded textures", total, limits::TEXTURE_BYTES)?;
            pictures::decode_picture(&file)
        };
        let image = match read_file(path) {
            Ok(file) => codec::catch_panics(|| decode(file)).map_err(|reason| format!("{}: {reason}", path.display())),
            Err(error) => Err(error.to_string()),
        };
        image.map_err(|reason| self.failures.push(format!("a texture is left out: {reason}"))).ok()
    }
}

fn opacity_of(image: DynamicImage) -> GrayImage {
    let has_alpha = image.color().has_alpha();
    let image = image.into_luma_alpha8();
    let is_color_image = || image.pixels().any(|pixel| pixel[1] < u8::MAX);
    let channel = usize::from(has_alpha && is_color_image());
    GrayImage::from_fn(image.width(), image.height(), |x, y| [image.get_pixel(x, y)[channel]].into())
}

/// A map that is nearly all black or white, as a leaf's is, becomes a cut-out, which is faster and has a depth.
fn alpha_mode_for(opacity: &GrayImage) -> AlphaMode {
    let partial = opacity.iter().filter(|alpha| (16..240).contains(*alpha)).count();
    if partial * 10 < opacity.len() { AlphaMode::Mask(0.5) } else { AlphaMode::Blend }
}

/// Puts `values` into one channel of an image, which is white if there is none. The result has the larger size.
fn with_channel(image: Option<RgbaImage>, channel: usize, values: Option<GrayImage>) -> Option<RgbaImage> {
    let Some(mut values) = values else { return image };
    let mut image = image.unwrap_or_else(|| RgbaImage::from_pixel(values.width(), values.height(), Rgba([u8::MAX; 4])));
    if values.len() * 4 > image.len() {
        image = imageops::resize(&image, values.width(), values.height(), imageops::Triangle);
    } else {
        values = imageops::resize(&values, image.width(), image.height(), imageops::Triangle);
    }
    image.pixels_mut().zip(values.iter()).for_each(|(pixel, &value)| pixel[channel] = value);
    Some(image)
}

/// A grey image holds heights, and any other holds normals already.
fn normals_of(image: RgbaImage) -> RgbaImage {
    if image.pixels().any(|&Rgba([r, g, b, _])| r.abs_diff(b).max(g.abs_diff(b)) > 32) {
        return image;
    }
    let (width, height) = image.dimensions();
    let level = |x, y| f32::from(image.get_pixel(x % width, y % height)[1]) / 255.0;
    let steepness = BUMP_HEIGHT * width as f32 / 2.0;
    RgbaImage::from_fn(width, height, |x, y| {
        let rightwards = level(x + 1, y) - level(x + width - 1, y);
        let upwards = level(x, y + height - 1) - level(x, y + 1);
        let normal = Vec3::new(-rightwards * steepness, -upwards * steepness, 1.0).normalize();
        Rgba((normal * 127.5 + 128.0).extend(255.0).to_array().map(|channel| channel as u8))
    })
}
