//! The registry of pipelines. It grows at run time, and any thread may add to it.

use crate::{
    Result,
    vulkan::{Pipeline, PipelineDesc, PipelineLayout},
};
use parking_lot::Mutex;
use std::{collections::HashMap, sync::Arc};

pub(in crate::render) struct Pipelines {
    pub layout: Arc<PipelineLayout>,
    built: Mutex<HashMap<PipelineDesc, Arc<Pipeline>>>,
}

impl Pipelines {
    pub fn new(layout: Arc<PipelineLayout>) -> Arc<Self> {
        Arc::new(Self { layout, built: Mutex::default() })
    }

    /// Builds the pipeline if this is its first use.
    pub fn get(&self, desc: PipelineDesc) -> Result<Arc<Pipeline>> {
        if let Some(pipeline) = self.built.lock().get(&desc) {
            return Ok(pipeline.clone());
        }
        // The lock is not held meanwhile, so that a frame never waits for a pipeline that it does not need.
        let pipeline = Arc::new(self.layout.build(desc)?);
        Ok(self.built.lock().entry(desc).or_insert(pipeline).clone())
    }
}
