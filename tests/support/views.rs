//! Making small views, and drawing a frame to read one.

use super::{Gpu, assert_same};
use farview::{
    Frame, Pixels, RenderTargetId, RenderView, RenderViewId, Renderer, Result, ShadowSettings, Ticket, ViewCamera,
    ViewProjection, Viewport,
};

/// The default maps would take most of a software device's time.
pub const SMALL_SHADOWS: ShadowSettings = ShadowSettings::new(2, 256, 24.0);

impl Gpu {
    pub fn add_target(&mut self, width: u32, height: u32) -> RenderTargetId {
        self.renderer.create_offscreen_target(width, height).unwrap()
    }

    /// A view with small shadow maps.
    pub fn add_view(
        &mut self,
        target: RenderTargetId,
        viewport: impl Into<Viewport>,
        camera: impl Into<ViewCamera>,
    ) -> RenderViewId {
        let view = self.renderer.create_view(target, camera).unwrap();
        self.view(view).viewport = viewport.into();
        self.view(view).settings.shadows = Some(SMALL_SHADOWS);
        view
    }

    /// A view that fills a square target of its own.
    pub fn lone_view(&mut self, size: u32, camera: impl Into<ViewCamera>) -> RenderViewId {
        let target = self.add_target(size, size);
        self.add_view(target, Viewport::FULL, camera)
    }

    #[track_caller]
    pub fn view(&mut self, view: RenderViewId) -> &mut RenderView {
        self.renderer.view_mut(view).unwrap()
    }

    pub fn projection(&mut self, view: RenderViewId) -> ViewProjection {
        let snapshot = self.world.snapshot();
        self.renderer.projection(view, &snapshot).unwrap()
    }

    #[track_caller]
    fn read<T: bytemuck::Pod>(&mut self, ask: impl FnOnce(&mut Renderer) -> Result<Ticket<T>>) -> Pixels<T> {
        let ticket = ask(&mut self.renderer).unwrap();
        self.frame();
        ticket.wait().unwrap()
    }

    #[track_caller]
    pub fn picture(&mut self, target: RenderTargetId) -> Pixels<[u8; 4]> {
        self.read(|renderer| renderer.read_target(target))
    }

    #[track_caller]
    pub fn color(&mut self, view: RenderViewId) -> Pixels<[u8; 4]> {
        self.read(|renderer| renderer.read_color(view))
    }

    #[track_caller]
    pub fn radiance(&mut self, view: RenderViewId) -> Pixels<[f32; 4]> {
        self.read(|renderer| renderer.read_radiance(view))
    }

    #[track_caller]
    pub fn depth(&mut self, view: RenderViewId) -> Pixels<f32> {
        self.read(|renderer| renderer.read_depth(view))
    }

    #[track_caller]
    pub fn normals(&mut self, view: RenderViewId) -> Pixels<[f32; 3]> {
        self.read(|renderer| renderer.read_normals(view))
    }

    #[track_caller]
    pub fn ids(&mut self, view: RenderViewId) -> Pixels<u32> {
        self.read(|renderer| renderer.read_ids(view))
    }

    #[track_caller]
    pub fn color_and_radiance(&mut self, view: RenderViewId, frame: Frame) -> (Pixels<[u8; 4]>, Pixels<[f32; 4]>) {
        let tickets = (self.renderer.read_color(view).unwrap(), self.renderer.read_radiance(view).unwrap());
        self.run_frame(frame).unwrap();
        (tickets.0.wait().unwrap(), tickets.1.wait().unwrap())
    }

    /// A view's colour in a realtime frame.
    #[track_caller]
    pub fn color_at(&mut self, view: RenderViewId, time: f64) -> Pixels<[u8; 4]> {
        self.color_and_radiance(view, Frame::realtime(time)).0
    }

    pub fn stack(&mut self, view: RenderViewId) -> farview::EffectiveRenderStack {
        let snapshot = self.world.snapshot();
        self.renderer.effective_stack(view, &snapshot).unwrap()
    }

    /// The colour of several views in one frame.
    #[track_caller]
    pub fn colors<const N: usize>(&mut self, views: [RenderViewId; N]) -> [Pixels<[u8; 4]>; N] {
        let tickets = views.map(|view| self.renderer.read_color(view).unwrap());
        self.frame();
        tickets.map(|ticket| ticket.wait().unwrap())
    }

    /// Everything that a view can deliver, from one frame.
    #[track_caller]
    pub fn outputs(&mut self, view: RenderViewId) -> Outputs {
        let renderer = &mut self.renderer;
        let radiance = renderer.read_radiance(view).unwrap();
        let depth = renderer.read_depth(view).unwrap();
        let normals = renderer.read_normals(view).unwrap();
        let ids = renderer.read_ids(view).unwrap();
        Outputs {
            color: self.color(view),
            radiance: radiance.wait().unwrap(),
            depth: depth.wait().unwrap(),
            normals: normals.wait().unwrap(),
            ids: ids.wait().unwrap(),
        }
    }

    /// The live resources and their bytes, once the last frame's needs are all that is left.
    pub fn settled_memory(&mut self) -> (u64, u64) {
        self.frame();
        self.frame();
        self.renderer.finish().unwrap();
        let statistics = self.renderer.statistics();
        assert_eq!(statistics.retiring_resources, 0, "nothing is left to wait for");
        (statistics.live_resources, statistics.gpu_bytes)
    }
}

pub struct Outputs {
    pub color: Pixels<[u8; 4]>,
    pub radiance: Pixels<[f32; 4]>,
    pub depth: Pixels<f32>,
    pub normals: Pixels<[f32; 3]>,
    pub ids: Pixels<u32>,
}

impl Outputs {
    #[track_caller]
    pub fn assert_same_as(&self, expected: &Self, what: &str) {
        assert_same(&self.ids, &expected.ids, &format!("ids of {what}"));
        assert_same(&self.depth, &expected.depth, &format!("depth of {what}"));
        assert_same(&self.normals, &expected.normals, &format!("normals of {what}"));
        assert_same(&self.radiance, &expected.radiance, &format!("radiance of {what}"));
        assert_same(&self.color, &expected.color, &format!("colour of {what}"));
    }
}
