//! A spinning cube, a sphere and a ground, in a window.

use farview::{RenderTargetId, prelude::*};
use std::{sync::Arc, time::Instant};
use winit::{application::ApplicationHandler, event::WindowEvent, event_loop::*, window::*};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut session = EngineSession::new(RendererOptions::default())?;
    let painted = |mesh: Mesh, color| MeshRenderer::with_material(mesh, Material::diffuse(color));
    let cube = session.world.spawn((Transform::from_xyz(-0.9, 0.5, 0.0), painted(Mesh::cube(), Color::RED)));
    session.world.spawn((Transform::from_xyz(0.9, 0.5, 0.0), painted(Mesh::uv_sphere(0.5, 48, 24), Color::BLUE)));
    session.world.spawn((Transform::IDENTITY, painted(Mesh::plane(100.0), Color::rgb(0.5, 0.5, 0.5))));
    let sun = Transform::from_xyz(-2.0, 3.0, 2.0).looking_at(DVec3::ZERO, DVec3::Y);
    session.world.spawn((sun, DirectionalLight::default(), Lighting::default()));
    Ok(EventLoop::new()?.run_app(&mut App { session, cube, start: Instant::now(), surface: None })?)
}

struct App {
    session: EngineSession,
    cube: Entity,
    start: Instant,
    surface: Option<(Arc<Window>, RenderTargetId)>,
}

impl ApplicationHandler for App {
    fn resumed(&mut self, events: &ActiveEventLoop) {
        let window = Arc::new(events.create_window(Window::default_attributes().with_title("farview")).unwrap());
        let size = window.inner_size();
        let eye = Transform::from_xyz(0.0, 2.0, 3.0).looking_at(DVec3::ZERO, DVec3::Y);
        let target = self.session.renderer.create_surface_target(window.clone(), size.width, size.height).unwrap();
        self.session.renderer.create_view(target, eye).unwrap();
        self.surface = Some((window, target));
    }

    fn window_event(&mut self, events: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        let Some((window, target)) = &self.surface else { return };
        match event {
            WindowEvent::CloseRequested => events.exit(),
            WindowEvent::Resized(to) => self.session.renderer.resize_target(*target, to.width, to.height).unwrap(),
            WindowEvent::RedrawRequested => {
                let time = self.start.elapsed().as_secs_f64();
                self.session.world.get_mut::<Transform>(self.cube).unwrap().rotation = DQuat::from_rotation_y(time);
                window.pre_present_notify();
                self.session.run_frame(Frame::realtime(time)).unwrap();
                window.request_redraw();
            }
            _ => {}
        }
    }
}
