//! A file made ready to draw: spawned, lit, and with its cameras chosen.

use crate::{
    cameras::{calibrate, check_fov, choose_cameras},
    content::Content,
    floor, framing,
    lighting::{self, Lit},
    messages::warn,
    options::PictureOptions,
    parse::EnvironmentOption,
    player::{InitialAnimation, Player},
    project::with_defaults,
    sweep,
    turntable::Turntable,
};
use anyhow::{Context, Result, bail, ensure};
use farview::{
    ActiveCameraRenderProfile, AmbientOcclusion, Background, BatchOptions, Bounds, Camera, Color, ColorLut,
    EngineSession, Entity, Exposure, GiFallback, GiMode, LoadProgress, LocalShadows, RayTracingReadiness, Rect,
    RenderSettings, RenderTargetId, RenderViewId, RenderViewSettings, Transform, World,
    glam::{DVec3, UVec2},
};
use std::{
    collections::HashMap,
    path::{Path, PathBuf},
};

/// The background if neither the options nor a project give one.
pub const DEFAULT_BACKGROUND: Color = Color::rgb(0.07, 0.075, 0.085);

pub struct Stage {
    pub session: EngineSession,
    pub options: PictureOptions,
    /// What is in the session's world.
    pub scene: Scene,
}

pub struct Scene {
    /// The frame of the file's coordinates.
    pub root: Entity,
    /// The chosen cameras; there is at least one.
    pub cameras: Vec<Entity>,
    /// `None` until a file has loaded.
    pub player: Option<Player>,
    pub turntable: Option<Turntable>,
    /// The fixed exposures that replace some cameras' automatic ones.
    pub held_exposures: HashMap<Entity, Exposure>,
    /// The bounds of the scene in the world, over its whole animation and turn. They are never empty.
    pub bounds: Bounds,
    pub shadow_bounds: Bounds,
    pub warnings: Vec<String>,
    /// The files that were read besides the input itself.
    pub files: Vec<PathBuf>,
    pub missing: Vec<PathBuf>,
    /// The table that `--lut` names.
    lut: Option<ColorLut>,
    /// Whether each view gets a shadow distance to suit its camera, because the project gives none.
    pub fits_shadows: bool,
    /// The same for the radius of ambient occlusion.
    fits_occlusion: bool,
}

/// A view, and where it is in its target.
pub struct Tile {
    pub view: RenderViewId,
    pub camera: Entity,
    pub rect: Rect,
}

impl Scene {
    /// Loads the input into a new world, so that it can be done on any thread.
    pub fn load(
        options: &PictureOptions,
        initial_animation: &InitialAnimation,
        progress: LoadProgress,
    ) -> Result<(World, Self)> {
        Self::of(Content::load(&options.input, &options.content, options.origin, progress)?, options, initial_animation)
    }

    /// Lights the content, and chooses its cameras and its settings.
    pub fn of(
        mut content: Content,
        options: &PictureOptions,
        initial_animation: &InitialAnimation,
    ) -> Result<(World, Self)> {
        let lut = options.effects.lut.as_ref().map(ColorLut::load).transpose()?;
        let player = Player::new(&content, initial_animation).with_context(|| cannot_draw(options))?;
        let bounds = framing::usable_bounds(player.swept_bounds(&mut content.world), options.origin);
        let cameras = choose_cameras(&mut content.world, &content.cameras, bounds, player.current().is_some(), options);
        let cameras = cameras.with_context(|| cannot_draw(options))?;
        calibrate(&mut content.world, &cameras, options).with_context(|| cannot_draw(options))?;
        content.warnings.extend(check_fov(&content.world, &cameras, options).with_context(|| cannot_draw(options))?);
        let lit = lighting::light(&mut content, bounds, options)?;
        let bounds = if options.is_turntable { sweep::bounds_of_turn(bounds) } else { bounds };
        if options.shadow_catcher {
            floor::add_shadow_catcher(&mut content.world, content.root, options.origin, bounds)?;
        }
        let shadow_bounds = floor::shadow_bounds(&content.world, bounds);

        let Content { mut world, root, project, warnings, mut files, missing, .. } = content;
        let project = project.unwrap_or_default();
        let defaults = if options.is_bench { bench_settings() } else { fitted_settings(&lit, bounds) };
        *world.project_settings_mut() = with_defaults(&project, &defaults);
        let fits_shadows = !options.is_bench && !project.gives("shadows.distance");
        let fits_occlusion = !options.is_bench && !project.gives("ambient_occlusion.radius");
        if let Some(EnvironmentOption::File(panorama)) = &options.env {
            files.push(panorama.clone());
        }
        files.extend(options.effects.lut.clone());
        Ok((
            world,
            Self {
                root,
                cameras,
                player: Some(player),
                turntable: None,
                held_exposures: HashMap::new(),
                bounds,
                shadow_bounds,
                warnings,
                files,
                missing,
                lut,
                fits_shadows,
                fits_occlusion,
            },
        ))
    }

    /// The columns and rows in which its cameras are tiled.
    pub fn grid(&self) -> UVec2 {
        let count = self.cameras.len() as u32;
        let columns = f64::from(count).sqrt().ceil() as u32;
        UVec2::new(columns, count.div_ceil(columns))
    }

    pub fn print_warnings(&self, file: &Path) {
        self.warnings.iter().for_each(|warning| warn(file, warning));
    }
}

impl Stage {
    /// Prints the file's warnings, and fails if a file that it names is missing.
    pub fn open(options: &PictureOptions, initial_animation: &InitialAnimation) -> Result<Self> {
        // Opening the device and decoding the file each take a while, and need nothing of each other.
        let (loaded, stage) =
            rayon::join(|| Scene::load(options, initial_animation, LoadProgress::default()), || Self::empty(options));
        let (world, scene) = loaded?;
        let mut stage = stage?;
        stage.session.world = world;
        stage.scene = scene;
        stage.scene.print_warnings(&options.input);
        if let Some(file) = stage.scene.missing.first() {
            bail!("{}: the picture would be incomplete without {}", cannot_draw(options), file.display());
        }
        Ok(stage)
    }

    /// A stage with one camera and no content.
    pub fn empty(options: &PictureOptions) -> Result<Self> {
        let mut session = EngineSession::new(options.renderer_options()).with_context(|| cannot_draw(options))?;
        let root = session.world.spawn((Transform::from_translation(options.origin),));
        let cameras = vec![session.world.spawn_child(root, (Camera::default(),))?];
        let bounds = framing::usable_bounds(Bounds::EMPTY, options.origin);

        let scene = Scene {
            root,
            cameras,
            player: None,
            turntable: None,
            held_exposures: HashMap::new(),
            bounds,
            shadow_bounds: bounds,
            warnings: Vec::new(),
            files: Vec::new(),
            missing: Vec::new(),
            lut: None,
            fits_shadows: false,
            fits_occlusion: false,
        };
        Ok(Self { session, options: options.clone(), scene })
    }

    /// Every file that it was made from, or would have been if the file existed.
    pub fn inputs(&self) -> impl Iterator<Item = &PathBuf> {
        self.scene.files.iter().chain([&self.options.input])
    }

    /// Puts the chosen animation and the turntable, if there are any, at this moment.
    pub fn pose(&mut self, seconds: f64) {
        self.scene.player.iter().for_each(|player| player.pose(&mut self.session.world, seconds));
        self.scene.turntable.iter().for_each(|turntable| turntable.pose(&mut self.session.world, seconds));
    }

    /// Adds a view with the options' settings, and gives the target their background.
    pub fn add_view(&mut self, target: RenderTargetId, camera: Entity) -> Result<RenderViewId> {
        let renderer = &mut self.session.renderer;
        let options = &self.options;
        renderer.target_mut(target)?.clear_color = options.background_color().unwrap_or(DEFAULT_BACKGROUND);
        let view = renderer.create_view(target, camera)?;
        renderer.view_mut(view)?.fov_y_degrees = options.fov;
        let eye = self.position_of(camera)?;
        self.apply_options(view, eye)?;
        Ok(view)
    }

    /// Where a camera is in the world.
    pub fn position_of(&mut self, camera: Entity) -> Result<DVec3> {
        let (_, pose) = self.session.world.snapshot().camera(camera).context("its camera has no pose")?;
        Ok(pose.translation)
    }

    /// Gives a view its settings for a camera at this place in the world. Call it again when the camera has moved.
    pub fn apply_options(&mut self, view: RenderViewId, eye: DVec3) -> Result<()> {
        self.session.renderer.view_mut(view)?.settings = self.view_settings(eye);
        Ok(())
    }

    /// The settings of a camera of the scene, where it is now.
    pub fn camera_settings(&mut self, camera: Entity) -> Result<RenderViewSettings> {
        let eye = self.position_of(camera)?;
        let mut settings = self.view_settings(eye);
        settings.exposure = self.scene.held_exposures.get(&camera).copied().or(settings.exposure);
        Ok(settings)
    }

    pub fn view_settings(&mut self, eye: DVec3) -> RenderViewSettings {
        let world = &mut self.session.world;
        let options = &self.options;
        let below = ActiveCameraRenderProfile::new(&world.snapshot(), eye, &RenderViewSettings::default()).settings;
        let follows_camera = self.scene.fits_shadows && below.shadows == world.project_settings().shadows;
        let reach = follows_camera.then(|| framing::shadow_distance(self.scene.shadow_bounds, eye));
        let mut settings = options.effects.view_settings(&below, reach, self.scene.lut);
        if self.scene.fits_occlusion && below.ambient_occlusion == world.project_settings().ambient_occlusion {
            let radius = framing::occlusion_radius(self.scene.bounds, eye);
            settings.ambient_occlusion.get_or_insert(below.ambient_occlusion.with_radius(radius));
        }
        if let Some(EnvironmentOption::File(_) | EnvironmentOption::Sky) = options.env {
            settings.background.get_or_insert(Background::Sky);
        }
        settings.atmosphere = (options.env == Some(EnvironmentOption::Sky)).then_some(true);
        settings.fog = options.fog.as_ref().map(|_| true);
        settings
    }

    /// Gives a batch the cameras, the settings and the background that the views here have.
    pub fn batch_options(&mut self, options: BatchOptions) -> Result<BatchOptions> {
        // A batch takes its cameras as they are in the world.
        for &camera in &self.scene.cameras {
            let own = self.session.world.get_mut::<Camera>(camera).context("one of the cameras is not a camera")?;
            *own = self.options.fov.map_or(*own, |degrees| own.with_fov_y_degrees(degrees));
        }
        let eye = self.scene.cameras.first().copied().map_or(Ok(DVec3::ZERO), |camera| self.position_of(camera))?;
        let background = self.options.background_color().unwrap_or(DEFAULT_BACKGROUND);
        Ok(options
            .with_cameras(self.scene.cameras.clone())
            .with_settings(self.view_settings(eye))
            .with_background(background))
    }

    /// Prints a warning and adds it to the scene's, unless it is there already.
    pub fn warn(&mut self, warning: String) {
        if !self.scene.warnings.contains(&warning) {
            warn(&self.options.input, &warning);
            self.scene.warnings.push(warning);
        }
    }

    /// Warns of each fallback and exceeded shadow budget in these views.
    pub fn warn_of_fallbacks(&mut self, views: impl IntoIterator<Item = RenderViewId>) -> Result<()> {
        let snapshot = self.session.world.snapshot();
        for view in views {
            let stack = self.session.renderer.effective_stack(view, &snapshot)?;
            let over = stack.lights_over_shadow_budget;
            let budget = stack.settings.local_shadows.count;
            let shadows = (over > 0).then(|| {
                format!("{} lights ask for shadows, and a view has {budget}; --local-shadows sets that", over + budget)
            });
            let gi = match (stack.requested_gi, stack.gi_fallback) {
                (_, None | Some(GiFallback::WarmingUp)) => None,
                (GiMode::RayTraced, Some(reason)) => Some(format!("ray tracing falls back to raster: {reason}")),
                // `--gi raytraced` is suggested only if the device could trace rays.
                (_, Some(reason @ GiFallback::LocalShadowLights))
                    if stack.ray_tracing != RayTracingReadiness::Unavailable =>
                {
                    Some(format!("indirect light is by raster because of {reason}; --gi raytraced traces it anyway"))
                }
                _ => None,
            };
            shadows.into_iter().chain(gi).for_each(|warning| self.warn(warning));
        }
        Ok(())
    }

    /// An offscreen target with a view for each camera, row by row in a square grid.
    pub fn tile_offscreen(&mut self) -> Result<(RenderTargetId, Vec<Tile>)> {
        let grid = self.scene.grid();
        let size = self.options.view_size();
        let whole = size.saturating_mul(grid);
        let target = self.session.renderer.create_offscreen_target(whole.x, whole.y);
        let target = target.with_context(|| cannot_draw(&self.options))?;
        let cameras = self.scene.cameras.clone();
        let tile = |(index, camera): (u32, Entity)| {
            let corner = (size * UVec2::new(index % grid.x, index / grid.x)).as_ivec2();
            let view = self.add_view(target, camera)?;
            let rect = Rect::new(corner.x, corner.y, size.x, size.y);
            self.session.renderer.view_mut(view)?.viewport = rect.into();
            Ok(Tile { view, camera, rect })
        };
        let tiles: Vec<Tile> = (0..).zip(cameras).map(tile).collect::<Result<_>>()?;
        self.warn_of_fallbacks(tiles.iter().map(|tile| tile.view))?;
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

/// They depend on no camera, so that a view is the same alone as among others. Each view refits its own distances.
fn fitted_settings(lit: &Lit, bounds: Bounds) -> RenderSettings {
    let eye = bounds.center();
    let mut settings = RenderSettings::polished();
    settings.exposure = lit.exposure;
    settings.environment_shadows = !lit.is_filled_in;
    settings.shadows.distance = framing::shadow_distance(bounds, eye);
    settings.ambient_occlusion = AmbientOcclusion::new(framing::occlusion_radius(bounds, eye));
    settings
}

/// The library's defaults are the rest of the workload: EV100 9.7, four cascades, and no effects.
fn bench_settings() -> RenderSettings {
    let mut settings = RenderSettings::default();
    settings.shadows.distance = 150.0;
    settings.local_shadows = LocalShadows::OFF;
    settings.gi = GiMode::Raster;
    settings
}

pub fn cannot_draw(options: &PictureOptions) -> String {
    format!("cannot draw {}", options.input.display())
}
