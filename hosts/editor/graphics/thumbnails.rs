//! Small pictures of assets, each drawn once by an offscreen view of a world of its own.

use crate::{entities::remove_all, framing};
use egui::TextureId;
use farview::{
    AntiAliasing, Color, DirectionalLight, Environment, Exposure, GiMode, Lighting, Material, MaterialHandle,
    MeshRenderer, Model, ModelInstance, PointLight, PrimitiveShape, RenderSettings, RenderTargetId, RenderViewId,
    Renderer, Result, ShadowSettings, SpotLight, TextureHandle, Transform, ViewCamera, World, glam::DVec3,
};
use std::sync::Arc;

const MAX_STARTED_PER_FRAME: usize = 8;
/// When there are more thumbnails than this, those that are not visible are freed.
const MAX_KEPT: usize = 128;

#[derive(Clone)]
pub enum Subject {
    Shape(PrimitiveShape),
    Material(MaterialHandle),
    Model(ModelInstance, Box<Model>),
}

impl PartialEq for Subject {
    fn eq(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Shape(a), Self::Shape(b)) => a == b,
            (Self::Material(a), Self::Material(b)) => a == b,
            (Self::Model(a, _), Self::Model(b, _)) => a == b,
            _ => false,
        }
    }
}

struct Thumbnail {
    subject: Subject,
    number: u64,
    /// The requested size in pixels, or `None` if it has not been requested since the last frame.
    wanted: Option<u32>,
    /// The size and the material that it was drawn with, or is being drawn with.
    drawn: Option<(u32, Option<Arc<Material>>)>,
    /// Its target, which is suspended once it is drawn. The texture keeps the picture.
    target: Option<(RenderTargetId, TextureHandle)>,
    view: Option<RenderViewId>,
}

pub struct Thumbnails {
    all: Vec<Thumbnail>,
    next_number: u64,
}

impl Thumbnails {
    /// The thumbnails' texture numbers start after the first `others`, which the viewports use.
    pub fn after(others: usize) -> Self {
        Self { all: Vec::new(), next_number: others as u64 }
    }

    /// Requests a thumbnail, and returns its texture, which is blank until it has been drawn.
    pub fn request(&mut self, subject: &Subject, side: u32) -> TextureId {
        let index = self.all.iter().position(|known| known.subject == *subject).unwrap_or_else(|| {
            let subject = subject.clone();
            let number = self.next_number;
            self.all.push(Thumbnail { subject, number, wanted: None, drawn: None, target: None, view: None });
            self.next_number += 1;
            self.all.len() - 1
        });
        self.all[index].wanted = Some(side);
        TextureId::User(self.all[index].number)
    }

    pub fn texture(&self, number: u64) -> Option<TextureHandle> {
        Some(self.all.iter().find(|known| known.number == number)?.target.as_ref()?.1.clone())
    }

    /// Marks finished thumbnails for drawing again, because their pictures were lost with the device.
    pub fn forget_pictures(&mut self) {
        self.all.iter_mut().filter(|it| it.view.is_none()).for_each(|it| it.drawn = None);
    }

    /// Starts the requested thumbnails, and returns whether a frame is needed. None is started while the scene is
    /// changing, which has priority.
    pub fn arrange(&mut self, renderer: &mut Renderer, is_scene_changing: bool) -> Result<bool> {
        if self.all.len() > MAX_KEPT {
            for (target, _) in self.all.extract_if(.., |it| it.wanted.is_none()).filter_map(|it| it.target) {
                renderer.destroy_target(target)?;
            }
        }
        let mut budget =
            if is_scene_changing && self.all.iter().any(|it| it.drawn.is_some()) { 0 } else { MAX_STARTED_PER_FRAME };
        for thumbnail in &mut self.all {
            let Some(side) = thumbnail.wanted.take() else { continue };
            let material = if let Subject::Material(handle) = &thumbnail.subject { Some(handle.get()) } else { None };
            let state = Some((side, material));
            if budget > 0 && thumbnail.view.is_none() && thumbnail.drawn != state {
                thumbnail.drawn = state;
                budget -= 1;
                thumbnail.begin(renderer, side)?;
            }
        }
        Ok(self.all.iter().any(|thumbnail| thumbnail.view.is_some()))
    }

    /// Call it after a frame. `is_final` says that no asset was missing in it, so the thumbnails are finished.
    pub fn note_frame(&mut self, renderer: &mut Renderer, is_final: bool) -> Result<()> {
        for thumbnail in self.all.iter_mut().filter(|_| is_final) {
            if let (Some(view), Some((target, _))) = (thumbnail.view.take(), &thumbnail.target) {
                renderer.destroy_view(view)?;
                renderer.resize_target(*target, 0, 0)?;
            }
        }
        Ok(())
    }
}

impl Thumbnail {
    fn begin(&mut self, renderer: &mut Renderer, side: u32) -> Result<()> {
        let target = match self.target {
            Some((target, _)) => target,
            None => renderer.create_offscreen_target(0, 0)?,
        };
        self.target = Some((target, renderer.target_texture(target)?));
        renderer.resize_target(target, side, side)?;
        renderer.target_mut(target)?.clear_color = Color::TRANSPARENT;

        let snapshot = self.subject.world().snapshot();
        let bounds = framing::usable_bounds(snapshot.bounds(), DVec3::ZERO);
        let (lens, mut pose) = framing::frame(bounds, framing::FOV_DEGREES, 1.0);
        if let Subject::Material(_) | Subject::Shape(PrimitiveShape::Sphere) = self.subject {
            // A sphere does not fill its box, so the camera can come closer.
            pose.translation *= 0.72;
        }
        let view = *self.view.insert(renderer.create_view(target, ViewCamera::Fixed(lens, pose))?);
        let mut settings = RenderSettings::default();
        settings.shadows = ShadowSettings::OFF;
        settings.gi = GiMode::Raster;
        settings.anti_aliasing = AntiAliasing::Fxaa;
        settings.exposure = Exposure::Ev100(0.0);
        let view = renderer.view_mut(view)?;
        view.snapshot = Some(snapshot);
        view.settings = settings.into();
        Ok(())
    }
}

impl Subject {
    fn world(&self) -> World {
        let mut world = World::new();
        let grey = Material::diffuse(Color::rgb(0.6, 0.6, 0.6));
        match self {
            Self::Shape(shape) => _ = world.spawn((MeshRenderer::with_material(*shape, grey),)),
            Self::Material(handle) => {
                // A glow that suits the scene's exposure would burn out to white at this one.
                let mut material = Material::clone(&handle.get());
                material.emissive_intensity = material.emissive_intensity.min(0.6);
                world.spawn((MeshRenderer::with_material(PrimitiveShape::Sphere, material),));
            }
            Self::Model(_, model) => _ = world.spawn_model(model, Transform::IDENTITY),
        }
        // A model's own lights are made for another exposure.
        remove_all::<DirectionalLight>(&mut world);
        remove_all::<PointLight>(&mut world);
        remove_all::<SpotLight>(&mut world);
        let key = Transform::from_xyz(-0.45, 0.8, 0.65).looking_at(DVec3::ZERO, DVec3::Y);
        world.spawn((key, DirectionalLight::new(2.2)));
        world.spawn((Lighting::environment(Environment::studio(), 0.5),));
        world
    }
}
