//! The values of options. An error here is bad usage.

use farview::{
    Choice, Color, DeviceSelector,
    glam::{DVec3, UVec2, Vec3},
};
use std::{ops::Range, path::PathBuf};

type Parsed<T> = Result<T, String>;

pub fn size(text: &str) -> Parsed<UVec2> {
    let size = text.split_once(['x', 'X']).and_then(|(x, y)| Some(UVec2::new(x.parse().ok()?, y.parse().ok()?)));
    size.filter(|size| size.min_element() > 0).ok_or_else(|| "expected WIDTHxHEIGHT, such as 1920x1080".into())
}

pub fn point(text: &str) -> Parsed<DVec3> {
    let numbers: Option<Vec<f64>> = text.split(',').map(|number| number.trim().parse().ok()).collect();
    let point = numbers.and_then(|numbers| <[f64; 3]>::try_from(numbers).ok()).map(DVec3::from);
    point.filter(|point| point.as_vec3().is_finite()).ok_or_else(|| "expected three numbers, such as 1,2.5,-3".into())
}

/// A radiance in nits; `none` is zero.
pub fn environment(text: &str) -> Parsed<Vec3> {
    let radiance = if text == "none" { Some(DVec3::ZERO) } else { point(text).ok() };
    let radiance = radiance.filter(|radiance| radiance.min_element() >= 0.0).map(|radiance| radiance.as_vec3());
    radiance.ok_or_else(|| "expected `none`, or R,G,B in nits".into())
}

pub fn background(text: &str) -> Parsed<Color> {
    if text == "transparent" {
        return Ok(Color::TRANSPARENT);
    }
    let color = point(text).ok().filter(|color| color.min_element() >= 0.0 && color.max_element() <= 1.0);
    let color = color.map(|color| Color::rgb(color.x as f32, color.y as f32, color.z as f32));
    color.ok_or_else(|| "expected `transparent`, or linear R,G,B from 0 to 1".into())
}

pub fn choice(text: &str) -> Parsed<Choice> {
    Ok(text.parse().map_or_else(|_| Choice::Name(text.into()), Choice::Index))
}

pub fn device(text: &str) -> Parsed<DeviceSelector> {
    // A UUID may be all digits, but no index is that long.
    let index = text.parse().ok().filter(|_| text.len() < 32);
    Ok(index.map_or_else(|| DeviceSelector::Matching(text.into()), DeviceSelector::Index))
}

pub fn field_of_view(text: &str) -> Parsed<f64> {
    number(text, |degrees| degrees > 0.0 && degrees < 180.0, "degrees between 0 and 180")
}

pub fn ev100(text: &str) -> Parsed<f32> {
    number(text, |ev100| ev100.abs() <= 64.0, "a number from -64 to 64").map(|ev100| ev100 as f32)
}

pub fn distance(text: &str) -> Parsed<f64> {
    number(text, |metres| metres > 0.0 && metres < 1e30, "a positive number of metres")
}

pub fn seconds(text: &str) -> Parsed<f64> {
    number(text, |seconds| (0.0..=1e6).contains(&seconds), "seconds from 0 to 1000000").map(f64::abs)
}

pub fn range(text: &str) -> Parsed<Range<f64>> {
    let range = text.split_once("..").map(|(start, end)| Parsed::Ok(seconds(start)?..seconds(end)?)).transpose()?;
    range
        .filter(|range| !range.is_empty())
        .ok_or_else(|| "expected A..B in seconds with A below B, such as 0..2.5".into())
}

pub fn frame_rate(text: &str) -> Parsed<f64> {
    number(text, |rate| rate > 0.0 && rate <= 1000.0, "a positive number up to 1000")
}

pub fn png_or_exr(text: &str) -> Parsed<PathBuf> {
    png(text).or_else(|_| with_extension(text, "exr")).map_err(|_| "expected a name that ends in .png or .exr".into())
}

pub fn png(text: &str) -> Parsed<PathBuf> {
    with_extension(text, "png")
}

pub fn with_extension(path: impl Into<PathBuf>, wanted: &str) -> Parsed<PathBuf> {
    let path = Some(path.into()).filter(|path| path.extension().is_some_and(|own| own.eq_ignore_ascii_case(wanted)));
    path.ok_or_else(|| format!("expected a name that ends in .{wanted}"))
}

fn number(text: &str, is_allowed: fn(f64) -> bool, expected: &str) -> Parsed<f64> {
    text.parse().ok().filter(|&number| is_allowed(number)).ok_or_else(|| format!("expected {expected}"))
}
