//! Converts the lights of `KHR_lights_punctual`.

use super::{
    Warnings,
    list::Uint,
    material_factors::{intensity, light_color},
    quoted, schema,
};
use crate::assets::{DirectionalLight, ModelLight, PointLight, SpotLight};

/// Converts a light. A value that the extension forbids is brought into range, with a warning.
pub fn convert(light: &schema::Light, index: Uint, warnings: &mut Warnings) -> Option<ModelLight> {
    let mut warn = |what: &str| warnings.add(&format!("light {index} {what}"));
    if light.color.into_iter().flatten().chain(light.intensity).any(|value| value < 0.0) {
        warn("has a negative colour or intensity, which is taken for 0");
    }
    let color = light_color(light.color.unwrap_or([1.0; 3]));
    let intensity = intensity(light.intensity);
    if light.kind == "directional" {
        return Some(ModelLight::Sun(DirectionalLight { color, ..DirectionalLight::new(intensity) }));
    }
    if light.range.is_some_and(|range| range <= 0.0) {
        warn("has a range that is not positive, which is ignored");
    }
    let range = light.range.filter(|&range| range > 0.0 && range.is_finite());
    match light.kind.as_str() {
        "point" => Some(ModelLight::Point(PointLight { color, range, ..PointLight::new(intensity) })),
        "spot" => {
            let [inner, outer] = cone_degrees(&light.spot, warn);
            Some(ModelLight::Spot(SpotLight { color, range, ..SpotLight::new(intensity, inner, outer) }))
        }
        kind => {
            warn(&format!("is left out: its type {} is unknown", quoted(kind)));
            None
        }
    }
}

fn cone_degrees(spot: &schema::Spot, mut warn: impl FnMut(&str)) -> [f32; 2] {
    const DEFAULT_OUTER: f64 = 45.0;
    // Exporters round a right angle up.
    const MAX_OUTER: f64 = 90.1;
    let inner = spot.inner_cone_angle.map_or(0.0, f64::to_degrees);
    let outer = spot.outer_cone_angle.map_or(DEFAULT_OUTER, f64::to_degrees);
    if inner < 0.0 || inner > outer || outer <= 0.0 || outer > MAX_OUTER {
        warn("has impossible cone angles, which are brought into range");
    }
    let outer = if outer > 0.0 { outer.min(90.0) } else { DEFAULT_OUTER };
    [inner.clamp(0.0, outer) as f32, outer as f32]
}
