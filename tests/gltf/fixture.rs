//! Writes small glTF files. The importer's unit tests share it.

#![allow(dead_code, reason = "each of the two test programs uses a part")]

use base64::{Engine, engine::general_purpose::STANDARD};
use draco_core::{DataType, GeometryAttributeType as Kind, PointAttribute, PointIndex};
use serde_json::{Value, json};
use std::io::Cursor;

pub const I8: u32 = 5120;
pub const U8: u32 = 5121;
pub const I16: u32 = 5122;
pub const U16: u32 = 5123;
pub const U32: u32 = 5125;
pub const F32: u32 = 5126;
pub const TRIANGLE: [[f32; 3]; 3] = [[0.0, 0.0, 0.0], [1.0, 0.0, 0.0], [0.0, 1.0, 0.0]];

/// A file under construction, with one buffer.
#[derive(Clone)]
pub struct Fixture {
    pub json: Value,
    pub binary: Vec<u8>,
}

impl Fixture {
    /// Node 0 draws mesh 0, whose positions are accessor 0 in buffer view 0.
    pub fn of(positions: &[[f32; 3]]) -> Self {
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

    pub fn triangle() -> Self {
        Self::of(&TRIANGLE)
    }

    pub fn push(&mut self, list: &str, entry: Value) -> usize {
        let mut entries = self.json[list].as_array().cloned().unwrap_or_default();
        entries.push(entry);
        let index = entries.len() - 1;
        self.json[list] = entries.into();
        index
    }

    pub fn view<T: bytemuck::Pod>(&mut self, values: &[T]) -> usize {
        let view = json!({"buffer": 0, "byteOffset": self.binary.len(), "byteLength": size_of_val(values)});
        self.binary.extend(bytemuck::cast_slice(values));
        self.binary.resize(self.binary.len().next_multiple_of(4), 0);
        self.json["buffers"][0]["byteLength"] = self.binary.len().into();
        self.push("bufferViews", view)
    }

    pub fn accessor<T: bytemuck::Pod, const N: usize>(&mut self, component: u32, elements: &[[T; N]]) -> usize {
        let view = self.view(elements.as_flattened());
        let shape = ["SCALAR", "VEC2", "VEC3", "VEC4"][N - 1];
        let accessor = json!({"bufferView": view, "componentType": component, "count": elements.len(), "type": shape});
        self.push("accessors", accessor)
    }

    pub fn primitive(&mut self) -> &mut Value {
        &mut self.json["meshes"][0]["primitives"][0]
    }

    pub fn attribute<T: bytemuck::Pod, const N: usize>(
        &mut self,
        name: &str,
        component: u32,
        values: &[[T; N]],
    ) -> usize {
        let accessor = self.accessor(component, values);
        self.primitive()["attributes"][name] = accessor.into();
        accessor
    }

    pub fn indices<T: bytemuck::Pod>(&mut self, component: u32, indices: &[T]) {
        let accessor = self.accessor(component, indices.as_chunks::<1>().0);
        self.primitive()["indices"] = accessor.into();
    }

    pub fn material(&mut self, material: Value) {
        let material = self.push("materials", material);
        self.primitive()["material"] = material.into();
    }

    pub fn texture(&mut self, encoded: &[u8]) -> usize {
        let view = self.view(encoded);
        let image = self.push("images", json!({"bufferView": view}));
        self.push("textures", json!({"source": image}))
    }

    pub fn glb(&self) -> Vec<u8> {
        let mut text = self.json.to_string().into_bytes();
        text.resize(text.len().next_multiple_of(4), b' ');
        let word = |value: usize| (value as u32).to_le_bytes();
        let header = [*b"glTF", word(2), word(28 + text.len() + self.binary.len()), word(text.len()), *b"JSON"];
        [header.as_flattened(), &text, &word(self.binary.len()), b"BIN\0", &self.binary].concat()
    }

    pub fn gltf(&self, buffer_uri: &str) -> String {
        let mut json = self.json.clone();
        json["buffers"][0]["uri"] = buffer_uri.into();
        json.to_string()
    }
}

pub fn data_uri(bytes: &[u8]) -> String {
    format!("data:application/octet-stream;base64,{}", STANDARD.encode(bytes))
}

/// A picture of one colour, without alpha.
pub fn picture(format: image::ImageFormat, width: u32, rgb: [u8; 3]) -> Vec<u8> {
    let mut encoded = Cursor::new(Vec::new());
    image::RgbImage::from_pixel(width, 1, rgb.into()).write_to(&mut encoded, format).unwrap();
    encoded.into_inner()
}

pub fn png(rgb: [u8; 3]) -> Vec<u8> {
    picture(image::ImageFormat::Png, 2, rgb)
}

pub const DRACO: &str = "KHR_draco_mesh_compression";
pub const MESHOPT: &str = "EXT_meshopt_compression";

/// The colours of the pictures in `tests/fixtures`, row by row.
pub const QUARTERS: [[u8; 3]; 4] = [[200, 40, 40], [40, 200, 40], [40, 40, 200], [200, 200, 200]];
pub const ETC1S: &[u8] = include_bytes!("../fixtures/etc1s.ktx2");
pub const UASTC: &[u8] = include_bytes!("../fixtures/uastc.ktx2");
pub const UASTC_ONE_LEVEL: &[u8] = include_bytes!("../fixtures/uastc-one-level.ktx2");

/// The picture that those files hold.
pub fn quarters() -> image::DynamicImage {
    image::RgbImage::from_fn(24, 16, |x, y| QUARTERS[(x / 12 + y / 8 * 2) as usize].into()).into()
}

pub fn encode(picture: &image::DynamicImage, format: image::ImageFormat) -> Vec<u8> {
    let mut encoded = Cursor::new(Vec::new());
    picture.write_to(&mut encoded, format).unwrap();
    encoded.into_inner()
}

pub fn number(value: &Value) -> usize {
    value.as_u64().unwrap() as usize
}

/// Compression. Each takes accessors as [`Fixture::accessor`] writes them, and leaves no plain data to fall back on.
impl Fixture {
    pub fn require(&mut self, extension: &str) {
        self.push("extensionsUsed", extension.into());
        self.push("extensionsRequired", extension.into());
    }

    /// A texture that has its image only through an extension.
    pub fn extended_texture(&mut self, extension: &str, encoded: &[u8]) -> usize {
        let texture = self.texture(encoded);
        self.json["textures"][texture] = json!({"extensions": {extension: self.json["textures"][texture]}});
        self.require(extension);
        texture
    }

    fn contents(&self, accessor: usize) -> Vec<u8> {
        let view = &self.json["bufferViews"][number(&self.json["accessors"][accessor]["bufferView"])];
        self.binary[number(&view["byteOffset"])..][..number(&view["byteLength"])].to_vec()
    }

    /// Gives an accessor a meshopt stream for its data, and a fallback buffer that does not exist.
    pub fn meshopt_stream(&mut self, accessor: usize, extension: &str, mut stream: Value, encoded: &[u8]) {
        if self.json["buffers"][1].is_null() {
            let fallback =
                json!({"byteLength": 4096, "uri": "absent.bin", "extensions": {extension: {"fallback": true}}});
            self.push("buffers", fallback);
            self.require(extension);
        }
        let view = self.view(encoded);
        stream.as_object_mut().unwrap().append(self.json["bufferViews"][view].as_object_mut().unwrap());
        stream["count"] = self.json["accessors"][accessor]["count"].clone();
        let length = number(&stream["count"]) * number(&stream["byteStride"]);
        self.json["bufferViews"][view] = json!({"buffer": 1, "byteLength": length, "extensions": {extension: stream}});
        self.json["accessors"][accessor]["bufferView"] = view.into();
    }

    /// Compresses the first primitive's 32-bit indices, and its attributes of two or three floats.
    pub fn with_meshopt(mut self) -> Self {
        let primitive = self.primitive().clone();
        for accessor in primitive["attributes"].as_object().unwrap().values().map(number) {
            let bytes = self.contents(accessor);
            let (stride, encoded) = match self.json["accessors"][accessor]["type"].as_str() {
                Some("VEC2") => (8, meshopt::encode_vertex_buffer(bytes.as_chunks::<8>().0)),
                _ => (12, meshopt::encode_vertex_buffer(bytes.as_chunks::<12>().0)),
            };
            self.meshopt_stream(
                accessor,
                MESHOPT,
                json!({"mode": "ATTRIBUTES", "byteStride": stride}),
                &encoded.unwrap(),
            );
        }
        let accessor = number(&primitive["indices"]);
        let indices: Vec<u32> = bytemuck::pod_collect_to_vec(&self.contents(accessor));
        let encoded = meshopt::encode_index_buffer(&indices, 1 << 16).unwrap();
        self.meshopt_stream(accessor, MESHOPT, json!({"mode": "TRIANGLES", "byteStride": 4}), &encoded);
        self
    }

    /// Compresses the first primitive, whose indices are 32-bit. Speed 10 keeps the order of its vertices.
    pub fn with_draco(mut self, speed: i32) -> Self {
        let primitive = self.primitive().clone();
        let mut mesh = draco_core::Mesh::new();
        let mut ids = json!({});
        for (name, accessor) in primitive["attributes"].as_object().unwrap() {
            let bytes = self.contents(number(accessor));
            let accessor = self.json["accessors"][number(accessor)].as_object_mut().unwrap();
            accessor.remove("bufferView");
            let data_type = match number(&accessor["componentType"]) as u32 {
                U8 => DataType::Uint8,
                U16 => DataType::Uint16,
                _ => DataType::Float32,
            };
            let kind = if name == "POSITION" { Kind::Position } else { Kind::Generic };
            let count = number(&accessor["count"]);
            let mut attribute = PointAttribute::new();
            attribute.init(kind, (bytes.len() / count / data_type.byte_length()) as u8, data_type, false, count);
            attribute.buffer_mut().write(0, &bytes);
            ids[name] = mesh.add_attribute(attribute).into();
        }
        let accessor = number(&primitive["indices"]);
        for face in bytemuck::pod_collect_to_vec::<u8, [u32; 3]>(&self.contents(accessor)) {
            mesh.add_face(face.map(PointIndex));
        }
        self.json["accessors"][accessor].as_object_mut().unwrap().remove("bufferView");

        let mut encoder = draco_core::MeshEncoder::new();
        let mut options = draco_core::EncoderOptions::new();
        options.set_compression_level(10 - speed);
        options.set_attribute_quantization(number(&ids["POSITION"]) as i32, 14);
        let mut encoded = draco_core::EncoderBuffer::new();
        encoder.set_mesh(mesh);
        encoder.encode(&options, &mut encoded).unwrap();
        let view = self.view(encoded.data());
        self.primitive()["extensions"] = json!({DRACO: {"bufferView": view, "attributes": ids}});
        self.require(DRACO);
        self
    }
}
