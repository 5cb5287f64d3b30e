//! Compressed glTF files draw like plain ones.

use super::*;
use image::ImageFormat;

fn studio(gpu: Gpu) -> Studio {
    Studio::on(gpu, Camera::default(), from(1.1, 0.9, 1.3))
}

fn painted_cube(add_texture: impl FnOnce(&mut Fixture) -> usize) -> Fixture {
    let mut fixture = cube();
    let texture = add_texture(&mut fixture);
    paint(&mut fixture, texture);
    fixture
}

fn plain_cube() -> Fixture {
    painted_cube(|fixture| fixture.texture(&encode(&quarters(), ImageFormat::Png)))
}

fn basis_cube(file: &[u8]) -> Fixture {
    painted_cube(|fixture| fixture.extended_texture("KHR_texture_basisu", file))
}

fn quantised_cube() -> Fixture {
    let mut fixture = plain_cube();
    let mesh = Mesh::cube();
    let whole =
        |vectors: &[[f32; 3]], scale: f32| vectors.iter().map(|v| v.map(|c| (c * scale) as i16)).collect::<Vec<_>>();
    fixture.attribute("POSITION", I16, &whole(mesh.positions(), 1024.0));
    fixture.json["nodes"][0]["scale"] = json!(vec![1.0 / 1024.0; 3]);
    let normals = fixture.attribute("NORMAL", I16, &whole(mesh.normals().unwrap(), 32767.0));
    fixture.json["accessors"][normals]["normalized"] = json!(true);
    let uvs: Vec<_> = mesh.uvs().unwrap().iter().map(|uv| uv.map(|c| (c * 4096.0) as u16)).collect();
    fixture.attribute("TEXCOORD_0", U16, &uvs);
    fixture.json["materials"][0]["pbrMetallicRoughness"]["baseColorTexture"]["extensions"] =
        json!({"KHR_texture_transform": {"scale": vec![1.0 / 4096.0; 2]}});
    fixture.require("KHR_mesh_quantization");
    fixture.require("KHR_texture_transform");
    fixture
}

#[test]
fn every_lossless_form_of_a_cube_renders_like_the_plain_one() {
    let mut studio = studio(Gpu::new());
    let plain = studio.picture(&plain_cube());
    assert_detailed(&plain);
    let webp = encode(&quarters(), ImageFormat::WebP);
    let mut unknown = plain_cube();
    unknown.json["extensionsUsed"] = json!(["ACME_hats"]);
    for (form, fixture, warnings) in [
        ("Draco", plain_cube().with_draco(5), 0),
        ("meshopt", plain_cube().with_meshopt(), 0),
        ("quantised", quantised_cube(), 0),
        ("WebP", painted_cube(|fixture| fixture.extended_texture("EXT_texture_webp", &webp)), 0),
        ("UASTC without mipmaps", basis_cube(UASTC_ONE_LEVEL), 0),
        ("an unknown optional extension", unknown, 1),
    ] {
        assert_eq!(load(&fixture).warnings().len(), warnings, "{form}");
        assert_alike(&studio.picture(&fixture), &plain, form);
    }
}

#[test]
fn a_basis_cube_renders_like_the_plain_one_with_and_without_bc7() {
    for block_compression in [true, false] {
        let mut studio = studio(Gpu::with(|options| options.test_limits.block_compression = block_compression));
        // The largest mipmap, where the quarters meet, and then the smallest. Those between have blocks of
        // several colours, which neither codec keeps.
        for repeats in [0.125, 500.0] {
            let mut draw = |mut fixture: Fixture| {
                fixture.json["materials"][0]["pbrMetallicRoughness"]["baseColorTexture"]["extensions"] =
                    json!({"KHR_texture_transform": {"scale": [repeats, repeats], "offset": [0.4375, 0.4375]}});
                studio.picture(&fixture)
            };
            let plain = draw(plain_cube());
            // ETC1S has five bits a channel.
            for (form, file, tolerance) in [("ETC1S", ETC1S, 8), ("UASTC", UASTC, 3)] {
                let picture = draw(basis_cube(file));
                let worst = picture.data.iter().zip(&plain.data).map(|(&a, &b)| steps_between(a, b)).max().unwrap();
                assert!(worst <= tolerance, "{form}, {repeats} times, BC7 {block_compression}: {worst} steps off");
            }
        }
    }
}
