//! The pipelines that are built in the background, and which frames wait for them.

use super::{graph::GraphState, passes::setup, warmup::Warmup};

pub(super) struct Warmups {
    /// What any view needs. It starts when the device is opened.
    pub views: Warmup,
    /// What any scene needs. It starts with a window's first realtime frame.
    pub scenes: Warmup,
    /// It starts when a view first asks for rays.
    pub rays: Warmup,
    /// How many programs of users' code this frame has found to be still building.
    pub unready_programs: u64,
}

impl Warmups {
    pub fn start(state: &GraphState) -> Self {
        let mut views = Warmup::default();
        views.start(&state.pipelines, || setup::view_pipelines(&state.config));
        Self { views, scenes: Warmup::default(), rays: Warmup::default(), unready_programs: 0 }
    }

    pub fn poll(&mut self) {
        self.views.poll();
        self.scenes.poll();
        self.rays.poll();
    }

    /// How many pipelines a window still waits for. It does not wait for rays, and draws by raster meanwhile.
    pub fn pending(&self) -> u64 {
        self.views.pending() + self.scenes.pending() + self.unready_programs
    }
}
