//! An environment map on the GPU, prefiltered for image-based lighting (IBL) by the split-sum approximation (Karis 2013,
//! "Real Shading in Unreal Engine 4").

use super::residency::{Upload, stage_levels};
use crate::{
    Result,
    assets::Environment,
    render::{
        gpu,
        graph::{Graph, RESIDENT, tiles_of},
        shaders,
    },
    vulkan::{Access, Buffer, Device, Format, Image, ImageInfo, ImageUse, Recorder},
};
use glam::{DMat3, DQuat, UVec2, Vec3};
use std::{
    f32::consts::PI,
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering::Relaxed},
    },
};

/// An equirectangular panorama with mipmaps, and an atlas of prefiltered copies, one for each roughness level.
pub(in crate::render) struct GpuEnvironment {
    pub panorama: Image,
    blurred: Image,
    /// Whether `blurred` has been filled.
    is_prefiltered: AtomicBool,
    /// The luminance, in nits, of a texel whose value is 1.
    pub nits: f32,
}

impl GpuEnvironment {
    /// Allocates the images without filling them. `width` must be a power of two, and at least 64.
    pub fn new(recorder: &mut Recorder, width: u32, nits: f32) -> Result<Self> {
        let size = UVec2::new(width, width / 2);
        let first_level = (width / 4).clamp(2 * gpu::WIDE_LEVEL_SIZE, 256);
        let atlas_size = UVec2::new(first_level + (gpu::ENVIRONMENT_LEVELS - 1) * first_level / 2, first_level);
        let panorama = recorder
            .create_image("a panorama", ImageInfo { size, format: Format::RGBA16_FLOAT, usage: ImageUse::Texture })?;
        let blurred = recorder.create_image(
            "a panorama's blurs",
            ImageInfo { size: atlas_size, format: Format::RGBA16_FLOAT, usage: ImageUse::Color },
        )?;
        // Bilinear filtering gives the unused texels beside a level zero weight, but a NaN there would still propagate.
        recorder.clear(&blurred, glam::Vec4::ZERO);
        Ok(Self { panorama, blurred, is_prefiltered: AtomicBool::new(false), nits })
    }

    pub fn is_prefiltered(&self) -> bool {
        self.is_prefiltered.load(Relaxed)
    }

    /// Generates the mipmaps and the prefiltered atlas from the panorama's mip level 0.
    pub fn prefilter(&self, graph: &mut Graph) -> Result<()> {
        let mut pass = graph.pass("prefilter");
        pass.access(RESIDENT, Access::Write);
        pass.transfer()?.make_mipmaps(&self.panorama);

        let mut pass = graph.pass("prefilter");
        pass.access(RESIDENT, Access::Write);
        let panorama = self.panorama.texture_index();
        let blurred = self.blurred.storage_index().expect("it was made as a storage image");
        let first_level_size = self.blurred.size().y;
        for level in 0..=gpu::FIRST_WIDE_LEVEL {
            let constants = gpu::PrefilterConstants { panorama, blurred, first_level_size, level };
            let size = if level == 0 { first_level_size } else { first_level_size / 2 };
            pass.dispatch(shaders::PREFILTER_ENVIRONMENT_COMP, &constants, tiles_of(UVec2::splat(size)))?;
        }
        self.is_prefiltered.store(true, Relaxed);
        Ok(())
    }

    /// The shaders' description of this map, rotated by `rotation` and multiplied by `tint`.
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

/// A panorama in staging memory.
pub(in crate::render) struct StagedEnvironment {
    staging: Buffer,
    width: u32,
    nits: f32,
}

impl Upload for GpuEnvironment {
    type Asset = Environment;
    type Options = ();
    type Staged = StagedEnvironment;

    fn cost(environment: &Environment) -> usize {
        size_of_val(&*environment.texels)
    }

    fn stage(device: &Arc<Device>, environment: &Environment, (): ()) -> Result<Self::Staged> {
        let bytes: &[u8] = bytemuck::cast_slice(&environment.texels);
        Ok(StagedEnvironment {
            staging: stage_levels(device, &[bytes])?,
            width: environment.size.x,
            nits: environment.nits,
        })
    }

    fn commit(recorder: &mut Recorder, staged: Self::Staged) -> Result<Self> {
        let StagedEnvironment { staging, width, nits } = staged;
        let environment = Self::new(recorder, width, nits)?;
        recorder.copy_to_image(&staging, &environment.panorama);
        Ok(environment)
    }
}
