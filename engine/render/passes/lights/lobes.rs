//! Chooses the bright parts of a view's environment that cast shadows.

use crate::{
    assets::Lobe,
    render::{frame_view::FrameView, scene::SceneSet},
};

/// A lobe's maps are as large as those of a sun with this many brighter ones: a quarter of the full size. Its shadows are soft.
pub(super) const LOBE_RANK: usize = 12;

/// Those of the view's brightest environment map, in the world's frame and in lux. Rays need none, and a batch of worlds has none.
pub(in crate::render::passes) fn environment_lobes(scenes: &SceneSet, view: &FrameView) -> Vec<Lobe> {
    let settings = view.settings();
    if !settings.environment_shadows || settings.shadows.cascades == 0 || view.rays.is_some() || view.world.is_some() {
        return Vec::new();
    }
    let scene = scenes.of(view);
    let surroundings = &scene.snapshot().0.surroundings;
    let lights = surroundings.ambient_lights.values().enumerate();
    let maps = lights.filter_map(|(slot, light)| {
        let is_lit = light.value.layers.intersects(view.stack.effective.layers) && light.pose.rotation.is_finite();
        let map =
            &surroundings.environments.get(slot).filter(|_| is_lit && scene.environment(slot).is_some())?.version.value;
        Some((map, light.pose.rotation.as_quat(), light.value.color.to_light(light.value.intensity)))
    });
    let brightest = maps.max_by(|a, b| a.0.mean().dot(a.2).total_cmp(&b.0.mean().dot(b.2)));
    let Some((map, rotation, tint)) = brightest else { return Vec::new() };
    let placed =
        |lobe: &Lobe| Lobe { direction: rotation * lobe.direction, light: lobe.light * map.nits * tint, ..*lobe };
    map.lobes().iter().map(placed).collect()
}
