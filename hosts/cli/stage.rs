//! A file made ready to draw: spawned, lit, and with its cameras chosen.

use crate::{
    content::Content,
    framing, lighting,
    options::PictureOptions,
    parse::Surround,
    player::{Cue, Player},
};
use anyhow::{Context, Result, bail, ensure};
use farview::{
    ActiveCameraRenderProfile, AmbientOcclusion, Background, Bounds, Camera, Color, EngineSession, Entity, Exposure,
    GiFallback, GiMode, LoadProgress, LocalShadows, Name, RayTracingReadiness, Rect, RenderSettings, RenderTargetId,
    RenderViewId, RenderViewSettings, Transform, World,
    glam::{DVec3, UVec2},
};
use std::path::{Path, PathBuf};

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
    /// All that was read besides the file itself.
    pub files: Vec<PathBuf>,
    missing: Vec<PathBuf>,
    /// Whether the project settings were fitted to the scene, for want of any.
    is_fitted: bool,
}

/// A view, and where it is in its target.
pub struct Tile {
    pub view: RenderViewId,
    pub camera: Entity,
    pub rect: Rect,
}

impl Scene {
    /// In a world of its own, so that any thread can make it.
    pub fn load(options: &PictureOptions, cue: &Cue, progress: LoadProgress) -> Result<(World, Self)> {
        let mut content = Content::load(&options.input, &options.content, options.origin, progress)?;
        let player = Player::new(&content, cue).with_context(|| cannot_draw(options))?;
        let bounds = framing::usable_bounds(player.swept_bounds(&mut content.world), options.origin);
        let cameras = choose_cameras(&mut content.world, &content.cameras, bounds, options);
        let cameras = cameras.with_context(|| cannot_draw(options))?;
        let exposure = lighting::light(&mut content, bounds, options)?;

        let Content { mut world, has_project, warnings, mut files, missing, .. } = content;
        let is_fitted = !has_project && !options.is_bench;
        if is_fitted {
            let eye = world.world_transform(cameras[0])?.translation;
            *world.project_settings_mut() = fitted_settings(exposure, bounds, eye);
        } else if !has_project {
            *world.project_settings_mut() = bench_settings();
        }
        if let Some(Surround::File(panorama)) = &options.env {
            files.push(panorama.clone());
        }
        Ok((world, Self { cameras, player: Some(player), bounds, warnings, files, missing, is_fitted }))
    }

    pub fn print_warnings(&self, file: &Path) {
        self.warnings.iter().for_each(|warning| warn(file, warning));
    }
}

impl Stage {
    /// Prints the file's warnings, and fails if a file that it names is missing.
    pub fn open(options: &PictureOptions, cue: &Cue) -> Result<Self> {
        // Opening the device and decoding the file each take a while, and need nothing of each other.
        let (loaded, stage) =
            rayon::join(|| Scene::load(options, cue, LoadProgress::default()), || Self::empty(options));
        let (loaded, mut stage) = (loaded?, stage?);
        (stage.session.world, stage.scene) = loaded;
        stage.scene.print_warnings(&options.input);
        if let Some(file) = stage.scene.missing.first() {
            bail!("{}: the picture would be incomplete without {}", cannot_draw(options), file.display());
        }
        Ok(stage)
    }

    /// With a camera and nothing to see.
    pub fn empty(options: &PictureOptions) -> Result<Self> {
        let mut session = EngineSession::new(options.renderer_options()).with_context(|| cannot_draw(options))?;
        let cameras = vec![session.world.spawn((Camera::default(), Transform::from_translation(options.origin)))];
        let bounds = framing::usable_bounds(Bounds::EMPTY, options.origin);
        let (warnings, files, missing) = Default::default();
        let scene = Scene { cameras, player: None, bounds, warnings, files, missing, is_fitted: false };
        Ok(Self { session, options: options.clone(), scene })
    }

    /// Puts the chosen animation, if there is one, at this moment.
    pub fn pose(&mut self, seconds: f64) {
        self.scene.player.iter().for_each(|player| player.pose(&mut self.session.world, seconds));
    }

    /// Adds a view with the options' settings, and gives the target their background.
    pub fn add_view(&mut self, target: RenderTargetId, camera: Entity) -> Result<RenderViewId> {
        let (renderer, options) = (&mut self.session.renderer, &self.options);
        renderer.target_mut(target)?.clear_color = options.background_color().unwrap_or(DEFAULT_BACKGROUND);
        let view = renderer.create_view(target, camera)?;
        renderer.view_mut(view)?.fov_y_degrees = options.fov;
        self.apply_options(view, self.session.world.world_transform(camera)?.translation)?;
        Ok(view)
    }

    /// Gives a view its settings for a camera at this place in the world. Call it again when the camera has moved.
    pub fn apply_options(&mut self, view: RenderViewId, eye: DVec3) -> Result<()> {
        let (world, options) = (&mut self.session.world, &self.options);
        let below = ActiveCameraRenderProfile::new(&world.snapshot(), eye, &RenderViewSettings::default()).settings;
        let follows_camera = self.scene.is_fitted && below.shadows == world.project_settings().shadows;
        let reach = follows_camera.then(|| framing::shadow_distance(self.scene.bounds, eye));
        let mut settings = options.effects.view_settings(&below, reach);
        if let Some(Surround::File(_) | Surround::Sky) = options.env {
            settings.background.get_or_insert(Background::Sky);
        }
        settings.atmosphere = (options.env == Some(Surround::Sky)).then_some(true);
        settings.fog = options.fog.as_ref().map(|_| true);
        self.session.renderer.view_mut(view)?.settings = settings;
        Ok(())
    }

    /// Says once what these views get less of than was asked for, and adds it to the scene's warnings.
    pub fn warn_of_shortfalls(&mut self, views: impl IntoIterator<Item = RenderViewId>) -> Result<()> {
        let snapshot = self.session.world.snapshot();
        for view in views {
            let stack = self.session.renderer.effective_stack(view, &snapshot)?;
            let (over, budget) = (stack.lights_over_shadow_budget, stack.settings.local_shadows.count);
            let shadows = (over > 0).then(|| {
                format!("{} lights ask for shadows, and a view has {budget}; --local-shadows sets that", over + budget)
            });
            let gi = match (stack.requested_gi, stack.gi_fallback) {
                (_, None | Some(GiFallback::WarmingUp)) => None,
                (GiMode::RayTraced, Some(reason)) => Some(format!("ray tracing falls back to raster: {reason}")),
                // Pointing to an option that would fall back too would help nobody.
                (_, Some(reason @ GiFallback::LocalShadowLights))
                    if stack.ray_tracing != RayTracingReadiness::Unavailable =>
                {
                    Some(format!("indirect light is by raster because of {reason}; --gi raytraced traces it anyway"))
                }
                _ => None,
            };
            for warning in shadows.into_iter().chain(gi) {
                if !self.scene.warnings.contains(&warning) {
                    warn(&self.options.input, &warning);
                    self.scene.warnings.push(warning);
                }
            }
        }
        Ok(())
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
        let tiles: Vec<Tile> = (0..).zip(cameras).map(tile).collect::<Result<_>>()?;
        self.warn_of_shortfalls(tiles.iter().map(|tile| tile.view))?;
        Ok((target, tiles))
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

fn fitted_settings(exposure: Exposure, bounds: Bounds, eye: DVec3) -> RenderSettings {
    let mut settings = RenderSettings::polished();
    settings.exposure = exposure;
    settings.shadows.distance = framing::shadow_distance(bounds, eye).min(1e29);
    settings.ambient_occlusion = AmbientOcclusion::new(framing::occlusion_radius(bounds, eye));
    settings
}

/// The library's defaults are the rest of the workload: EV100 9.7, shadows to 150 m, and no effects.
fn bench_settings() -> RenderSettings {
    let mut settings = RenderSettings::default();
    (settings.local_shadows, settings.gi) = (LocalShadows::OFF, GiMode::Raster);
    settings
}

fn warn(file: &Path, warning: &str) {
    crate::tell(&format!("warning: {}: {warning}", file.display()));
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
