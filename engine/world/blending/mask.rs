//! Limits an animation layer to some of a model's nodes.

use crate::{
    Error, Result,
    assets::{Animation, Choice, Model},
};
use std::sync::Arc;

/// A weight from 0 to 1 for each node of a model, which multiplies that of an
/// [`AnimationLayer`](crate::AnimationLayer). Morph weights belong to the node that has the mesh.
///
/// Make it once and clone it: clones share the weights.
#[derive(Clone)]
pub struct AnimationMask {
    model: Model,
    weights: Arc<[f64]>,
}

impl AnimationMask {
    /// A mask in which every node has the weight 0.
    pub fn none(model: &Model) -> Self {
        Self::uniform(model, 0.0)
    }

    /// A mask in which every node has the weight 1.
    pub fn all(model: &Model) -> Self {
        Self::uniform(model, 1.0)
    }

    /// A mask of the nodes that `animation` has a track for. It is empty if that is another model's.
    pub fn moved_by(model: &Model, animation: &Animation) -> Self {
        let mut mask = Self::none(model);
        let weights = Arc::make_mut(&mut mask.weights);
        for track in animation.tracks.iter().filter(|_| animation.model == model.id) {
            weights[track.node] = 1.0;
        }
        mask
    }

    /// Gives this weight to every node called `name`, and to all their descendants.
    ///
    /// # Errors
    ///
    /// [`Error::NoSuchChoice`] if no node has that name. [`Error::Invalid`] if the weight is not from 0 to 1.
    pub fn with_branch(self, name: &str, weight: f64) -> Result<Self> {
        let mut chosen = self.nodes_called(name)?;
        for (index, node) in self.model.nodes.iter().enumerate() {
            chosen[index] |= node.parent.is_some_and(|parent| chosen[parent]);
        }
        self.with_weight(&chosen, weight)
    }

    /// Gives this weight to every node called `name`, and leaves their descendants as they are.
    ///
    /// # Errors
    ///
    /// Those of [`with_branch`](Self::with_branch).
    pub fn with_node(self, name: &str, weight: f64) -> Result<Self> {
        let chosen = self.nodes_called(name)?;
        self.with_weight(&chosen, weight)
    }

    pub(super) fn model(&self) -> u64 {
        self.model.id
    }

    pub(super) fn weight(&self, node: usize) -> f64 {
        self.weights[node]
    }

    fn uniform(model: &Model, weight: f64) -> Self {
        Self { model: model.clone(), weights: vec![weight; model.nodes.len()].into() }
    }

    /// Whether each node has this name.
    fn nodes_called(&self, name: &str) -> Result<Vec<bool>> {
        let names = Vec::from_iter(self.model.nodes.iter().map(|node| node.name.as_deref().unwrap_or_default()));
        Choice::Name(name.into()).find("node", &names)?;
        Ok(names.into_iter().map(|own| own == name).collect())
    }

    fn with_weight(mut self, chosen: &[bool], weight: f64) -> Result<Self> {
        if !(0.0..=1.0).contains(&weight) {
            return Err(Error::invalid("mask", format!("its weight is {weight}, which is not between 0 and 1")));
        }
        for (own, _) in Arc::make_mut(&mut self.weights).iter_mut().zip(chosen).filter(|(_, is_chosen)| **is_chosen) {
            *own = weight;
        }
        Ok(self)
    }
}

impl std::fmt::Debug for AnimationMask {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("AnimationMask").field("weights", &self.weights).finish_non_exhaustive()
    }
}
