//! Adds the geometry of a robot's links. The frames that hold it have no names, so that a name always means a link.

use super::{joints::origin_of, packages, solids};
use crate::assets::{
    MaterialHandle, MeshHandle, Model, ModelObject, PrimitiveShape,
    codec::quoted,
    import::{Map, ModelBuilder, Outcome, Phase, Surface, srgb_color, xml::Element},
};
use glam::{DAffine3, DVec3};
use rayon::prelude::*;
use std::{
    collections::{BTreeMap, HashMap},
    path::{Path, PathBuf},
    sync::LazyLock,
};

static CYLINDER: LazyLock<MeshHandle> = LazyLock::new(|| MeshHandle::named("cylinder", solids::cylinder()));

enum Shape {
    Mesh(MeshHandle),
    File(PathBuf),
}

struct Visual<'a> {
    element: Element<'a>,
    link_frame: usize,
    to_link: DAffine3,
    shape: Shape,
}

/// `frames` has the frame of each link.
pub fn add<'a>(
    robot: Element<'a>,
    frames: &HashMap<Element<'a>, usize>,
    builder: &mut ModelBuilder,
    load_mesh: fn(&Path) -> Outcome<Model>,
) -> Outcome<()> {
    let kind = if builder.options.collision { "collision" } else { "visual" };
    let mut visuals = Vec::new();
    for link in robot.all("link") {
        for element in link.all(kind) {
            let Some((shape, scale)) = read_shape(element.required_child("geometry")?, builder)? else { continue };
            let to_link = origin_of(element)?.with_scale(scale).to_affine();
            visuals.push(Visual { element, link_frame: frames[&link], to_link, shape });
        }
    }
    let models = load_files(&visuals, builder, load_mesh)?;
    let mut materials = Materials::of(robot);
    for Visual { element, link_frame, to_link, shape } in &visuals {
        let material = materials.for_visual(*element, builder)?;
        let objects = match shape {
            Shape::Mesh(mesh) => vec![(builder.primitive(mesh, material.as_ref()), *to_link)],
            Shape::File(path) => {
                // As in RViz, the robot's material is only for a mesh that brings none.
                let place = |ModelObject { mesh, material: own, transform }| {
                    let material = material.as_ref().filter(|_| own.is_default_of_model()).unwrap_or(&own);
                    (builder.primitive(&mesh, Some(material)), *to_link * transform)
                };
                models[path.as_path()].objects().map(place).collect()
            }
        };
        for (primitive, matrix) in objects {
            let frame =
                builder.add_matrix_frame(Some(*link_frame), "", matrix).map_err(|reason| element.mistake(reason))?;
            builder.set_primitives(frame, [primitive].into())?;
        }
    }
    Ok(())
}

/// Also returns the shape's scale.
fn read_shape(geometry: Element, builder: &mut ModelBuilder) -> Outcome<Option<(Shape, DVec3)>> {
    let shape = geometry.children().next().ok_or_else(|| geometry.mistake("it is empty"))?;
    let length = |name| shape.required(name).and(shape.number_in(name)).map(Option::unwrap_or_default);
    let (mesh, scale) = match shape.name() {
        "mesh" => {
            let path =
                packages::find(shape.required("filename")?.trim(), builder).map_err(|reason| shape.mistake(reason))?;
            // Some files have one number for all three axes.
            let uniform = shape.number_in("scale").ok().flatten().map(|scale| [scale; 3]);
            let scale = uniform.map_or_else(|| shape.numbers_in("scale"), |scale| Ok(Some(scale)))?;
            return Ok(Some((Shape::File(path), scale.map_or(DVec3::ONE, DVec3::from))));
        }
        "box" => {
            let size = shape.required("size").and(shape.numbers_in("size"))?;
            (PrimitiveShape::Cube.mesh().clone(), size.unwrap_or_default().into())
        }
        "sphere" => (PrimitiveShape::Sphere.mesh().clone(), DVec3::splat(2.0 * length("radius")?)),
        "cylinder" => (CYLINDER.clone(), DVec3::splat(2.0 * length("radius")?).with_z(length("length")?)),
        "capsule" => (solids::capsule(length("radius")? as f32, length("length")? as f32).into(), DVec3::ONE),
        other => {
            builder.warnings.add(&format!("geometry of the kind {} is left out", quoted(other)));
            return Ok(None);
        }
    };
    Ok(Some((Shape::Mesh(mesh), scale)))
}

/// Loads each file once, in parallel.
fn load_files<'a>(
    visuals: &'a [Visual],
    builder: &mut ModelBuilder,
    load_mesh: fn(&Path) -> Outcome<Model>,
) -> Outcome<BTreeMap<&'a Path, Model>> {
    let mut users = BTreeMap::new();
    for visual in visuals {
        if let Shape::File(path) = &visual.shape {
            users.entry(path.as_path()).or_insert(visual.element);
        }
    }
    let phase = builder.options.progress.phase(Phase::MESHES, users.len() as u64);
    let loaded: Vec<_> = users.par_iter().map(|(path, _)| phase.advance(1).and_then(|()| load_mesh(path))).collect();
    let mut models = BTreeMap::new();
    for ((path, user), model) in users.into_iter().zip(loaded) {
        let model = model.map_err(|reason| user.mistake(reason))?;
        builder.files.extend(model.external_files().iter().cloned());
        // A robot has no use for those, and most meshes from Blender have them.
        for warning in model.warnings().iter().filter(|warning| !warning.contains("cameras and lights")) {
            builder.warnings.add(&format!("{}: {warning}", path.display()));
        }
        models.insert(path, model);
    }
    Ok(models)
}

/// A material may be defined at the top or in any visual, and used by its name in any other.
struct Materials<'a> {
    definitions: HashMap<&'a str, Element<'a>>,
    handles: HashMap<Element<'a>, MaterialHandle>,
}

impl<'a> Materials<'a> {
    fn of(robot: Element<'a>) -> Self {
        let in_visuals =
            robot.all("link").flat_map(|link| link.all("visual")).flat_map(|visual| visual.all("material"));
        let defined = robot.all("material").chain(in_visuals).filter(is_definition);
        let named = defined.rev().filter_map(|material| Some((material.attribute("name")?, material)));
        Self { definitions: named.collect(), handles: HashMap::new() }
    }

    fn for_visual(&mut self, visual: Element<'a>, builder: &mut ModelBuilder) -> Outcome<Option<MaterialHandle>> {
        let Some(used) = visual.child("material") else { return Ok(None) };
        let name = used.attribute("name").unwrap_or_default();
        let Some(definition) = Some(used).filter(is_definition).or(self.definitions.get(name).copied()) else {
            builder.warnings.add(&format!("the material {} is not defined", quoted(name)));
            return Ok(None);
        };
        if let Some(known) = self.handles.get(&definition) {
            return Ok(Some(known.clone()));
        }
        let mut surface = Surface::new(name);
        if let Some([r, g, b, a]) =
            definition.child("color").map(|color| color.numbers_in("rgba")).transpose()?.flatten()
        {
            surface.material.albedo = srgb_color([r, g, b]);
            surface.set_alpha(a);
        }
        if let Some(uri) = definition.child("texture").and_then(|texture| texture.attribute("filename")) {
            match packages::find(uri, builder) {
                Ok(path) => surface.albedo = Some(Map::new(path)),
                Err(reason) => builder.warnings.add(&format!("a texture is left out: {reason}")),
            }
        }
        Ok(Some(self.handles.entry(definition).or_insert(builder.add_material(surface)).clone()))
    }
}

fn is_definition(material: &Element) -> bool {
    material.child("color").or(material.child("texture")).is_some()
}
