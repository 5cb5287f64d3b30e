//! Converts cameras. A view takes its aspect from its viewport, so the file's is not read.

use super::{list::Uint, schema, warnings::Warnings};
use crate::assets::Camera;
use std::f64::consts::PI;

/// A camera that could show nothing is left out with a warning: the model is still good without it.
pub fn convert(camera: &schema::Camera, index: Uint, warnings: &mut Warnings) -> Option<Camera> {
    let projection = match camera.kind.as_str() {
        "perspective" => camera.perspective.as_ref().and_then(perspective),
        "orthographic" => camera.orthographic.as_ref().and_then(orthographic),
        _ => None,
    };
    if projection.is_none() {
        warnings.add(&format!("camera {index} is left out: its projection is missing or impossible"));
    }
    projection
}

fn perspective(&schema::Perspective { yfov, znear, zfar }: &schema::Perspective) -> Option<Camera> {
    let is_possible = yfov > 0.0 && yfov < PI && znear > 0.0 && zfar.is_none_or(|zfar| zfar > znear);
    is_possible.then(|| Camera::perspective(yfov.to_degrees()).with_depth_range(znear, zfar))
}

fn orthographic(&schema::Orthographic { ymag, znear, zfar }: &schema::Orthographic) -> Option<Camera> {
    let height = 2.0 * ymag.abs();
    (height.is_normal() && zfar > znear).then(|| Camera::orthographic(height).with_depth_range(znear, Some(zfar)))
}
