use super::residency::{Upload, staging};
use crate::{
    Result,
    assets::Environment,
    render::gpu,
    vulkan::{Buffer, Device, Format, Image, ImageUse, Recorder},
};
use glam::{DMat3, DQuat, UVec2, Vec3};
use std::{
    f32::consts::PI,
    sync::{Arc, atomic::AtomicBool},
};

/// A panorama with mipmaps, and its blurs for each roughness.
pub(in crate::render) struct GpuEnvironment {
    pub panorama: Image,
    pub blurred: Image,
    /// Whether `blurred` has been filled.
    pub is_blurred: AtomicBool,
    /// What a texel of 1 stands for.
    nits: f32,
}

impl GpuEnvironment {
    /// With nothing in its images yet. `width` is a power of two, and at least 64.
    pub fn new(recorder: &mut Recorder, width: u32, nits: f32) -> Result<Self> {
        let (size, first_level) = (UVec2::new(width, width / 2), (width / 4).clamp(2 * gpu::WIDE_LEVEL_SIZE, 256));
        let levels = UVec2::new(first_level + (gpu::ENVIRONMENT_LEVELS - 1) * first_level / 2, first_level);
        let panorama = Image::new(recorder, "a panorama", size, Format::RGBA16_FLOAT, ImageUse::Texture)?;
        let blurred = Image::new(recorder, "a panorama's blurs", levels, Format::RGBA16_FLOAT, ImageUse::Color)?;
        // A filter gives the texels beside a level no weight, but NaN there would still spread.
        recorder.clear(&blurred, glam::Vec4::ZERO);
        Ok(Self { panorama, blurred, is_blurred: AtomicBool::new(false), nits })
    }

    /// Turned, and multiplied by `tint`.
    pub fn describe(&self, rotation: DQuat, tint: Vec3) -> gpu::Environment {
        let axes = DMat3::from_quat(rotation).as_mat3();
        gpu::Environment {
            x_axis: axes.x_axis,
            y_axis: axes.y_axis,
            z_axis: axes.z_axis,
            panorama: self.panorama.texture_index(),
            blurred: self.blurred.texture_index(),
            first_level_size: self.blurred.size().y,
            nits: (tint * self.nits).min(Vec3::MAX),
            texel_angle: PI / self.panorama.size().y as f32,
        }
    }
}

impl Upload for GpuEnvironment {
    type Asset = Environment;
    type Options = ();
    type Staged = (Buffer, u32, f32);

    fn cost(environment: &Environment) -> usize {
        size_of_val(&*environment.texels)
    }

    fn stage(device: &Arc<Device>, environment: &Environment, (): ()) -> Result<Self::Staged> {
        let bytes: &[u8] = bytemuck::cast_slice(&environment.texels);
        Ok((staging(device, &[bytes])?, environment.size.x, environment.nits))
    }

    fn commit(recorder: &mut Recorder, (staging, width, nits): Self::Staged) -> Result<Self> {
        let environment = Self::new(recorder, width, nits)?;
        recorder.copy_to_image(&staging, &environment.panorama);
        Ok(environment)
    }
}
