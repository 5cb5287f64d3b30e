//! Scenes for non-uniform descriptor indices.
//!
//! If a shader indexes a bindless table without `NonUniform`, AMD and Intel GPUs may give a whole subgroup the entry of
//! one of its threads. Here the tiles are a few pixels wide, and each differs from its neighbours in mesh, material,
//! texture and sampler, so taking any of those from a neighbour changes the picture.

use crate::check::{
    answer::Answer,
    eye::{Eye, Ray},
    scene::{Setup, Tolerance},
    surface::{color_of, nearest_sampler, palette},
};
use farview::{
    AlphaMode, Color, ColorSpace, Entity, Material, MaterialHandle, MaterialTexture, Mesh, MeshHandle, MeshRenderer,
    Result, Texture, TextureHandle, Transform, World, Wrap,
    glam::{DQuat, DVec2, DVec3, U8Vec3, Vec3, Vec3Swizzles},
};

// The counts have no common factor, so the tiles have many different combinations.
const MESHES: u32 = 61;
const MATERIALS: u32 = 127;
const TEXELS: u32 = 4;

pub fn bindless() -> Result<Setup> {
    let mut world = World::new();
    let tiles = Tiles::spawn(&mut world, 32)?;
    Ok(Setup::new(world, [Eye::overhead(32.0)], move |ray| tiles.seen_from_above(ray.origin)))
}

/// The camera looks up into a mirror, so only rays can find the tiles below it.
pub fn mirror() -> Result<Setup> {
    let mut world = World::new();
    let tiles = Tiles::spawn(&mut world, 5)?;
    // The mirror is only centimetres above the tiles. Even the smoothest material scatters a few rays widely, and those
    // must still hit the same tile.
    let facing_down = Transform::from_xyz(0.0, 0.03, 0.0).with_rotation(DQuat::from_rotation_x(180_f64.to_radians()));
    let silver = Material::metal(Color::WHITE, 0.0);
    let mirror = world.spawn((facing_down, MeshRenderer::with_material(Mesh::plane(8.0), silver)));

    let pose = Transform::from_xyz(0.0, 0.01, 0.0).looking_at(DVec3::Y, DVec3::Z);
    let formula = move |ray: &Ray| {
        let reflected = tiles.seen_from_above(ray.origin);
        Answer { object: Some(mirror), depth: Some(0.02), normal: Some(DVec3::NEG_Y), ..reflected }
    };
    let mut setup = Setup::new(world, [Eye { pose, near: 0.01, ..Eye::overhead(5.0) }], formula);
    setup.settings.samples = 16;
    // This scene asks which tile a ray hits, and not how sharp the reflection is. The denoiser spreads its edges by a
    // few pixels, and now and then the reference loses one of its samples to a ray below the horizon.
    Ok(Setup { view_size: [120, 120].into(), margin: 4.0, tolerance: Tolerance { pixel: 0.25, mean: 0.01 }, ..setup })
}

/// A square grid of glowing tiles, each one metre wide. It is centred on the origin and faces +Y.
struct Tiles {
    across: u32,
    entities: Vec<Entity>,
}

impl Tiles {
    fn spawn(world: &mut World, across: u32) -> Result<Self> {
        let count = across * across;
        let meshes = (0..MESHES.min(count)).map(|index| TileMesh(index).build()).collect::<Result<Vec<_>>>()?;
        let materials =
            (0..MATERIALS.min(count)).map(|index| TileMaterial(index).build()).collect::<Result<Vec<_>>>()?;
        let spawn_tile = |tile: u32| {
            let center = DVec2::new((tile % across).into(), (tile / across).into()) + 0.5 - f64::from(across) / 2.0;
            let place = Transform::from_xyz(center.x - TileMesh(tile % MESHES).shift(), 0.0, center.y);
            let mesh = &meshes[(tile % MESHES) as usize];
            world.spawn((place, MeshRenderer::with_material(mesh, materials[(tile % MATERIALS) as usize].clone())))
        };
        Ok(Self { across, entities: (0..count).map(spawn_tile).collect() })
    }

    /// What a ray sees that goes straight down from `point`.
    fn seen_from_above(&self, point: DVec3) -> Answer {
        let cell = (point.xz() + f64::from(self.across) / 2.0).floor();
        if cell.min_element() < 0.0 || cell.max_element() >= f64::from(self.across) {
            return Answer::BACKGROUND;
        }
        let tile = cell.y as u32 * self.across + cell.x as u32;
        let mesh = TileMesh(tile % MESHES);
        let material = TileMaterial(tile % MATERIALS);
        let texel = material.wrap(mesh.texel());
        let region = u64::from(tile) + 1;
        if material.is_cut_out() && !material.is_opaque_at(texel) {
            return Answer { region, ..Answer::BACKGROUND };
        }
        Answer {
            object: Some(self.entities[tile as usize]),
            depth: Some(point.y - mesh.height()),
            normal: Some(DVec3::Y),
            radiance: material.tint() * material.texel_color(texel).as_dvec3() / 255.0,
            region,
        }
    }
}

/// A square whose position and UVs depend on its index.
struct TileMesh(u32);

impl TileMesh {
    /// How far the square is from its frame along X. Its transform undoes this, and no other mesh's.
    fn shift(&self) -> f64 {
        f64::from(self.0 % 8) * 2.0
    }

    fn height(&self) -> f64 {
        f64::from(self.0) / 4096.0
    }

    /// The texel that all its UVs point at. It is beyond the texture's edge, so the sampler's wrap mode matters.
    fn texel(&self) -> u32 {
        TEXELS + self.0 % TEXELS
    }

    fn build(&self) -> Result<MeshHandle> {
        let square = Mesh::plane(1.0);
        let offset = DVec3::new(self.shift(), self.height(), 0.0).as_vec3();
        let positions = square.positions().iter().map(|&corner| (Vec3::from(corner) + offset).into()).collect();
        let uvs = vec![[(self.texel() as f32 + 0.5) / TEXELS as f32, 0.5]; 4];
        Ok(Mesh::from_positions(positions, square.indices().to_vec())?.with_uvs(uvs)?.into())
    }
}

/// A black, emissive material whose tint, texture and sampler depend on its index. Its texture is one row of texels.
struct TileMaterial(u32);

impl TileMaterial {
    fn tint(&self) -> DVec3 {
        0.5 + 0.5 * palette(self.0)
    }

    fn texel_color(&self, texel: u32) -> U8Vec3 {
        (palette(self.0 * TEXELS + texel) * 255.0).as_u8vec3()
    }

    /// Cut-outs sample their textures in the rasterisers and in any-hit shaders too.
    fn is_cut_out(&self) -> bool {
        self.0 % 4 < 2
    }

    fn is_opaque_at(&self, texel: u32) -> bool {
        !(self.0 + texel).is_multiple_of(5)
    }

    fn wrap_mode(&self) -> Wrap {
        [Wrap::Repeat, Wrap::Mirror, Wrap::Clamp][(self.0 % 3) as usize]
    }

    /// The texel that is sampled for one in the first repetition of the texture.
    fn wrap(&self, texel: u32) -> u32 {
        match self.wrap_mode() {
            Wrap::Repeat => texel - TEXELS,
            Wrap::Mirror => 2 * TEXELS - 1 - texel,
            _ => TEXELS - 1,
        }
    }

    fn build(&self) -> Result<MaterialHandle> {
        let rgba = |texel| self.texel_color(texel).extend(if self.is_opaque_at(texel) { 255 } else { 0 }).to_array();
        let texture = Texture::from_rgba8(TEXELS, 1, (0..TEXELS).flat_map(rgba).collect(), ColorSpace::Linear)?;
        let sampler = nearest_sampler().with_wrap_u(self.wrap_mode());
        let texture = MaterialTexture::new(TextureHandle::new(texture)).with_sampler(sampler);
        let mut material = Material::metal(Color::BLACK, 1.0).with_emissive(color_of(self.tint()));
        if self.is_cut_out() {
            material.alpha_mode = AlphaMode::Mask(0.5);
            material.albedo_texture = Some(texture.clone());
        }
        Ok(material.with_emissive_texture(texture).into())
    }
}
