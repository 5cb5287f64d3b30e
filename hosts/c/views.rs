//! The C functions for views.

use crate::{
    pointers::text,
    session::{FarviewSession, produce, with},
    status::{FarviewStatus, Result, invalid},
    targets::FarviewTarget,
    world::{FarviewEntity, FarviewTransform, transform_of},
};
use farview::{Camera, Rect, RenderView, Transform, ViewCamera};
use ron::extensions::Extensions;
use std::{ffi::c_char, mem::MaybeUninit};

/// One picture of the world, in one rectangle of one target.
pub type FarviewView = u64;

fn change(session: FarviewSession, view: FarviewView, how: impl FnOnce(&mut RenderView) -> Result) -> FarviewStatus {
    with(session, |session| how(session.engine.renderer.view_mut(*session.views.get(view)?)?))
}

/// Adds a view that fills a target. It follows a file's camera entity, or with 0 has a perspective camera of its own.
#[unsafe(no_mangle)]
pub extern "C" fn farview_view_create(
    session: FarviewSession,
    target: FarviewTarget,
    camera: FarviewEntity,
    view: Option<&mut MaybeUninit<FarviewView>>,
) -> FarviewStatus {
    produce(session, view, "view", |session| {
        let engine = &mut session.engine;
        let target = *session.targets.get(target)?;
        let camera = match (camera != 0).then(|| session.entities.get(camera)).transpose()? {
            Some(&entity) if engine.world.get::<Camera>(entity).is_some() => ViewCamera::Entity(entity),
            Some(_) => return Err(invalid(format!("entity {camera} is not a camera"))),
            None => Transform::IDENTITY.into(),
        };
        Ok(session.views.add(engine.renderer.create_view(target, camera)?))
    })
}

/// Removes a view.
#[unsafe(no_mangle)]
pub extern "C" fn farview_view_destroy(session: FarviewSession, view: FarviewView) -> FarviewStatus {
    with(session, |session| Ok(session.engine.renderer.destroy_view(session.views.remove(view)?)?))
}

/// Gives a view a pose in the world, in place of its camera's. The scale is ignored.
#[unsafe(no_mangle)]
pub extern "C" fn farview_view_set_pose(
    session: FarviewSession,
    view: FarviewView,
    transform: Option<&FarviewTransform>,
) -> FarviewStatus {
    change(session, view, |view| transform_of(transform).map(|pose| view.pose_override = Some(pose)))
}

/// Gives a perspective view a vertical field of view, in place of its camera's.
#[unsafe(no_mangle)]
pub extern "C" fn farview_view_set_fov(session: FarviewSession, view: FarviewView, degrees: f64) -> FarviewStatus {
    change(session, view, |view| {
        if !(degrees > 0.0 && degrees < 180.0) {
            return Err(invalid(format!("a field of view of {degrees} degrees is not between 0 and 180")));
        }
        view.fov_y_degrees = Some(degrees);
        Ok(())
    })
}

/// Keeps a view to a rectangle of pixels, counted from its target's top left.
#[unsafe(no_mangle)]
pub extern "C" fn farview_view_set_viewport(
    session: FarviewSession,
    view: FarviewView,
    x: i32,
    y: i32,
    width: u32,
    height: u32,
) -> FarviewStatus {
    change(session, view, |view| {
        view.viewport = Rect::new(x, y, width, height).into();
        Ok(())
    })
}

/// Replaces the settings in which a view differs from its project. They are written as in a scene's volumes, such as
/// `(exposure: Ev100(12), anti_aliasing: Taa, gi: Raster)`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn farview_view_set_settings(
    session: FarviewSession,
    view: FarviewView,
    settings: *const c_char,
) -> FarviewStatus {
    change(session, view, |view| {
        // SAFETY: the header asks for text that ends with a zero.
        let settings = unsafe { text(settings, "settings") }?;
        let style = Extensions::IMPLICIT_SOME | Extensions::UNWRAP_NEWTYPES | Extensions::UNWRAP_VARIANT_NEWTYPES;
        view.settings = ron::Options::default().with_default_extension(style).from_str(settings).map_err(invalid)?;
        Ok(())
    })
}
