//! A file made ready to draw: spawned, lit, and with its cameras chosen.

use crate::{
    framing, lighting,
    options::PictureOptions,
    player::{Cue, Player},
};
use anyhow::{Context, Result, ensure};
use farview::{
    Bounds, Camera, Color, EngineSession, Entity, Exposure, Model, Name, Rect, RenderTargetId, RenderViewId,
    ShadowSettings, Transform, World,
    glam::{DVec3, UVec2},
    load_gltf_with,
};
use std::path::Path;

const DEFAULT_BACKGROUND: Color = Color::rgb(0.07, 0.075, 0.085);

pub struct Stage {
    pub session: EngineSession,
    pub options: PictureOptions,
    /// What is in the session's world.
    pub scene: Scene,
}

pub struct Scene {
    /// The chosen cameras; there is at least one.
    pub cameras: Vec<Entity>,
    /// `None` until a file has loaded.
    pub player: Option<Player>,
    /// Around the scene throughout its animation, in the world. It is never empty.
    pub bounds: Bounds,
    pub warnings: Vec<String>,
    ev100: f32,
}

/// A view, and where it is in its target.
pub struct Tile {
    pub view: RenderViewId,
    pub camera: Entity,
    pub rect: Rect,
}

impl Scene {
    /// In a world of its own, so that any thread can make it.
    pub fn new(model: &Model, options: &PictureOptions, cue: &Cue) -> Result<(World, Self)> {
        let mut world = World::new();
        let spawned = world.spawn_model(model, Transform::from_translation(options.origin));
        let player = Player::new(model, spawned, cue).with_context(|| cannot_draw(options))?;
        let bounds = framing::usable_bounds(player.swept_bounds(&mut world), options.origin);
        let cameras = choose_cameras(&mut world, &player.spawned.cameras, bounds, options);
        let cameras = cameras.with_context(|| cannot_draw(options))?;
        let ev100 = options.ev100.unwrap_or(lighting::light(&mut world, player.spawned.root, options.env)?);
        Ok((world, Self { cameras, player: Some(player), bounds, warnings: model.warnings().to_vec(), ev100 }))
    }

    pub fn print_warnings(&self, file: &Path) {
        self.warnings.iter().for_each(|warning| crate::tell(&format!("warning: {}: {warning}", file.display())));
    }
}

impl Stage {
    /// Prints the file's warnings.
    pub fn open(options: &PictureOptions, cue: &Cue) -> Result<Self> {
        // Opening the device and decoding the file each take a while, and need nothing of each other.
        let (loaded, stage) = rayon::join(
            || Scene::new(&load_gltf_with(&options.input, &options.content.load_options())?, options, cue),
            || Self::empty(options),
        );
        let (loaded, mut stage) = (loaded?, stage?);
        (stage.session.world, stage.scene) = loaded;
        stage.scene.print_warnings(&options.input);
        Ok(stage)
    }

    /// With a camera and nothing to see.
    pub fn empty(options: &PictureOptions) -> Result<Self> {
        let mut session = EngineSession::new(options.renderer_options()).with_context(|| cannot_draw(options))?;
        let cameras = vec![session.world.spawn((Camera::default(), Transform::from_translation(options.origin)))];
        let bounds = framing::usable_bounds(Bounds::EMPTY, options.origin);
        let scene = Scene { cameras, player: None, bounds, warnings: Vec::new(), ev100: 0.0 };
        Ok(Self { session, options: options.clone(), scene })
    }

    /// Puts the chosen animation, if there is one, at this moment.
    pub fn pose(&mut self, seconds: f64) {
        self.scene.player.iter().for_each(|player| player.pose(&mut self.session.world, seconds));
    }

    /// Adds a view with the options' settings, and gives the target their background.
    pub fn add_view(&mut self, target: RenderTargetId, camera: Entity) -> Result<RenderViewId> {
        let shadows = self.shadows_from(self.session.world.world_transform(camera)?.translation);
        let (renderer, options) = (&mut self.session.renderer, &self.options);
        renderer.target_mut(target)?.clear_color = options.background.unwrap_or(DEFAULT_BACKGROUND);
        let id = renderer.create_view(target, camera)?;
        let view = renderer.view_mut(id)?;
        view.fov_y_degrees = options.fov;
        view.settings.exposure = Some(Exposure::Ev100(self.scene.ev100));
        view.settings.tone_map = Some(options.tone_map());
        view.settings.shadows = Some(shadows);
        view.settings.gi = Some(options.gi_mode());
        Ok(id)
    }

    /// The shadow settings for a camera at this place in the world.
    pub fn shadows_from(&self, eye: DVec3) -> ShadowSettings {
        let distance = self.options.shadow_distance.unwrap_or_else(|| framing::shadow_distance(self.scene.bounds, eye));
        ShadowSettings::new(self.options.cascades, self.options.shadow_size, distance)
    }

    /// An offscreen target with a view for each camera, row by row in a square grid.
    pub fn tile_offscreen(&mut self) -> Result<(RenderTargetId, Vec<Tile>)> {
        let (count, size) = (self.scene.cameras.len() as u32, self.options.size);
        let columns = f64::from(count).sqrt().ceil() as u32;
        let whole = size.saturating_mul(UVec2::new(columns, count.div_ceil(columns)));
        let target = self.session.renderer.create_offscreen_target(whole.x, whole.y);
        let target = target.with_context(|| cannot_draw(&self.options))?;
        let cameras = self.scene.cameras.clone();
        let tile = |(index, camera): (u32, Entity)| {
            let corner = (size * UVec2::new(index % columns, index / columns)).as_ivec2();
            let (view, rect) = (self.add_view(target, camera)?, Rect::new(corner.x, corner.y, size.x, size.y));
            self.session.renderer.view_mut(view)?.viewport = rect.into();
            Ok(Tile { view, camera, rect })
        };
        Ok((target, (0..).zip(cameras).map(tile).collect::<Result<_>>()?))
    }

    /// Shuts the renderer down, and fails if validation found anything. Drop every ticket first.
    pub fn close(self) -> Result<()> {
        let log = self.session.renderer.validation_log();
        drop(self.session);
        let count = log.findings().len();
        ensure!(count == 0, "validation reported {count} findings while drawing {}", self.options.input.display());
        Ok(())
    }
}

pub fn cannot_draw(options: &PictureOptions) -> String {
    format!("cannot draw {}", options.input.display())
}

/// The entity, then each of its ancestors.
pub fn lineage(world: &World, entity: Entity) -> impl Iterator<Item = Entity> {
    std::iter::successors(Some(entity), |&entity| world.parent(entity))
}

/// The entity's name, or else that of its nearest ancestor with one.
pub fn name_of(world: &World, entity: Entity) -> Option<String> {
    lineage(world, entity).find_map(|entity| Some(world.get::<Name>(entity)?.0.clone()))
}

fn choose_cameras(
    world: &mut World,
    in_file: &[Entity],
    bounds: Bounds,
    options: &PictureOptions,
) -> Result<Vec<Entity>> {
    let mut own = |camera: Camera, pose: Transform| {
        Ok(vec![world.spawn((camera.with_depth_range(framing::near_plane(bounds), None), pose))])
    };
    if let Some(eye) = options.eye {
        // Aimed in the file's coordinates, so that the direction does not depend on where the file stands.
        let subject = options.look_at.unwrap_or(bounds.center() - options.origin);
        ensure!(subject != eye, "the camera stands on the point that it looks at");
        let aim = Transform::from_translation(eye).looking_at(subject, DVec3::Y);
        return own(Camera::default(), Transform { translation: options.origin + eye, ..aim });
    }
    match (options.camera.as_deref(), in_file) {
        (None | Some("all"), []) => {
            let (fov, size) = (options.fov.unwrap_or(framing::FOV_DEGREES), options.size.as_dvec2());
            own(Camera::perspective(fov), framing::frame(bounds, fov, size.x / size.y))
        }
        (None, [first, ..]) => Ok(vec![*first]),
        (Some("all"), all) => Ok(all.to_vec()),
        (Some(wanted), all) => {
            let names: Vec<_> = all.iter().map(|&camera| name_of(world, camera).unwrap_or_default()).collect();
            Ok(vec![all[pick("camera", wanted, &names)?]])
        }
    }
}

/// Finds `wanted` as an index, or else among `names`. The error lists them.
pub fn pick(noun: &str, wanted: &str, names: &[String]) -> Result<usize> {
    const MOST_LISTED: usize = 32;
    let by_index = wanted.parse().ok().filter(|&index| index < names.len());
    by_index.or_else(|| names.iter().position(|name| name == wanted)).with_context(|| {
        let describe = |(index, name): (usize, &String)| {
            if name.is_empty() { format!("{index}") } else { format!("{index} ({name})") }
        };
        let mut listing: Vec<String> = names.iter().enumerate().take(MOST_LISTED).map(describe).collect();
        listing.extend((names.len() > MOST_LISTED).then(|| format!("and {} more", names.len() - MOST_LISTED)));
        format!(
            "it has no {noun} `{wanted}`; it has {}",
            if names.is_empty() { "none".into() } else { listing.join(", ") }
        )
    })
}
