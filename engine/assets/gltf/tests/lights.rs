//! The lights of `KHR_lights_punctual`.

use super::*;
use crate::{Color, PointLight, SpotLight, Transform, World};
use std::f64::consts::PI;

fn model_with(light: serde_json::Value) -> Model {
    let mut fixture = Fixture::triangle();
    fixture.json["extensions"] = json!({"KHR_lights_punctual": {"lights": [light]}});
    fixture.json["nodes"][0]["extensions"] = json!({"KHR_lights_punctual": {"light": 0}});
    fixture.model()
}

fn spawned<T: hecs::Component + Clone>(model: &Model) -> T {
    let mut world = World::new();
    world.spawn_model(model, Transform::IDENTITY);
    world.query::<&T>().iter().next().unwrap().clone()
}

#[test]
fn point_and_spot_lights_keep_their_values_and_cast_shadows() {
    let point = model_with(json!({"type": "point", "color": [1, 0, 0], "intensity": 30, "range": 4}));
    let expected = PointLight { color: Color::RED, range: Some(4.0), casts_shadows: true, ..PointLight::new(30.0) };
    assert_eq!(spawned::<PointLight>(&point), expected);

    let spot = model_with(json!({"type": "spot", "spot": {"innerConeAngle": PI / 6.0, "outerConeAngle": 1.571}}));
    assert_eq!(spawned::<SpotLight>(&spot), SpotLight { casts_shadows: true, ..SpotLight::new(1.0, 30.0, 90.0) });

    let plain = model_with(json!({"type": "spot", "spot": {}}));
    assert_eq!(spawned::<SpotLight>(&plain), SpotLight::new(1.0, 0.0, 45.0));
    assert!([point, spot, plain].iter().all(|model| model.warnings().is_empty() && model.summary().lights == 1));
}

#[test]
fn forbidden_values_are_mended_with_a_warning() {
    let cone = json!({"innerConeAngle": 3, "outerConeAngle": 2});
    let model = model_with(json!({"type": "spot", "intensity": -5, "range": 0, "spot": cone}));
    assert_eq!(spawned::<SpotLight>(&model), SpotLight::new(0.0, 90.0, 90.0));
    assert_warns(&model, &["negative", "range", "cone"]);
}
