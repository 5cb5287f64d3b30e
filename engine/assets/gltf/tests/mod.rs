//! Loads small generated files whose answers are known.

mod animation;
mod damage;
mod files;
mod geometry;
mod materials;
mod scenes;

use crate::{Mesh, Model, Result, load_gltf_slice};
use base64::{Engine, engine::general_purpose::STANDARD};
use serde_json::{Value, json};
use std::{io::Cursor, sync::Arc};

const I8: u32 = 5120;
const U8: u32 = 5121;
const I16: u32 = 5122;
const U16: u32 = 5123;
const U32: u32 = 5125;
const F32: u32 = 5126;
const TRIANGLE: [[f32; 3]; 3] = [[0.0, 0.0, 0.0], [1.0, 0.0, 0.0], [0.0, 1.0, 0.0]];

/// A file under construction, with one buffer.
#[derive(Clone)]
struct Fixture {
    json: Value,
    binary: Vec<u8>,
}

impl Fixture {
    /// Node 0 draws mesh 0, whose positions are accessor 0 in buffer view 0.
    fn of(positions: &[[f32; 3]]) -> Self {
        let json = json!({
            "asset": {"version": "2.0"},
            "buffers": [{"byteLength": 0}],
            "scenes": [{"nodes": [0]}],
            "nodes": [{"mesh": 0}],
            "meshes": [{"primitives": [{"attributes": {"POSITION": 0}}]}],
        });
        let mut fixture = Self { json, binary: Vec::new() };
        fixture.accessor(F32, positions);
        fixture
    }

    fn triangle() -> Self {
        Self::of(&TRIANGLE)
    }

    fn push(&mut self, list: &str, entry: Value) -> usize {
        let mut entries = self.json[list].as_array().cloned().unwrap_or_default();
        entries.push(entry);
        let index = entries.len() - 1;
        self.json[list] = entries.into();
        index
    }

    fn view<T: bytemuck::Pod>(&mut self, values: &[T]) -> usize {
        let view = json!({"buffer": 0, "byteOffset": self.binary.len(), "byteLength": size_of_val(values)});
        self.binary.extend(bytemuck::cast_slice(values));
        self.binary.resize(self.binary.len().next_multiple_of(4), 0);
        self.json["buffers"][0]["byteLength"] = self.binary.len().into();
        self.push("bufferViews", view)
    }

    fn accessor<T: bytemuck::Pod, const N: usize>(&mut self, component: u32, elements: &[[T; N]]) -> usize {
        let (view, shape) = (self.view(elements.as_flattened()), ["SCALAR", "VEC2", "VEC3", "VEC4"][N - 1]);
        let accessor = json!({"bufferView": view, "componentType": component, "count": elements.len(), "type": shape});
        self.push("accessors", accessor)
    }

    fn primitive(&mut self) -> &mut Value {
        &mut self.json["meshes"][0]["primitives"][0]
    }

    fn attribute<T: bytemuck::Pod, const N: usize>(&mut self, name: &str, component: u32, values: &[[T; N]]) -> usize {
        let accessor = self.accessor(component, values);
        self.primitive()["attributes"][name] = accessor.into();
        accessor
    }

    fn indices<T: bytemuck::Pod>(&mut self, component: u32, indices: &[T]) {
        let accessor = self.accessor(component, indices.as_chunks::<1>().0);
        self.primitive()["indices"] = accessor.into();
    }

    fn material(&mut self, material: Value) {
        let material = self.push("materials", material);
        self.primitive()["material"] = material.into();
    }

    fn texture(&mut self, encoded: &[u8]) -> usize {
        let view = self.view(encoded);
        let image = self.push("images", json!({"bufferView": view}));
        self.push("textures", json!({"source": image}))
    }

    fn glb(&self) -> Vec<u8> {
        let mut text = self.json.to_string().into_bytes();
        text.resize(text.len().next_multiple_of(4), b' ');
        let word = |value: usize| (value as u32).to_le_bytes();
        let header = [*b"glTF", word(2), word(28 + text.len() + self.binary.len()), word(text.len()), *b"JSON"];
        [header.as_flattened(), &text, &word(self.binary.len()), b"BIN\0", &self.binary].concat()
    }

    fn gltf(&self, buffer_uri: &str) -> String {
        let mut json = self.json.clone();
        json["buffers"][0]["uri"] = buffer_uri.into();
        json.to_string()
    }

    fn load(&self) -> Result<Model> {
        load_gltf_slice(&self.glb())
    }

    fn model(&self) -> Model {
        self.load().unwrap()
    }

    fn mesh(&self) -> Arc<Mesh> {
        self.model().objects().next().unwrap().mesh.get()
    }
}

fn data_uri(bytes: &[u8]) -> String {
    format!("data:application/octet-stream;base64,{}", STANDARD.encode(bytes))
}

/// A picture of one colour, without alpha.
fn picture(format: image::ImageFormat, width: u32, rgb: [u8; 3]) -> Vec<u8> {
    let mut encoded = Cursor::new(Vec::new());
    image::RgbImage::from_pixel(width, 1, rgb.into()).write_to(&mut encoded, format).unwrap();
    encoded.into_inner()
}

fn png(rgb: [u8; 3]) -> Vec<u8> {
    picture(image::ImageFormat::Png, 2, rgb)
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
