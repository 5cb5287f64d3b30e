//! Materials whose radiance has a closed form.

use farview::{
    AlphaMode, Color, ColorSpace, Filter, Material, MaterialTexture, Result, Sampler, Specular, Texture, glam::DVec3,
};

/// The squares along each side of a [`Coverage::Checkered`] surface.
const CHECKS: u32 = 4;

#[derive(Clone, Copy)]
pub struct Surface {
    pub color: DVec3,
    /// A lit surface is Lambertian, with `color` as its albedo. An unlit one shows `color` in nits.
    pub is_lit: bool,
    pub is_double_sided: bool,
    pub coverage: Coverage,
}

#[derive(Clone, Copy)]
pub enum Coverage {
    Opaque,
    /// Blended with this alpha.
    Blended(f64),
    /// A square with half of a checkerboard cut out of it.
    Checkered,
}

impl Surface {
    /// It bounces no light, so a floor beneath it has the same answer with ray tracing as without.
    pub const BLACK: Self = Self::matte(DVec3::ZERO);

    pub const fn matte(albedo: DVec3) -> Self {
        Self { color: albedo, is_lit: true, is_double_sided: false, coverage: Coverage::Opaque }
    }

    pub const fn unlit(color: DVec3) -> Self {
        Self { is_lit: false, ..Self::matte(color) }
    }

    /// The alpha at a point in the frame of the surface's shape.
    pub fn alpha_at(&self, local: DVec3) -> f64 {
        match self.coverage {
            Coverage::Opaque => 1.0,
            Coverage::Blended(alpha) => alpha,
            Coverage::Checkered => {
                let check = ((local + 0.5) * f64::from(CHECKS)).as_uvec3();
                f64::from((check.x + check.z) % 2)
            }
        }
    }

    pub fn material(&self) -> Result<Material> {
        let mut material = Material::diffuse(color_of(self.color));
        material.double_sided = self.is_double_sided;
        material.unlit = !self.is_lit;
        material.specular = self.is_lit.then(|| Specular::default().with_strength(0.0));
        match self.coverage {
            Coverage::Opaque => {}
            Coverage::Blended(alpha) => {
                material.alpha_mode = AlphaMode::Blend;
                material.albedo.a = alpha as f32;
            }
            Coverage::Checkered => {
                let texture = checkerboard(CHECKS, [[255, 255, 255, 0], [255; 4]])?;
                material.alpha_mode = AlphaMode::Mask(0.5);
                material.albedo_texture = Some(MaterialTexture::new(texture).with_sampler(nearest_sampler()));
            }
        }
        Ok(material)
    }
}

pub fn color_of(rgb: DVec3) -> Color {
    Color::rgb(rgb.x as f32, rgb.y as f32, rgb.z as f32)
}

/// One of an endless series of colours, in which each is far from its neighbours.
pub fn palette(index: u32) -> DVec3 {
    // The steps are those of Roberts' low-discrepancy sequence in three dimensions.
    let steps = DVec3::new(0.819_172_5, 0.671_043_6, 0.549_700_5);
    0.15 + 0.8 * (steps * f64::from(index + 1)).fract()
}

/// A square sRGB texture whose texels alternate, starting with the first at the top left.
pub fn checkerboard(size: u32, texels: [[u8; 4]; 2]) -> Result<Texture> {
    let bytes = (0..size * size).flat_map(|index| texels[((index % size + index / size) % 2) as usize]).collect();
    Texture::from_rgba8(size, size, bytes, ColorSpace::Srgb)
}

pub fn nearest_sampler() -> Sampler {
    Sampler::default().with_mag_filter(Filter::Nearest).with_min_filter(Filter::Nearest).with_mipmap_filter(None)
}
