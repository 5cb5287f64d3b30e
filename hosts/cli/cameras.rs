//! The cameras that the options choose.

use crate::{entities::name_of, framing, options::PictureOptions};
use anyhow::{Result, ensure};
use farview::{Bounds, Camera, Choice, Entity, Transform, World, glam::DVec3};

/// Returns at least one camera. If the options ask for one that the file does not have, it is spawned.
pub fn choose_cameras(
    world: &mut World,
    in_file: &[Entity],
    bounds: Bounds,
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
    match (options.camera.as_deref(), in_file) {
        (None | Some("all"), []) => {
            let fov = options.fov.unwrap_or(framing::FOV_DEGREES);
            let size = options.size.as_dvec2();
            Ok(vec![world.spawn(framing::frame(bounds, fov, size.x / size.y))])
        }
        (None, [first, ..]) => Ok(vec![*first]),
        (Some("all"), all) => Ok(all.to_vec()),
        (Some(wanted), all) => {
            let names: Vec<_> = all.iter().map(|&camera| name_of(world, camera).unwrap_or_default()).collect();
            Ok(vec![all[wanted.parse::<Choice>()?.find("camera", &names)?]])
        }
    }
}
