//! Changes a world at random, in every public way.

use super::{changed, from, plain_texture, texture};
use farview::{
    ColorSpace, Layers, MaterialHandle, MaterialTexture, MeshHandle, ShadowCasting, TextureHandle, prelude::*,
};
use fastrand::Rng;

pub struct Churn {
    pub rng: Rng,
    meshes: [MeshHandle; 3],
    materials: [MaterialHandle; 3],
    texture: TextureHandle,
}

impl Churn {
    pub fn new(seed: u64) -> Self {
        Self {
            rng: Rng::with_seed(seed),
            meshes: std::array::from_fn(|_| Mesh::cube().into()),
            materials: Default::default(),
            texture: TextureHandle::default(),
        }
    }

    pub fn change(&mut self, world: &mut World) {
        let mut entities: Vec<Entity> = world.query::<Entity>().iter().collect();
        if entities.len() < 4 {
            entities.push(world.spawn((self.transform(), self.renderer())));
        }
        let [entity, other] = [(); 2].map(|()| *self.rng.choice(&entities).unwrap());
        let index = self.rng.usize(..3);
        match self.rng.u32(..24) {
            0 => _ = world.spawn((self.transform(), self.renderer())),
            1 => _ = world.spawn_child(entity, (self.transform(), self.renderer())).unwrap(),
            2 => _ = world.spawn_child(entity, ()).unwrap(),
            3 if entities.len() < 150 => {
                let batch: Vec<_> = (0..self.rng.usize(..40)).map(|_| (self.transform(), self.renderer())).collect();
                world.spawn_children(entity, batch).unwrap();
            }
            3..=5 => world.despawn(entity).unwrap(),
            // A cycle is refused, which is one more way to leave the world as it is.
            6 | 7 => _ = world.set_parent(entity, Some(other)),
            8 => world.set_parent(world.parent(entity).unwrap_or(entity), None).unwrap(),
            9 => world.insert(world.parent(entity).unwrap_or(entity), (self.visibility(),)).unwrap(),
            10 => world.query_mut::<&mut Visibility>().take(3).for_each(|shown| *shown = self.visibility()),
            11 => world.insert(entity, (self.transform(),)).unwrap(),
            12 => world.insert(entity, (self.renderer(), Name::new("dressed"))).unwrap(),
            13 => world.get_mut(world.parent(entity).unwrap_or(entity)).into_iter().for_each(|t| *t = self.transform()),
            14 => world.get_mut(entity).into_iter().for_each(|renderer| *renderer = self.renderer()),
            15 => world.query_mut::<&mut Transform>().step_by(7).for_each(|transform| *transform = self.transform()),
            16 => world.query_mut::<&mut MeshRenderer>().take(5).for_each(|renderer| *renderer = self.renderer()),
            17 | 18 => self.remove(world, entity),
            19 => self.light_or_camera(world, entity),
            20 => {
                world.query_mut::<&mut DirectionalLight>().for_each(|sun| sun.color = self.color());
                let color = self.color();
                world.par_for_each_mut::<&mut Lighting>(|ambient| ambient.color = color);
                world.query_mut::<&mut Camera>().for_each(|camera| *camera = self.camera());
            }
            21 => self.meshes[index].clone().replace(self.mesh()),
            22 => self.materials[index].clone().replace(self.material()),
            _ => {
                let texel = self.texel();
                self.texture.replace(texture(4, ColorSpace::Srgb, |x, _| if x < 2 { texel } else { [255; 4] }));
            }
        }
    }

    fn remove(&mut self, world: &mut World, entity: Entity) {
        fn from_first<T: farview::hecs::Component>(world: &mut World) {
            let holder = world.query::<(Entity, &T)>().iter().next().map(|(entity, _)| entity);
            holder.and_then(|holder| world.remove::<T>(holder));
        }
        match self.rng.u32(..6) {
            0 => _ = world.remove::<Transform>(world.parent(entity).unwrap_or(entity)),
            1 => _ = world.remove::<MeshRenderer>(entity),
            2 => from_first::<Visibility>(world),
            3 => from_first::<DirectionalLight>(world),
            4 => from_first::<Lighting>(world),
            _ => from_first::<Camera>(world),
        }
    }

    fn light_or_camera(&mut self, world: &mut World, entity: Entity) {
        match self.rng.u32(..3) {
            0 => world.insert(entity, (from(self.rng.f64(), 1.0, 1.0), DirectionalLight::new(800.0))),
            1 => world.insert(entity, (Lighting::ambient(self.color(), 100.0),)),
            _ => world.insert(entity, (self.camera(),)),
        }
        .unwrap();
    }

    fn vector(&mut self) -> DVec3 {
        DVec3::from_array([(); 3].map(|()| self.rng.f64() * 2.0 - 1.0))
    }

    fn transform(&mut self) -> Transform {
        let mirror = if self.rng.u32(..5) == 0 { -1.0 } else { 1.0 };
        let scale = (self.vector() * 0.25 + 0.85) * mirror;
        Transform { translation: self.vector() * 2.0, rotation: DQuat::from_scaled_axis(self.vector() * 2.0), scale }
    }

    fn visibility(&mut self) -> Visibility {
        if self.rng.u32(..3) == 0 { Visibility::Hidden } else { Visibility::Visible }
    }

    fn camera(&mut self) -> Camera {
        Camera::perspective(30.0 + self.rng.f64() * 60.0)
    }

    fn color(&mut self) -> Color {
        Color::rgb(self.rng.f32(), self.rng.f32(), self.rng.f32())
    }

    fn texel(&mut self) -> [u8; 4] {
        self.rng.u32(..).to_le_bytes()
    }

    fn mesh(&mut self) -> Mesh {
        match self.rng.u32(..6) {
            0 => Mesh::default(),
            1 => Mesh::plane(1.5),
            _ => Mesh::uv_sphere(0.3 + self.rng.f32() * 0.4, self.rng.u32(3..14), self.rng.u32(2..8)),
        }
    }

    fn material(&mut self) -> Material {
        changed(Material::diffuse(self.color()), |material| {
            material.emissive = self.color();
            material.emissive_intensity = 200.0;
            material.double_sided = self.rng.bool();
            material.emissive_texture = match self.rng.u32(..3) {
                0 => None,
                1 => Some(MaterialTexture::new(&self.texture)),
                _ => plain_texture(self.texel(), ColorSpace::Srgb),
            };
        })
    }

    fn renderer(&mut self) -> MeshRenderer {
        let material = self.materials.get(self.rng.usize(..4)).cloned().unwrap_or_else(|| self.material().into());
        let mut renderer = match self.rng.usize(..5) {
            3 => MeshRenderer::with_material(PrimitiveShape::Cube, material),
            4 => MeshRenderer::with_material(self.mesh(), material),
            shared => MeshRenderer::with_material(&self.meshes[shared], material),
        };
        renderer.layers = Layers(self.rng.u32(1..4));
        renderer.shadows = if self.rng.u32(..8) == 0 { ShadowCasting::Only } else { ShadowCasting::On };
        renderer
    }
}
