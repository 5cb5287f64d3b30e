//! The pipelines that are built in the background, and which frames wait for them.

use super::{graph::GraphState, options::RendererOptions, passes::setup, warmup::Warmup};

#[derive(Default)]
pub(super) struct Warmups {
    /// What any view needs. It starts when the device is opened, or at the latest with `scenes`.
    pub views: Warmup,
    /// What nearly every view needs. It takes the place of `views` until there is a window, and no frame waits for it.
    common: Warmup,
    /// What any scene needs. It starts with a window's first realtime frame.
    pub scenes: Warmup,
    /// It starts when a view first asks for rays.
    pub rays: Warmup,
    /// How many programs of users' code this frame has found to be still building.
    pub unready_programs: u64,
}

impl Warmups {
    pub fn start(state: &GraphState, options: &RendererOptions) -> Self {
        let mut warmups = Self::default();
        if options.has_fixed_views && !state.config.profile.gains_from_preloading {
            warmups.common.start(&state.pipelines, || setup::common_pipelines(&state.config));
        } else {
            warmups.start_views(state);
        }
        warmups
    }

    pub fn start_views(&mut self, state: &GraphState) {
        self.views.start(&state.pipelines, || setup::view_pipelines(&state.config));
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
