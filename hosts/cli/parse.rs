//! The values of options. An error here is bad usage.

use farview::{
    AmbientOcclusion, Bloom, Color, DepthOfField, DeviceSelector, Exposure, Fog, Lens, MotionBlur, UpAxis,
    glam::{DVec3, UVec2, Vec3},
};
use std::{ops::Range, path::PathBuf};

type Parsed<T> = Result<T, String>;

pub fn size(text: &str) -> Parsed<UVec2> {
    let size = text.split_once(['x', 'X']).and_then(|(x, y)| Some(UVec2::new(x.parse().ok()?, y.parse().ok()?)));
    size.filter(|size| size.min_element() > 0).ok_or_else(|| "expected WIDTHxHEIGHT, such as 1920x1080".into())
}

fn numbers(text: &str) -> Option<Vec<f64>> {
    text.split(',').map(|number| number.trim().parse().ok()).collect()
}

pub fn intrinsics(text: &str) -> Parsed<[f64; 4]> {
    let values = numbers(text).and_then(|numbers| <[f64; 4]>::try_from(numbers).ok());
    let values = values.filter(|values| values[0].min(values[1]) > 0.0 && values.iter().all(|value| value.abs() < 1e7));
    values
        .ok_or_else(|| "expected two positive focal lengths and a principal point, such as 500,500,319.5,239.5".into())
}

pub fn distortion(text: &str) -> Parsed<Lens> {
    Lens::distorted(&numbers(text).ok_or("expected numbers")?).map_err(|error| error.to_string())
}

pub fn fisheye(text: &str) -> Parsed<Lens> {
    Lens::fisheye(&numbers(text).ok_or("expected numbers")?).map_err(|error| error.to_string())
}

pub fn class(text: &str) -> Parsed<(String, u32)> {
    let class = text.rsplit_once('=').and_then(|(name, class)| Some((name.into(), class.parse().ok()?)));
    class.ok_or_else(|| "expected an entity's name or path and a whole number, such as chair=3".into())
}

pub fn up_axis(text: &str) -> Parsed<UpAxis> {
    match text {
        "x" | "X" => Ok(UpAxis::X),
        "y" | "Y" => Ok(UpAxis::Y),
        "z" | "Z" => Ok(UpAxis::Z),
        _ => Err("expected x, y or z".into()),
    }
}

pub fn joint(text: &str) -> Parsed<(String, f64)> {
    let value = |text: &str| match text.strip_suffix("deg") {
        Some(degrees) => degrees.parse().ok().map(f64::to_radians),
        None => text.parse().ok(),
    };
    let joint =
        text.rsplit_once('=').and_then(|(name, text)| Some((name.into(), value(text).filter(|it| it.is_finite())?)));
    joint.ok_or_else(|| "expected a joint's name and its value, such as elbow=1.2 or elbow=70deg".into())
}

pub fn point(text: &str) -> Parsed<DVec3> {
    let point = numbers(text).and_then(|numbers| <[f64; 3]>::try_from(numbers).ok()).map(DVec3::from);
    point.filter(|point| point.as_vec3().is_finite()).ok_or_else(|| "expected three numbers, such as 1,2.5,-3".into())
}

/// What `--env` asks for.
#[derive(Clone, PartialEq)]
pub enum EnvironmentOption {
    File(PathBuf),
    /// In nits; `none` is zero.
    Uniform(Vec3),
    Studio,
    Sky,
}

pub fn environment(text: &str) -> Parsed<EnvironmentOption> {
    match (text, point(text)) {
        ("none", _) => Ok(EnvironmentOption::Uniform(Vec3::ZERO)),
        ("studio", _) => Ok(EnvironmentOption::Studio),
        ("sky", _) => Ok(EnvironmentOption::Sky),
        (_, Ok(nits)) if nits.min_element() >= 0.0 => Ok(EnvironmentOption::Uniform(nits.as_vec3())),
        _ => (with_extension(text, "hdr").or_else(|_| with_extension(text, "exr")).map(EnvironmentOption::File))
            .map_err(|_| "expected an .hdr or .exr file, R,G,B in nits, `studio`, `sky` or `none`".into()),
    }
}

pub fn strength(text: &str) -> Parsed<f32> {
    Ok(number(text, |factor| (0.0..=1e6).contains(&factor), "a factor from 0 to 1000000")? as f32)
}

pub fn angle(text: &str) -> Parsed<f64> {
    number(text, f64::is_finite, "a number of degrees").map(|degrees| degrees.rem_euclid(360.0))
}

/// What `--background` asks for.
#[derive(Clone, Copy)]
pub enum BackgroundOption {
    Color(Color),
    Sky,
}

pub fn background(text: &str) -> Parsed<BackgroundOption> {
    match (text, point(text).map(|color| color.as_vec3())) {
        ("transparent", _) => Ok(BackgroundOption::Color(Color::TRANSPARENT)),
        ("sky", _) => Ok(BackgroundOption::Sky),
        (_, Ok(color)) if color.min_element() >= 0.0 && color.max_element() <= 1.0 => {
            Ok(BackgroundOption::Color(Color::rgb(color.x, color.y, color.z)))
        }
        _ => Err("expected `transparent`, `sky`, or linear R,G,B from 0 to 1".into()),
    }
}

pub fn fog(text: &str) -> Parsed<Fog> {
    let (extinction, height) = text.split_once(',').map_or((text, None), |(first, second)| (first, Some(second)));
    let extinction = number(extinction, |it| (0.0..1e30).contains(&it), "an extinction per metre, such as 0.02")?;
    let mut fog = Fog::new(extinction as f32);
    fog.scale_height = height.map(distance).transpose()?.map(|metres| metres as f32);
    Ok(fog)
}

pub fn depth_of_field(text: &str) -> Parsed<DepthOfField> {
    match numbers(text).as_deref() {
        _ if text == "off" => Ok(DepthOfField::OFF),
        Some(&[focus, aperture]) if (1e-6..1e30).contains(&focus) && (0.0..=1e6).contains(&aperture) => {
            Ok(DepthOfField::new(focus as f32, aperture as f32))
        }
        _ => Err("expected `off`, or the focus distance and the lens's diameter in metres, such as 2,0.025".into()),
    }
}

pub fn motion_blur(text: &str) -> Parsed<MotionBlur> {
    let shutter = || number(text, |share| (0.0..=1.0).contains(&share), "`off`, or a number from 0 to 1");
    Ok(if text == "off" { MotionBlur::OFF } else { MotionBlur::new(shutter()? as f32) })
}

pub fn occlusion(text: &str) -> Parsed<AmbientOcclusion> {
    let radius = || number(text, |metres| (1e-30..1e30).contains(&metres), "`off`, or a positive number of metres");
    Ok(if text == "off" { AmbientOcclusion::OFF } else { AmbientOcclusion::new(radius()? as f32) })
}

pub fn bloom(text: &str) -> Parsed<Bloom> {
    let strength = || number(text, |share| (0.0..=1.0).contains(&share), "`off`, or a number from 0 to 1");
    Ok(if text == "off" { Bloom::OFF } else { Bloom::new(strength()? as f32) })
}

/// What `--white-balance` asks for.
#[derive(Clone, Copy)]
pub struct WhiteBalance {
    pub kelvin: f32,
    pub tint: f32,
}

pub fn white_balance(text: &str) -> Parsed<WhiteBalance> {
    let (kelvin, tint) = text.split_once(',').unwrap_or((text, "0"));
    let kelvin = number(kelvin, |kelvin| (2000.0..=25000.0).contains(&kelvin), "a temperature from 2000 to 25000 K")?;
    let tint = number(tint, |tint| tint.abs() <= 1.0, "a tint from -1 to 1")?;
    Ok(WhiteBalance { kelvin: kelvin as f32, tint: tint as f32 })
}

pub fn contrast(text: &str) -> Parsed<f32> {
    Ok(number(text, |factor| (0.25..=4.0).contains(&factor), "a number from 0.25 to 4")? as f32)
}

pub fn saturation(text: &str) -> Parsed<f32> {
    Ok(number(text, |factor| (0.0..=4.0).contains(&factor), "a number from 0 to 4")? as f32)
}

pub fn vignette(text: &str) -> Parsed<f32> {
    Ok(number(text, |share| (0.0..=1.0).contains(&share), "a number from 0 to 1")? as f32)
}

pub fn device(text: &str) -> Parsed<DeviceSelector> {
    // A UUID may be all digits, but no index is that long.
    let index = text.parse().ok().filter(|_| text.len() < 32);
    Ok(index.map_or_else(|| DeviceSelector::Matching(text.into()), DeviceSelector::Index))
}

pub fn field_of_view(text: &str) -> Parsed<f64> {
    number(text, |degrees| degrees > 0.0 && degrees < 180.0, "degrees between 0 and 180")
}

pub fn exposure(text: &str) -> Parsed<Exposure> {
    let ev100 = || number(text, |ev100| ev100.abs() <= 64.0, "`auto`, or a number from -64 to 64");
    Ok(if text == "auto" { Exposure::AUTO } else { Exposure::Ev100(ev100()? as f32) })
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

pub fn frame_count(text: &str) -> Parsed<usize> {
    let count = text.parse().ok().filter(|count| (1..=100_000).contains(count));
    count.ok_or_else(|| "expected a number of frames from 1 to 100000".into())
}

pub fn png_or_exr(text: &str) -> Parsed<PathBuf> {
    if text == "-" {
        return Ok(text.into());
    }
    let path = png(text).or_else(|_| with_extension(text, "exr"));
    path.map_err(|_| "expected a name that ends in .png or .exr, or `-` for standard output".into())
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

pub fn detail_error(text: &str) -> Parsed<f32> {
    Ok(number(text, |pixels| (0.0..=64.0).contains(&pixels), "a number from 0 to 64")? as f32)
}
