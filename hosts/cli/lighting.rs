//! Light and exposure for a file that brings none, or only a sun.

use crate::stage::lineage;
use farview::{
    Color, DirectionalLight, Entity, Lighting, Transform, Visibility, World,
    glam::{DVec3, Vec3},
};
use std::f32::consts::PI;

/// Adds the lights that the options ask for, and returns the EV100 at which a lit white surface is white.
///
/// The stand-in lights make white about one nit, which is how bright glTF's plain emission is.
pub fn light(world: &mut World, root: Entity, environment: Option<Vec3>) -> farview::Result<f32> {
    let is_hidden = |entity| {
        lineage(world, entity).any(|entity| world.get::<Visibility>(entity).as_deref() == Some(&Visibility::Hidden))
    };
    let lux = |(entity, sun): (Entity, &DirectionalLight)| {
        if is_hidden(entity) { 0.0 } else { brightest(sun.color) * sun.illuminance }
    };
    let from_file: f32 = world.query::<(Entity, &DirectionalLight)>().iter().map(lux).sum();
    let (ambient, sunlight) = match environment {
        Some(radiance) => (radiance, from_file),
        None if from_file > 0.0 => (Vec3::new(0.9, 1.0, 1.15) * from_file * 0.06, from_file),
        None => (Vec3::splat(0.33), add_studio_suns(world, root)?),
    };
    world.spawn_child(root, (Lighting::ambient(Color::rgb(ambient.x, ambient.y, ambient.z), 1.0),))?;
    // Few surfaces face a sun squarely, and the tone curve takes care of those that do.
    let white = ambient.max_element() + 0.7 * sunlight / PI;
    Ok((if white > 0.0 { white } else { 1.0 } / 1.2).log2().clamp(-64.0, 64.0))
}

/// A key light from the upper left, and weak ones without shadows that give shape to the other sides.
/// Returns the key's lux.
fn add_studio_suns(world: &mut World, root: Entity) -> farview::Result<f32> {
    const KEY: f32 = 2.7;
    let suns = [
        (DVec3::new(-0.45, 0.7, 0.65), KEY, Color::rgb(1.0, 0.97, 0.92)),
        (DVec3::new(0.9, 0.15, 0.3), KEY * 0.25, Color::rgb(0.85, 0.92, 1.0)),
        (DVec3::new(0.1, 0.35, -1.0), KEY * 0.3, Color::WHITE),
    ];
    for (from, illuminance, color) in suns {
        let mut sun = DirectionalLight::new(illuminance);
        (sun.color, sun.casts_shadows) = (color, illuminance == KEY);
        world.spawn_child(root, (Transform::from_translation(from).looking_at(DVec3::ZERO, DVec3::Y), sun))?;
    }
    Ok(KEY)
}

fn brightest(color: Color) -> f32 {
    color.r.max(color.g).max(color.b)
}
