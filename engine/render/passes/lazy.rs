use crate::{
    Result,
    vulkan::{Pipeline, PipelineLayout, Shader},
};
use std::sync::{Arc, OnceLock};

/// A compute pipeline that many scenes never need, and that is built when one first does.
pub(super) struct Lazy {
    layout: Arc<PipelineLayout>,
    name: &'static str,
    shader: Shader,
    built: OnceLock<Pipeline>,
}

impl Lazy {
    pub fn new(layout: &Arc<PipelineLayout>, name: &'static str, shader: Shader) -> Self {
        Self { layout: layout.clone(), name, shader, built: OnceLock::new() }
    }

    pub fn get(&self) -> Result<&Pipeline> {
        if let Some(pipeline) = self.built.get() {
            return Ok(pipeline);
        }
        let pipeline = self.layout.compute(self.name, self.shader)?;
        Ok(self.built.get_or_init(|| pipeline))
    }
}
