//! How a view's indirect light is found and why, as `info`, `--report` and the viewer tell it.

use crate::entities;
use farview::{EffectiveRenderStack, GiMode, LeftOut, ObjectSource, Snapshot, World};
use serde_json::{Value, json};
use std::fmt::{self, Debug, Display};

/// A view's indirect light, and the objects that ray tracing leaves out. It displays as one line.
pub struct IndirectLight {
    pub stack: EffectiveRenderStack,
    /// Empty for a view that asks for raster.
    pub left_out: Vec<LeftOutObject>,
}

#[derive(PartialEq)]
pub struct LeftOutObject {
    name: Option<String>,
    reason: LeftOut,
}

impl IndirectLight {
    /// This visits every object, so its cost grows with the scene.
    pub fn of(stack: EffectiveRenderStack, world: &World, snapshot: &Snapshot) -> Self {
        let mut names = entities::names(world);
        let describe = |(object, reason)| {
            let name = if let ObjectSource::Entity(entity) = object { names.of(entity) } else { None };
            LeftOutObject { name, reason }
        };
        let objects = (stack.requested_gi != GiMode::Raster).then(|| stack.left_out_of_ray_tracing(snapshot));
        Self { stack, left_out: objects.into_iter().flatten().map(describe).collect() }
    }

    pub fn gi_json(&self) -> Value {
        json!({
            "requested": as_option(self.stack.requested_gi),
            "effective": as_option(self.stack.effective_gi),
            "reason": self.stack.gi_fallback.map(|reason| reason.to_string()),
        })
    }

    pub fn ray_tracing_json(&self) -> Value {
        let object = |it: &LeftOutObject| json!({ "name": it.name, "reason": it.reason.to_string() });
        json!({
            "readiness": self.stack.ray_tracing.to_string(),
            "forces_hdr": self.stack.forces_hdr,
            "left_out": Vec::from_iter(self.left_out.iter().map(object)),
        })
    }
}

impl Display for IndirectLight {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let stack = &self.stack;
        let effective = if stack.settings.reference { "reference".into() } else { as_option(stack.effective_gi) };
        write!(f, "{} gives {effective}", as_option(stack.requested_gi))?;
        if let Some(reason) = stack.gi_fallback {
            write!(f, " ({reason})")?;
        }
        write!(f, "; ray tracing {}", stack.ray_tracing)?;
        if stack.forces_hdr {
            f.write_str("; HDR forced")?;
        }
        if self.left_out.is_empty() { Ok(()) } else { write!(f, "; {} left out", self.left_out.len()) }
    }
}

impl Display for LeftOutObject {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "left out of ray tracing: {} ({})", self.name.as_deref().unwrap_or("unnamed"), self.reason)
    }
}

/// The name of a mode as `--gi` spells it.
fn as_option(mode: impl Debug) -> String {
    format!("{mode:?}").to_lowercase()
}
