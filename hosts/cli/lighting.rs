//! Adds the lights that the options ask for or that a file lacks, and chooses an exposure to suit them.

use crate::{
    content::Content,
    entities::{self, remove_all},
    options::PictureOptions,
    parse::EnvironmentOption,
};
use anyhow::Result;
use farview::{
    Atmosphere, AutoExposure, Bounds, Camera, Color, DirectionalLight, Entity, Environment, EnvironmentHandle,
    Exposure, Lighting, MeshRenderer, PointLight, PostProcessVolume, SpotLight, Transform, World,
    glam::{DQuat, DVec3, Vec3},
    hecs::Component,
};
use std::f32::consts::PI;

/// Towards the studio's brightest soft box.
const KEY_DIRECTION: DVec3 = DVec3::new(-0.45, 0.7, 0.65);
/// The studio and the key light together make a white surface about one nit, which is as bright as glTF's default
/// emission.
const STUDIO_NITS: f32 = 0.55;
const KEY_LUX: f32 = 1.35;
/// Nits of fill for each lux of a file's own lights.
const FILL: f32 = 0.08;
const DAYLIGHT_LUX: f32 = 120_000.0;
const BENCH_NITS: f32 = 80.0;

pub struct Lit {
    /// At this, a lit white surface is white.
    pub exposure: Exposure,
    /// Whether the environment only softens the shadows of other lights, and so needs none of its own.
    pub is_filled_in: bool,
}

/// Adds lights and air.
pub fn light(content: &mut Content, bounds: Bounds, options: &PictureOptions) -> Result<Lit> {
    let world = &mut content.world;
    let root = content.root;
    let own = LightLevels::of(world, bounds);
    let is_lit = own.suns > 0.0 || own.local_lights > 0.0;
    let has_own_lighting = content.is_scene_file && (is_lit || own.has_surroundings);
    // A project's exposure is kept, so the default lights are scaled to suit it.
    let white = match world.project_settings().exposure {
        Exposure::Ev100(ev100) if content.project.as_ref().is_some_and(|project| project.gives("exposure")) => {
            1.2 * ev100.exp2()
        }
        _ => 1.0,
    };
    let studio = |nits| Lighting::environment(Environment::studio(), nits);
    let fill = FILL * own.suns.max(own.local_lights);
    let ground = Transform::from_translation(bounds.center().with_y(bounds.min.y) - options.origin);
    let has_air = shown::<Atmosphere>(world).next().is_some();
    if let Some(environment) = &options.env {
        remove_all::<Lighting>(world);
        if *environment != EnvironmentOption::Sky {
            remove_all::<Atmosphere>(world);
        }
    }
    let mut key_light = None;
    let ambient = match &options.env {
        None if has_own_lighting => None,
        None if options.is_bench => Some(Lighting::ambient(Color::WHITE, BENCH_NITS)),
        None | Some(EnvironmentOption::Studio) if is_lit => Some(studio(fill)),
        None => {
            key_light = Some(add_sun(world, root, Color::rgb(1.0, 0.97, 0.92), KEY_LUX * white)?);
            Some(studio(STUDIO_NITS * white))
        }
        Some(EnvironmentOption::Studio) => Some(studio(white)),
        Some(EnvironmentOption::Uniform(nits)) => Some(Lighting::ambient(Color::rgb(nits.x, nits.y, nits.z), 1.0)),
        Some(EnvironmentOption::File(path)) => Some(Lighting::environment(EnvironmentHandle::load(path)?, 1.0)),
        Some(EnvironmentOption::Sky) => {
            if !has_air {
                world.spawn_child(root, (ground, Atmosphere::default()))?;
            }
            if own.suns <= 0.0 {
                key_light = Some(add_sun(world, root, Color::WHITE, DAYLIGHT_LUX)?);
            }
            None
        }
    };
    if let Some(ambient) = ambient {
        world.spawn_child(root, (ambient,))?;
    }
    if let Some(fog) = &options.fog {
        world.spawn_child(root, (ground, fog.clone()))?;
    }
    let has_default_lighting = !is_lit && !has_own_lighting && options.env.is_none();
    let exposure =
        if has_default_lighting { exposure_for_white(white) } else { LightLevels::of(world, bounds).exposure() };

    // This comes after the exposure, which would otherwise cancel the strength.
    if let Some(factor) = options.env_strength {
        scale_environment(world, key_light, factor);
    }
    if let Some(degrees) = options.env_rotation {
        turn_environment(world, key_light, DQuat::from_rotation_y(degrees.to_radians()))?;
    }
    let is_adjusted = options.env_strength.is_some() || options.env_rotation.is_some();
    if is_adjusted && key_light.is_none() && shown::<Lighting>(world).next().is_none() {
        content.warnings.push("it has no environment for --env-strength or --env-rotation to change".into());
    }
    let is_filled_in =
        options.env.as_ref().map_or(!has_own_lighting, |env| *env == EnvironmentOption::Studio && is_lit);
    Ok(Lit { exposure, is_filled_in })
}

fn scale_environment(world: &mut World, key_light: Option<Entity>, factor: f32) {
    for entity in entities::all_with::<Lighting>(world) {
        if let Some(lighting) = world.get_mut::<Lighting>(entity) {
            lighting.intensity = (lighting.intensity * factor).min(f32::MAX);
        }
    }
    if let Some(sun) = key_light.and_then(|sun| world.get_mut::<DirectionalLight>(sun)) {
        sun.illuminance *= factor;
    }
}

/// Each environment turns about its own vertical axis.
fn turn_environment(world: &mut World, key_light: Option<Entity>, turn: DQuat) -> farview::Result<()> {
    for entity in entities::all_with::<Lighting>(world) {
        let frame = frame_for_environment(world, entity)?;
        let before = world.get::<Transform>(frame).map_or(Transform::IDENTITY, |transform| *transform);
        world.insert(frame, (before.with_rotation(before.rotation * turn),))?;
    }
    if let Some(aim) = key_light.and_then(|sun| world.get_mut::<Transform>(sun)) {
        aim.rotation = turn * aim.rotation;
    }
    Ok(())
}

/// The entity itself if nothing else would turn with it, and otherwise a new child that takes over its `Lighting`.
fn frame_for_environment(world: &mut World, entity: Entity) -> farview::Result<Entity> {
    let others = [
        world.children(entity).next().is_some(),
        world.get::<MeshRenderer>(entity).is_some(),
        world.get::<Camera>(entity).is_some(),
        world.get::<DirectionalLight>(entity).is_some(),
        world.get::<SpotLight>(entity).is_some(),
        world.get::<PostProcessVolume>(entity).is_some(),
    ];
    match others.contains(&true).then(|| world.remove::<Lighting>(entity)).flatten() {
        Some(lighting) => world.spawn_child(entity, (lighting,)),
        None => Ok(entity),
    }
}

fn add_sun(world: &mut World, root: Entity, color: Color, lux: f32) -> farview::Result<Entity> {
    let mut sun = DirectionalLight::new(lux);
    sun.color = color;
    world.spawn_child(root, (Transform::from_translation(KEY_DIRECTION).looking_at(DVec3::ZERO, DVec3::Y), sun))
}

/// How much light a world's sources give, each in its brightest channel.
struct LightLevels {
    /// The total illuminance of the suns, in lux.
    suns: f32,
    /// The illuminance, in lux, that the strongest point or spot light gives a typical surface.
    local_lights: f32,
    /// The mean radiance of ambient and environment light, in nits.
    ambient: f32,
    has_surroundings: bool,
}

impl LightLevels {
    fn of(world: &World, bounds: Bounds) -> Self {
        let mut frames = entities::frames(world);
        let local_light = |(entity, color, candela, range): (Entity, Color, f32, Option<f32>)| {
            let place = frames.of(entity).translation;
            let metres = place.distance(bounds.center()).max(bounds.size().length() / 4.0) as f32;
            rgb(color).max_element() * candela / metres.min(range.unwrap_or(f32::INFINITY) / 2.0).max(1e-6).powi(2)
        };
        let points = shown::<PointLight>(world).map(|(entity, it)| (entity, it.color, it.intensity, it.range));
        let spots = shown::<SpotLight>(world).map(|(entity, it)| (entity, it.color, it.intensity, it.range));
        let nits = |(_, it): (Entity, Lighting)| {
            rgb(it.color) * it.intensity * it.environment.map_or(Vec3::ONE, |panorama| panorama.get().mean())
        };
        Self {
            suns: shown::<DirectionalLight>(world).map(|(_, sun)| rgb(sun.color).max_element() * sun.illuminance).sum(),
            local_lights: points.chain(spots).map(local_light).fold(0.0, f32::max),
            ambient: shown::<Lighting>(world).map(nits).sum::<Vec3>().max_element(),
            has_surroundings: shown::<Lighting>(world).next().is_some() || shown::<Atmosphere>(world).next().is_some(),
        }
    }

    fn exposure(&self) -> Exposure {
        // Few surfaces face a sun squarely, and the tone curve takes care of those that do.
        let white = self.ambient + 0.7 * self.suns / PI;
        if self.local_lights / PI <= white {
            return exposure_for_white(white);
        }
        // The effect of point and spot lights depends on where they are among the surfaces, so auto-exposure is used.
        let mut metered = AutoExposure::default();
        // Most models are paler than middle grey.
        metered.compensation = 0.5;
        Exposure::Auto(metered)
    }
}

fn exposure_for_white(nits: f32) -> Exposure {
    Exposure::Ev100((if nits > 0.0 { nits } else { 1.0 } / 1.2).log2().clamp(-64.0, 64.0))
}

/// The components of entities that are not hidden.
fn shown<T: Component + Clone>(world: &World) -> impl Iterator<Item = (Entity, T)> {
    let mut hidden = entities::hidden(world);
    let all = Vec::from_iter(world.query::<(Entity, &T)>().iter().map(|(entity, it)| (entity, it.clone())));
    all.into_iter().filter(move |&(entity, _)| !hidden.of(entity))
}

fn rgb(color: Color) -> Vec3 {
    Vec3::new(color.r, color.g, color.b)
}
