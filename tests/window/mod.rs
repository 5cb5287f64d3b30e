//! Surface targets, on real swapchains.

mod faults;
mod presenting;
mod resizing;
mod starting;
pub mod x11;

use crate::support::Gpu;
use farview::{Pixels, RenderTargetId, RenderViewId, ShadowSettings, Statistics, Viewport, prelude::*};
use image::{Rgb, RgbImage};
use std::sync::Arc;
use x11::{Display, Window};

/// A window that shows a sunlit cube on a floor.
struct Windowed {
    gpu: Gpu,
    window: Arc<Window>,
    target: RenderTargetId,
    views: Vec<RenderViewId>,
}

/// What some frames did to the swapchains.
#[derive(Debug, PartialEq)]
struct Work {
    acquires: u64,
    presents: u64,
    queue_waits: u64,
}

impl Work {
    const fn of(presents: u64, queue_waits: u64) -> Self {
        Self { acquires: presents, presents, queue_waits }
    }
}

impl Windowed {
    /// With one view that fills it.
    fn new(width: u16, height: u16) -> Self {
        Self::with_views(width, height, &[Viewport::FULL])
    }

    /// Its first frame has been drawn.
    fn with_views(width: u16, height: u16, viewports: &[Viewport]) -> Self {
        let mut shown = Self::undrawn(Gpu::with(|options| options.has_fixed_views = false), width, height, viewports);
        shown.gpu.frame();
        shown
    }

    fn undrawn(mut gpu: Gpu, width: u16, height: u16, viewports: &[Viewport]) -> Self {
        let window = Display::start().open(0, width, height);
        let painted = |mesh: Mesh, color| MeshRenderer::with_material(mesh, Material::diffuse(color));
        gpu.world.spawn((Transform::from_xyz(0.0, 0.5, 0.0), painted(Mesh::cube(), Color::rgb(0.8, 0.2, 0.05))));
        gpu.world.spawn((Transform::IDENTITY, painted(Mesh::plane(4.0), Color::rgb(0.2, 0.4, 0.6))));
        let sun = Transform::from_xyz(-2.0, 3.0, 2.0).looking_at(DVec3::ZERO, DVec3::Y);
        gpu.world.spawn((sun, DirectionalLight::default(), Lighting::default()));
        let target = gpu.renderer.create_surface_target(window.clone(), width.into(), height.into()).unwrap();
        let views = viewports.iter().map(|&viewport| add_view(&mut gpu, target, viewport)).collect();
        Self { gpu, window, target, views }
    }

    /// Resizes the window and tells the renderer, as a host does.
    fn resize(&mut self, width: u32, height: u32) {
        self.window.resize(width, height);
        self.gpu.renderer.resize_target(self.target, width, height).unwrap();
    }

    fn frames(&mut self, count: u32) -> Work {
        let before = self.statistics();
        (0..count).for_each(|_| self.gpu.frame());
        let after = self.statistics();
        Work {
            acquires: after.acquires - before.acquires,
            presents: after.presents - before.presents,
            queue_waits: after.queue_waits - before.queue_waits,
        }
    }

    fn statistics(&self) -> Statistics {
        self.gpu.renderer.statistics()
    }

    fn size(&self) -> [u32; 2] {
        self.gpu.renderer.target(self.target).unwrap().size().to_array()
    }

    /// The same views on an offscreen target of the window's present size. The window gets no frame.
    fn offscreen_picture(&mut self) -> RgbImage {
        let size = self.window.size();
        let target = self.gpu.renderer.create_offscreen_target(size.x, size.y).unwrap();
        for &view in &self.views {
            let viewport = self.gpu.renderer.view(view).unwrap().viewport;
            add_view(&mut self.gpu, target, viewport);
        }
        let snapshot = self.gpu.world.snapshot();
        let renderer = &mut self.gpu.renderer;
        let ticket = renderer.read_target(target).unwrap();
        renderer.begin_frame(Frame::complete(0.0)).unwrap();
        renderer.render_target(target, &snapshot).unwrap();
        renderer.destroy_target(target).unwrap();
        opaque(&ticket.wait().unwrap())
    }

    #[track_caller]
    fn assert_shows_the_offscreen_picture(&mut self) {
        let expected = self.offscreen_picture();
        self.window.assert_shows(&expected);
    }

    /// Changes the picture, so that what the window showed before cannot pass for a new frame.
    fn add_cube(&mut self) {
        let cube = MeshRenderer::with_material(PrimitiveShape::Cube, Material::diffuse(Color::WHITE));
        self.gpu.world.spawn((Transform::from_xyz(0.5, 0.25, 1.0).with_scale(DVec3::splat(0.5)), cube));
    }
}

fn add_view(gpu: &mut Gpu, target: RenderTargetId, viewport: Viewport) -> RenderViewId {
    let eye = Transform::from_xyz(1.6, 1.6, 2.4).looking_at(DVec3::Y * 0.4, DVec3::Y);
    let id = gpu.renderer.create_view(target, eye).unwrap();
    let view = gpu.renderer.view_mut(id).unwrap();
    view.viewport = viewport;
    view.settings.shadows = Some(ShadowSettings::new(1, 64, 8.0));
    id
}

fn opaque(pixels: &Pixels<[u8; 4]>) -> RgbImage {
    RgbImage::from_fn(pixels.width, pixels.height, |x, y| {
        let [red, green, blue, _] = pixels.get(x, y).unwrap();
        Rgb([red, green, blue])
    })
}
