//! Colour grading: white balance by a Bradford chromatic adaptation (Lam 1985), a vignette, contrast, saturation and a
//! look-up table (LUT). A view whose grading is neutral is skipped.

use super::post_color::PostColor;
use crate::{
    Result,
    render::{
        frame_view::FrameView,
        gpu,
        graph::{Graph, ImageDesc, RESIDENT, Views},
        shaders,
    },
    settings::{ColorGrading, ColorLut, ToneMap},
    vulkan::{Access, Buffer, Format, Memory},
};
use bytemuck::{Zeroable, cast_slice};
use glam::{DMat3, DVec2, DVec3, Mat3};
use std::sync::{Arc, Weak};

const GRADED: ImageDesc = ImageDesc::storage("graded colour", Format::RGBA16_FLOAT);

/// The LUTs that are on the GPU. Each stays there for as long as some view's history holds it.
#[derive(Default)]
struct ResidentLuts(Vec<(ColorLut, Weak<Buffer>)>);

pub(super) fn apply(graph: &mut Graph, views: &Views, mut color: PostColor) -> Result<PostColor> {
    let is_graded = |view: &FrameView| view.settings().color_grading != ColorGrading::NEUTRAL;
    if !views.iter().any(is_graded) {
        return Ok(color);
    }
    let graded = graph.transient_images(GRADED, views, |view| is_graded(view).then(|| view.size()))?;
    let gradings = views.iter().map(|view| describe(graph, view)).collect::<Result<Vec<_>>>()?;

    let covered = views.only(is_graded);
    let mut pass = graph.pass_over("colour grading", &covered);
    pass.access(RESIDENT, Access::Read);
    let constants = gpu::ColorGradingConstants {
        color: pass.read(&color),
        gradings: pass.table(&gradings),
        graded: pass.write(&graded),
    };
    pass.dispatch_pixels(shaders::COLOR_GRADING_COMP, &constants)?;

    for (view, grading) in views.iter().zip(&gradings).filter(|(view, _)| is_graded(view)) {
        let pending = &mut color.pending[view.index];
        pending.blend_weight = 0.0;
        // A LUT takes display colours, so the shader has had to apply the tone curve.
        if grading.lut != gpu::NONE {
            pending.tone_map = ToneMap::None;
        }
    }
    color.images = graded.or(&color.images, views);
    Ok(color)
}

fn describe(graph: &mut Graph, view: &FrameView) -> Result<gpu::Grading> {
    let settings = view.settings().color_grading;
    let mut grading = gpu::Grading {
        white_balance: white_balance(&settings),
        contrast: settings.contrast,
        saturation: settings.saturation,
        vignette: settings.vignette,
        lut: gpu::NONE,
        ..Zeroable::zeroed()
    };
    // A LUT whose file is missing has no contents, and no effect.
    let Some((lut, cube)) = settings.lut.and_then(|lut| Some((lut, lut.0.contents()?))) else { return Ok(grading) };
    let buffer = make_resident(graph, lut, cast_slice(&cube.rows))?;
    grading.lut = buffer.index();
    [grading.curves, grading.lattice] = [&cube.curves, &cube.lattice].map(|table| {
        let [min, max] = table.domain;
        gpu::LutShape { size: table.size, domain_min: min, domain_scale: (max - min).recip() }
    });
    *view.stack.history.entry("colour LUT") = Some(buffer);
    Ok(grading)
}

fn make_resident(graph: &mut Graph, lut: ColorLut, rows: &[u8]) -> Result<Arc<Buffer>> {
    let ResidentLuts(resident) = graph.pass_state();
    resident.retain(|(_, buffer)| buffer.strong_count() > 0);
    if let Some(buffer) = resident.iter().find(|(known, _)| *known == lut).and_then(|(_, buffer)| buffer.upgrade()) {
        return Ok(buffer);
    }
    let buffer = Arc::new(Buffer::new(&graph.config().device, "a colour LUT", rows.len() as u64, Memory::Bindless)?);
    graph.upload_pass().upload(&buffer, rows)?;
    graph.pass_state::<ResidentLuts>().0.push((lut, Arc::downgrade(&buffer)));
    Ok(buffer)
}

/// The matrix, in linear sRGB, that turns the chosen light white and keeps the luminance of grey.
fn white_balance(grading: &ColorGrading) -> Mat3 {
    let from_rows = |rows| DMat3::from_cols_array_2d(&rows).transpose();
    let rgb_to_xyz = from_rows([[0.4124, 0.3576, 0.1805], [0.2126, 0.7152, 0.0722], [0.0193, 0.1192, 0.9505]]);
    let xyz_to_cones = from_rows([[0.8951, 0.2664, -0.1614], [-0.7502, 1.7135, 0.0367], [0.0389, -0.0685, 1.0296]]);
    let cones_of = |kelvin: f32| {
        let xy = chromaticity(kelvin.into());
        xyz_to_cones * DVec3::new(xy.x, xy.y, 1.0 - xy.x - xy.y)
    };
    let mut gains = cones_of(ColorGrading::NEUTRAL.temperature) / cones_of(grading.temperature);
    gains.y *= (-0.25 * f64::from(grading.tint)).exp2();
    let rgb_to_cones = xyz_to_cones * rgb_to_xyz;
    let adaptation = rgb_to_cones.inverse() * DMat3::from_diagonal(gains) * rgb_to_cones;
    let luminance_of_grey = (rgb_to_xyz * adaptation * DVec3::ONE).y;
    (adaptation / luminance_of_grey).as_mat3()
}

/// The CIE xy of a light: a black body up to 4000 K, as lamps are, and CIE daylight from 5000 K, so that 6500 K is
/// sRGB's own white.
fn chromaticity(kelvin: f64) -> DVec2 {
    let daylight_share = ((kelvin - 4000.0) / 1000.0).clamp(0.0, 1.0);
    black_body(kelvin.min(5000.0)).lerp(daylight(kelvin.max(4000.0)), daylight_share)
}

/// Krystek 1985, "An algorithm to calculate correlated colour temperature".
fn black_body(t: f64) -> DVec2 {
    let u =
        (0.860117757 + 1.54118254e-4 * t + 1.28641212e-7 * t * t) / (1.0 + 8.42420235e-4 * t + 7.08145163e-7 * t * t);
    let v =
        (0.317398726 + 4.22806245e-5 * t + 4.20481691e-8 * t * t) / (1.0 - 2.89741816e-5 * t + 1.61456053e-7 * t * t);
    DVec2::new(3.0 * u, 2.0 * v) / (2.0 * u - 8.0 * v + 4.0)
}

/// The CIE's D series of illuminants.
fn daylight(kelvin: f64) -> DVec2 {
    let coefficients =
        if kelvin <= 7000.0 { [-4.607, 2.9678, 0.09911, 0.244063] } else { [-2.0064, 1.9018, 0.24748, 0.23704] };
    let x = coefficients.iter().fold(0.0, |sum, coefficient| sum * 1000.0 / kelvin + coefficient);
    DVec2::new(x, -3.0 * x * x + 2.87 * x - 0.275)
}
