//! Builds a world of simple shapes and lights, together with the formula for what a ray sees in it.

use super::{
    answer::Answer,
    eye::{Eye, Ray},
    scene::Setup,
    shapes::{Crossing, Shape},
    surface::{Surface, color_of},
};
use farview::{
    DirectionalLight, Entity, Geometry, MeshRenderer, PointLight, Result, SpotLight, Transform, World,
    glam::{DAffine3, DVec3},
};
use std::f64::consts::PI;

pub struct Layout {
    pub world: World,
    /// The frame that everything is placed in. The formula never sees where this is.
    pub root: Entity,
    origin: DVec3,
    formula: Formula,
}

/// A point or spot light.
#[derive(Clone, Copy)]
pub struct Lamp {
    pub position: DVec3,
    pub candela: DVec3,
    pub range: Option<f64>,
    pub casts_shadows: bool,
    /// The inner and outer angles in degrees of a spot light that points straight down.
    pub cone: Option<[f64; 2]>,
}

struct Sun {
    towards: DVec3,
    lux: f64,
}

struct Body {
    entity: Entity,
    shape: Shape,
    to_local: DAffine3,
    surface: Surface,
}

#[derive(Default)]
struct Formula {
    bodies: Vec<Body>,
    sun: Option<Sun>,
    lamps: Vec<Lamp>,
}

impl Layout {
    pub fn new() -> Self {
        Self::at(DVec3::ZERO)
    }

    /// A layout whose origin is at this point of the world.
    pub fn at(origin: DVec3) -> Self {
        let mut world = World::new();
        let root = world.spawn((Transform::from_translation(origin),));
        Self { world, root, origin, formula: Formula::default() }
    }

    pub fn add(&mut self, shape: Shape, place: Transform, surface: Surface) -> Result<Entity> {
        self.add_mesh(shape.primitive(), shape, place, surface)
    }

    /// Adds a mesh that has the form of `shape`, but other triangles.
    pub fn add_mesh(
        &mut self,
        geometry: impl Into<Geometry>,
        shape: Shape,
        place: Transform,
        surface: Surface,
    ) -> Result<Entity> {
        let renderer = MeshRenderer::with_material(geometry, surface.material()?);
        let entity = self.world.spawn_child(self.root, (place, renderer))?;
        self.formula.bodies.push(Body { entity, shape, to_local: place.to_affine().inverse(), surface });
        Ok(entity)
    }

    /// Adds a light grey, Lambertian floor of this width at a height of 0.
    pub fn add_floor(&mut self, metres: f64) -> Result<Entity> {
        let place = Transform::IDENTITY.with_scale(DVec3::splat(metres));
        self.add(Shape::Square, place, Surface::matte(DVec3::new(0.8, 0.7, 0.6)))
    }

    /// Adds the layout's one sun, which casts shadows and lies in the direction `towards`.
    pub fn add_sun(&mut self, towards: DVec3) -> Result<()> {
        let sun = Sun { towards: towards.normalize(), lux: 3.0 };
        let pose = Transform::IDENTITY.looking_at(-towards, DVec3::Y);
        self.world.spawn_child(self.root, (pose, DirectionalLight::new(sun.lux as f32)))?;
        self.formula.sun = Some(sun);
        Ok(())
    }

    pub fn add_lamp(&mut self, lamp: Lamp) -> Result<()> {
        let pose = Transform::from_translation(lamp.position).looking_at(lamp.position - DVec3::Y, DVec3::Z);
        let intensity = lamp.candela.max_element();
        let color = color_of(lamp.candela / intensity);
        let range = lamp.range.map(|range| range as f32);
        if let Some([inner, outer]) = lamp.cone {
            let mut light = SpotLight::new(intensity as f32, inner as f32, outer as f32).with_color(color);
            light.range = range;
            self.world.spawn_child(self.root, (pose, light.with_casts_shadows(lamp.casts_shadows)))?;
        } else {
            let mut light = PointLight::new(intensity as f32).with_color(color);
            light.range = range;
            self.world.spawn_child(self.root, (pose, light.with_casts_shadows(lamp.casts_shadows)))?;
        }
        self.formula.lamps.push(lamp);
        Ok(())
    }

    pub fn seen_by(self, eyes: impl Into<Vec<Eye>>) -> Setup {
        let formula = self.formula;
        Setup { origin: self.origin, ..Setup::new(self.world, eyes, move |ray| formula.answer(ray)) }
    }
}

impl Formula {
    /// Composites the surfaces along a ray from front to back.
    fn answer(&self, ray: &Ray) -> Answer {
        let mut layers = Vec::new();
        for body in &self.bodies {
            let is_drawn = |at: &Crossing| body.surface.is_double_sided || at.normal.dot(ray.direction) < 0.0;
            layers.extend(body.shape.crossings(ray, &body.to_local).filter(is_drawn).map(|at| (body, at)));
        }
        layers.sort_by(|(_, a), (_, b)| a.t.total_cmp(&b.t));

        let mut answer = Answer::BACKGROUND;
        let mut transmittance = 1.0;
        for (body, at) in layers {
            let alpha = body.surface.alpha_at(at.local);
            if alpha == 0.0 {
                continue;
            }
            let normal = -at.normal * at.normal.dot(ray.direction).signum();
            // Depth, normals and ids show the nearest surface that can be seen.
            if answer.object.is_none() && alpha >= 0.01 {
                let is_exact = body.shape != Shape::Ball;
                answer.object = Some(body.entity);
                answer.depth = is_exact.then_some(at.t);
                answer.normal = is_exact.then_some(normal);
            }
            answer.divide_region(body.entity.id().into());
            answer.divide_region(at.face);
            let mut radiance = body.surface.color;
            if body.surface.is_lit && radiance != DVec3::ZERO {
                radiance *= self.illuminance(ray.at(at.t), normal, &mut answer) / PI;
            }
            answer.radiance += radiance * alpha * transmittance;
            transmittance *= 1.0 - alpha;
            if transmittance == 0.0 {
                break;
            }
        }
        answer
    }

    /// The lux of direct light at a point. Each shadow divides the region of `answer`.
    fn illuminance(&self, point: DVec3, normal: DVec3, answer: &mut Answer) -> DVec3 {
        let mut is_hidden = |towards: DVec3, distance: f64| {
            let is_hidden = self.is_blocked(&Ray { origin: point, direction: towards, near: 1e-6 }, distance);
            answer.divide_region(is_hidden.into());
            is_hidden
        };
        let mut lux = DVec3::ZERO;
        if let Some(sun) = &self.sun
            && !is_hidden(sun.towards, f64::INFINITY)
        {
            lux += sun.lux * normal.dot(sun.towards).max(0.0);
        }
        for lamp in &self.lamps {
            let (towards, distance) = (lamp.position - point).normalize_and_length();
            let window = lamp.range.map_or(1.0, |range| 1.0 - (distance / range).powi(4));
            if window <= 0.0 || lamp.casts_shadows && is_hidden(towards, distance) {
                continue;
            }
            let cone = lamp.cone.map_or(1.0, |angles| {
                let [inner, outer] = angles.map(|degrees| degrees.to_radians().cos());
                ((towards.y - outer) / (inner - outer)).clamp(0.0, 1.0).powi(2)
            });
            lux += lamp.candela * (cone * window * normal.dot(towards).max(0.0) / (distance * distance));
        }
        lux
    }

    fn is_blocked(&self, ray: &Ray, distance: f64) -> bool {
        self.bodies.iter().any(|body| {
            let mut crossings = body.shape.crossings(ray, &body.to_local);
            crossings.any(|at| at.t < distance && body.surface.alpha_at(at.local) >= 0.5)
        })
    }
}
