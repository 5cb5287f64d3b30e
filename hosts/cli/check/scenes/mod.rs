//! The list of scenes.

mod alpha;
mod filtering;
mod indirect;
mod lights;
mod placing;
mod rasterizing;
mod tiles;
mod transforms;

use super::{
    mode::Mode,
    scene::{Scene, Setup},
};

/// The simplest scenes come first, so that a driver that crashes on a later one still leaves some rows.
///
/// What a camera sees directly is rasterised in every mode, so a scene that tests only that has no traced modes.
pub const SCENES: &[Scene] = &[
    scene("depth", Mode::RASTER, rasterizing::depth, "Depth order, metric depth and ids, from 0.5 m to 1,000 km"),
    scene("near-plane", Mode::RASTER, rasterizing::near_plane, "Clipped triangles, and a plane that is seen edge-on"),
    scene("cracks", Mode::RASTER, rasterizing::cracks, "A closed mesh in which tiny and large triangles meet"),
    scene("detail", Mode::RASTER, rasterizing::detail, "Dense balls at several levels of detail"),
    scene("occlusion", Mode::RASTER, rasterizing::occlusion, "Occlusion culling just after the camera has moved"),
    scene("views", Mode::RASTER, transforms::views, "Nine views of an odd size, with three kinds of camera"),
    scene("bindless", Mode::ALL, tiles::bindless, "Many meshes, materials, textures and samplers in each subgroup"),
    scene("mipmaps", Mode::RASTER, filtering::mipmaps, "A fine sRGB checkerboard that must average to half"),
    scene("taa", Mode::RASTER, filtering::taa, "Levels that must not drift in TAA's half-float history"),
    scene("blending", Mode::ALL_BUT_REFERENCE, alpha::blending, "Blended layers that cross and change their order"),
    scene("many-layers", Mode::RASTER, alpha::many_layers, "32 faint layers, whose sum must not drift"),
    scene("inverse-square", Mode::ALL, lights::inverse_square, "The falloff of a point light and of a spot light"),
    scene("many-lights", Mode::RASTER, lights::many_lights, "Clustered shading of 49 coloured lights"),
    scene("sun-shadows", Mode::ALL, lights::sun_shadows, "A sun's shadows, across two cascades"),
    scene("local-shadows", Mode::ALL, lights::local_shadows, "The shadows of a point light and of a spot light"),
    scene("cut-outs", Mode::ALL, alpha::cut_outs, "An alpha-tested checkerboard and its shadow"),
    scene("far-origin", Mode::ALL, transforms::far_origin, "Cubes of 3 cm, a billion metres from the origin"),
    scene("scales", Mode::ALL, transforms::scales, "Mirrored, uneven and zero scales"),
    scene("deformation", Mode::ALL, transforms::deformation, "A skinned cube and a morphed one, with their shadows"),
    scene("furnace", Mode::ALL, indirect::furnace, "White metal balls that must vanish in uniform light"),
    scene("bounces", Mode::TRACED, indirect::bounces, "A closed, glowing room, whose bounces form a geometric series"),
    scene("mirror", Mode::TRACED, tiles::mirror, "Rays that hit many meshes, textures and cut-outs"),
];

const fn scene(
    name: &'static str,
    modes: &'static [Mode],
    build: fn() -> farview::Result<Setup>,
    about: &'static str,
) -> Scene {
    Scene { name, about, modes, build }
}
