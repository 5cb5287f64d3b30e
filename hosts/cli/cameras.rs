//! The cameras that the options choose, and what their calibrations allow.

use crate::{entities, framing, options::PictureOptions, sweep};
use anyhow::{Result, bail, ensure};
use farview::{
    Bounds, Camera, Choice, Entity, Transform, World,
    glam::{DVec3, UVec2},
};

/// Returns at least one camera. If the options ask for one that the file does not have, it is spawned. A camera in a
/// hidden part of a model is chosen only by its name or index.
pub fn choose_cameras(
    world: &mut World,
    in_file: &[Entity],
    bounds: Bounds,
    is_animated: bool,
    options: &PictureOptions,
) -> Result<Vec<Entity>> {
    if let Some(eye) = options.eye {
        // Aimed in the file's coordinates, so that the direction does not depend on where the file stands.
        let subject = options.look_at.unwrap_or(bounds.center() - options.origin);
        ensure!(subject != eye, "the camera stands on the point that it looks at");
        let aim = Transform::from_translation(eye).looking_at(subject, DVec3::Y);
        let lens = Camera::default().with_depth_range(framing::near_plane(bounds), None);
        return Ok(vec![world.spawn((lens, Transform { translation: options.origin + eye, ..aim }))]);
    }
    let mut hidden = entities::hidden_parts(world);
    let shown = Vec::from_iter(in_file.iter().copied().filter(|&camera| !hidden.of(camera)));
    match (options.camera.as_deref(), &shown[..]) {
        (None | Some("all"), []) => {
            let fov = options.fov.unwrap_or(framing::FOV_DEGREES);
            let size = options.view_size().as_dvec2();
            let aspect = size.x / size.y;
            let camera = if options.is_turntable {
                framing::frame_points(bounds, sweep::hull(world, bounds, is_animated).into_iter(), fov, aspect)
            } else {
                framing::frame(bounds, fov, aspect)
            };
            Ok(vec![world.spawn(camera)])
        }
        (None, [first, ..]) => Ok(vec![*first]),
        (Some("all"), all) => Ok(all.to_vec()),
        (Some(wanted), _) => {
            let mut names = entities::names(world);
            let names: Vec<_> = in_file.iter().map(|&camera| names.of(camera).unwrap_or_default()).collect();
            Ok(vec![in_file[wanted.parse::<Choice>()?.find("camera", &names)?]])
        }
    }
}

/// Makes each camera the pinhole that `--intrinsics` describes, if that is given.
pub fn calibrate(world: &mut World, cameras: &[Entity], options: &PictureOptions) -> Result<()> {
    let Some([fx, fy, cx, cy]) = options.intrinsics else { return Ok(()) };
    for &camera in cameras {
        let (near, far) = match world.get::<Camera>(camera).as_deref() {
            Some(Camera::Perspective(lens)) => (lens.z_near, lens.z_far),
            Some(Camera::Pinhole(lens)) => (lens.z_near, lens.z_far),
            _ => bail!("--intrinsics does not apply to {}, which is orthographic", describe(world, camera)),
        };
        world.insert(
            camera,
            (Camera::pinhole(fx, fy, cx, cy, options.view_size().into()).with_depth_range(near, far),),
        )?;
    }
    Ok(())
}

/// Refuses `--fov` for a calibrated camera, and returns a warning if it does not apply to another.
pub fn check_fov(world: &World, cameras: &[Entity], options: &PictureOptions) -> Result<Option<String>> {
    let mut warning = None;
    for &camera in cameras.iter().filter(|_| options.fov.is_some()) {
        match world.get::<Camera>(camera).as_deref() {
            Some(Camera::Pinhole(_)) => bail!("--fov would change the calibration of {}", describe(world, camera)),
            Some(Camera::Orthographic(_)) => warning = Some("--fov does not apply to an orthographic camera".into()),
            _ => {}
        }
    }
    Ok(warning)
}

/// The size of a view that keeps every camera's calibration: `wanted`, or else the size that they were calibrated at.
pub fn calibrated_size(world: &World, cameras: &[Entity], wanted: Option<UVec2>) -> Result<Option<UVec2>> {
    let mut chosen = wanted;
    for &camera in cameras {
        let Some(Camera::Pinhole(lens)) = world.get::<Camera>(camera).as_deref().copied() else { continue };
        let name = || describe(world, camera);
        if !lens.has_size() {
            ensure!(wanted.is_some(), "{} does not say which `size` it was calibrated at; give it as --size", name());
            continue;
        }
        let own = UVec2::from(lens.size);
        let size = *chosen.get_or_insert(own);
        let calibration = || format!("{} is calibrated at {}x{}", name(), own.x, own.y);
        ensure!(
            wanted.is_some() || size == own,
            "{}, and another at {}x{}; draw them apart",
            calibration(),
            size.x,
            size.y
        );
        ensure!(has_shape_of(size, own), "{}, and --size {}x{} has another shape", calibration(), size.x, size.y);
    }
    Ok(chosen)
}

/// Whether `size` is `original` scaled evenly, and rounded to whole pixels.
fn has_shape_of(size: UVec2, original: UVec2) -> bool {
    let scale = (size.as_dvec2() / original.as_dvec2()).min_element();
    (size.as_dvec2() - original.as_dvec2() * scale).max_element() < 1.0
}

fn describe(world: &World, camera: Entity) -> String {
    entities::names(world).of(camera).map_or("the camera".into(), |name| format!("the camera {name:?}"))
}
