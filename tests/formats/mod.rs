//! OBJ, STL, PLY, COLLADA and URDF files.

mod collada;
mod corpus;
mod damage;
mod joints;
mod obj;
mod ply;
mod stl;
mod urdf;

use farview::{Model, Topology, glam::Vec3, prelude::*};
use std::path::PathBuf;
use tempfile::TempDir;

struct Folder(TempDir);

impl Folder {
    fn new() -> Self {
        Self(TempDir::new().unwrap())
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn write(&self, name: &str, contents: impl AsRef<[u8]>) -> PathBuf {
        let path = self.path(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(&path, contents).unwrap();
        path
    }

    fn write_image(&self, name: &str, color: [u8; 4]) {
        image::RgbaImage::from_pixel(2, 2, color.into()).save(self.write(name, "")).unwrap();
    }

    #[track_caller]
    fn load(&self, name: &str, contents: impl AsRef<[u8]>) -> Model {
        load_model(self.write(name, contents)).unwrap_or_else(|error| panic!("{error}"))
    }
}

#[track_caller]
fn load(name: &str, contents: impl AsRef<[u8]>) -> Model {
    Folder::new().load(name, contents)
}

#[track_caller]
fn assert_refused(name: &str, contents: impl AsRef<[u8]>, words: &[&str]) {
    let message = load_model(Folder::new().write(name, contents)).expect_err("it is refused").to_string();
    assert!(message.contains(name) && words.iter().all(|word| message.contains(word)), "{message} lacks {words:?}");
}

/// The corners of every shape of one kind, in the model's frame.
fn corners(model: &Model, topology: Topology) -> Vec<DVec3> {
    let mut corners = Vec::new();
    for object in model.objects().filter(|object| object.mesh.get().topology() == topology) {
        let mesh = object.mesh.get();
        let positions = mesh.indices().iter().map(|&index| Vec3::from(mesh.positions()[index as usize]).as_dvec3());
        corners.extend(positions.map(|position| object.transform.transform_point3(position)));
    }
    corners
}

/// The area of each triangle, times its normal.
fn areas(model: &Model) -> Vec<DVec3> {
    corners(model, Topology::Triangles).chunks(3).map(|it| (it[1] - it[0]).cross(it[2] - it[0]) / 2.0).collect()
}

#[track_caller]
fn assert_spans(model: &Model, min: [f64; 3], max: [f64; 3]) {
    let corners = corners(model, Topology::Triangles);
    let found = [DVec3::min, DVec3::max].map(|pick| corners.iter().copied().reduce(pick).unwrap());
    assert!(found[0].abs_diff_eq(min.into(), 1e-6) && found[1].abs_diff_eq(max.into(), 1e-6), "it spans {found:?}");
}

fn first_mesh(model: &Model) -> Mesh {
    Mesh::clone(&model.objects().next().unwrap().mesh.get())
}

fn materials(model: &Model) -> Vec<Material> {
    model.objects().map(|object| Material::clone(&object.material.get())).collect()
}

/// The normal at each corner of the first mesh.
fn corner_normals(model: &Model) -> Vec<Vec3> {
    let mesh = first_mesh(model);
    mesh.indices().iter().map(|&index| mesh.normals().unwrap()[index as usize].into()).collect()
}

fn spawned(model: &Model) -> (World, Entity) {
    let mut world = World::new();
    let root = world.spawn_model(model, Transform::IDENTITY).root;
    (world, root)
}

#[track_caller]
fn named(world: &World, name: &str) -> Entity {
    let mut query = world.query::<(Entity, &Name)>();
    query.iter().find(|(_, own)| own.0 == name).unwrap_or_else(|| panic!("nothing is named {name}")).0
}

fn place_of(world: &World, name: &str) -> DVec3 {
    world.world_transform(named(world, name)).unwrap().translation
}

/// One file of each text format, of a triangle whose legs are a metre along X and Y.
fn text_samples() -> [(&'static str, String); 5] {
    [
        ("a.obj", "# é\nv 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n".into()),
        ("a.stl", stl::solid("é", 0.0)),
        ("a.ply", ply::TRIANGLE.into()),
        ("a.dae", collada::document("", "", collada::NODE)),
        ("a.urdf", urdf::robot(&urdf::link("base", r#"<mesh filename="é.obj"/>"#, ""))),
    ]
}

#[test]
fn a_file_as_people_save_it_gives_the_same_model() {
    let folder = Folder::new();
    folder.write("modèles/é.obj", &text_samples()[0].1);
    for (name, text) in text_samples() {
        let clean = corners(&folder.load(&format!("modèles/{name}"), &text), Topology::Triangles);
        assert_eq!(clean.len(), 3, "{name}");
        let utf_16 = "\u{feff}".encode_utf16().chain(text.encode_utf16()).flat_map(u16::to_le_bytes).collect();
        let texts = [text.replace('\n', "\r\n"), text.replace('\n', "\r"), format!("\u{feff}{}", text.trim_end())];
        for bytes in texts.map(String::into_bytes).into_iter().chain([utf_16]) {
            let model = folder.load(&format!("modèles/{}", name.to_uppercase()), bytes);
            assert_eq!((corners(&model, Topology::Triangles), model.warnings()), (clean.clone(), &[][..]), "{name}");
        }
    }
}

#[test]
fn the_up_axis_can_be_given() {
    let folder = Folder::new();
    let path = folder.write("a.obj", "v 0 0 0\nv 1 0 0\nv 0 2 3\nf 1 2 3");
    let with = |up| farview::load_model_with(&path, &farview::LoadOptions::default().with_up(up)).unwrap();
    assert_spans(&with(farview::UpAxis::Y), [0.0; 3], [1.0, 2.0, 3.0]);
    assert_spans(&with(farview::UpAxis::Z), [0.0, 0.0, -2.0], [1.0, 3.0, 0.0]);
    assert_spans(&with(farview::UpAxis::X), [-2.0, 0.0, 0.0], [0.0, 1.0, 3.0]);
}
