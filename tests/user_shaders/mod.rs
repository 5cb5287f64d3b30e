//! Users' surface shaders, passes and simulations.

mod mistakes;
mod passes;
mod simulations;
mod stored;
mod surfaces;

use crate::support::*;
use farview::{MaterialShader, SurfaceShader, prelude::*};

/// One shader for most tests, since a software driver is slow to build the pipelines of each.
const SHADER: &str = "
uniform float max_displacement = 2.0;
uniform vec3 velocity;
uniform float cut_from = 100.0;
uniform float opacity = 1.0;
uniform vec3 tint = vec3(1);
uniform bool shows_value;
uniform sampler2D decal;

void vertex(inout Vertex v) {
    v.position += velocity * v.time;
}

void surface(Point p, inout Surface s) {
    s.albedo *= shows_value ? p.value.rgb : tint * texture(decal, p.uv).rgb;
    s.alpha = p.position.x < cut_from ? opacity : 0.0;
}";

fn shader() -> MaterialShader {
    SurfaceShader::new("test.glsl", SHADER).unwrap().into()
}

fn unlit() -> Material {
    Material::diffuse(Color::WHITE).with_unlit(true)
}
