//! Builds pipelines on background threads, because a frame in a window cannot wait for a shader compiler.

use super::pipelines::Pipelines;
use crate::vulkan::PipelineDesc;
use parking_lot::Mutex;
use std::{
    collections::VecDeque,
    sync::Arc,
    thread::{self, JoinHandle},
};

/// Drivers gain little from more threads, and each needs much memory.
const MAX_THREADS: usize = 8;

/// One set of pipelines, which is built once.
#[derive(Default)]
pub(super) struct Warmup {
    waiting: Arc<Mutex<VecDeque<PipelineDesc>>>,
    threads: Vec<JoinHandle<()>>,
    is_started: bool,
}

impl Warmup {
    /// Starts building, unless that has happened already.
    pub fn start(&mut self, pipelines: &Arc<Pipelines>, descs: impl FnOnce() -> Vec<PipelineDesc>) {
        if std::mem::replace(&mut self.is_started, true) {
            return;
        }
        self.waiting.lock().extend(descs());
        for _ in 0..rayon::current_num_threads().min(MAX_THREADS) {
            let pipelines = pipelines.clone();
            let waiting = self.waiting.clone();
            let next = move || waiting.lock().pop_front();
            // A failure comes up again, and is reported, where the pipeline is used. So does the work of a thread that
            // could not be started.
            let build = move || std::iter::from_fn(next).for_each(|desc| drop(pipelines.get(desc)));
            self.threads.extend(thread::Builder::new().name("farview-pipelines".into()).spawn(build));
        }
    }

    /// Notes whether the threads have finished, without waiting for them.
    pub fn poll(&mut self) {
        if self.threads.iter().all(JoinHandle::is_finished) {
            self.wait();
        }
    }

    pub fn wait(&mut self) {
        self.threads.drain(..).for_each(|thread| drop(thread.join()));
    }

    pub fn is_started(&self) -> bool {
        self.is_started
    }

    /// As of the last poll or wait.
    pub fn is_finished(&self) -> bool {
        self.is_started && self.threads.is_empty()
    }

    /// About how many pipelines are still to be built.
    pub fn pending(&self) -> u64 {
        if self.threads.is_empty() { 0 } else { self.waiting.lock().len() as u64 + 1 }
    }
}

impl Drop for Warmup {
    /// So that no thread is inside the driver when the process ends.
    fn drop(&mut self) {
        self.waiting.lock().clear();
        self.wait();
    }
}
