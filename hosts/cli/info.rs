//! `farview info`: the devices, and what a file holds.

use crate::{
    content::Content, entities, entity_paths::degenerate_warnings, indirect::IndirectLight, joints::RobotJoint,
    messages::escape_controls, options::ContentOptions,
};
use anyhow::Result;
use clap::Args;
use farview::{
    ActiveCameraRenderProfile, Bounds, DeviceInfo, DeviceSelector, DirectionalLight, EffectiveRenderStack, JointKind,
    LoadProgress, MeshRenderer, Model, ModelSummary, PipelineStatistics, PointLight, RenderSettings,
    RenderViewSettings, RendererOptions, SpotLight, glam::DVec3,
};
use serde::Serialize;
use serde_json::{Value, json};
use std::{
    collections::HashSet,
    io::Write,
    path::{Path, PathBuf},
};

#[derive(Args)]
pub struct Arguments {
    /// A model (.gltf, .glb, .obj, .stl, .ply, .dae or .urdf), or a scene .ron, to describe
    input: Option<PathBuf>,
    #[command(flatten)]
    content: ContentOptions,
    /// Print JSON instead of text
    #[arg(long)]
    json: bool,
    /// Instead, build every pipeline on the best device, and print its driver's figures for each, such as registers
    #[arg(long, conflicts_with = "input")]
    pipelines: bool,
}

#[derive(Serialize)]
struct Contents {
    path: String,
    #[serde(flatten)]
    summary: ModelSummary,
    /// The least and greatest corner; none for an empty scene.
    bounds: Option<[[f64; 3]; 2]>,
    /// In the order of `--camera`'s indices.
    camera_names: Vec<Option<String>>,
    /// Empty where a scene has no name.
    scenes: Vec<String>,
    variants: Vec<String>,
    /// The settings of the scene's project, or of `--project`.
    project: Option<RenderSettings>,
    animations: Vec<Clip>,
    joints: Vec<JointReport>,
    /// The indirect light that the file gets with its own lights and project, on the device that `render` would choose.
    #[serde(skip)]
    indirect: Option<IndirectLight>,
    /// The same as in a report.
    gi: Option<Value>,
    ray_tracing: Option<Value>,
    warnings: Vec<String>,
}

#[derive(Serialize)]
struct Clip {
    name: String,
    duration: f64,
}

#[derive(Serialize)]
struct JointReport {
    name: String,
    kind: JointKind,
    limits: Option<[f64; 2]>,
    /// The name of the joint that it follows.
    mimics: Option<String>,
    value: f64,
}

impl JointReport {
    fn of_robot(joints: &[RobotJoint]) -> impl Iterator<Item = Self> {
        joints.iter().map(|RobotJoint { joint, value, .. }| {
            let mimics = joint.mimic.map(|mimic| joints[mimic.leader].joint.name.clone());
            Self { name: joint.name.clone(), kind: joint.kind, limits: joint.limits, mimics, value: *value }
        })
    }
}

pub fn run(arguments: &Arguments) -> Result<()> {
    if arguments.pipelines {
        return print_pipelines(arguments.json);
    }
    // A file is worth describing even on a machine that cannot draw it.
    let devices = farview::devices();
    let listed = devices.as_deref().unwrap_or_default();
    let best = DeviceSelector::Best.choose(listed).ok();
    let contents = arguments.input.as_deref().map(|path| read_contents(path, &arguments.content, best)).transpose()?;
    let mut out = std::io::stdout().lock();
    if arguments.json {
        writeln!(out, "{:#}", json!({ "devices": listed, "file": contents }))?;
    } else {
        let lines = listed.iter().flat_map(describe_device).chain(contents.iter().flat_map(describe_contents));
        lines.into_iter().try_for_each(|line| writeln!(out, "{}", escape_controls(&line)))?;
    }
    Ok(devices.map(drop)?)
}

fn print_pipelines(as_json: bool) -> Result<()> {
    let statistics = farview::pipeline_statistics(&RendererOptions::default())?;
    let mut out = std::io::stdout().lock();
    if as_json {
        return Ok(writeln!(out, "{:#}", json!(statistics))?);
    }
    for PipelineStatistics { pipeline, stage, figures, .. } in statistics {
        let figures = Vec::from_iter(figures.iter().map(|(name, value)| format!("{name}: {value}")));
        writeln!(out, "{pipeline}, {stage}\n  {}", figures.join("; "))?;
    }
    Ok(())
}

fn read_contents(path: &Path, options: &ContentOptions, device: Option<&DeviceInfo>) -> Result<Contents> {
    let mut content = Content::load(path, options, DVec3::ZERO, LoadProgress::default())?;
    let snapshot = content.world.snapshot();
    let bounds = Some(snapshot.bounds()).filter(|bounds| !bounds.is_empty());
    let model = content.models.first().map(|(model, _)| model).filter(|_| !content.is_scene_file);
    let eye = content.cameras.first().and_then(|&camera| snapshot.camera(camera)).unwrap_or_default().1.translation;
    let profile = ActiveCameraRenderProfile::new(&snapshot, eye, &RenderViewSettings::default());
    // Ray tracing counts as ready, because a complete frame waits for it.
    let stack = device.map(|device| EffectiveRenderStack::resolve(&profile, &device.capabilities, &snapshot, true));
    let indirect = stack.transpose()?.map(|stack| IndirectLight::of(stack, &content.world, &snapshot));
    let mut names = entities::names(&content.world);
    let undrawn = degenerate_warnings(&content.world, content.root, &snapshot);
    Ok(Contents {
        gi: indirect.as_ref().map(IndirectLight::gi_json),
        ray_tracing: indirect.as_ref().map(IndirectLight::ray_tracing_json),
        indirect,
        path: path.display().to_string(),
        summary: model.map_or_else(|| summarize_scene(&content, snapshot.triangle_count()), Model::summary),
        bounds: bounds.map(|Bounds { min, max }| [min.into(), max.into()]),
        camera_names: content.cameras.iter().map(|&camera| names.of(camera)).collect(),
        scenes: model.map(|model| model.scenes().to_vec()).unwrap_or_default(),
        variants: model.map(|model| model.variants().to_vec()).unwrap_or_default(),
        project: content.project.as_ref().map(|project| project.values),
        animations: (content.distinct_models().flat_map(Model::animations))
            .map(|it| Clip { name: it.name().into(), duration: it.duration() })
            .collect(),
        joints: content.joints().chunk_by(|a, b| a.robot == b.robot).flat_map(JointReport::of_robot).collect(),
        warnings: [content.warnings.as_slice(), &undrawn].concat(),
    })
}

/// The scene's own entities and assets, with those of its models.
#[allow(clippy::mutable_key_type, reason = "a handle is hashed by its id, which never changes")]
fn summarize_scene(content: &Content, triangles: u64) -> ModelSummary {
    let world = &content.world;
    let mut summary = ModelSummary::default();
    let mut meshes = HashSet::new();
    let mut materials = HashSet::new();
    for renderer in world.query::<&MeshRenderer>().iter() {
        meshes.insert(renderer.geometry.mesh().clone());
        materials.insert(renderer.material.clone());
    }
    let textures = materials.iter().flat_map(|material| Vec::from_iter(material.get().texture_handles().cloned()));
    let lights = world.query::<&DirectionalLight>().iter().len()
        + world.query::<&PointLight>().iter().len()
        + world.query::<&SpotLight>().iter().len();
    summary.instances = content.models.iter().map(|(_, spawned)| spawned.instances.len() as u64).sum();
    // The root that the scene was spawned under is not one of the file's nodes.
    summary.nodes = world.len() as u64 - summary.instances - 1;
    summary.meshes = meshes.len() as u64;
    summary.materials = materials.len() as u64;
    summary.textures = textures.collect::<HashSet<_>>().len() as u64;
    summary.cameras = content.cameras.len() as u64;
    summary.lights = lights as u64;
    summary.triangles = triangles;
    summary
}

fn describe_device(device: &DeviceInfo) -> [String; 5] {
    let DeviceInfo { index, name, uuid, kind, driver, api_version, capabilities, missing, .. } = device;
    let yes_or_no = |has| if has { "yes" } else { "no" };
    [
        format!("Device {index}: {name}"),
        format!("  {kind:?}, Vulkan {api_version}, {driver}, UUID {uuid}"),
        if missing.is_empty() { "  suitable".into() } else { format!("  unsuitable: lacks {}", missing.join(", ")) },
        format!(
            "  windows: {}; ray tracing: {}; mesh shaders: {}; 64-bit atomics: {}; compressed textures: {}; anisotropy: {}",
            yes_or_no(capabilities.presentation),
            yes_or_no(capabilities.ray_tracing),
            yes_or_no(capabilities.mesh_shaders),
            yes_or_no(capabilities.atomics_64),
            yes_or_no(capabilities.block_compression),
            capabilities.max_anisotropy
        ),
        format!(
            "  images up to {} pixels; buffers up to {} MiB",
            capabilities.max_image_size,
            capabilities.max_buffer_bytes >> 20
        ),
    ]
}

fn describe_contents(contents: &Contents) -> Vec<String> {
    let ModelSummary { nodes, meshes, materials, textures, cameras, lights, instances, triangles, .. } =
        contents.summary;
    let mut lines = vec![
        format!("File: {}", contents.path),
        format!("  triangles: {triangles}; nodes: {nodes}; instances: {instances}"),
        format!(
            "  meshes: {meshes}; materials: {materials}; textures: {textures}; cameras: {cameras}; lights: {lights}"
        ),
    ];
    lines.extend(contents.bounds.map(|[min, max]| format!("  bounds: {min:.3?} to {max:.3?}")));
    let names = contents.camera_names.iter().map(|name| name.as_deref().unwrap_or("unnamed"));
    lines.extend(names.enumerate().map(|(index, name)| format!("  camera {index}: {name}")));
    for (noun, names) in [("scene", &contents.scenes), ("variant", &contents.variants)] {
        let names = names.iter().map(|name| if name.is_empty() { "unnamed" } else { name });
        lines.extend(names.enumerate().map(|(index, name)| format!("  {noun} {index}: {name}")));
    }
    for (index, Clip { name, duration }) in contents.animations.iter().enumerate() {
        lines.push(format!("  animation {index}: {}, {duration:.3} s", if name.is_empty() { "unnamed" } else { name }));
    }
    for JointReport { name, kind, limits, mimics, .. } in &contents.joints {
        let kind = format!("{kind:?}").to_lowercase();
        let limits = limits.map(|[lower, upper]| format!(", {lower} to {upper}")).unwrap_or_default();
        let mimics = mimics.as_ref().map(|leader| format!(", mimics {leader}")).unwrap_or_default();
        lines.push(format!("  joint {name}: {kind}{limits}{mimics}"));
    }
    lines.extend(contents.project.map(|settings| format!("  project: {}", json!(settings))));
    if let Some(indirect) = &contents.indirect {
        lines.push(format!("  GI with its own lights: {indirect}"));
        lines.extend(indirect.left_out.iter().map(|object| format!("  {object}")));
    }
    lines.extend(contents.warnings.iter().map(|warning| format!("  warning: {warning}")));
    lines
}
