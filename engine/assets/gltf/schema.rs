//! The parts of glTF's JSON that are read, under the specification's names. Anything else is skipped.

use super::{
    animation_schema::{Animation, Skin},
    limits::{LONG_LIST, SHORT_LIST},
    list::{Entry, List, Uint},
    material_schema::{Material, Sampler, Texture},
};
use serde::Deserialize;
use std::collections::BTreeMap;

macro_rules! entries {
    ($($entry:ty: $noun:literal, $limit:expr;)*) => {
        $(impl Entry for $entry {
            const NOUN: &str = $noun;
            const LIMIT: usize = $limit;
        })*
    };
}
entries! {
    Accessor: "accessor", LONG_LIST;
    Animation: "animation", SHORT_LIST;
    Buffer: "buffer", SHORT_LIST;
    BufferView: "buffer view", LONG_LIST;
    Camera: "camera", SHORT_LIST;
    Image: "image", SHORT_LIST;
    Light: "light", SHORT_LIST;
    Material: "material", SHORT_LIST;
    Mesh: "mesh", LONG_LIST;
    Node: "node", LONG_LIST;
    Sampler: "sampler", SHORT_LIST;
    Scene: "scene", SHORT_LIST;
    Skin: "skin", SHORT_LIST;
    Texture: "texture", SHORT_LIST;
    Variant: "variant", SHORT_LIST;
}

/// What decides whether the rest can be read.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase", expecting = "a glTF document")]
pub struct Header {
    pub asset: Asset,
    #[serde(default)]
    pub extensions_used: Vec<String>,
    #[serde(default)]
    pub extensions_required: Vec<String>,
}

#[derive(Deserialize)]
pub struct Asset {
    pub version: String,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Document {
    pub accessors: List<Accessor>,
    pub animations: List<Animation>,
    pub buffers: List<Buffer>,
    pub buffer_views: List<BufferView>,
    pub cameras: List<Camera>,
    pub images: List<Image>,
    pub materials: List<Material>,
    pub meshes: List<Mesh>,
    pub nodes: List<Node>,
    pub samplers: List<Sampler>,
    pub scene: Option<Uint>,
    pub scenes: List<Scene>,
    pub skins: List<Skin>,
    pub textures: List<Texture>,
    pub extensions: DocumentExtensions,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct DocumentExtensions {
    #[serde(rename = "KHR_lights_punctual")]
    pub lights_punctual: Lights,
    #[serde(rename = "KHR_materials_variants")]
    pub variants: Variants,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Variants {
    pub variants: List<Variant>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Variant {
    pub name: String,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Buffer {
    pub uri: Option<String>,
    pub byte_length: Uint,
    #[serde(default)]
    pub extensions: Meshopt<MeshoptBuffer>,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct BufferView {
    pub buffer: Uint,
    #[serde(default)]
    pub byte_offset: Uint,
    pub byte_length: Uint,
    /// 0 where the elements are tightly packed.
    #[serde(default)]
    pub byte_stride: Uint,
    #[serde(default)]
    pub extensions: Meshopt<MeshoptStream>,
}

/// The two extensions have the same properties, and the Khronos one only adds values for them.
#[derive(Default, Deserialize)]
pub struct Meshopt<T> {
    #[serde(rename = "KHR_meshopt_compression")]
    khronos: Option<Box<T>>,
    #[serde(rename = "EXT_meshopt_compression")]
    vendor: Option<Box<T>>,
}

impl<T> Meshopt<T> {
    pub fn get(&self) -> Option<&T> {
        self.khronos.as_deref().or(self.vendor.as_deref())
    }
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct MeshoptBuffer {
    pub fallback: bool,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct MeshoptStream {
    pub buffer: Uint,
    #[serde(default)]
    pub byte_offset: Uint,
    pub byte_length: Uint,
    pub byte_stride: Uint,
    pub count: Uint,
    pub mode: String,
    pub filter: Option<String>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Accessor {
    pub buffer_view: Option<Uint>,
    #[serde(default)]
    pub byte_offset: Uint,
    pub component_type: Uint,
    #[serde(default)]
    pub normalized: bool,
    pub count: Uint,
    #[serde(rename = "type")]
    pub shape: String,
    pub sparse: Option<Box<Sparse>>,
}

#[derive(Deserialize)]
pub struct Sparse {
    pub count: Uint,
    pub indices: SparseIndices,
    pub values: SparseValues,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct SparseIndices {
    pub buffer_view: Uint,
    #[serde(default)]
    pub byte_offset: Uint,
    pub component_type: Uint,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct SparseValues {
    pub buffer_view: Uint,
    #[serde(default)]
    pub byte_offset: Uint,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Scene {
    pub name: Option<String>,
    pub nodes: Vec<Uint>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Node {
    pub name: Option<String>,
    pub children: Vec<Uint>,
    pub matrix: Option<Box<[f64; 16]>>,
    pub translation: [f64; 3],
    pub rotation: Option<[f64; 4]>,
    pub scale: Option<[f64; 3]>,
    pub mesh: Option<Uint>,
    pub camera: Option<Uint>,
    pub skin: Option<Uint>,
    pub weights: Option<Vec<f32>>,
    pub extensions: NodeExtensions,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct NodeExtensions {
    #[serde(rename = "KHR_lights_punctual")]
    pub lights_punctual: Option<NodeLight>,
    #[serde(rename = "EXT_mesh_gpu_instancing")]
    pub instancing: Option<Instancing>,
    #[serde(rename = "KHR_node_visibility")]
    pub visibility: NodeVisibility,
}

#[derive(Default, Deserialize)]
pub struct NodeVisibility {
    pub visible: Option<bool>,
}

#[derive(Deserialize)]
pub struct NodeLight {
    pub light: Uint,
}

#[derive(Deserialize)]
pub struct Instancing {
    pub attributes: BTreeMap<String, Uint>,
}

#[derive(Deserialize)]
pub struct Mesh {
    pub name: Option<String>,
    pub primitives: Vec<Primitive>,
    pub weights: Option<Vec<f32>>,
}

#[derive(Deserialize)]
pub struct Primitive {
    pub attributes: Attributes,
    pub indices: Option<Uint>,
    pub material: Option<Uint>,
    pub mode: Option<Uint>,
    #[serde(default)]
    pub targets: Vec<Attributes>,
    #[serde(default)]
    pub extensions: PrimitiveExtensions,
}

/// By semantic, such as `POSITION`.
pub type Attributes = BTreeMap<String, Uint>;

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct PrimitiveExtensions {
    #[serde(rename = "KHR_draco_mesh_compression")]
    pub draco: Option<Draco>,
    #[serde(rename = "KHR_materials_variants")]
    pub variants: VariantMappings,
}

#[derive(Deserialize, PartialEq, Eq, Hash)]
#[serde(rename_all = "camelCase")]
pub struct Draco {
    pub buffer_view: Uint,
    /// The numbers are ids within the compressed data.
    pub attributes: Attributes,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct VariantMappings {
    pub mappings: Vec<VariantMapping>,
}

#[derive(Deserialize)]
pub struct VariantMapping {
    pub material: Uint,
    pub variants: Vec<Uint>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Image {
    pub uri: Option<String>,
    pub buffer_view: Option<Uint>,
}

#[derive(Deserialize)]
pub struct Camera {
    pub name: Option<String>,
    #[serde(rename = "type")]
    pub kind: String,
    pub perspective: Option<Perspective>,
    pub orthographic: Option<Orthographic>,
}

#[derive(Deserialize)]
pub struct Perspective {
    pub yfov: f64,
    #[serde(rename = "aspectRatio")]
    pub aspect_ratio: Option<f64>,
    pub znear: f64,
    pub zfar: Option<f64>,
}

#[derive(Deserialize)]
pub struct Orthographic {
    pub xmag: Option<f64>,
    pub ymag: f64,
    pub znear: f64,
    pub zfar: f64,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Lights {
    pub lights: List<Light>,
}

#[derive(Deserialize)]
pub struct Light {
    pub name: Option<String>,
    #[serde(rename = "type")]
    pub kind: String,
    pub color: Option<[f32; 3]>,
    pub intensity: Option<f32>,
    pub range: Option<f32>,
    #[serde(default)]
    pub spot: Spot,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Spot {
    pub inner_cone_angle: Option<f64>,
    pub outer_cone_angle: Option<f64>,
}
