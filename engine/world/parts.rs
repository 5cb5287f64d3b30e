//! The parts of a spawned model, and what each was like in the model's file.

use super::{MeshRenderer, MorphWeights, Skin};
use crate::assets::{
    Camera, DirectionalLight, Model, ModelLight, ModelNode, PointLight, Primitive, SpotLight, Transform,
};
use hecs::Entity;
use std::{collections::HashMap, sync::Arc};

/// Marks each entity that a model made under its root. A saved scene holds the changes to them as overrides.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct ModelPart;

/// The component on a model's root that lists its parts.
#[derive(Clone)]
pub(super) struct Parts {
    pub model: Model,
    /// In the order of [`original_parts`].
    pub entities: Vec<Entity>,
    /// The part that each of the model's joints moves.
    pub links: Arc<[Entity]>,
    /// The deformers that the parts were spawned with.
    pub skins: HashMap<Entity, Skin>,
    pub morph_weights: HashMap<Entity, MorphWeights>,
}

/// A node, an instance or a primitive, as the model has it.
#[derive(Clone, Copy)]
pub(super) struct OriginalPart<'a> {
    model: &'a Model,
    /// An index among the model's parts.
    pub parent: Option<usize>,
    pub transform: Transform,
    /// `None` for an instance, and for one of several primitives.
    pub node: Option<&'a ModelNode>,
    /// What the part draws itself.
    pub primitive: Option<&'a Primitive>,
}

impl<'a> OriginalPart<'a> {
    pub fn name(&self) -> Option<&'a str> {
        self.node?.name.as_deref()
    }

    pub fn hides(&self) -> bool {
        self.node.is_some_and(|node| node.hides)
    }

    pub fn renderer(&self) -> Option<MeshRenderer> {
        self.primitive.map(renderer)
    }

    pub fn camera(&self) -> Option<Camera> {
        Some(self.model.camera_of(self.node?)?.projection)
    }

    pub fn directional_light(&self) -> Option<DirectionalLight> {
        if let Some(ModelLight::Sun(light)) = self.model.light_of(self.node?) { Some(light.clone()) } else { None }
    }

    pub fn point_light(&self) -> Option<PointLight> {
        if let Some(ModelLight::Point(light)) = self.model.light_of(self.node?) { Some(light.clone()) } else { None }
    }

    pub fn spot_light(&self) -> Option<SpotLight> {
        if let Some(ModelLight::Spot(light)) = self.model.light_of(self.node?) { Some(light.clone()) } else { None }
    }
}

pub(super) fn renderer(primitive: &Primitive) -> MeshRenderer {
    MeshRenderer::with_material(&primitive.mesh, &primitive.material)
}

/// Every part of a model: each node, followed by its instances or primitives, depth first.
pub(super) fn original_parts(model: &Model) -> impl Iterator<Item = OriginalPart<'_>> {
    let mut node_indices: Vec<usize> = Vec::with_capacity(model.nodes.len());
    let mut count = 0;
    model.nodes.iter().flat_map(move |node| {
        let index = count;
        let only = if let [only] = &*node.primitives { Some(only) } else { None };
        let several = if only.is_some() { &[][..] } else { &node.primitives[..] };
        let copies = node.instances.as_ref();
        count += 1 + copies.map_or(several.len(), |copies| copies.count * (1 + several.len()));
        let parent = node.parent.map(|parent| node_indices[parent]);
        node_indices.push(index);

        let primitives_of = move |frame| {
            let part = OriginalPart {
                model,
                parent: Some(frame),
                transform: Transform::IDENTITY,
                node: None,
                primitive: None,
            };
            several.iter().map(move |primitive| OriginalPart { primitive: Some(primitive), ..part })
        };
        let transforms = copies.into_iter().flat_map(|copies| copies.transforms()).enumerate();
        let instances = transforms.flat_map(move |(copy, transform)| {
            let frame = OriginalPart { model, parent: Some(index), transform, node: None, primitive: only };
            std::iter::once(frame).chain(primitives_of(index + 1 + copy * (1 + several.len())))
        });
        let primitive = only.filter(|_| copies.is_none());
        let itself = OriginalPart { model, parent, transform: node.transform, node: Some(node), primitive };
        let own_primitives = primitives_of(index).filter(move |_| copies.is_none());
        std::iter::once(itself).chain(own_primitives).chain(instances)
    })
}
