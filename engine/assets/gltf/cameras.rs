//! Converts cameras.

use super::{Warnings, list::Uint, schema};
use crate::assets::{Camera, Orthographic, Perspective};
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

fn perspective(&schema::Perspective { yfov, aspect_ratio, znear, zfar }: &schema::Perspective) -> Option<Camera> {
    let is_possible = yfov > 0.0 && yfov < PI && znear > 0.0 && zfar.is_none_or(|zfar| zfar > znear);
    let aspect_ratio = aspect_ratio.filter(is_usable_ratio);
    let lens = Perspective { fov_y_degrees: yfov.to_degrees(), aspect_ratio, z_near: znear, z_far: zfar };
    is_possible.then_some(Camera::Perspective(lens))
}

fn orthographic(&schema::Orthographic { xmag, ymag, znear, zfar }: &schema::Orthographic) -> Option<Camera> {
    let height = 2.0 * ymag.abs();
    let aspect_ratio = xmag.map(|xmag| (xmag / ymag).abs()).filter(is_usable_ratio);
    let lens = Orthographic { height, aspect_ratio, z_near: znear, z_far: zfar };
    (height.is_normal() && zfar > znear).then_some(Camera::Orthographic(lens))
}

/// Some exporters write 0 for a camera that has no aspect ratio of its own.
fn is_usable_ratio(ratio: &f64) -> bool {
    ratio.is_normal() && *ratio > 0.0
}
