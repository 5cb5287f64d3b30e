//! Decides what the views of a batch of worlds are drawn with, and how many worlds then fit a group.

use super::{desc::WorldsDesc, output::BatchOutput, recorded::SensorStacks, sensors::Sensor};
use crate::{
    Error, Result,
    assets::{Bounds, ShadowCasting},
    render::{
        gpu,
        graph::{Graph, RenderConfig},
        passes::{self, setup},
        scene::{GpuScene, SceneSet, WorldCopies},
    },
    settings::{
        ActiveCameraRenderProfile, AntiAliasing, EffectiveRenderStack, GiMode, GiPath, LocalShadows, RenderSettings,
        ShadowSettings,
    },
    snapshot::RigLightKind,
    vulkan::RenderingCapabilities,
};

/// Where shadows have no distance, a cascade is added for each tripling of the casters' size beyond this many metres.
const ONE_CASCADE_METRES: f64 = 12.0;
/// Views that trace rays take their dispatches one after another, so a larger group would only make a longer recording.
const MAX_TRACED_COPIES: u64 = 16;
/// Each view has images of its own, in the bindless tables.
const MAX_VIEWS: u64 = 4096;

/// Returns them, and whether the shadows' distance is to be fitted to each world.
pub(super) fn choose(
    config: &RenderConfig,
    capabilities: RenderingCapabilities,
    desc: &WorldsDesc,
    scene: &GpuScene,
    sensors: &[Sensor],
) -> Result<(Vec<SensorStacks>, bool)> {
    if desc.settings.depth_of_field.is_some_and(|lens| lens.aperture > 0.0)
        || desc.settings.motion_blur.is_some_and(|blur| blur.shutter > 0.0)
    {
        return Err(Error::invalid("batch", "it cannot have depth of field or motion blur"));
    }
    let snapshot = &desc.rig.snapshot;
    let capabilities = RenderingCapabilities { has_slow_rays: false, ..capabilities };
    let resolve = |profile| EffectiveRenderStack::resolve(&profile, &capabilities, snapshot, true);
    let has_colors = desc.has(BatchOutput::Color) || desc.has(BatchOutput::Radiance);
    let profile_of =
        |sensor: &Sensor| ActiveCameraRenderProfile::new(snapshot, sensor.projection.origin, &desc.settings);
    let fits_distance =
        sensors.iter().any(|sensor| profile_of(sensor).settings.shadows.distance >= ShadowSettings::UNLIMITED);

    let mut all = Vec::new();
    for (sensor, mount) in sensors.iter().zip(desc.sensors.iter().map(|sensor| sensor.mount)) {
        let mut profile = profile_of(sensor);
        let plain = resolve(ActiveCameraRenderProfile { settings: plain_settings(), ..profile })?;
        profile.settings.check()?;
        let shadows = &mut profile.settings.shadows;
        if fits_distance && shadows.cascades > 0 {
            shadows.cascades = (shadows.cascades + extra_cascades(desc, scene)).min(ShadowSettings::MAX_CASCADES);
            // Any will do, since the GPU replaces it.
            shadows.distance = 1.0;
        }
        let shaded = (has_colors && !sensor.is_lidar).then(|| resolve(profile)).transpose()?;
        sensor.faces.iter().try_for_each(|face| setup::check_view_size(config, face.projection.size))?;
        if let Some(stack) = &shaded {
            setup::check_view(config, stack, &sensor.projection, snapshot)?;
            check_air(desc, stack, mount.body.is_some())?;
            if sensor.faces.len() > 1 && stack.settings.color_grading.vignette > 0.0 {
                return Err(Error::invalid(
                    "batch",
                    "a lens this wide is drawn in several faces, and cannot have a vignette",
                ));
            }
        }
        all.push(SensorStacks { shaded, plain });
    }
    Ok((all, fits_distance))
}

fn plain_settings() -> RenderSettings {
    RenderSettings {
        shadows: ShadowSettings::OFF,
        local_shadows: LocalShadows::OFF,
        gi: GiMode::Raster,
        atmosphere: false,
        fog: false,
        ..RenderSettings::default()
    }
}

fn extra_cascades(desc: &WorldsDesc, scene: &GpuScene) -> u32 {
    let snapshot = &desc.rig.snapshot;
    let ground = scene.ground().map(|ground| ground.slot as usize);
    let casters = snapshot.objects().enumerate().filter(|&(slot, object)| {
        Some(slot) != ground && object.shadows != ShadowCasting::Off && !object.is_degenerate()
    });
    let bounds = casters.map(|(_, object)| snapshot.0.assets.bounds(object.mesh).transformed(&object.transform()));
    let bounds = bounds.fold(Bounds::EMPTY, Bounds::union);
    let size = if bounds.is_empty() { 0.0 } else { bounds.size().length() };
    (size / ONE_CASCADE_METRES).max(1.0).log(gpu::CASCADE_GROWTH.into()).ceil() as u32
}

/// The host works the air out for a camera's place and for the suns, so those must be the same in every world.
fn check_air(desc: &WorldsDesc, stack: &EffectiveRenderStack, is_carried: bool) -> Result<()> {
    let has_carried_sun =
        desc.rig.lights.iter().any(|light| light.kind == RigLightKind::Sun && light.mount.body.is_some());
    if is_carried && (stack.settings.atmosphere || stack.settings.fog) {
        return Err(Error::invalid(
            "batch",
            "a camera that follows a body cannot see an atmosphere or fog; turn them off",
        ));
    }
    if has_carried_sun && stack.settings.atmosphere {
        return Err(Error::invalid("batch", "a sun that follows a body cannot light an atmosphere; turn that off"));
    }
    Ok(())
}

/// How many worlds are drawn at once. The groups are as even as they can be, since an empty copy still costs its pixels.
pub(super) fn group_size(
    graph: &Graph,
    desc: &WorldsDesc,
    scene: &GpuScene,
    copies: &WorldCopies,
    sensors: &[Sensor],
    stacks: &[SensorStacks],
) -> u32 {
    let scenes = SceneSet::new(vec![scene], Some(&copies.tables));
    let outputs =
        BatchOutput::ALL.into_iter().filter(|&output| desc.writes(output)).map(|output| desc.bytes_per_world(output));
    let largest_output = outputs.clone().max().unwrap_or(0);
    let mut bytes = copies.bytes_per_copy()
        + outputs.sum::<u64>()
        + (desc.rig.rest_scales.len() * size_of::<gpu::PosedBody>()) as u64;
    let mut raster_views = 0;
    let mut views = 0;
    let mut most = u64::from(copies.max_copies().min(desc.worlds));
    for (sensor, stacks) in sensors.iter().zip(stacks) {
        let stack = stacks.shaded.unwrap_or(stacks.plain);
        if stack.effective_gi == GiPath::RayTraced {
            most = most.min(MAX_TRACED_COPIES);
        }
        for face in &sensor.faces {
            let pixels = face.projection.size.as_u64vec2().element_product();
            let (transient_bytes, own_raster_views) =
                passes::view_bytes(graph, &scenes, &desc.rig.snapshot, &stack, pixels);
            bytes += transient_bytes + pixels * image_bytes(&stack);
            raster_views += own_raster_views;
            views += 1;
        }
    }
    let config = graph.config();
    let budget = config.allowances.batch_bytes.min(config.limits.batch_bytes);
    let limits = [
        budget / bytes,
        config.max_buffer_bytes() / largest_output.max(1),
        config.profile.max_raster_views / raster_views,
        MAX_VIEWS / views,
    ];
    let most = limits.into_iter().fold(most, u64::min).max(1) as u32;
    desc.worlds.div_ceil(desc.worlds.div_ceil(most))
}

/// About what a view's own images take for each pixel.
fn image_bytes(stack: &EffectiveRenderStack) -> u64 {
    let settings = &stack.settings;
    let is_traced = stack.effective_gi == GiPath::RayTraced;
    let parts = [
        (true, 8),
        (is_traced || settings.anti_aliasing != AntiAliasing::None, 48),
        (is_traced, 64),
        (settings.bloom.strength > 0.0, 8),
        (settings.atmosphere, 64),
    ];
    parts.into_iter().filter_map(|(is_used, bytes)| is_used.then_some(bytes)).sum()
}
