//! The C functions for loading files and changing entities.

use crate::{
    pointers::{given, text},
    session::{FarviewSession, produce, with},
    status::{FarviewStatus, Result, invalid},
};
use farview::{Entity, LoadOptions, load_file, prelude::*};
use std::{collections::VecDeque, ffi::c_char, mem::MaybeUninit};

/// A coordinate frame, and whatever is in it.
pub type FarviewEntity = u64;

/// A frame within its parent's. Cameras look, and suns shine, along -Z, and +Y is up.
#[repr(C)]
pub struct FarviewTransform {
    /// In metres.
    pub translation: [f64; 3],
    /// A quaternion's x, y, z and w. It is normalised.
    pub rotation: [f64; 4],
    /// Along each axis.
    pub scale: [f64; 3],
}

pub fn transform_of(transform: Option<&FarviewTransform>) -> Result<Transform> {
    let FarviewTransform { translation, rotation, scale } = *given(transform, "transform")?;
    let translation = DVec3::from(translation);
    let rotation = DQuat::from_array(rotation).normalize();
    let scale = scale.into();
    if !(translation.is_finite() && rotation.is_finite() && DVec3::is_finite(scale)) {
        return Err(invalid("a transform must be finite, and its rotation not all zeros"));
    }
    Ok(Transform { translation, rotation, scale })
}

/// Adds a glTF, OBJ, STL, PLY, COLLADA or URDF file, or a scene .ron with its project's settings, under a new entity.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn farview_load(
    session: FarviewSession,
    path: *const c_char,
    root: Option<&mut MaybeUninit<FarviewEntity>>,
) -> FarviewStatus {
    produce(session, root, "root", |session| {
        // SAFETY: the header asks for text that ends with a zero.
        let path = unsafe { text(path, "path") }?;
        let file = load_file(path, &LoadOptions::default())?;
        let spawned = session.engine.world.spawn_file(&file, Transform::IDENTITY)?;
        Ok(session.id_of(spawned.root))
    })
}

/// Adds a white sun of `lux`, which shines along its entity's -Z, and `ambient_nits` from all around.
#[unsafe(no_mangle)]
pub extern "C" fn farview_add_daylight(
    session: FarviewSession,
    lux: f32,
    ambient_nits: f32,
    entity: Option<&mut MaybeUninit<FarviewEntity>>,
) -> FarviewStatus {
    produce(session, entity, "entity", |session| {
        if ![lux, ambient_nits].iter().all(|amount| (0.0..f32::INFINITY).contains(amount)) {
            return Err(invalid("light must be finite, and not negative"));
        }
        let lights = (DirectionalLight::new(lux), Lighting::ambient(Color::WHITE, ambient_nits));
        let entity = session.engine.world.spawn(lights);
        Ok(session.id_of(entity))
    })
}

/// Finds the entity of this name that is nearest below `root`, or gives 0.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn farview_entity_find(
    session: FarviewSession,
    root: FarviewEntity,
    name: *const c_char,
    entity: Option<&mut MaybeUninit<FarviewEntity>>,
) -> FarviewStatus {
    produce(session, entity, "entity", |session| {
        // SAFETY: the header asks for text that ends with a zero.
        let name = unsafe { text(name, "name") }?;
        let world = &session.engine.world;
        let mut waiting = VecDeque::from([*session.entities.get(root)?]);
        let mut downwards =
            std::iter::from_fn(|| waiting.pop_front().inspect(|&next| waiting.extend(world.children(next))));
        let found = downwards.find(|&next: &Entity| world.get::<Name>(next).is_some_and(|it| it.0 == name));
        Ok(found.map_or(0, |found| session.id_of(found)))
    })
}

/// Gives an entity's parent, or 0 for a root. A model's meshes can lie below its named nodes.
#[unsafe(no_mangle)]
pub extern "C" fn farview_entity_parent(
    session: FarviewSession,
    entity: FarviewEntity,
    parent: Option<&mut MaybeUninit<FarviewEntity>>,
) -> FarviewStatus {
    produce(session, parent, "parent", |session| {
        let found = session.engine.world.parent(*session.entities.get(entity)?);
        Ok(found.map_or(0, |found| session.id_of(found)))
    })
}

/// Places an entity, and with it its descendants.
#[unsafe(no_mangle)]
pub extern "C" fn farview_entity_set_transform(
    session: FarviewSession,
    entity: FarviewEntity,
    transform: Option<&FarviewTransform>,
) -> FarviewStatus {
    with(session, |session| {
        Ok(session.engine.world.insert(*session.entities.get(entity)?, (transform_of(transform)?,))?)
    })
}

/// Removes an entity and its descendants.
#[unsafe(no_mangle)]
pub extern "C" fn farview_entity_destroy(session: FarviewSession, entity: FarviewEntity) -> FarviewStatus {
    with(session, |session| {
        let world = &mut session.engine.world;
        let entity = *session.entities.get(entity)?;
        let mut to_remove = vec![entity];
        while let Some(next) = to_remove.pop() {
            to_remove.extend(world.children(next));
            session.entity_ids.remove(&next).map(|id| session.entities.remove(id)).transpose()?;
        }
        Ok(world.despawn(entity)?)
    })
}
