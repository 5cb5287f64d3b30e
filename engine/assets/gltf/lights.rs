//! Converts the lights of `KHR_lights_punctual`.

use super::{
    materials::{intensity, light_color},
    quoted, schema,
    warnings::Warnings,
};
use crate::DirectionalLight;

pub fn convert(light: &schema::Light, warnings: &mut Warnings) -> Option<DirectionalLight> {
    if light.kind != "directional" {
        warnings.add(&format!("{} lights are not supported, and are left out", quoted(&light.kind)));
        return None;
    }
    let color = light_color(light.color.unwrap_or([1.0; 3]));
    Some(DirectionalLight { color, ..DirectionalLight::new(intensity(light.intensity)) })
}
