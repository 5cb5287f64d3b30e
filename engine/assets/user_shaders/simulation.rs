//! A user's compute pass that moves a mesh's vertices or many objects, and keeps their state on the GPU.

use super::{
    Arguments, EntryPoint, Interface, ShaderValue, UserCode,
    tokens::{Token, tokenize},
};
use crate::{
    Error, Result,
    assets::{Bounds, Handle, MaterialTexture, Mesh},
};
use std::sync::Arc;

const GLSL: &str = include_str!("../../../shaders/user/simulation_interface.glsl");

static FOR_OBJECTS: Interface = Interface {
    glsl: GLSL,
    names: &[("Tick", "UserTick"), ("Placement", "UserPlacement"), ("placement_of", "user_placement_of")],
    entry_points: &[EntryPoint {
        name: "simulate",
        parameters: &["Tick tick", "inout State state", "inout Placement placement"],
    }],
};

static FOR_VERTICES: Interface = Interface {
    glsl: GLSL,
    names: &[("Tick", "UserTick"), ("Vertex", "UserMovedVertex"), ("vertex_of", "user_vertex_of")],
    entry_points: &[EntryPoint { name: "simulate", parameters: &["Tick tick", "inout State state", "inout Vertex v"] }],
};

/// A handle to a [`Simulation`]. Replacing it with one of the same code, count and time step keeps its state.
pub type SimulationHandle = Handle<Simulation>;

/// GLSL that advances many elements in fixed steps of time, such as particles or the vertices of a cloth. An entity follows
/// it through a [`Simulated`](crate::Simulated) component. The manual's page on passes says what the code can read and write.
#[derive(Clone, Debug)]
pub struct Simulation {
    pub(crate) code: Arc<UserCode>,
    pub(crate) count: u32,
    pub(crate) state_bytes: u64,
    /// The mesh that its vertices start as, or `None` if it places objects.
    pub(crate) rest: Option<Arc<Mesh>>,
    pub(crate) bounds: Bounds,
    pub(crate) time_step: f64,
    pub(crate) arguments: Arguments,
}

impl Simulation {
    /// Places `count` objects, each within `bounds` in the frame of its own entity. `file` is what messages, statistics and
    /// debuggers call it.
    ///
    /// # Errors
    ///
    /// [`Error::Shader`] with the line of the first mistake. [`Error::Invalid`] if the bounds are empty or not finite.
    pub fn of_objects(file: &str, source: &str, count: u32, bounds: Bounds) -> Result<Self> {
        Self::new(file, source, count, None, bounds)
    }

    /// Moves the vertices of `mesh`, within `bounds` in the mesh's frame.
    ///
    /// # Errors
    ///
    /// As for [`of_objects`](Self::of_objects).
    pub fn of_vertices(file: &str, source: &str, mesh: &Mesh, bounds: Bounds) -> Result<Self> {
        Self::new(file, source, mesh.positions().len() as u32, Some(Arc::new(mesh.clone())), bounds)
    }

    fn new(file: &str, source: &str, count: u32, rest: Option<Arc<Mesh>>, bounds: Bounds) -> Result<Self> {
        if count == 0 || bounds.is_empty() || !(bounds.min.as_vec3().is_finite() && bounds.max.as_vec3().is_finite()) {
            return Err(Error::invalid("simulation", format!("{file} needs an element, and finite bounds")));
        }
        let mut state_bytes = 0;
        let declare_state_of = |mut text: String| {
            let (bytes, end) = find_state(&tokenize(&text))?;
            state_bytes = bytes;
            text.insert_str(end, " State state_of(uint index);");
            Ok(text)
        };
        let interface = if rest.is_some() { &FOR_VERTICES } else { &FOR_OBJECTS };
        let code = Arc::new(UserCode::new(file, source, interface, declare_state_of)?);
        Ok(Self { code, count, state_bytes, rest, bounds, time_step: 1.0 / 240.0, arguments: Arguments::default() })
    }

    /// Sets the seconds from one tick to the next, which are 1/240 by default.
    ///
    /// # Errors
    ///
    /// [`Error::Invalid`] unless they are from a microsecond to an hour.
    pub fn with_time_step(self, time_step: f64) -> Result<Self> {
        if !(1e-6..=3600.0).contains(&time_step) {
            return Err(Error::invalid(
                "simulation",
                format!("a time step of {time_step} is not from 1e-6 to 3600 seconds"),
            ));
        }
        Ok(Self { time_step, ..self })
    }

    /// Sets a parameter.
    ///
    /// # Errors
    ///
    /// As for [`MaterialShader::with`](crate::MaterialShader::with).
    pub fn with(mut self, name: &str, value: impl Into<ShaderValue>) -> Result<Self> {
        self.arguments.set(&self.code, name, value.into()).map(|()| self)
    }

    /// Sets a `sampler2D` parameter.
    ///
    /// # Errors
    ///
    /// [`Error::Invalid`] if the code has no such parameter.
    pub fn with_texture(mut self, name: &str, texture: MaterialTexture) -> Result<Self> {
        self.arguments.set_texture(&self.code, name, texture).map(|()| self)
    }

    pub(crate) fn places_objects(&self) -> bool {
        self.rest.is_none()
    }
}

/// The size of `struct State` in the scalar layout, and the offset of the end of its declaration.
fn find_state(tokens: &[Token]) -> Result<(u64, usize), String> {
    let wanted = "it has to declare a `struct State` of bool, int, uint, float, vec2, vec3 and vec4 members";
    let start = tokens.array_windows().position(|[a, b, c]| [a.text, b.text, c.text] == ["struct", "State", "{"]);
    let rest = &tokens[start.ok_or(wanted)? + 3..];
    let length = rest.array_windows().position(|[a, b]| [a.text, b.text] == ["}", ";"]).ok_or(wanted)?;
    let mut words = 0;
    for member in rest[..length].split(|token| token.text == ";") {
        let [kind, names @ ..] = member else { continue };
        let zero = ShaderValue::of_type(if kind.text == "uint" { "int" } else { kind.text });
        let zero = zero.filter(|_| names.iter().all(|name| name.is_word() || name.text == ",")).ok_or(wanted)?;
        words += zero.words().len() * names.iter().filter(|name| name.is_word()).count();
    }
    Ok((4 * words as u64, rest[length + 1].end()))
}
