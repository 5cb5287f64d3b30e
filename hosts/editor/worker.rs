//! A thread for slow work, so that the window keeps drawing.

use anyhow::Result;
use std::sync::mpsc::{Receiver, channel};

/// It has one thread of its own, which takes tasks in order. In the global pool, a frame's work would wait behind them.
pub struct Worker(rayon::ThreadPool);

/// The result of some work, which can be taken once.
pub struct Task<T>(Receiver<T>);

impl Worker {
    pub fn new() -> Result<Self> {
        Ok(Self(rayon::ThreadPoolBuilder::new().num_threads(1).build()?))
    }

    pub fn run<T: Send + 'static>(&self, work: impl FnOnce() -> T + Send + 'static) -> Task<T> {
        let (sender, receiver) = channel();
        // Sending fails if the task was dropped, and then its result is not needed.
        self.0.spawn_fifo(move || _ = sender.send(work()));
        Task(receiver)
    }
}

impl<T> Task<T> {
    pub fn try_take(&self) -> Option<T> {
        self.0.try_recv().ok()
    }

    pub fn wait(&self) -> T {
        self.0.recv().expect("the result has not been taken, and a panic of the worker ends the program")
    }
}
