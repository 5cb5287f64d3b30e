//! The scenes that calibration times.

use crate::{
    Result,
    assets::{Material, MaterialHandle, Mesh, MeshHandle},
    render::view::ViewCamera,
    settings::{GiMode, RenderSettings},
    snapshot::{Camera, DirectionalLight, RenderLight, RenderObject, Snapshot, Transform},
};
use glam::{DAffine3, DVec3, UVec2};

/// The side of the rasterisers' view in pixels, and how many times over it is covered.
const GRID_PIXELS: u32 = 1024;
const OVERDRAW: u32 = 3;
/// A patch has this many quads each way, which makes one full meshlet.
const PATCH_QUADS: u32 = 8;

pub(super) struct Probe {
    pub snapshot: Snapshot,
    pub camera: ViewCamera,
    pub size: UVec2,
    pub settings: RenderSettings,
    /// Overrides the choice of rasteriser.
    pub hardware_area: Option<f32>,
}

impl Probe {
    /// Layers of quads with this side in pixels, in no order of depth. A metre is a pixel.
    pub fn grids(quad_side: u32, hardware_area: f32) -> Result<Self> {
        let patch_side = quad_side * PATCH_QUADS;
        let across = GRID_PIXELS / patch_side;
        let mesh = MeshHandle::from(patch()?);
        let material = MaterialHandle::from(Material::default());
        let place = |key: u32| {
            let cell = UVec2::new(key % across, key / across % across);
            let corner = (cell * patch_side).as_dvec2() - f64::from(GRID_PIXELS / 2);
            let depth = 2.0 + f64::from(key * 5 % 7);
            let transform = DAffine3::from_translation(corner.extend(-depth))
                * DAffine3::from_scale(DVec3::splat(quad_side.into()));
            RenderObject::new(key, mesh.clone(), material.clone(), transform)
        };
        let objects = Vec::from_iter((0..across * across * OVERDRAW).map(place));
        Ok(Self {
            snapshot: Snapshot::from_objects(&objects, &[])?,
            camera: ViewCamera::Fixed(Camera::orthographic(GRID_PIXELS.into()), Transform::IDENTITY),
            size: UVec2::splat(GRID_PIXELS),
            settings: RenderSettings { gi: GiMode::Raster, ..RenderSettings::default() },
            hardware_area: Some(hardware_area),
        })
    }

    /// The inside of a sunlit heap of balls, where nearly every path goes on bouncing, as it does in a room.
    pub fn room(size: UVec2) -> Result<Self> {
        let mesh = MeshHandle::from(Mesh::uv_sphere(0.6, 24, 12));
        let material = MaterialHandle::from(Material::default());
        let cells = (0..512)
            .map(|key| (key, DVec3::new(f64::from(key % 8), f64::from(key / 8 % 8), f64::from(key / 64)) - 3.5));
        let walls = cells.filter(|(_, center)| center.abs().max_element() > 2.0);
        let place =
            |(key, center)| RenderObject::new(key, mesh.clone(), material.clone(), DAffine3::from_translation(center));
        let sun = Transform::IDENTITY.looking_at(DVec3::new(0.1, -1.0, -0.2), DVec3::Z);
        Ok(Self {
            snapshot: Snapshot::from_objects(
                &Vec::from_iter(walls.map(place)),
                &[RenderLight::new(DirectionalLight::default(), sun)],
            )?,
            camera: ViewCamera::Fixed(Camera::default(), Transform::IDENTITY),
            size,
            settings: RenderSettings { gi: GiMode::RayTraced, samples: 1, ..RenderSettings::default() },
            hardware_area: None,
        })
    }
}

/// Unit quads that face +Z.
fn patch() -> Result<Mesh> {
    let stride = PATCH_QUADS + 1;
    let positions = (0..stride * stride).map(|vertex| [(vertex % stride) as f32, (vertex / stride) as f32, 0.0]);
    let corners = (0..PATCH_QUADS * PATCH_QUADS).map(|quad| quad / PATCH_QUADS * stride + quad % PATCH_QUADS);
    let indices = corners.flat_map(|corner| [0, 1, stride + 1, 0, stride + 1, stride].map(|step| corner + step));
    Mesh::from_positions(positions.collect(), indices.collect())
}
