use super::{Buffers, binds_uniforms};
use crate::{
    Result,
    vulkan::{Device, Pipeline, PipelineLayout, Shader},
};

/// A compute pipeline, and on a software device perhaps a twin that reads the raster views from a uniform buffer. That
/// compiles faster there.
pub(super) struct Twins {
    storage: Pipeline,
    uniform: Option<Pipeline>,
}

impl Twins {
    pub fn new(
        device: &Device,
        layout: &PipelineLayout,
        name: &str,
        storage: Shader,
        uniform: Option<Shader>,
    ) -> Result<Self> {
        let uniform = uniform.filter(|_| binds_uniforms(device)).map(|shader| layout.compute(name, shader));
        Ok(Self { storage: layout.compute(name, storage)?, uniform: uniform.transpose()? })
    }

    pub fn fitting(&self, buffers: &Buffers) -> &Pipeline {
        self.uniform.as_ref().filter(|_| buffers.has_few_raster_views).unwrap_or(&self.storage)
    }
}
