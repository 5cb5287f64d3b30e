//! Validates records: finds the values that parse but are out of range.

use super::{
    Checked, Mistake,
    document::Record,
    placement::Placement,
    schema::{EntityRecord, MaterialRecord, PartRecord, ProjectRecord, Rotation, SceneRecord, Shape},
};
use crate::{
    Error,
    assets::{Camera, DirectionalLight, Material, PointLight, SpotLight},
    settings::{RenderOverrides, RenderSettings},
};
use glam::{DVec3, DVec4};
use std::{fmt::Display, ops::RangeInclusive};

impl Record for RenderSettings {
    const KIND: &str = "Project";

    fn check(&self) -> Checked {
        by_field(RenderSettings::check(self))
    }
}

/// Converts the error of a check that the renderer also makes. Its reason starts with the field's name in backticks.
fn by_field(checked: crate::Result<()>) -> Checked {
    let Err(Error::Invalid { reason, .. }) = checked else { return Ok(()) };
    let named = reason.strip_prefix('`').and_then(|rest| rest.split_once('`'));
    Err(named.map_or_else(|| Mistake::new("", &reason), |(field, rest)| Mistake::new(field, format!("it{rest}"))))
}

impl Record for Material {
    const KIND: &str = "Material";

    fn check(&self) -> Checked {
        within("metallic", self.metallic, 0.0..=1.0)?;
        within("roughness", self.roughness, 0.0..=1.0)?;
        amount("emissive_intensity", self.emissive_intensity)?;
        self.textures().into_iter().zip(Material::texture_fields()).try_for_each(|(texture, field)| {
            within("uv_set", texture.map_or(0, |texture| texture.uv_set), 0..=1).map_err(|it| it.within(field))
        })
    }
}

impl Record for SceneRecord {
    const KIND: &str = "Scene";

    fn check(&self) -> Checked {
        if let Some(ProjectRecord::Inline(settings)) = &self.project {
            Record::check(settings).map_err(|it| it.within("project"))?;
        }
        for (name, material) in &self.materials {
            material.check().map_err(|it| it.within(&format!("materials.{name}")))?;
        }
        entities("entities", &self.entities)
    }
}

/// This recursion is safe, because the parser has limited the depth.
fn entities(field: &str, records: &[EntityRecord]) -> Checked {
    records.iter().enumerate().try_for_each(|(index, record)| {
        let checked = frame(record.placement(), Some(DVec3::ZERO)).and_then(|()| components(record));
        checked
            .and_then(|()| entities("children", &record.children))
            .map_err(|it| it.within(&format!("{field}[{index}]")))
    })
}

/// `default_translation` is what applies if the record has none, where that is known.
fn frame(record: Placement, default_translation: Option<DVec3>) -> Checked {
    let rotation = record.rotation.map(|rotation| match rotation {
        Rotation::Quaternion(x, y, z, w) => DVec4::new(x, y, z, w),
        Rotation::Euler(x, y, z) | Rotation::LookAt(x, y, z) => DVec4::new(x, y, z, 1.0),
    });
    let [translation, scale] = [record.translation, record.scale].map(|vector| vector.map(|it| it.extend(0.0)));
    for (field, numbers) in [("translation", translation), ("rotation", rotation), ("scale", scale)] {
        require(numbers.is_none_or(DVec4::is_finite), field, "its numbers must be finite")?;
    }
    match record.rotation {
        Some(Rotation::Quaternion(..)) => {
            require(rotation.and_then(DVec4::try_normalize).is_some(), "rotation", "this quaternion is no rotation")
        }
        Some(Rotation::LookAt(x, y, z)) => {
            let is_apart = Some(DVec3::new(x, y, z)) != record.translation.or(default_translation);
            require(is_apart, "rotation", "the entity stands on the point that it looks at")
        }
        Some(Rotation::Euler(..)) | None => Ok(()),
    }
}

fn components(record: &EntityRecord) -> Checked {
    if let Some(mesh) = &record.mesh {
        if let Shape::UvSphere(sphere) = mesh.shape {
            within("mesh.shape.sectors", sphere.sectors, 3..=4096)?;
            within("mesh.shape.stacks", sphere.stacks, 2..=4096)?;
        }
        mesh.material.iter().try_for_each(material).map_err(|it| it.within("mesh.material"))?;
    }
    for (path, record) in record.model.iter().flat_map(|model| &model.parts) {
        part(record).map_err(|it| it.within(&format!("model.parts.{path}")))?;
    }
    for (name, value) in record.model.iter().flat_map(|model| &model.joints) {
        require(value.is_finite(), &format!("model.joints.{name}"), "it must be finite")?;
    }
    record.camera.as_deref().map_or(Ok(()), camera).map_err(|it| it.within("camera"))?;
    record.atmosphere.iter().try_for_each(|air| by_field(air.check())).map_err(|it| it.within("atmosphere"))?;
    record.fog.iter().try_for_each(|fog| by_field(fog.check())).map_err(|it| it.within("fog"))?;
    lights(record.directional_light.as_deref(), record.point_light.as_deref(), record.spot_light.as_deref())?;
    amount("lighting.intensity", record.lighting.as_ref().map_or(0.0, |light| light.intensity))?;
    amount("fog.extinction", record.fog.as_ref().map_or(0.0, |fog| fog.extinction))?;
    record.volume.iter().try_for_each(|volume| overrides(&volume.settings)).map_err(|it| it.within("volume.settings"))
}

fn part(record: &PartRecord) -> Checked {
    frame(record.placement(), None)?;
    record.material.iter().try_for_each(material).map_err(|it| it.within("material"))?;
    let are_finite = record.morph_weights.iter().flatten().all(|weight| weight.is_finite());
    require(are_finite, "morph_weights", "its numbers must be finite")?;
    record.camera.as_deref().map_or(Ok(()), camera).map_err(|it| it.within("camera"))?;
    lights(record.directional_light.as_deref(), record.point_light.as_deref(), record.spot_light.as_deref())
}

fn material(record: &MaterialRecord) -> Checked {
    match record {
        MaterialRecord::Inline(material) => material.check(),
        MaterialRecord::Changed(changes) => changes.applied_to(&Material::default()).check(),
        MaterialRecord::Named(_) | MaterialRecord::File(_) | MaterialRecord::OfPart(_) => Ok(()),
    }
}

fn lights(sun: Option<&DirectionalLight>, point: Option<&PointLight>, spot: Option<&SpotLight>) -> Checked {
    if let Some(light) = spot {
        within("spot_light.outer_degrees", light.outer_degrees, 0.0..=90.0)?;
        within("spot_light.inner_degrees", light.inner_degrees, 0.0..=light.outer_degrees)?;
    }
    let amounts = [
        ("directional_light.illuminance", sun.map(|light| light.illuminance)),
        ("point_light.intensity", point.map(|light| light.intensity)),
        ("point_light.range", point.and_then(|light| light.range)),
        ("spot_light.intensity", spot.map(|light| light.intensity)),
        ("spot_light.range", spot.and_then(|light| light.range)),
    ];
    amounts.into_iter().try_for_each(|(field, value)| amount(field, value.unwrap_or(0.0)))
}

fn camera(camera: &Camera) -> Checked {
    let positive =
        |field, value: f64| require(value > 0.0 && value.is_finite(), field, "it must be finite and above 0");
    let (near, far) = match *camera {
        Camera::Perspective(lens) => {
            let is_possible = lens.fov_y_degrees > 0.0 && lens.fov_y_degrees < 180.0;
            require(is_possible, "fov_y_degrees", "it must be above 0 and below 180")?;
            lens.aspect_ratio.map_or(Ok(()), |ratio| positive("aspect_ratio", ratio))?;
            positive("z_near", lens.z_near)?;
            (lens.z_near, lens.z_far)
        }
        Camera::Orthographic(lens) => {
            positive("height", lens.height)?;
            lens.aspect_ratio.map_or(Ok(()), |ratio| positive("aspect_ratio", ratio))?;
            require(lens.z_near.is_finite(), "z_near", "it must be finite")?;
            require(lens.z_far.is_finite(), "z_far", "it must be finite")?;
            (lens.z_near, Some(lens.z_far))
        }
        Camera::Pinhole(lens) => {
            positive("fx", lens.fx)?;
            positive("fy", lens.fy)?;
            require(lens.cx.is_finite(), "cx", "it must be finite")?;
            require(lens.cy.is_finite(), "cy", "it must be finite")?;
            require(!lens.has_size() || !lens.size.contains(&0), "size", "its numbers must be above 0")?;
            positive("z_near", lens.z_near)?;
            (lens.z_near, lens.z_far)
        }
    };
    require(far.is_none_or(|far| far > near), "z_far", "it must be beyond `z_near`")
}

fn overrides(overrides: &RenderOverrides) -> Checked {
    Record::check(&RenderSettings::default().blended(overrides, 1.0))
}

fn within<T: PartialOrd + Display>(field: &str, value: T, range: RangeInclusive<T>) -> Checked {
    let reason = || format!("it is {value}, which is not between {} and {}", range.start(), range.end());
    if range.contains(&value) { Ok(()) } else { Err(Mistake::new(field, reason())) }
}

fn amount(field: &str, value: f32) -> Checked {
    require(value >= 0.0, field, "it cannot be negative")
}

fn require(holds: bool, field: &str, reason: &str) -> Checked {
    if holds { Ok(()) } else { Err(Mistake::new(field, reason)) }
}
