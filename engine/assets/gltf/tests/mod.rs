//! Loads small generated files whose answers are known.

mod animation;
mod compression;
mod damage;
mod files;
#[path = "../../../../tests/gltf/fixture.rs"]
mod fixture;
mod geometry;
mod images;
mod lights;
mod material_extensions;
mod materials;
mod options;
mod scenes;

use crate::{Material, Mesh, Model, Result, load_gltf_slice};
use fixture::*;
use serde_json::{Value, json};
use std::sync::Arc;

impl Fixture {
    fn load(&self) -> Result<Model> {
        load_gltf_slice(&self.glb())
    }

    fn model(&self) -> Model {
        self.load().unwrap()
    }

    /// An indexed triangle with normals and UVs, ready to be compressed.
    fn indexed() -> Self {
        let mut fixture = Self::triangle();
        fixture.indices(U32, &[0u32, 1, 2]);
        fixture.attribute("NORMAL", F32, &[[0f32, 0.0, 1.0]; 3]);
        fixture.attribute("TEXCOORD_0", F32, &[[0f32, 1.0], [1.0, 1.0], [0.0, 0.0]]);
        fixture
    }

    fn loaded_material(&self) -> Arc<Material> {
        self.model().objects().next().unwrap().material.get()
    }

    fn mesh(&self) -> Arc<Mesh> {
        self.model().objects().next().unwrap().mesh.get()
    }
}

#[track_caller]
fn assert_refused(result: Result<Model>, words: &str) {
    let message = result.unwrap_err().to_string();
    assert!(message.contains(words) && !message.contains('\n'), "{message:?} should say {words:?} in one line");
}

/// One warning for each phrase, and no other.
#[track_caller]
fn assert_warns(model: &Model, phrases: &[&str]) {
    let warnings = model.warnings();
    assert_eq!(warnings.len(), phrases.len(), "{warnings:#?}");
    for phrase in phrases {
        assert!(warnings.iter().any(|warning| warning.contains(phrase)), "no {phrase:?} in {warnings:#?}");
    }
}
