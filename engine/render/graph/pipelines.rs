//! The registry of pipelines. It grows at run time, and any thread may add to it.

use crate::{
    Result,
    vulkan::{Pipeline, PipelineDesc, PipelineLayout},
};
use parking_lot::Mutex;
use std::{collections::HashMap, sync::Arc};

/// Empty until the pipeline is built, and locked meanwhile.
type Entry = Mutex<Option<Arc<Pipeline>>>;

pub(in crate::render) struct Pipelines {
    pub layout: Arc<PipelineLayout>,
    entries: Mutex<HashMap<PipelineDesc, Arc<Entry>>>,
}

impl Pipelines {
    pub fn new(layout: Arc<PipelineLayout>) -> Arc<Self> {
        Arc::new(Self { layout, entries: Mutex::default() })
    }

    /// Builds the pipeline if this is its first use, or waits for the thread that is building it. It never waits for
    /// another pipeline.
    pub fn get(&self, desc: PipelineDesc) -> Result<Arc<Pipeline>> {
        let entry = self.entries.lock().entry(desc).or_default().clone();
        let mut entry = entry.lock();
        match &*entry {
            Some(pipeline) => Ok(pipeline.clone()),
            None => Ok(entry.insert(Arc::new(self.layout.build(desc)?)).clone()),
        }
    }
}
