//! The registry of pipelines. It grows at run time, and any thread may add to it.

use crate::{
    Result,
    render::shaders,
    vulkan::{Pipeline, PipelineDesc, PipelineLayout, Shader},
};
use parking_lot::Mutex;
use std::{collections::HashMap, sync::Arc};

/// Empty until the pipeline is built, and locked meanwhile. Those built with earlier layouts come first, and are kept because a
/// recording may bind them.
type Entry = Mutex<Vec<Arc<Pipeline>>>;

pub(super) struct Pipelines {
    pub layout: Arc<PipelineLayout>,
    /// The stage and the GLSL of the users' code that these pipelines have in them.
    user_code: Option<(&'static str, String)>,
    entries: Mutex<HashMap<PipelineDesc, Arc<Entry>>>,
}

impl Pipelines {
    pub fn new(layout: Arc<PipelineLayout>) -> Arc<Self> {
        Arc::new(Self { layout, user_code: None, entries: Mutex::default() })
    }

    /// An empty registry for the shaders that take users' code of this stage; see shaders/compiler.rs.
    pub fn with_user_code(&self, stage: &'static str, glsl: String) -> Arc<Self> {
        Arc::new(Self { layout: self.layout.clone(), user_code: Some((stage, glsl)), entries: Mutex::default() })
    }

    /// Whether its users' code is for this pipeline.
    pub fn changes(&self, desc: PipelineDesc) -> bool {
        desc.shaders().into_iter().any(|shader| self.code_for(shader).is_some())
    }

    fn code_for(&self, shader: Shader) -> Option<&str> {
        let (stage, glsl) = self.user_code.as_ref()?;
        shaders::USER_STAGES.contains(&(shader.in_mode(0), stage)).then_some(glsl)
    }

    fn build(&self, desc: PipelineDesc) -> Result<Pipeline> {
        let recompile =
            |shader| Some(shaders::compile_with(shader, self.code_for(shader)?).map(|spirv| (shader, spirv)));
        self.layout.build(desc, &desc.shaders().into_iter().filter_map(recompile).collect::<Result<Vec<_>>>()?)
    }

    /// Builds the pipeline if this is its first use with the current layout, or waits for the thread that is building it. It never waits for
    /// another pipeline.
    pub fn get(&self, desc: PipelineDesc) -> Result<Arc<Pipeline>> {
        let entry = self.entries.lock().entry(desc).or_default().clone();
        let mut entry = entry.lock();
        match entry.last() {
            Some(pipeline) if pipeline.is_current() => Ok(pipeline.clone()),
            _ => Ok(entry.push_mut(Arc::new(self.build(desc)?)).clone()),
        }
    }
}
