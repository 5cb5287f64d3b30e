//! Which way surfaces face: normals, normal maps, sides, and frames that mirror or shear.

use crate::support::*;
use farview::{ColorSpace, MeshHandle, glam::DAffine3, prelude::*};

const TILT: [u8; 4] = [191, 160, 230, 255];

fn bumpy(normal_scale: f32) -> Material {
    changed(Material::default(), |material| {
        material.normal_texture = plain_texture(TILT, ColorSpace::Linear);
        material.normal_scale = normal_scale;
    })
}

/// What `bumpy` makes of a surface that faces +Y, given where its texture's right and top are.
fn tilted(right: DVec3, top: DVec3, scale: f64) -> DVec3 {
    let tilt = vector(TILT.map(f32::from)) / 127.5 - 1.0;
    ((right * tilt.x + top * tilt.y) * scale + DVec3::Y * tilt.z).normalize()
}

#[test]
fn a_normal_map_tilts_the_same_with_authored_generated_and_absent_tangents() {
    let mut gpu = Gpu::new();
    let mesh = MeshHandle::default();
    let view = gpu.lone_view(64, overhead(1.0));
    let tile = gpu.world.add(Transform::IDENTITY, &mesh, bumpy(1.0));
    type Layout = fn([f32; 2]) -> [f32; 2];
    let layouts: [(Layout, DVec3, DVec3); 4] = [
        (|uv| uv, DVec3::X, DVec3::NEG_Z),
        (|[u, v]| [1.0 - u, v], DVec3::NEG_X, DVec3::NEG_Z),
        (|[u, v]| [u, 1.0 - v], DVec3::X, DVec3::Z),
        (|[u, v]| [v * 3.0, 1.0 - u], DVec3::Z, DVec3::X),
    ];
    for (layout, right, top) in layouts {
        let uvs = Mesh::plane(1.0).uvs().unwrap().iter().copied().map(layout).collect();
        let absent = Mesh::plane(1.0).with_uvs(uvs).unwrap();
        let tangent = right.extend(DVec3::Y.cross(right).dot(top)).as_vec4().to_array();
        let authored = absent.clone().with_tangents(vec![tangent; 4]).unwrap();
        let generated = absent.clone().with_generated_tangents();
        for (tangents, variant) in [("authored", authored), ("generated", generated), ("absent", absent)] {
            mesh.replace(variant);
            for mirror in [DVec3::ONE, DVec3::new(-1.0, 1.0, 1.0)] {
                gpu.world.insert(tile, (Transform::IDENTITY.with_scale(mirror),)).unwrap();
                let what = format!("{tangents} tangents along {right} and {top}, scaled {mirror}");
                for &normal in &gpu.normals(view).data {
                    assert_near(vector(normal), tilted(right, top, 1.0) * mirror, 1e-3, &what);
                }
            }
        }
    }
}

#[test]
fn a_normal_map_is_scaled_and_lit_like_a_surface_that_really_leans() {
    let mut gpu = Gpu::new();
    let normal = tilted(DVec3::X, DVec3::NEG_Z, 0.5);
    gpu.world.add(Transform::from_xyz(-1.0, 0.0, 0.0), PrimitiveShape::Plane, bumpy(0.5));
    let leaning = Transform::from_xyz(1.0, 0.0, 0.0).with_rotation(DQuat::from_rotation_arc(DVec3::Y, normal));
    gpu.world.add(leaning, PrimitiveShape::Plane, Material::default());
    gpu.world.add_sun(direction(40.0, 80.0));
    let view = gpu.lone_view(64, overhead(4.0));
    let radiance = gpu.radiance(view);
    assert!(radiance.at(48, 32)[0] > 100.0);
    assert_near(vector(radiance.at(16, 32)), vector(radiance.at(48, 32)), HALF_FLOAT, "the mapped tile");
}

#[test]
fn a_cube_of_eight_bare_positions_is_shaded_flat() {
    let mut gpu = Gpu::new();
    let positions = (0..8).map(|corner| [1, 2, 4].map(|bit| if corner & bit == 0 { -0.5 } else { 0.5 })).collect();
    let faces = [[0, 4, 6, 2], [1, 3, 7, 5], [0, 1, 5, 4], [2, 6, 7, 3], [0, 2, 3, 1], [4, 5, 7, 6]];
    let bare = Mesh::from_positions(positions, faces.iter().flat_map(|&[a, b, c, d]| [a, b, c, a, c, d]).collect());
    let mesh = MeshHandle::default();
    gpu.world.add(Transform::IDENTITY, &mesh, Material::default());
    gpu.world.spawn((from(1.0, 3.0, 2.0), DirectionalLight::default(), Lighting::default()));
    let view = gpu.lone_view(64, Transform::IDENTITY);
    let bare = bare.unwrap();
    for pose in [from(1.2, 1.0, 1.4), from(-1.2, -1.0, -1.4)] {
        gpu.view(view).camera = pose.into();
        mesh.replace(Mesh::cube());
        let expected = gpu.outputs(view);
        assert!(expected.ids.count(0) < 64 * 50);
        for variant in [bare.clone(), bare.clone().with_normals(vec![[0.0; 3]; 8]).unwrap()] {
            mesh.replace(variant);
            let actual = gpu.outputs(view);
            assert_alike(&actual.color, &expected.color, "the bare cube");
            for (&actual, &expected) in actual.normals.data.iter().zip(&expected.normals.data) {
                assert_near(vector(actual), vector(expected), 1e-5, "a face's normal");
            }
        }
    }
}

/// The mesh with a transform applied to its vertices.
fn baked(mesh: &Mesh, transform: DAffine3) -> Mesh {
    let turn = transform.matrix3.inverse().transpose();
    let positions = mesh.positions().iter().map(|&p| transform.transform_point3(vector(p)).as_vec3().into()).collect();
    let normals = mesh.normals().unwrap().iter().map(|&n| (turn * vector(n)).normalize().as_vec3().into()).collect();
    let mut indices = mesh.indices().to_vec();
    if turn.determinant() < 0.0 {
        indices.reverse();
    }
    let uvs = mesh.uvs().unwrap().to_vec();
    Mesh::from_positions(positions, indices).and_then(|mesh| mesh.with_normals(normals)?.with_uvs(uvs)).unwrap()
}

#[test]
fn mirrored_sheared_and_unevenly_scaled_frames_draw_as_their_baked_meshes_do() {
    let mut gpu = Gpu::new();
    let yard = gpu.world.add_yard(Transform::IDENTITY);
    gpu.world.despawn(yard.cube).unwrap();
    let material = changed(patterned(), |material| material.normal_texture = bumpy(1.0).normal_texture);
    // Enough triangles for several meshlets, which are culled by the way that they face.
    let ball = Mesh::uv_sphere(0.6, 40, 20);
    let stand_in = MeshHandle::default();
    let parent = gpu.world.spawn(());
    let child = gpu.world.spawn_child(parent, (MeshRenderer::with_material(ball.clone(), material.clone()),)).unwrap();
    gpu.world.add(Transform::IDENTITY, &stand_in, material);
    let view = gpu.lone_view(96, yard.camera);

    let plain = DVec3::ONE;
    let mirror = DVec3::new(-1.0, 1.0, 1.0);
    let uneven = DVec3::new(2.0, 0.5, 1.0);
    for (outer, inner) in [(plain, mirror), (mirror, mirror), (plain, uneven), (uneven, plain), (-uneven, uneven)] {
        let turned = Transform::IDENTITY.with_rotation(DQuat::from_scaled_axis(DVec3::new(0.3, 0.5, 0.8)));
        gpu.world.insert(parent, (Transform::from_xyz(-0.3, 0.8, 0.0).with_scale(outer), Visibility::Visible)).unwrap();
        gpu.world.insert(child, (turned.with_scale(inner),)).unwrap();
        stand_in.replace(Mesh::default());
        let actual = gpu.color(view);
        assert_detailed(&actual);

        stand_in.replace(baked(&ball, gpu.world.world_transform(child).unwrap()));
        gpu.world.insert(parent, (Visibility::Hidden,)).unwrap();
        assert_alike(&actual, &gpu.color(view), &format!("scaled {inner} under {outer}"));
    }
}

#[test]
fn a_back_face_shows_only_if_double_sided_and_then_with_its_normal_reversed() {
    let mut gpu = Gpu::new();
    let material = farview::MaterialHandle::default();
    let tile = gpu.world.add(Transform::IDENTITY, Mesh::plane(9.0), &material);
    gpu.world.add_sun(DVec3::NEG_Y);
    let view = gpu.lone_view(64, from(0.1, -1.0, 0.2));
    for mirror in [DVec3::ONE, DVec3::new(-1.0, 1.0, 1.0)] {
        gpu.world.insert(tile, (Transform::IDENTITY.with_scale(mirror),)).unwrap();
        material.replace(Material::default());
        assert_eq!(gpu.ids(view).count(0), 64 * 64);
        for (front, normal) in [(Material::default(), DVec3::Y), (bumpy(1.0), tilted(DVec3::X, DVec3::NEG_Z, 1.0))] {
            material.replace(changed(front, |material| material.double_sided = true));
            let outputs = gpu.outputs(view);
            assert_near(vector(outputs.normals.middle()), -normal * mirror, 1e-3, "the back's normal");
            assert!(outputs.radiance.middle()[0] > 700.0, "the sun lights the back");
        }
    }
}
