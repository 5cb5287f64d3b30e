//! Gathers the lights of a batch's views into tables, and lays out their shadow maps. It records no GPU work: the
//! visibility pass draws the shadow maps, together with the cameras.

mod cascades;
mod dfg;
mod limits;
mod local_shadows;
mod shadow_maps;

pub(super) use limits::{check_limits, shadow_budget};
pub(super) use shadow_maps::ShadowMaps;

use super::{atmosphere::Atmospheres, batch::Batch};
use crate::{
    Result,
    render::{
        frame_view::FrameView,
        gpu,
        graph::{BoundTable, Graph, Pass, Resource},
        scene::GpuScene,
    },
    snapshot::{Layers, Placed},
    vulkan::Access,
};
use bytemuck::Zeroable;
use cascades::{CascadeFit, map_axes};
use limits::{MAX_SHADOWED_SUNS, has_shadow_maps};
use local_shadows::LocalShadowFit;
use shadow_maps::ShadowLayout;
use std::collections::HashMap;

pub(super) struct Lights {
    pub shadow_maps: ShadowMaps,
    tables: [BoundTable; 5],
    local_light_count: usize,
}

pub(super) fn gather(graph: &mut Graph, batch: &Batch, atmospheres: &Atmospheres) -> Result<Lights> {
    let mut tables = LightTables::new(batch);
    let mut view_lights = Vec::with_capacity(batch.views.len());
    for view in batch.views.iter() {
        let mut lights = gpu::ViewLights::zeroed();
        tables.add_suns(view, &mut lights);
        tables.add_local_shadows(view, &mut lights);
        tables.add_environments(view, atmospheres.sky_light(view), &mut lights);
        view_lights.push(lights);
    }
    Ok(Lights {
        tables: [
            graph.bound_table(gpu::BIND_VIEW_LIGHTS, &view_lights, gpu::UNIFORM_VIEWS)?,
            graph.bound_table(gpu::BIND_SUNS, &tables.suns, gpu::UNIFORM_LIGHTS)?,
            graph.bound_table(gpu::BIND_LOCAL_SHADOWS, &tables.local_shadows, gpu::UNIFORM_LIGHTS)?,
            graph.bound_table(gpu::BIND_ENVIRONMENTS, &tables.environments, gpu::UNIFORM_LIGHTS)?,
            graph.bound_table(gpu::BIND_DFG, &dfg::TABLE, gpu::UNIFORM_DFG_TEXELS)?,
        ],
        shadow_maps: tables.shadow_layout.allocate(graph)?,
        local_light_count: batch.scene.local_light_count() as usize,
    })
}

impl Resource for Lights {
    type Binding = ();

    fn declare(&self, pass: &mut Pass<'_, '_>, _: Access) {
        self.tables.iter().for_each(|table| pass.read(table));
        pass.read(&self.shadow_maps.pages);
        pass.note_table_length(self.local_light_count, gpu::UNIFORM_LIGHTS);
    }
}

/// Views share a local light's shadow map where it would come out the same.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct LocalMapKey {
    slot: usize,
    face: usize,
    size: u32,
    layers: Layers,
    detail_error_bits: u32,
}

struct LightTables<'a> {
    scene: &'a GpuScene,
    suns: Vec<gpu::Sun>,
    local_shadows: Vec<gpu::LocalShadow>,
    environments: Vec<gpu::Environment>,
    shadow_layout: ShadowLayout<'a>,
    local_maps: HashMap<LocalMapKey, u32>,
}

impl<'a> LightTables<'a> {
    fn new(batch: &Batch<'a>) -> Self {
        Self {
            scene: batch.scene,
            suns: Vec::new(),
            local_shadows: Vec::new(),
            environments: Vec::new(),
            shadow_layout: ShadowLayout::new(batch.scene.grid(), batch.views.len() as u32),
            local_maps: HashMap::new(),
        }
    }

    fn add_suns(&mut self, view: &FrameView, lights: &mut gpu::ViewLights) {
        let snapshot = &self.scene.snapshot().0;
        let settings = view.settings();
        let fit = CascadeFit {
            projection: &view.projection,
            settings: settings.shadows,
            layers: view.stack.effective.layers,
            scene: self.scene.bounds(),
            anchor: snapshot.shadow_anchors.nearest(view.projection.origin),
        };
        let first = self.suns.len();
        let mut shadowed = 0;
        for Placed { value: light, pose, .. } in snapshot.surroundings.suns(fit.layers) {
            let mut sun = gpu::Sun {
                to_light: -pose.forward().as_vec3(),
                illuminance: light.color.to_light(light.illuminance),
                is_blocked: (light.casts_shadows && settings.shadows.cascades > 0).into(),
                ..Zeroable::zeroed()
            };
            shadowed += usize::from(light.casts_shadows);
            if light.casts_shadows && shadowed <= MAX_SHADOWED_SUNS && has_shadow_maps(self.scene, view) {
                let axes = map_axes(pose.forward());
                sun.cascade_count = settings.shadows.cascades;
                sun.first_map = self.shadow_layout.next_index();
                sun.right = axes.x_axis.as_vec3();
                sun.up = axes.y_axis.as_vec3();
                for (index, cascade) in fit.cascades(axes).enumerate() {
                    if index == 0 {
                        sun.first_cascade_end = cascade.end as f32;
                    }
                    let map = self.shadow_layout.add(cascade.view, settings.shadows.size, settings.detail_error);
                    sun.mapped_cascades |= u32::from(map != gpu::NONE) << index;
                }
            }
            self.suns.push(sun);
        }
        lights.primary_sun = self.suns.get(first).copied().unwrap_or(Zeroable::zeroed());
        lights.first_sun = first as u32;
        lights.sun_count = (self.suns.len() - first) as u32;
    }

    fn add_local_shadows(&mut self, view: &FrameView, lights: &mut gpu::ViewLights) {
        let stack = &view.stack.effective;
        lights.has_local_shadows = stack.has_local_shadows.into();
        if !stack.has_local_shadows || !has_shadow_maps(self.scene, view) {
            return;
        }
        let fit = LocalShadowFit::new(stack, &view.projection);
        let size = stack.settings.local_shadows.size;
        let detail_error = stack.settings.detail_error;
        lights.first_local_shadow = self.local_shadows.len() as u32;
        for (slot, light) in fit.choose(self.scene.snapshot()) {
            let is_cube = LocalShadowFit::is_cube(light);
            let mut faces = [gpu::NONE; 6];
            for (face, map) in fit.faces(light).into_iter().enumerate().take(if is_cube { 6 } else { 1 }) {
                let key =
                    LocalMapKey { slot, face, size, layers: stack.layers, detail_error_bits: detail_error.to_bits() };
                faces[face] = match map {
                    Some(_) => {
                        *self.local_maps.entry(key).or_insert_with(|| self.shadow_layout.add(map, size, detail_error))
                    }
                    None => self.shadow_layout.add(None, size, detail_error),
                };
            }
            self.local_shadows.push(gpu::LocalShadow { light: slot as u32, is_cube: is_cube.into(), faces });
        }
        lights.local_shadow_count = self.local_shadows.len() as u32 - lights.first_local_shadow;
    }

    fn add_environments(
        &mut self,
        view: &FrameView,
        sky_light: Option<gpu::Environment>,
        lights: &mut gpu::ViewLights,
    ) {
        let surroundings = &self.scene.snapshot().0.surroundings;
        lights.first_environment = self.environments.len() as u32;
        for (slot, Placed { value: lighting, pose, .. }) in surroundings.ambient_lights.values().enumerate() {
            if !lighting.layers.intersects(view.stack.effective.layers) {
                continue;
            }
            let nits = lighting.color.to_light(lighting.intensity);
            match (
                self.scene.environment(slot).filter(|_| pose.rotation.is_finite()),
                surroundings.environments.get(slot),
            ) {
                (Some(map), _) => self.environments.push(map.describe(pose.rotation, nits)),
                // Its mean stands in while it is on its way to the GPU, so that no frame is unlit.
                (None, Some(entry)) => lights.ambient += nits * entry.version.value.mean(),
                (None, None) => lights.ambient += nits,
            }
        }
        lights.shown_environment_count = self.environments.len() as u32 - lights.first_environment;
        self.environments.extend(sky_light);
        lights.environment_count = self.environments.len() as u32 - lights.first_environment;
    }
}
