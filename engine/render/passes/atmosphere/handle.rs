//! Describes each view's atmosphere and fog to the shaders.

use super::{
    fog,
    luts::{self, LUTS},
    observer::Observer,
};
use crate::{
    Result,
    render::{
        frame_view::FrameView,
        gpu,
        graph::{Graph, Pass, PerView, Resource, Views},
        projection::ViewProjection,
        scene::SceneSet,
    },
    settings::{Background, EffectiveRenderStack},
    snapshot::Snapshot,
    vulkan::Access,
};
use bytemuck::Zeroable;
use glam::Vec3;

/// The default is for views of which none has an atmosphere or fog.
#[derive(Default)]
pub(in crate::render::passes) struct Atmospheres {
    rows: Option<PerView<gpu::Atmosphere>>,
    /// The light that each view's sky gives, by [`FrameView::index`].
    sky_lights: Vec<Option<gpu::Environment>>,
}

impl Atmospheres {
    pub fn is_enabled(&self, view: &FrameView) -> bool {
        self.rows.is_some() && is_enabled(view)
    }

    pub fn sky_light(&self, view: &FrameView) -> Option<gpu::Environment> {
        *self.sky_lights.get(view.index)?
    }
}

impl Resource for Atmospheres {
    type Binding = gpu::Table;

    fn declare(&self, pass: &mut Pass<'_, '_>, access: Access) -> gpu::Table {
        pass.access(LUTS, access);
        match &self.rows {
            Some(rows) => pass.read(rows),
            None => pass.absent_table(),
        }
    }
}

/// Fails on an atmosphere or a fog that [`update_luts`] could not describe.
pub(in crate::render::passes) fn check(
    stack: &EffectiveRenderStack,
    projection: &ViewProjection,
    snapshot: &Snapshot,
) -> Result<()> {
    observer(stack, projection, snapshot)?;
    if stack.settings.fog {
        fog::describe(snapshot.0.surroundings.fogs(stack.layers), projection.origin, &mut Zeroable::zeroed())?;
    }
    Ok(())
}

pub(in crate::render::passes) fn update_luts(
    graph: &mut Graph,
    scenes: &SceneSet,
    views: &Views,
) -> Result<Atmospheres> {
    if !views.iter().any(is_enabled) {
        return Ok(Atmospheres::default());
    }

    let mut rows = Vec::with_capacity(views.len());
    let mut sky_lights = vec![None; views.len()];
    for view in views.iter() {
        let scene = scenes.of(view);
        let snapshot = scene.snapshot();
        let stack = &view.stack.effective;
        let mut row = gpu::Atmosphere { up: Vec3::Y, ..Zeroable::zeroed() };
        if let Some(observer) = observer(stack, &view.projection, snapshot)? {
            // Orthographic rays start from many places, and a sky-view LUT is for one.
            let wants_sky =
                stack.settings.background == Background::Sky && !view.projection.is_parallel && observer.is_near();
            let mut history = view.stack.history.entry(LUTS);
            let luts = luts::update(graph, &mut history, &observer, wants_sky)?;
            row = luts.describe(&observer);
            sky_lights[view.index] = Some(luts.sky_light());
        }
        if stack.settings.fog {
            fog::describe(snapshot.0.surroundings.fogs(stack.layers), view.projection.origin, &mut row)?;
        }
        rows.push(gpu::Atmosphere { is_enabled: is_enabled(view).into(), ..row });
    }
    Ok(Atmospheres { rows: Some(PerView::new(views, rows)), sky_lights })
}

fn is_enabled(view: &FrameView) -> bool {
    view.settings().atmosphere || view.settings().fog
}

fn observer(
    stack: &EffectiveRenderStack,
    projection: &ViewProjection,
    snapshot: &Snapshot,
) -> Result<Option<Observer>> {
    let surroundings = &snapshot.0.surroundings;
    let atmosphere = surroundings.atmosphere(stack.layers).filter(|_| stack.settings.atmosphere);
    atmosphere
        .map(|atmosphere| Observer::new(atmosphere, surroundings.suns(stack.layers), projection.origin))
        .transpose()
}
