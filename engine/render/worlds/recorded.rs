//! The frame of one group of worlds, recorded once for placeholder views.

use super::{
    desc::WorldsDesc,
    output::BatchOutput,
    sensors::Sensor,
    tables::{WorldTables, encode_intrinsics},
};
use crate::{
    Result,
    render::{
        frame_view::{FrameView, WorldView},
        gpu,
        graph::{Graph, GraphState, Views},
        options::Frame,
        overlay::Overlay,
        passes::{self, Target},
        projection::ViewProjection,
        rect::Rect,
        scene::{Need, SceneSet, WorldRays},
        stack::{Owner, StackRequest, ViewStack},
    },
    settings::{EffectiveRenderStack, GiPath},
    vulkan::{Format, Image, ImageInfo, ImageUse, Queue, Recording},
};
use bytemuck::Zeroable;
use glam::{DMat3, UVec2};
use std::sync::Arc;

/// What a frame is recorded for.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Purpose {
    Pictures,
    /// The ids of a label that is drawn alone, for its visible share.
    IdsAlone,
}

/// The stacks of one sensor's views.
#[derive(Clone, Copy)]
pub(super) struct SensorStacks {
    /// `None` if it has no colours.
    pub shaded: Option<EffectiveRenderStack>,
    /// With no shadows, rays or effects.
    pub plain: EffectiveRenderStack,
}

/// All that the frame of a group is made from.
pub(super) struct GroupFrame<'a> {
    pub desc: &'a WorldsDesc,
    pub sensors: &'a [Sensor],
    pub stacks: &'a [SensorStacks],
    pub tables: &'a WorldTables,
    pub scenes: SceneSet<'a>,
    pub rays: Option<&'a WorldRays>,
    pub copies: u32,
}

pub(super) struct Recorded {
    pub recording: Recording,
    /// The rest is what the recording uses.
    state: GraphState,
    _views: Vec<Placeholder>,
    _target: Arc<Image>,
    pub has_been_replayed: bool,
}

/// What a [`FrameView`] borrows.
pub(super) struct Placeholder {
    world: WorldView,
    projection: ViewProjection,
    stack: ViewStack,
    radiance: Arc<Image>,
}

impl Recorded {
    /// `feedback` is what earlier recordings have found out about the lengths of their lists.
    pub fn new(
        frame: &GroupFrame,
        purpose: Purpose,
        mut state: GraphState,
        queue: &mut Queue,
        feedback: &[gpu::Feedback],
    ) -> Result<Self> {
        feedback.iter().for_each(|feedback| passes::apply_feedback(&mut state, feedback));
        let mut views = Vec::new();
        let mut target = None;
        let recording =
            Graph::record_reusable(&mut state, queue, Frame::complete(0.0).with_seed(frame.desc.seed), |graph| {
                // Tone mapping writes to the outputs instead, but its target must exist.
                let unused = target.insert(color_image(graph, UVec2::ONE, Format::RGBA8_UNORM)?);
                views = frame.placeholders(graph, purpose, unused)?;
                frame.draw(graph, &views, &Target(unused))
            })?;
        Ok(Self {
            recording,
            state,
            _views: views,
            _target: target.expect("it was recorded"),
            has_been_replayed: false,
        })
    }

    /// The feedback of its last replay, if that calls for longer lists. Every replay must have completed.
    pub fn outgrown(&mut self) -> Vec<gpu::Feedback> {
        let replayed = self.recording.feedback().filter(|_| self.has_been_replayed);
        let feedback = Vec::from_iter(replayed.map(bytemuck::pod_read_unaligned::<gpu::Feedback>));
        let lengths = passes::list_lengths(&mut self.state);
        feedback.iter().for_each(|feedback| passes::apply_feedback(&mut self.state, feedback));
        if passes::list_lengths(&mut self.state) == lengths { Vec::new() } else { feedback }
    }
}

fn color_image(graph: &mut Graph, size: UVec2, format: Format) -> Result<Arc<Image>> {
    graph.recorder().create_image("a world's picture", ImageInfo { size, format, usage: ImageUse::Color }).map(Arc::new)
}

fn stack_for(
    desc: &WorldsDesc,
    effective: EffectiveRenderStack,
    projection: ViewProjection,
    has_geometry: bool,
) -> ViewStack {
    let snapshot = &desc.rig.snapshot;
    let request = StackRequest {
        owner: Owner { camera: None, world: snapshot.0.world_id },
        effective,
        projection,
        frame: Frame::complete(0.0).with_seed(desc.seed),
        is_cut: true,
        wants_geometry: has_geometry,
        reads_geometry: has_geometry,
        snapshot,
        is_fully_resident: true,
        scene_version: 0,
    };
    ViewStack::next(None, &request)
}

impl GroupFrame<'_> {
    /// Those with colours come first.
    fn placeholders(&self, graph: &mut Graph, purpose: Purpose, unused: &Arc<Image>) -> Result<Vec<Placeholder>> {
        let mut views = Vec::new();
        let mut face_pixels = 0;
        for copy in 0..self.copies {
            let mut first_ray = copy * self.desc.ray_count();
            for (camera, (sensor, stacks)) in (0..).zip(self.sensors.iter().zip(self.stacks)) {
                let mut world = self.world_view(purpose, copy, camera, first_ray);
                first_ray += sensor.rays.iter().filter(|ray| sensor.is_lidar && ray.face != gpu::NONE).count() as u32;
                let effective = stacks.shaded.filter(|_| world.has_colors).unwrap_or(stacks.plain);
                for (index, face) in (0..).zip(sensor.faces.iter().filter(|_| world.has_colors || world.has_geometry)) {
                    let projection = face.projection;
                    let stack = stack_for(self.desc, effective, projection, world.has_geometry);
                    world.row.face = index;
                    world.row.turn = DMat3::from_quat(face.turn).as_mat3();
                    world.row.intrinsics = encode_intrinsics(&projection);
                    world.row.detail_error = stack.detail_error;
                    world.row.shadow_detail_error = passes::shadow_detail_error(effective.settings.detail_error);
                    world.row.has_fog = effective.settings.fog.into();
                    world.row.layers = effective.layers.0;
                    if sensor.lens.is_some() && world.row.colors.first != gpu::NONE {
                        world.row.colors = gpu::Table { storage: self.tables.face_colors.index(), first: face_pixels };
                        face_pixels += projection.size.element_product();
                    }
                    let is_shaded = world.has_colors || self.scenes.needs(Need::Translucent);
                    let radiance = if is_shaded {
                        color_image(graph, projection.size, Format::RGBA16_FLOAT)?
                    } else {
                        unused.clone()
                    };
                    views.push(Placeholder { world, projection, stack, radiance });
                }
            }
        }
        views.sort_by_key(|view| !view.world.has_colors);
        Ok(views)
    }

    /// All that a sensor's faces have in common.
    fn world_view(&self, purpose: Purpose, copy: u32, camera: u32, first_ray: u32) -> WorldView {
        let desc = self.desc;
        let worlds = &self.tables.worlds;
        let sensor = &self.sensors[camera as usize];
        let is_main = purpose == Purpose::Pictures;
        let has = |output| is_main && !sensor.is_lidar && desc.has(output);
        let first_output = if sensor.is_lidar {
            first_ray
        } else {
            (copy * worlds.picture_count + camera) * desc.size.element_product()
        };
        let colors = if has(BatchOutput::Color) {
            gpu::Table { storage: worlds.outputs[BatchOutput::Color as usize], first: first_output }
        } else {
            gpu::Table { storage: 0, first: gpu::NONE }
        };
        let row = gpu::WorldView {
            copy,
            camera,
            rays: self.tables.rays[camera as usize],
            output_size: sensor.output_size,
            first_output,
            colors,
            is_lidar: sensor.is_lidar.into(),
            near: sensor.projection.near as f32,
            far: (sensor.projection.far as f32).min(gpu::NO_FAR_PLANE),
            ..Zeroable::zeroed()
        };
        WorldView {
            worlds: self.tables.buffer.index(),
            row,
            background: gpu::Table { storage: worlds.backgrounds, first: copy },
            has_colors: has(BatchOutput::Color) || has(BatchOutput::Radiance),
            has_radiance: has(BatchOutput::Radiance),
            has_geometry: if sensor.is_lidar {
                is_main && desc.has(BatchOutput::Ranges)
            } else {
                desc.outputs.iter().any(|output| output.is_geometry())
            },
            has_surfaces: has(BatchOutput::Normals) || has(BatchOutput::Flow),
            writes_only_ids: !is_main,
        }
    }

    fn draw(&self, graph: &mut Graph, placeholders: &[Placeholder], target: &Target) -> Result<()> {
        if let Some(rays) = self.rays.filter(|_| placeholders.iter().any(|view| view.world.has_colors)) {
            rays.build(graph, &self.scenes, self.tables.buffer.index())?;
        }
        let overlay = Overlay::default();
        for alike in placeholders.chunk_by(|a, b| a.world.has_colors == b.world.has_colors) {
            let mut top = 0;
            let mut views = Vec::with_capacity(alike.len());
            for (index, Placeholder { world, projection, stack, radiance }) in alike.iter().enumerate() {
                // They lie under each other in a target that does not exist, so that none overlaps another.
                let viewport = Rect::new(0, top, projection.size.x, projection.size.y);
                top += projection.size.y as i32;
                let is_traced = stack.effective.effective_gi == GiPath::RayTraced;
                let camera = world.row.copy * self.tables.worlds.camera_count + world.row.camera;
                views.push(FrameView {
                    crop: None,
                    number: index as u32,
                    index,
                    copy: world.row.copy,
                    world: Some(world),
                    projection: *projection,
                    viewport,
                    visible: viewport,
                    stack,
                    radiance,
                    overlay: &overlay,
                    passes: &[],
                    rays: self.rays.filter(|_| is_traced).map(|rays| rays.source(camera)),
                    readbacks: &[],
                });
            }
            if alike[0].world.has_colors || self.scenes.needs(Need::Translucent) {
                passes::draw_views(graph, &self.scenes, &Views::whole(&views), target)?;
            } else {
                passes::draw_geometry_of_views(graph, &self.scenes, &Views::whole(&views))?;
            }
        }
        Ok(())
    }
}
