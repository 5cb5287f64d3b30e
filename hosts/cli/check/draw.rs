//! Draws a scene in one mode, times it, and reads back everything that is judged.

use super::{mode::Mode, scene::Setup};
use anyhow::{Context, Result, ensure};
use farview::{
    Entity, Frame, GiPath, ObjectSource, Pixels, Rect, RenderTargetId, RenderViewId, Renderer, Snapshot, Ticket,
    Transform, ViewCamera,
    glam::{DVec3, Vec3},
};
use std::time::{Duration, Instant};

/// What an id stands for.
#[derive(Clone, Copy, PartialEq)]
pub enum Seen {
    Background,
    Object(Entity),
    /// No object has this id.
    Unknown(u32),
}

/// Every output of one pixel.
#[derive(Clone, Copy)]
pub struct Measured {
    pub seen: Seen,
    pub depth: f64,
    pub normal: DVec3,
    pub radiance: DVec3,
    /// The target's sRGB bytes.
    pub color: [u8; 3],
}

pub struct Drawing {
    /// The pixels of each view, row by row.
    pub views: Vec<Vec<Measured>>,
    pub target: Pixels<[u8; 4]>,
    /// The wall-clock time of a frame, until the GPU has finished it.
    pub frame_time: Duration,
}

pub fn draw(renderer: &mut Renderer, setup: &Setup, snapshot: &Snapshot, mode: Mode) -> Result<Drawing> {
    let size = setup.target_size();
    let target = renderer.create_offscreen_target(size.x, size.y)?;
    let views = create_views(renderer, target, setup, mode)?;
    warm_up(renderer, target, &views, setup, snapshot)?;
    for &view in &views {
        let stack = renderer.effective_stack(view, snapshot)?;
        let is_traced = stack.effective_gi == GiPath::RayTraced;
        ensure!(is_traced == mode.traces_rays(), "the view fell back to raster ({})", stack.ray_tracing);
    }

    let frame_count = setup.realtime_frames.unwrap_or(1);
    let frame = |number: u32| Frame::realtime(f64::from(number) / 60.0).with_complete(setup.realtime_frames.is_none());
    let started = Instant::now();
    for number in 1..frame_count {
        run_frame(renderer, target, snapshot, frame(number))?;
    }
    let picture = renderer.read_target(target)?;
    let tickets = request_outputs(renderer, &views)?;
    run_frame(renderer, target, snapshot, frame(frame_count))?;
    renderer.finish()?;
    let frame_time = started.elapsed() / frame_count;

    let picture = picture.wait()?;
    let collect = |(view, tickets): (usize, &Tickets)| tickets.collect(view, setup, snapshot, &picture);
    let views = tickets.iter().enumerate().map(collect).collect::<Result<_>>()?;
    renderer.destroy_target(target)?;
    Ok(Drawing { views, target: picture, frame_time })
}

fn create_views(
    renderer: &mut Renderer,
    target: RenderTargetId,
    setup: &Setup,
    mode: Mode,
) -> Result<Vec<RenderViewId>> {
    let size = setup.view_size;
    let mut views = Vec::new();
    for (index, eye) in setup.eyes.iter().enumerate() {
        let pose = Transform { translation: setup.origin + eye.pose.translation, ..eye.pose };
        let id = renderer.create_view(target, ViewCamera::Fixed(eye.camera(size), pose))?;
        let corner = setup.corner_of(index).as_ivec2();
        let view = renderer.view_mut(id)?;
        view.viewport = Rect::new(corner.x, corner.y, size.x, size.y).into();
        view.settings = mode.apply_to(setup.settings).into();
        views.push(id);
    }
    Ok(views)
}

/// Draws one frame that is not timed, to build the pipelines and upload the assets.
///
/// Its cameras stand a little to one side. The shadow cascades and the HZB that it leaves behind are then out of date,
/// as they are in a window whose camera moves.
fn warm_up(
    renderer: &mut Renderer,
    target: RenderTargetId,
    views: &[RenderViewId],
    setup: &Setup,
    snapshot: &Snapshot,
) -> Result<()> {
    for (&view, eye) in views.iter().zip(&setup.eyes) {
        let aside = eye.pose.rotation * DVec3::X * eye.pose.translation.length() * 0.1;
        let translation = setup.origin + eye.pose.translation + aside;
        renderer.view_mut(view)?.pose_override = Some(Transform { translation, ..eye.pose });
    }
    // Reading back has pipelines of its own, which are built only while a ticket is held.
    let _tickets = request_outputs(renderer, views)?;
    run_frame(renderer, target, snapshot, Frame::complete(0.0))?;
    renderer.finish()?;
    for &view in views {
        renderer.view_mut(view)?.pose_override = None;
    }
    Ok(())
}

fn run_frame(renderer: &mut Renderer, target: RenderTargetId, snapshot: &Snapshot, frame: Frame) -> Result<()> {
    renderer.begin_frame(frame)?;
    Ok(renderer.render_target(target, snapshot)?)
}

struct Tickets {
    ids: Ticket<u32>,
    depths: Ticket<f32>,
    normals: Ticket<[f32; 3]>,
    radiance: Ticket<[f32; 4]>,
}

fn request_outputs(renderer: &mut Renderer, views: &[RenderViewId]) -> Result<Vec<Tickets>> {
    let request = |&view: &RenderViewId| {
        Ok(Tickets {
            ids: renderer.read_ids(view)?,
            depths: renderer.read_depth(view)?,
            normals: renderer.read_normals(view)?,
            radiance: renderer.read_radiance(view)?,
        })
    };
    views.iter().map(request).collect()
}

impl Tickets {
    fn collect(
        &self,
        view: usize,
        setup: &Setup,
        snapshot: &Snapshot,
        target: &Pixels<[u8; 4]>,
    ) -> Result<Vec<Measured>> {
        let ids = self.ids.wait()?;
        let depths = self.depths.wait()?;
        let normals = self.normals.wait()?;
        let radiance = self.radiance.wait()?;
        let corner = setup.corner_of(view);
        let measure = |x: u32, y: u32| {
            let [red, green, blue, _] = target.get(corner.x + x, corner.y + y)?;
            Some(Measured {
                seen: look_up(ids.get(x, y)?, snapshot),
                depth: depths.get(x, y)?.into(),
                normal: Vec3::from(normals.get(x, y)?).as_dvec3(),
                radiance: Vec3::from_slice(&radiance.get(x, y)?).as_dvec3(),
                color: [red, green, blue],
            })
        };
        let pixels: Option<_> = setup.pixels().map(|pixel| measure(pixel.x, pixel.y)).collect();
        pixels.context("a picture was read back with the wrong size")
    }
}

fn look_up(id: u32, snapshot: &Snapshot) -> Seen {
    if id == 0 {
        return Seen::Background;
    }
    match snapshot.object(id) {
        Some(ObjectSource::Entity(entity)) => Seen::Object(entity),
        _ => Seen::Unknown(id),
    }
}
