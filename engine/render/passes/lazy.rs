use crate::{
    Result,
    vulkan::{Pipeline, PipelineLayout},
};
use std::sync::{Arc, OnceLock};

/// A compute pipeline that many scenes never need, and that is built when one first does.
pub(super) struct Lazy {
    layout: Arc<PipelineLayout>,
    name: &'static str,
    spirv: &'static [u8],
    built: OnceLock<Pipeline>,
}

impl Lazy {
    pub fn new(layout: &Arc<PipelineLayout>, name: &'static str, spirv: &'static [u8]) -> Self {
        Self { layout: layout.clone(), name, spirv, built: OnceLock::new() }
    }

    pub fn get(&self) -> Result<&Pipeline> {
        if let Some(pipeline) = self.built.get() {
            return Ok(pipeline);
        }
        let pipeline = self.layout.compute(self.name, self.spirv)?;
        Ok(self.built.get_or_init(|| pipeline))
    }
}
