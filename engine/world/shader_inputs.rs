//! The components that connect an entity to a user's shader.

use crate::assets::SimulationHandle;
use glam::Vec4;
use serde::{Deserialize, Serialize};

/// What a [surface shader](crate::SurfaceShader) reads as `value` on this entity's mesh. Without it, that is zero.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct ObjectValue(pub Vec4);

/// Has a [`Simulation`](crate::Simulation) move the entity's mesh, within the entity's frame. That happens on the GPU, so the
/// entity's `Transform` does not change.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Simulated {
    /// The simulation.
    pub simulation: SimulationHandle,
    /// The element that places it, if the simulation is of objects. If there is no such element, it is not drawn.
    pub element: u32,
}

impl Simulated {
    /// The entity follows one element of a [simulation of objects](crate::Simulation::of_objects).
    pub fn object(simulation: impl Into<SimulationHandle>, element: u32) -> Self {
        Self { simulation: simulation.into(), element }
    }

    /// Each vertex of the entity's mesh follows the element with its index in a
    /// [simulation of vertices](crate::Simulation::of_vertices).
    pub fn vertices(simulation: impl Into<SimulationHandle>) -> Self {
        Self::object(simulation, 0)
    }
}
