//! A glTF file whose pictures can be worked out by hand.

use base64::{Engine, engine::general_purpose::STANDARD};
use glam::{DQuat, DVec3};
use serde_json::{Value, json};

pub const SUN_LUX: f32 = 1000.0;
pub const FLOOR_ALBEDO: f32 = 0.5;

// Pixels of the first camera's picture at 64x64, where the floor has 8 to the metre.
pub const ROOF: (u32, u32) = (32, 32);
pub const SUNLIT: (u32, u32) = (46, 32);
pub const SHADOWED: (u32, u32) = (23, 32);
pub const BACKGROUND: (u32, u32) = (2, 2);

/// A grey floor 6 m square, an instanced red roof 1 m square and 1 m above it, and a sun 45 degrees up towards +X.
/// The cameras `above`, `corner` and `low` see 90 degrees; the first looks down from 4 m.
/// Every node stands `offset` metres out along each axis.
pub fn courtyard(offset: f64) -> Value {
    let corners = [[-1.0, -1.0], [-1.0, 1.0], [1.0, 1.0], [-1.0, -1.0], [1.0, 1.0], [1.0, -1.0]];
    let mut vectors = corners.map(|[x, z]: [f32; 2]| [x / 2.0, 0.0, z / 2.0]).to_vec();
    vectors.push([0.0; 3]);
    let bytes: &[u8] = bytemuck::cast_slice(&vectors);
    let place = |x, y, z| DVec3::new(x, y, z) + offset;
    let aim = |x, y, z| -> DQuat { farview::Transform::from_xyz(x, y, z).looking_at(DVec3::ZERO, DVec3::Y).rotation };
    let camera =
        |name, x, y, z| json!({ "name": name, "camera": 0, "translation": place(x, y, z), "rotation": aim(x, y, z) });
    let matte = |color: [f32; 4]| json!({ "pbrMetallicRoughness": { "baseColorFactor": color, "metallicFactor": 0 } });
    let square = |material| json!({ "primitives": [{ "attributes": { "POSITION": 0 }, "material": material }] });
    json!({
        "asset": { "version": "2.0" },
        "extensionsUsed": ["KHR_lights_punctual", "EXT_mesh_gpu_instancing"],
        "extensions": { "KHR_lights_punctual": { "lights": [{ "type": "directional", "intensity": SUN_LUX }] } },
        "scenes": [{ "nodes": [0, 1, 2, 3, 4, 5] }],
        "nodes": [
            { "name": "floor", "mesh": 0, "translation": place(0.0, 0.0, 0.0), "scale": [6, 6, 6] },
            {
                "name": "roof", "mesh": 1, "translation": place(0.0, 1.0, 0.0),
                "extensions": { "EXT_mesh_gpu_instancing": { "attributes": { "TRANSLATION": 1 } } },
            },
            { "rotation": aim(1.0, 1.0, 0.0), "extensions": { "KHR_lights_punctual": { "light": 0 } } },
            camera("above", 0.0, 4.0, 0.0),
            camera("corner", 2.0, 3.0, 2.5),
            camera("low", -1.0, 1.5, 3.0),
        ],
        "cameras": [{ "type": "perspective", "perspective": { "yfov": std::f64::consts::FRAC_PI_2, "znear": 0.1 } }],
        "meshes": [square(0), square(1)],
        "materials": [matte([FLOOR_ALBEDO, FLOOR_ALBEDO, FLOOR_ALBEDO, 1.0]), matte([0.8, 0.05, 0.05, 1.0])],
        "accessors": [
            {
                "bufferView": 0, "componentType": 5126, "count": 6, "type": "VEC3",
                "min": [-0.5, 0, -0.5], "max": [0.5, 0, 0.5],
            },
            { "bufferView": 0, "byteOffset": 72, "componentType": 5126, "count": 1, "type": "VEC3" },
        ],
        "bufferViews": [{ "buffer": 0, "byteLength": bytes.len() }],
        "buffers": [{
            "byteLength": bytes.len(),
            "uri": format!("data:application/octet-stream;base64,{}", STANDARD.encode(bytes)),
        }],
    })
}

/// The same with no camera and no light, as most models come.
pub fn bare_model() -> Value {
    let mut scene = courtyard(0.0);
    scene["scenes"][0]["nodes"] = json!([0, 1]);
    scene
}

/// Adds two animations of 2 s: `rise` lifts the roof from 1.5 m to 2.5 m, and `crane` the first camera from 4 m to 7 m.
pub fn animated(mut scene: Value) -> Value {
    let numbers: [f32; 14] = [0.0, 2.0, 0.0, 1.5, 0.0, 0.0, 2.5, 0.0, 0.0, 4.0, 0.0, 0.0, 7.0, 0.0];
    let uri = format!("data:application/octet-stream;base64,{}", STANDARD.encode(bytemuck::cast_slice(&numbers)));
    let mut push = |list: &str, entry| scene[list].as_array_mut().unwrap().push(entry);
    push("buffers", json!({ "byteLength": 56, "uri": uri }));
    push("bufferViews", json!({ "buffer": 1, "byteLength": 56 }));
    for (offset, shape) in [(0, "SCALAR"), (8, "VEC3"), (32, "VEC3")] {
        push(
            "accessors",
            json!({ "bufferView": 1, "byteOffset": offset, "componentType": 5126, "count": 2, "type": shape }),
        );
    }
    let animation = |name, node, output| {
        let channel = json!({ "sampler": 0, "target": { "node": node, "path": "translation" } });
        json!({ "name": name, "channels": [channel], "samplers": [{ "input": 2, "output": output }] })
    };
    scene["animations"] = json!([animation("rise", 1, 3), animation("crane", 3, 4)]);
    scene
}
