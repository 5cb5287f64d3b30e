//! The atmosphere's look-up tables (LUTs). Each is filled again only when its inputs change.

use super::observer::{Observer, Quantization};
use crate::{
    Result,
    render::{
        gpu,
        graph::{Graph, RESIDENT, tiles_of},
        scene::GpuEnvironment,
        shaders,
    },
    vulkan::{Access, Format, Image, ImageInfo, ImageUse, ResourceName, Shader},
};
use bytemuck::{Zeroable, bytes_of};
use glam::{DQuat, UVec2, Vec3};
use std::sync::{Arc, Weak};

/// All the LUTs count as one resource.
pub(super) const LUTS: ResourceName = "atmosphere LUTs";

const SKY_VIEW_QUANTIZATION: Quantization = Quantization { low: 1e-4, steps_per_radian: 16384.0 };
/// The sky's light is only seen blurred, and blurring it is the costly part, so it follows the view more coarsely.
const SKY_LIGHT_QUANTIZATION: Quantization = Quantization { low: 1e-2, steps_per_radian: 4096.0 };
const SKY_VIEW_SIZE: UVec2 = UVec2::new(gpu::SKY_WIDTH, gpu::SKY_ROWS + gpu::GROUND_ROWS);
const PANORAMA_SIZE: UVec2 = UVec2::new(64, 32);

/// The LUTs that depend on the planet's air alone, which views share.
struct MediumLuts {
    /// What they were made from.
    key: gpu::Medium,
    /// The same, with the indices of `_images`.
    medium: gpu::Medium,
    _images: [Image; 3],
}

/// Those that some view still holds.
#[derive(Default)]
struct SharedLuts(Vec<Weak<MediumLuts>>);

/// A LUT that depends on where the view and the suns are.
struct ViewLut {
    image: Image,
    /// What it was last filled from.
    inputs: gpu::Atmosphere,
}

pub(super) struct ViewLuts {
    shared: Arc<MediumLuts>,
    sky_view: Option<ViewLut>,
    /// The sky all around, which is prefiltered into `light` as any environment map is.
    panorama: ViewLut,
    light: GpuEnvironment,
    rotation: DQuat,
}

impl ViewLuts {
    pub fn describe(&self, observer: &Observer) -> gpu::Atmosphere {
        let mut atmosphere = observer.exact(self.shared.medium);
        if let Some(ViewLut { image, inputs }) = &self.sky_view {
            atmosphere.sky = image.texture_index();
            atmosphere.sky_nits = inputs.sky_nits;
            atmosphere.sky_span = inputs.sky_span;
        }
        atmosphere
    }

    pub fn sky_light(&self) -> gpu::Environment {
        self.light.describe(self.rotation, Vec3::splat(self.panorama.inputs.sky_nits))
    }
}

/// Brings the LUTs in a view's history up to date. After an error it has none.
pub(super) fn update<'a>(
    graph: &mut Graph,
    history: &'a mut Option<ViewLuts>,
    observer: &Observer,
    wants_sky_view: bool,
) -> Result<&'a ViewLuts> {
    let shared = medium_luts(graph, observer.medium)?;
    let medium = shared.medium;
    let mut luts = match history.take() {
        Some(kept) => ViewLuts { shared, rotation: observer.rotation, ..kept },
        None => ViewLuts {
            shared,
            sky_view: None,
            panorama: ViewLut::new(graph, PANORAMA_SIZE)?,
            light: GpuEnvironment::new(graph.upload_pass(), PANORAMA_SIZE.x, 1.0)?,
            rotation: observer.rotation,
        },
    };
    let kept_sky_view = luts.sky_view.take();
    if wants_sky_view {
        let sky_view = luts.sky_view.insert(kept_sky_view.map_or_else(|| ViewLut::new(graph, SKY_VIEW_SIZE), Ok)?);
        sky_view.refill(
            graph,
            shaders::ATMOSPHERE_LUTS_COMP_SKY,
            observer.quantized(medium, &SKY_VIEW_QUANTIZATION),
        )?;
    }
    let inputs = observer.quantized(medium, &SKY_LIGHT_QUANTIZATION);
    if luts.panorama.refill(graph, shaders::ATMOSPHERE_LUTS_COMP_PANORAMA, inputs)? {
        let mut pass = graph.pass(LUTS);
        pass.access(LUTS, Access::Read);
        pass.access(RESIDENT, Access::Write);
        pass.transfer()?.blit_rows(&luts.panorama.image, 0..PANORAMA_SIZE.y, &luts.light.panorama);
        luts.light.prefilter(graph)?;
    }
    Ok(history.insert(luts))
}

fn medium_luts(graph: &mut Graph, key: gpu::Medium) -> Result<Arc<MediumLuts>> {
    let SharedLuts(known) = graph.pass_state();
    known.retain(|luts| luts.strong_count() > 0);
    if let Some(luts) = known.iter().filter_map(Weak::upgrade).find(|luts| bytes_of(&luts.key) == bytes_of(&key)) {
        return Ok(luts);
    }
    let images = [
        create_lut(graph, UVec2::new(gpu::TRANSMITTANCE_WIDTH, gpu::TRANSMITTANCE_HEIGHT))?,
        create_lut(graph, UVec2::new(gpu::SCATTERED_WIDTH, gpu::SCATTERED_HEIGHT))?,
        create_lut(graph, UVec2::new(gpu::SCATTERED_WIDTH, 1))?,
    ];
    let [transmittance, multiple_scattering, ground_light] = images.each_ref().map(Image::texture_index);
    let medium = gpu::Medium { transmittance, multiple_scattering, ground_light, ..key };
    // Each is computed from those before it.
    let shaders = [
        shaders::ATMOSPHERE_LUTS_COMP,
        shaders::ATMOSPHERE_LUTS_COMP_MULTIPLE_SCATTERING,
        shaders::ATMOSPHERE_LUTS_COMP_GROUND_LIGHT,
    ];
    for (shader, image) in shaders.into_iter().zip(&images) {
        fill(graph, shader, image, gpu::Atmosphere { medium, ..Zeroable::zeroed() })?;
    }
    let luts = Arc::new(MediumLuts { key, medium, _images: images });
    graph.pass_state::<SharedLuts>().0.push(Arc::downgrade(&luts));
    Ok(luts)
}

impl ViewLut {
    fn new(graph: &mut Graph, size: UVec2) -> Result<Self> {
        Ok(Self { image: create_lut(graph, size)?, inputs: Zeroable::zeroed() })
    }

    /// Returns whether the inputs were new.
    fn refill(&mut self, graph: &mut Graph, shader: Shader, inputs: gpu::Atmosphere) -> Result<bool> {
        let is_new = bytes_of(&self.inputs) != bytes_of(&inputs);
        if is_new {
            fill(graph, shader, &self.image, inputs)?;
            self.inputs = inputs;
        }
        Ok(is_new)
    }
}

fn fill(graph: &mut Graph, shader: Shader, lut: &Image, inputs: gpu::Atmosphere) -> Result<()> {
    let mut pass = graph.pass(LUTS);
    pass.access(LUTS, Access::Write);
    let image = lut.storage_index().expect("a LUT is a storage image");
    let constants = gpu::AtmosphereLutConstants { atmosphere: pass.table(&[inputs]), image };
    pass.dispatch(shader, &constants, tiles_of(lut.size()))
}

fn create_lut(graph: &mut Graph, size: UVec2) -> Result<Image> {
    graph
        .recorder()
        .create_image("an atmosphere LUT", ImageInfo { size, format: Format::RGBA16_FLOAT, usage: ImageUse::Color })
}
