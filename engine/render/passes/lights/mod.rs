//! Gathers the lights of a batch's views into tables, and lays out their shadow maps. It records no GPU work: the
//! visibility pass draws the shadow maps, together with the cameras.

mod budget;
mod cascade_cache;
mod cascades;
mod dfg;
mod lamp_cache;
mod lobes;
mod local_shadows;
mod shadow_layout;
mod shadow_maps;

pub(super) use budget::{budget_within_distance, check_limits, shadow_budget};
pub(super) use lobes::environment_lobes;
pub(in crate::render) use shadow_layout::shadow_detail_error;
pub(super) use shadow_maps::ShadowMaps;

use super::{atmosphere::Atmospheres, view_batch::ViewBatch};
use crate::{
    Result,
    render::{
        frame_view::FrameView,
        gpu,
        graph::{BoundTable, Graph, Pass, Resource},
        scene::{Ground, SceneSet},
    },
    snapshot::Placed,
    vulkan::Access,
};
use budget::{cascade_size, has_lamp_maps, has_sun_maps, lamp_map_size, map_bytes, planes_per_map};
use bytemuck::Zeroable;
use cascade_cache::{CachedCascade, Tiling};
use cascades::{CascadeFit, cascade_ends};
use glam::DVec3;
use lamp_cache::{LampKey, LampMaps};
use local_shadows::LocalShadowFit;
use shadow_layout::{MapId, ShadowLayout};
use std::sync::Arc;

pub(super) struct Lights {
    pub shadow_maps: ShadowMaps,
    tables: [BoundTable; 5],
    local_light_count: usize,
}

pub(super) fn gather(graph: &mut Graph, batch: &ViewBatch, atmospheres: &Atmospheres) -> Result<Lights> {
    let mut tables = LightTables::new(graph, batch);
    let mut view_lights = Vec::with_capacity(batch.views.len());
    for view in batch.views.iter() {
        let mut lights = gpu::ViewLights::zeroed();
        tables.add_suns(graph, view, &mut lights)?;
        tables.add_lobes(graph, view, &mut lights)?;
        tables.add_local_shadows(graph, view, &mut lights)?;
        tables.add_environments(view, atmospheres.sky_light(view), &mut lights);
        view_lights.push(lights);
    }
    let (shadow_maps, layout) = tables.shadow_layout.allocate(graph)?;
    let suns = tables.suns.iter().map(|&(sun, first_map)| gpu::Sun { first_map: layout.index_of(first_map), ..sun });
    let suns = Vec::from_iter(suns);
    let local_shadows = Vec::from_iter(tables.local_shadows.iter().map(|lamp| gpu::LocalShadow {
        light: lamp.row,
        is_cube: lamp.is_cube.into(),
        faces: lamp.faces.map(|face| face.map_or(gpu::NONE, |face| layout.index_of(face))),
    }));
    for lights in view_lights.iter_mut().filter(|lights| lights.sun_count > 0) {
        lights.primary_sun = suns[lights.first_sun as usize];
    }
    Ok(Lights {
        tables: [
            graph.bound_table(gpu::BIND_VIEW_LIGHTS, &view_lights, gpu::UNIFORM_VIEWS)?,
            graph.bound_table(gpu::BIND_SUNS, &suns, gpu::UNIFORM_LIGHTS)?,
            graph.bound_table(gpu::BIND_LOCAL_SHADOWS, &local_shadows, gpu::UNIFORM_LIGHTS)?,
            graph.bound_table(gpu::BIND_ENVIRONMENTS, &tables.environments, gpu::UNIFORM_LIGHTS)?,
            graph.bound_table(gpu::BIND_DFG, &dfg::TABLE, gpu::UNIFORM_DFG_TEXELS)?,
        ],
        shadow_maps,
        local_light_count: batch.scenes.local_light_rows() as usize,
    })
}

impl Resource for Lights {
    type Binding = ();

    fn declare(&self, pass: &mut Pass<'_, '_>, _: Access) {
        self.tables.iter().for_each(|table| pass.read(table));
        pass.read(&self.shadow_maps);
        pass.note_table_length(self.local_light_count, gpu::UNIFORM_LIGHTS);
    }
}

/// By sun, and then by cascade.
type CachedSuns = Vec<Vec<Option<CachedCascade>>>;

struct ShadowedLamp {
    /// In the table of local lights.
    row: u32,
    is_cube: bool,
    faces: [Option<MapId>; 6],
}

struct LightTables<'a> {
    scenes: &'a SceneSet<'a>,
    /// Each with its first shadow map.
    suns: Vec<(gpu::Sun, MapId)>,
    local_shadows: Vec<ShadowedLamp>,
    environments: Vec<gpu::Environment>,
    shadow_layout: ShadowLayout,
}

impl<'a> LightTables<'a> {
    fn new(graph: &Graph, batch: &ViewBatch<'a>) -> Self {
        Self {
            scenes: batch.scenes,
            suns: Vec::new(),
            local_shadows: Vec::new(),
            environments: Vec::new(),
            shadow_layout: ShadowLayout::new(graph, batch.scenes, batch.views.len() as u32),
        }
    }

    /// The ground, if nothing under it can be seen. Fog beyond its edge can.
    fn ground_under(&self, view: &FrameView) -> Option<Ground> {
        let layers = view.stack.effective.layers;
        self.scenes
            .of(view)
            .ground()
            .filter(|ground| !view.settings().fog && ground.hides_all_below(&view.projection, layers))
    }

    fn add_suns(&mut self, graph: &mut Graph, view: &FrameView, lights: &mut gpu::ViewLights) -> Result<()> {
        let scene = self.scenes.of(view);
        let all = || scene.snapshot().0.surroundings.suns(view.stack.effective.layers).enumerate();
        lights.first_sun = self.suns.len() as u32;
        // A complete frame owes nothing to earlier ones, so it caches no cascade.
        let mut history = (!graph.frame.complete).then(|| view.stack.history.entry::<CachedSuns>("cascades"));
        history.iter_mut().for_each(|cached| cached.resize(all().count(), Vec::new()));
        for (index, Placed { value: light, pose, .. }) in all() {
            let mut sun = gpu::Sun {
                to_light: -pose.forward().as_vec3(),
                illuminance: light.color.to_light(light.illuminance),
                is_blocked: (light.casts_shadows && view.settings().shadows.cascades > 0).into(),
                ..Zeroable::zeroed()
            };
            let first_map = self.shadow_layout.next_cascade();
            let cached = history.as_mut().map(|cached| &mut cached[index]);
            if light.casts_shadows && has_sun_maps(self.scenes, view) {
                let casting = all().filter(|(_, other)| other.value.casts_shadows);
                let brighter = casting.filter(|&(other_index, other)| {
                    (other.value.illuminance, index) > (light.illuminance, other_index)
                });
                let rank = brighter.count();
                self.add_cascades(graph, view, pose.forward(), rank, cached, &mut sun)?;
            } else {
                cached.into_iter().for_each(Vec::clear);
            }
            self.suns.push((sun, first_map));
        }
        lights.sun_count = self.suns.len() as u32 - lights.first_sun;
        Ok(())
    }

    /// They follow the view's suns in the table.
    fn add_lobes(&mut self, graph: &mut Graph, view: &FrameView, lights: &mut gpu::ViewLights) -> Result<()> {
        let lobes = environment_lobes(self.scenes, view);
        let is_cached = !graph.frame.complete && !lobes.is_empty();
        let mut history = is_cached.then(|| view.stack.history.entry::<CachedSuns>("environment's cascades"));
        history.iter_mut().for_each(|cached| cached.resize(lobes.len(), Vec::new()));
        for (index, lobe) in lobes.iter().enumerate() {
            let mut sun = gpu::Sun {
                to_light: lobe.direction,
                illuminance: lobe.light,
                spread: lobe.spread,
                ..Zeroable::zeroed()
            };
            let first_map = self.shadow_layout.next_cascade();
            let cached = history.as_mut().map(|cached| &mut cached[index]);
            self.add_cascades(graph, view, -lobe.direction.as_dvec3(), lobes::LOBE_RANK, cached, &mut sun)?;
            self.suns.push((sun, first_map));
        }
        lights.lobe_count = lobes.len() as u32;
        Ok(())
    }

    /// `rank` is the number of brighter suns that cast shadows.
    fn add_cascades(
        &mut self,
        graph: &mut Graph,
        view: &FrameView,
        direction: DVec3,
        rank: usize,
        mut cached: Option<&mut Vec<Option<CachedCascade>>>,
        sun: &mut gpu::Sun,
    ) -> Result<()> {
        let scene = self.scenes.of(view);
        let settings = view.settings();
        if view.world.is_some() {
            sun.first_cascade_end = cascade_ends(&scene, view).next().unwrap_or_default() as f32;
            sun.cascade_count = settings.shadows.cascades;
            sun.mapped_cascades = (1 << sun.cascade_count) - 1;
            let size = cascade_size(settings.shadows.size, rank, 0);
            for _ in 0..sun.cascade_count {
                self.shadow_layout.add_unaimed(scene, view, size, gpu::VIEW_SHADOW | gpu::VIEW_ORTHOGRAPHIC);
            }
            return Ok(());
        }
        let fit = CascadeFit {
            projection: &view.projection,
            layers: view.stack.effective.layers,
            scene: scene.bounds(),
            ground_normal: scene.ground_normal(),
            has_fog: settings.fog,
            anchor: scene.snapshot().0.shadow_anchors.nearest(view.projection.origin),
            skipped_slot: self.ground_under(view).filter(|_| direction.y < 0.0).map(|ground| ground.slot),
        };
        let axes = fit.axes(direction);
        sun.right = axes.x_axis.as_vec3();
        sun.up = axes.y_axis.as_vec3();
        let mut start = view.projection.near;
        let ends = cascade_ends(&scene, view);
        cached.iter_mut().for_each(|cached| cached.resize(ends.clone().count(), None));
        for (index, end) in ends.enumerate() {
            let size =
                cascade_size(settings.shadows.size, rank, index.saturating_sub(settings.shadows.cascades as usize));
            let mut cache = cached.as_mut().map(|cached| &mut cached[index]).zip(Tiling::of(graph.config(), size));
            let is_settled = |cached: &Option<CachedCascade>| cached.as_ref().is_some_and(|it| it.can_follow(&scene));
            let tile = cache.as_ref().filter(|(cached, _)| is_settled(cached)).map(|(_, tiling)| tiling.tile);
            let map = fit.fit(axes, start..end, size, tile);
            match &map {
                Some(map) => self.shadow_layout.add_cascade(graph, scene, map, size, settings.detail_error, cache)?,
                None => cache.iter_mut().for_each(|(cached, _)| **cached = None),
            }
            if index == 0 {
                sun.first_cascade_end = end as f32;
            }
            sun.cascade_count += 1;
            sun.mapped_cascades |= u32::from(map.is_some()) << index;
            start = start.max(end * (1.0 - f64::from(gpu::CASCADE_BLEND)));
        }
        Ok(())
    }

    fn add_local_shadows(&mut self, graph: &mut Graph, view: &FrameView, lights: &mut gpu::ViewLights) -> Result<()> {
        let stack = &view.stack.effective;
        lights.has_local_shadows = stack.has_local_shadows.into();
        let casting = self.scenes.of(view).snapshot().0.local_lights.casting_count(stack.layers);
        let shadowed = if stack.has_local_shadows { casting } else { 0 };
        lights.has_unshadowed_lights = (shadowed < self.scenes.local_light_count()).into();
        if !stack.has_local_shadows || !has_lamp_maps(self.scenes, view) {
            return Ok(());
        }
        let first = self.local_shadows.len();
        if view.world.is_some() {
            self.add_unaimed_lamps(view);
        } else {
            self.add_cached_lamps(graph, view)?;
        }
        // Shaders find a light's maps by binary search.
        self.local_shadows[first..].sort_unstable_by_key(|lamp| lamp.row);
        lights.first_local_shadow = first as u32;
        lights.local_shadow_count = (self.local_shadows.len() - first) as u32;
        Ok(())
    }

    fn add_cached_lamps(&mut self, graph: &mut Graph, view: &FrameView) -> Result<()> {
        let scene = self.scenes.of(view);
        let stack = &view.stack.effective;
        let fit = LocalShadowFit::new(stack, &view.projection);
        let ground = self.ground_under(view);
        let mut held: Vec<Arc<LampMaps>> = Vec::new();
        for (rank, (slot, light)) in fit.choose(scene.snapshot()).into_iter().enumerate() {
            let is_cube = LocalShadowFit::is_cube(light);
            let key = LampKey {
                scene: scene.id(),
                slot,
                faces: if is_cube { 6 } else { 1 },
                planes: planes_per_map(self.scenes),
                size: lamp_map_size(stack.settings.local_shadows, rank),
                layers: stack.layers,
                detail_error_bits: stack.settings.detail_error.to_bits(),
                skipped_slot: ground.filter(|ground| light.position.y > ground.height).map(|ground| ground.slot),
            };
            let maps = held.push_mut(LampMaps::find_or_allocate(graph, key, map_bytes(key.size))?);
            let views = fit.faces(light, key.size);
            let faces = std::array::from_fn(|face| {
                Some(self.shadow_layout.add_face(scene, key, maps, face, views[face].as_ref()?))
            });
            self.local_shadows.push(ShadowedLamp { row: scene.first_light + slot as u32, is_cube, faces });
        }
        *view.stack.history.entry("lamps' shadow maps") = held;
        Ok(())
    }

    /// In a batch of worlds any lamp may be anywhere, so they are ranked by their intensity in the scene.
    fn add_unaimed_lamps(&mut self, view: &FrameView) {
        let scene = self.scenes.of(view);
        let settings = view.settings().local_shadows;
        let mut casting =
            Vec::from_iter(scene.snapshot().0.local_lights.slots.iter().filter(|(_, light)| light.casts_shadows));
        casting.sort_by(|(_, a), (_, b)| b.candela.max_element().total_cmp(&a.candela.max_element()));
        for (rank, (slot, light)) in casting.into_iter().take(settings.count as usize).enumerate() {
            let is_cube = LocalShadowFit::is_cube(light);
            let size = lamp_map_size(settings, rank);
            let faces = std::array::from_fn(|face| {
                (is_cube || face == 0).then(|| self.shadow_layout.add_unaimed(scene, view, size, gpu::VIEW_SHADOW))
            });
            self.local_shadows.push(ShadowedLamp { row: scene.first_light + slot as u32, is_cube, faces });
        }
    }

    fn add_environments(
        &mut self,
        view: &FrameView,
        sky_light: Option<gpu::Environment>,
        lights: &mut gpu::ViewLights,
    ) {
        let scene = self.scenes.of(view);
        let surroundings = &scene.snapshot().0.surroundings;
        lights.first_environment = self.environments.len() as u32;
        for (slot, Placed { value: lighting, pose, .. }) in surroundings.ambient_lights.values().enumerate() {
            if !lighting.layers.intersects(view.stack.effective.layers) {
                continue;
            }
            let nits = lighting.color.to_light(lighting.intensity);
            match (scene.environment(slot).filter(|_| pose.rotation.is_finite()), surroundings.environments.get(slot)) {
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
