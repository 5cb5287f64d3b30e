//! The atmosphere's tables. Each is filled again only when its inputs change.

use super::{
    Lazy, Prefilter, air_buffer,
    planet::{Grain, Outlook},
    spirv,
};
use crate::{
    Result,
    render::{gpu, passes::tiles_of, scene::GpuEnvironment},
    vulkan::{Format, Image, ImageUse, PipelineLayout, Recorder},
};
use bytemuck::{Zeroable, bytes_of};
use glam::{DQuat, UVec2, Vec3};
use std::sync::{Arc, Weak};

const SKY_GRAIN: Grain = Grain { low: 1e-4, steps_per_radian: 16384.0 };
/// Coarser, since it is only seen blurred, and blurring it is the costly part.
const LIGHT_GRAIN: Grain = Grain { low: 1e-2, steps_per_radian: 4096.0 };
const PANORAMA_SIZE: UVec2 = UVec2::new(64, 32);

/// Those that depend on the air alone, which views share.
struct MediumTables {
    bare: gpu::Medium,
    /// With the indices of `_images`.
    medium: gpu::Medium,
    _images: [Image; 3],
}

/// An image, and what it was filled from.
struct Filled {
    image: Image,
    inputs: gpu::Air,
}

pub(super) struct ViewTables {
    shared: Arc<MediumTables>,
    sky: Option<Filled>,
    panorama: Filled,
    light: GpuEnvironment,
    rotation: DQuat,
}

impl ViewTables {
    pub fn describe(&self, outlook: &Outlook) -> gpu::Air {
        let mut air = outlook.exact(self.shared.medium);
        if let Some(Filled { image, inputs }) = &self.sky {
            (air.sky, air.sky_nits, air.sky_span) = (image.texture_index(), inputs.sky_nits, inputs.sky_span);
        }
        air
    }

    pub fn sky_light(&self) -> gpu::Environment {
        self.light.describe(self.rotation, Vec3::splat(self.panorama.inputs.sky_nits))
    }
}

pub(super) struct Tables {
    transmittance: Lazy,
    multiple_scattering: Lazy,
    ground_light: Lazy,
    sky: Lazy,
    panorama: Lazy,
    prefilter: Prefilter,
    clamped_sampler: u32,
    media: Vec<Weak<MediumTables>>,
}

impl Tables {
    pub fn new(layout: &Arc<PipelineLayout>, prefilter: Prefilter, clamped_sampler: u32) -> Self {
        Self {
            transmittance: Lazy::new(layout, "transmittance", spirv::AIR_TABLES_COMP),
            multiple_scattering: Lazy::new(layout, "multiple scattering", spirv::AIR_TABLES_COMP_MULTIPLE_SCATTERING),
            ground_light: Lazy::new(layout, "ground light", spirv::AIR_TABLES_COMP_GROUND_LIGHT),
            sky: Lazy::new(layout, "sky", spirv::AIR_TABLES_COMP_SKY),
            panorama: Lazy::new(layout, "sky panorama", spirv::AIR_TABLES_COMP_PANORAMA),
            prefilter,
            clamped_sampler,
            media: Vec::new(),
        }
    }

    pub fn update(
        &mut self,
        recorder: &mut Recorder,
        kept: Option<ViewTables>,
        outlook: &Outlook,
        wants_sky: bool,
    ) -> Result<ViewTables> {
        let shared = self.for_medium(recorder, outlook.medium)?;
        let (sky, panorama, light) = match kept {
            Some(kept) => (kept.sky, kept.panorama, kept.light),
            None => {
                (None, Filled::empty(recorder, PANORAMA_SIZE)?, GpuEnvironment::new(recorder, PANORAMA_SIZE.x, 1.0)?)
            }
        };
        let mut tables = ViewTables { shared, sky: None, panorama, light, rotation: outlook.rotation };
        let medium = tables.shared.medium;
        if wants_sky {
            let size = UVec2::new(gpu::SKY_WIDTH, gpu::SKY_ROWS + gpu::GROUND_ROWS);
            let sky = tables.sky.insert(sky.map_or_else(|| Filled::empty(recorder, size), Ok)?);
            self.refill(recorder, &self.sky, sky, outlook.rounded(medium, &SKY_GRAIN))?;
        }
        if self.refill(recorder, &self.panorama, &mut tables.panorama, outlook.rounded(medium, &LIGHT_GRAIN))? {
            recorder.barrier();
            recorder.stretch(&tables.panorama.image, (UVec2::ZERO, PANORAMA_SIZE), &tables.light.panorama);
            self.prefilter.run(recorder, &tables.light)?;
        }
        Ok(tables)
    }

    pub fn trim(&mut self) {
        self.media.retain(|tables| tables.strong_count() > 0);
    }

    fn for_medium(&mut self, recorder: &mut Recorder, bare: gpu::Medium) -> Result<Arc<MediumTables>> {
        let is_same = |tables: &Arc<MediumTables>| bytes_of(&tables.bare) == bytes_of(&bare);
        if let Some(tables) = self.media.iter().filter_map(Weak::upgrade).find(is_same) {
            return Ok(tables);
        }
        let images = [
            table(recorder, UVec2::new(gpu::TRANSMITTANCE_WIDTH, gpu::TRANSMITTANCE_HEIGHT))?,
            table(recorder, UVec2::new(gpu::SCATTERED_WIDTH, gpu::SCATTERED_HEIGHT))?,
            table(recorder, UVec2::new(gpu::SCATTERED_WIDTH, 1))?,
        ];
        let [transmittance, multiple_scattering, ground_light] = images.each_ref().map(Image::texture_index);
        let medium = gpu::Medium { transmittance, multiple_scattering, ground_light, ..bare };
        for (pipeline, image) in
            [&self.transmittance, &self.multiple_scattering, &self.ground_light].iter().zip(&images)
        {
            self.fill(recorder, pipeline, image, gpu::Air { medium, ..Zeroable::zeroed() })?;
        }
        let tables = Arc::new(MediumTables { bare, medium, _images: images });
        self.media.push(Arc::downgrade(&tables));
        Ok(tables)
    }

    /// Returns whether the inputs were new.
    fn refill(&self, recorder: &mut Recorder, pipeline: &Lazy, table: &mut Filled, inputs: gpu::Air) -> Result<bool> {
        let is_new = bytes_of(&table.inputs) != bytes_of(&inputs);
        if is_new {
            self.fill(recorder, pipeline, &table.image, inputs)?;
            table.inputs = inputs;
        }
        Ok(is_new)
    }

    fn fill(&self, recorder: &mut Recorder, pipeline: &Lazy, image: &Image, inputs: gpu::Air) -> Result<()> {
        let (pipeline, buffer) = (pipeline.get()?, air_buffer(recorder)?);
        recorder.pass("air tables");
        recorder.upload(&buffer, &[inputs])?;
        recorder.barrier();
        let (air, clamped_sampler) = (buffer.index(), self.clamped_sampler);
        let constants = gpu::AirTableConstants { air, image: image.storage_index(), clamped_sampler };
        recorder.dispatch(pipeline, &constants, tiles_of(image.size()));
        Ok(())
    }
}

impl Filled {
    fn empty(recorder: &mut Recorder, size: UVec2) -> Result<Self> {
        Ok(Self { image: table(recorder, size)?, inputs: Zeroable::zeroed() })
    }
}

fn table(recorder: &mut Recorder, size: UVec2) -> Result<Image> {
    Image::new(recorder, "a table of the air", size, Format::RGBA16_FLOAT, ImageUse::Color)
}
