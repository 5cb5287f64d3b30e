//! Walks a COLLADA scene, and adds its nodes with the meshes in them.

use super::{effects, library::Library, meshes};
use crate::assets::{
    MaterialHandle, Transform,
    import::{ModelBuilder, Outcome, Piece, Surface, limits, xml::Element},
};
use glam::{DAffine3, DMat4, DVec3};
use std::{collections::HashMap, rc::Rc};

/// How deep `<instance_node>` may nest. A node that instances itself reaches this at once.
const MAX_INSTANCE_DEPTH: u32 = 64;
/// The most elements that are looked at, counting those of a node again for each instance of it.
const MAX_VISITS: u64 = 1 << 23;

/// The meshes of a geometry, each with the symbol by which it asks for its material.
type Pieces<'a> = Rc<[(Piece, &'a str)]>;

struct Walker<'a, 'b, 'c> {
    library: &'a Library<'a>,
    builder: &'b mut ModelBuilder<'c>,
    geometries: HashMap<Element<'a>, Pieces<'a>>,
    /// By effect, since that is all that a material has besides its name.
    materials: HashMap<Element<'a>, MaterialHandle>,
    visits: u64,
}

pub fn add_scene<'a>(
    scene: Element<'a>,
    root: Option<usize>,
    library: &'a Library<'a>,
    builder: &mut ModelBuilder,
) -> Outcome<()> {
    let mut walker = Walker { library, builder, geometries: HashMap::new(), materials: HashMap::new(), visits: 0 };
    let mut waiting = Vec::from_iter(scene.all("node").rev().map(|node| (node, root, 0)));
    while let Some((node, parent, depth)) = waiting.pop() {
        let frame = Some(walker.add_node(node, parent)?);
        for child in node.children().rev() {
            match child.name() {
                "node" => waiting.push((child, frame, depth)),
                "instance_node" if depth == MAX_INSTANCE_DEPTH => {
                    return Err(
                        child.mistake(format!("nodes instance themselves, or nest over {depth} instances deep"))
                    );
                }
                "instance_node" => waiting.push((library.required(child, "url", "node")?, frame, depth + 1)),
                _ => {}
            }
        }
    }
    Ok(())
}

impl<'a> Walker<'a, '_, '_> {
    fn add_node(&mut self, node: Element<'a>, parent: Option<usize>) -> Outcome<usize> {
        let mut matrix = DAffine3::IDENTITY;
        let mut pieces = Vec::new();
        let mut skins = Vec::new();
        for child in node.children() {
            self.count_visit(child)?;
            match child.name() {
                "instance_geometry" => {
                    pieces.extend(self.bind(child, self.library.required(child, "url", "geometry")?)?)
                }
                "instance_controller" => skins.push(child),
                "instance_camera" | "instance_light" => {
                    self.builder.warnings.add("its cameras and lights are left out")
                }
                "skew" => self.builder.warnings.add("<skew> transforms are ignored"),
                _ => matrix *= transform_of(child)?,
            }
        }
        let name = node.attribute("name").or(node.attribute("id")).unwrap_or_default();
        let frame = self.builder.add_matrix_frame(parent, name, matrix).map_err(|reason| node.mistake(reason))?;
        self.builder.draw(frame, &pieces).map_err(|reason| node.mistake(reason))?;
        skins.into_iter().try_for_each(|instance| self.add_controlled(instance, frame))?;
        Ok(frame)
    }

    fn count_visit(&mut self, element: Element) -> Outcome<()> {
        self.visits += 1;
        limits::check("elements in its nodes", self.visits, MAX_VISITS).map_err(|reason| element.mistake(reason))
    }

    /// Adds a skinned or morphed mesh in its bind pose.
    fn add_controlled(&mut self, instance: Element<'a>, parent: usize) -> Outcome<()> {
        self.builder.warnings.add("skins and morphs are left out, so their meshes keep their bind pose");
        let mut deformer = deformer_of(self.library.required(instance, "url", "controller")?)?;
        let matrix = deformer.child("bind_shape_matrix").map_or(Ok(DAffine3::IDENTITY), transform_of)?;
        // A skin may deform the result of a morph.
        if let Some(morph) = self.library.find(deformer.required("source")?, "controller") {
            deformer = deformer_of(morph)?;
        }
        let pieces = self.bind(instance, self.library.required(deformer, "source", "geometry")?)?;
        let frame =
            self.builder.add_matrix_frame(Some(parent), "", matrix).map_err(|reason| instance.mistake(reason))?;
        self.builder.draw(frame, &pieces).map_err(|reason| instance.mistake(reason))
    }

    /// The meshes of a geometry, with the materials that an instance of it binds.
    fn bind(&mut self, instance: Element<'a>, geometry: Element<'a>) -> Outcome<Vec<(Piece, Option<MaterialHandle>)>> {
        let mut targets = HashMap::new();
        for element in instance.descendants() {
            self.count_visit(element)?;
            targets.extend(element.attribute("symbol").zip(element.attribute("target")));
        }
        let pieces = self.pieces(geometry)?;
        let bind = |(piece, symbol): &(Piece, &str)| {
            self.count_visit(instance)?;
            Ok((piece.clone(), self.material(targets.get(symbol).unwrap_or(symbol))?))
        };
        pieces.iter().map(bind).collect()
    }

    fn pieces(&mut self, geometry: Element<'a>) -> Outcome<Pieces<'a>> {
        if let Some(known) = self.geometries.get(&geometry) {
            return Ok(known.clone());
        }
        let mut pieces = Pieces::default();
        if let Some(mesh) = geometry.child("mesh") {
            let (read, symbols) = meshes::read(mesh, &mut self.builder.warnings)?;
            let cut = self.builder.cut(read).map_err(|reason| mesh.mistake(reason))?;
            pieces = cut.into_iter().map(|piece| (piece.clone(), symbols[piece.part as usize])).collect();
        } else {
            self.builder.warnings.add("splines and other geometry that is not a mesh are left out");
        }
        Ok(self.geometries.entry(geometry).or_insert(pieces).clone())
    }

    fn material(&mut self, url: &str) -> Outcome<Option<MaterialHandle>> {
        let Some(material) = self.library.find(url, "material") else { return Ok(None) };
        let effect = self.library.required(material.required_child("instance_effect")?, "url", "effect")?;
        if !self.materials.contains_key(&effect) {
            let name = material.attribute("name").or(material.attribute("id")).unwrap_or_default().into();
            let surface = Surface { name, ..effects::read(effect, self.library, self.builder)? };
            self.materials.insert(effect, self.builder.add_material(surface));
        }
        Ok(self.materials.get(&effect).cloned())
    }
}

fn deformer_of(controller: Element) -> Outcome<Element> {
    controller.child("morph").map_or_else(|| controller.required_child("skin"), Ok)
}

/// The identity for an element that is not a transform.
fn transform_of(element: Element) -> Outcome<DAffine3> {
    Ok(match element.name() {
        "matrix" | "bind_shape_matrix" => DAffine3::from_mat4(DMat4::from_cols_array(&element.numbers()?).transpose()),
        "translate" => DAffine3::from_translation(element.numbers()?.into()),
        "scale" => DAffine3::from_scale(element.numbers()?.into()),
        "rotate" => {
            let [x, y, z, degrees] = element.numbers()?;
            let axis = DVec3::new(x, y, z).try_normalize();
            axis.map_or(DAffine3::IDENTITY, |axis| DAffine3::from_axis_angle(axis, degrees.to_radians()))
        }
        "lookat" => {
            let [eye, target, up] = bytemuck::cast::<[f64; 9], [DVec3; 3]>(element.numbers()?);
            Transform::from_translation(eye).looking_at(target, up).to_affine()
        }
        _ => DAffine3::IDENTITY,
    })
}
