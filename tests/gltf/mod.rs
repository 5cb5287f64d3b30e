//! glTF files that have broken other renderers, drawn and compared with the same scene written another way.

mod bit_depth;
mod compression;
pub mod fixture;
mod surfaces;

use crate::support::*;
use farview::{Model, Pixels, RenderViewId, ViewCamera, load_gltf_slice, prelude::*};
use fixture::*;
use serde_json::json;

const SIZE: u32 = 64;

/// A matt unit cube with 24 vertices, whose material is the file's first.
fn cube() -> Fixture {
    let mesh = Mesh::cube();
    let mut fixture = Fixture::of(mesh.positions());
    fixture.indices(U32, mesh.indices());
    fixture.attribute("NORMAL", F32, mesh.normals().unwrap());
    fixture.attribute("TEXCOORD_0", F32, mesh.uvs().unwrap());
    fixture.material(json!({"pbrMetallicRoughness": {"metallicFactor": 0}}));
    fixture
}

fn paint(fixture: &mut Fixture, texture: usize) {
    fixture.json["materials"][0]["pbrMetallicRoughness"]["baseColorTexture"] = json!({"index": texture});
}

fn load(fixture: &Fixture) -> Model {
    load_gltf_slice(&fixture.glb()).unwrap()
}

/// A sunlit view that draws one file at a time.
struct Studio {
    view: RenderViewId,
    gpu: Gpu,
}

impl Studio {
    fn new(camera: Camera, pose: Transform) -> Self {
        Self::on(Gpu::new(), camera, pose)
    }

    fn on(mut gpu: Gpu, camera: Camera, pose: Transform) -> Self {
        gpu.world.spawn((DirectionalLight::new(3.0), from(1.0, 3.0, 2.0)));
        let view = gpu.lone_view(SIZE, ViewCamera::Fixed(camera, pose));
        unexposed(&mut gpu.view(view).settings);
        Self { view, gpu }
    }

    fn with<T>(&mut self, fixture: &Fixture, read: impl FnOnce(&mut Gpu, RenderViewId) -> T) -> T {
        let root = self.gpu.world.spawn_model(&load(fixture), Transform::IDENTITY).root;
        let result = read(&mut self.gpu, self.view);
        self.gpu.world.despawn(root).unwrap();
        result
    }

    fn picture(&mut self, fixture: &Fixture) -> Pixels<[u8; 4]> {
        self.with(fixture, Gpu::color)
    }
}
