//! A file made ready to draw: spawned, lit, and with its cameras chosen.

use crate::{framing, lighting, options::PictureOptions};
use anyhow::{Context, Result, bail, ensure};
use farview::{
    Bounds, Camera, Color, EngineSession, Entity, Exposure, Name, Rect, RenderTargetId, RenderViewId, ShadowSettings,
    Transform, World,
    glam::{DVec3, UVec2},
    load_gltf_with,
};

const DEFAULT_BACKGROUND: Color = Color::rgb(0.07, 0.075, 0.085);

pub struct Stage {
    pub session: EngineSession,
    pub options: PictureOptions,
    /// The chosen cameras; there is at least one.
    pub cameras: Vec<Entity>,
    /// The copies made by instancing.
    pub instances: Vec<Entity>,
    /// Around the scene, in the world. It is never empty.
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

impl Stage {
    /// Prints the file's warnings.
    pub fn open(options: &PictureOptions) -> Result<Self> {
        // Opening the device and decoding the file each take a while, and need nothing of each other.
        let (model, session) = rayon::join(
            || load_gltf_with(&options.input, &options.content.load_options()),
            || EngineSession::new(options.renderer_options()),
        );
        let (model, mut session) = (model?, session.with_context(|| cannot_draw(options))?);
        let world = &mut session.world;
        let spawned = world.spawn_model(&model, Transform::from_translation(options.origin));
        let bounds = framing::usable_bounds(world.snapshot().bounds(), options.origin);
        let cameras = choose_cameras(world, &spawned.cameras, bounds, options).with_context(|| cannot_draw(options))?;
        let fitting_ev100 = lighting::light(world, spawned.root, options.env)?;

        let warnings = model.warnings().to_vec();
        warnings.iter().for_each(|warning| crate::tell(&format!("warning: {}: {warning}", options.input.display())));
        let (options, ev100) = (options.clone(), options.ev100.unwrap_or(fitting_ev100));
        Ok(Self { session, options, cameras, instances: spawned.instances, bounds, warnings, ev100 })
    }

    /// Adds a view with the options' settings, and gives the target their background.
    pub fn add_view(&mut self, target: RenderTargetId, camera: Entity) -> Result<RenderViewId> {
        let shadows = self.shadows_from(self.session.world.world_transform(camera)?.translation);
        let (renderer, options) = (&mut self.session.renderer, &self.options);
        renderer.target_mut(target)?.clear_color = options.background.unwrap_or(DEFAULT_BACKGROUND);
        let id = renderer.create_view(target, camera)?;
        let view = renderer.view_mut(id)?;
        view.fov_y_degrees = options.fov;
        view.settings.exposure = Some(Exposure::Ev100(self.ev100));
        view.settings.tone_map = Some(options.tone_map());
        view.settings.shadows = Some(shadows);
        view.settings.gi = Some(options.gi_mode());
        Ok(id)
    }

    /// The shadow settings for a camera at this place in the world.
    pub fn shadows_from(&self, eye: DVec3) -> ShadowSettings {
        let distance = self.options.shadow_distance.unwrap_or_else(|| framing::shadow_distance(self.bounds, eye));
        ShadowSettings::new(self.options.cascades, self.options.shadow_size, distance)
    }

    /// An offscreen target with a view for each camera, row by row in a square grid.
    pub fn tile_offscreen(&mut self) -> Result<(RenderTargetId, Vec<Tile>)> {
        let (count, size) = (self.cameras.len() as u32, self.options.size);
        let columns = f64::from(count).sqrt().ceil() as u32;
        let whole = size.saturating_mul(UVec2::new(columns, count.div_ceil(columns)));
        let target = self.session.renderer.create_offscreen_target(whole.x, whole.y);
        let target = target.with_context(|| cannot_draw(&self.options))?;
        let cameras = self.cameras.clone();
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

/// The entity's name, or else that of its nearest ancestor with one.
pub fn name_of(world: &World, entity: Entity) -> Option<String> {
    let mut lineage = std::iter::successors(Some(entity), |&entity| world.parent(entity));
    lineage.find_map(|entity| Some(world.get::<Name>(entity)?.0.clone()))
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
            let by_index = wanted.parse().ok().and_then(|index: usize| all.get(index));
            let by_name = all.iter().find(|&&camera| name_of(world, camera).as_deref() == Some(wanted));
            if let Some(&camera) = by_index.or(by_name) {
                return Ok(vec![camera]);
            }
            let describe = |(index, &camera)| {
                name_of(world, camera).map_or(format!("{index}"), |name| format!("{index} ({name})"))
            };
            let listing: Vec<String> = all.iter().enumerate().map(describe).take(16).collect();
            bail!(
                "it has no camera `{wanted}`; it has {}",
                if all.is_empty() { "none".into() } else { listing.join(", ") }
            )
        }
    }
}
