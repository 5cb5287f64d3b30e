//! The cameras that the options choose, and other choices by index or name.

use crate::{entities::name_of, framing, options::PictureOptions};
use anyhow::{Context, Result, ensure};
use farview::{Bounds, Camera, Entity, Transform, World, glam::DVec3};

/// At least one. A camera that the file lacks is spawned.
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
            let (fov, size) = (options.fov.unwrap_or(framing::FOV_DEGREES), options.size.as_dvec2());
            Ok(vec![world.spawn(framing::frame(bounds, fov, size.x / size.y))])
        }
        (None, [first, ..]) => Ok(vec![*first]),
        (Some("all"), all) => Ok(all.to_vec()),
        (Some(wanted), all) => {
            let names: Vec<_> = all.iter().map(|&camera| name_of(world, camera).unwrap_or_default()).collect();
            Ok(vec![all[pick("camera", wanted, &names)?]])
        }
    }
}

/// Finds `wanted` as an index, or else among `names`. The error lists them.
pub fn pick(noun: &str, wanted: &str, names: &[String]) -> Result<usize> {
    const MOST_LISTED: usize = 32;
    let by_index = wanted.parse().ok().filter(|&index| index < names.len());
    by_index.or_else(|| names.iter().position(|name| name == wanted)).with_context(|| {
        let describe = |(index, name): (usize, &String)| {
            if name.is_empty() { format!("{index}") } else { format!("{index} ({name})") }
        };
        let mut listing: Vec<String> = names.iter().enumerate().take(MOST_LISTED).map(describe).collect();
        listing.extend((names.len() > MOST_LISTED).then(|| format!("and {} more", names.len() - MOST_LISTED)));
        format!(
            "it has no {noun} `{wanted}`; it has {}",
            if names.is_empty() { "none".into() } else { listing.join(", ") }
        )
    })
}
