//! One pass: first its declarations, and then its commands.

use super::{
    recording::{Graph, TABLES},
    views::Views,
};
use crate::{
    Error, Result,
    render::pipelines::Pipelines,
    render::{frame_view::FrameView, gpu},
    vulkan::{
        Access, Buffer, Draw, Framebuffer, GraphicsDesc, Indirect, PUSH_BYTES, PipelineDesc, Program, RayTracingDesc,
        Recorder, ResourceName, Shader, Work,
    },
};
use bytemuck::{Pod, Zeroable, bytes_of, cast_slice};
use glam::{UVec2, UVec3};
use std::sync::Arc;

/// Anything that a pass can read or write. A handle that bundles several resources declares each of them.
pub(in crate::render) trait Resource {
    /// What the pass's constants carry, for the shader to find the resource by.
    type Binding;

    fn declare(&self, pass: &mut Pass<'_, '_>, access: Access) -> Self::Binding;
}

/// The start of every shader's push constants; see `PUSH_CONSTANTS` in shaders/include/common.glsl.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
struct Header {
    scene: gpu::SceneConstants,
    dispatch: gpu::DispatchConstants,
}

/// Its commands may overlap each other, so a step that needs the last one's result is a pass of its own.
pub(in crate::render) struct Pass<'p, 'g> {
    pub(super) graph: &'p mut Graph<'g>,
    name: &'static str,
    views: Option<&'p Views<'p>>,
    accesses: Vec<(ResourceName, Access)>,
    header: Header,
    has_small_tables: bool,
    /// How many workgroups are dispatched for each tile.
    tile_offers: u32,
    /// The registries that have users' code, for the shaders that take it.
    user_pipelines: Vec<Arc<Pipelines>>,
    /// The buffers of the tables that were made for this pass alone, which must stay out of the pool until it ends.
    table_buffers: Vec<Arc<Buffer>>,
    /// Declaring can fail to find memory for a table. The first command reports that, so that declarations need no `?`.
    error: Option<Error>,
    has_begun: bool,
}

impl<'g> Graph<'g> {
    /// A pass that has nothing to do with views. The name shows in debuggers and in the statistics.
    pub fn pass(&mut self, name: &'static str) -> Pass<'_, 'g> {
        Pass {
            graph: self,
            name,
            views: None,
            accesses: Vec::new(),
            header: Header::zeroed(),
            has_small_tables: true,
            tile_offers: 1,
            user_pipelines: Vec::new(),
            table_buffers: Vec::new(),
            error: None,
            has_begun: false,
        }
    }

    /// A pass whose per-view handles and tables go by these views.
    pub fn pass_over<'p>(&'p mut self, name: &'static str, views: &'p Views<'p>) -> Pass<'p, 'g> {
        let mut pass = self.pass(name);
        pass.views = Some(views);
        pass.header.dispatch.view_count = views.len() as u32;
        pass.header.dispatch.tile_count = views.tile_count;
        pass.header.dispatch.regions = pass.table(&views.regions);
        pass
    }
}

/// Declarations.
impl<'p> Pass<'p, '_> {
    pub fn read<R: Resource>(&mut self, resource: &R) -> R::Binding {
        resource.declare(self, Access::Read)
    }

    /// The pass may read it too.
    pub fn write<R: Resource>(&mut self, resource: &R) -> R::Binding {
        resource.declare(self, Access::Write)
    }

    /// Uploads an array for this pass to read.
    pub fn table<T: Pod>(&mut self, rows: &[T]) -> gpu::Table {
        self.access(TABLES, Access::Read);
        let uploaded = self.graph.upload_bytes(cast_slice(rows), size_of::<T>() as u64);
        let Some((buffer, offset)) = self.unless_failed(uploaded) else { return Zeroable::zeroed() };
        let table = gpu::Table { storage: buffer.index(), first: (offset / size_of::<T>() as u64) as u32 };
        self.table_buffers.push(buffer);
        table
    }

    /// Stands for a table that no view needs. Its buffer is a real one all the same, because a driver may fetch a
    /// descriptor before it takes the branch that avoids it.
    pub fn absent_table(&mut self) -> gpu::Table {
        gpu::Table { first: gpu::NONE, ..self.table::<u32>(&[]) }
    }

    /// Uploads a table with a row for each of the pass's views.
    pub fn per_view<T: Pod>(&mut self, row_of: impl FnMut(&'p FrameView<'p>) -> T) -> gpu::Table {
        let rows: Vec<T> = self.views.iter().flat_map(|views| views.iter()).map(row_of).collect();
        self.table(&rows)
    }

    /// Declares that the pass writes to tables that were uploaded.
    pub fn rewrite_tables(&mut self) {
        self.access(TABLES, Access::Write);
    }

    /// The table for a shader that defines `CLAIMS_TILES`; see `OFFERS_TILES_TWICE` in shaders/include/software.glsl.
    pub fn tile_claims(&mut self) -> gpu::Table {
        if !self.graph.config().profile.offers_tiles_twice {
            return self.absent_table();
        }
        self.tile_offers = 2;
        self.rewrite_tables();
        self.table(&vec![0_u32; self.views().tile_count as usize])
    }

    /// Has the shaders that take this users' code run with it.
    pub fn use_pipelines(&mut self, pipelines: &Arc<Pipelines>) {
        self.user_pipelines.push(pipelines.clone());
    }

    /// Makes `dispatch.tile_count` the most workgroups that one dispatch over the pass's pixels needs.
    pub fn count_tiles_of_one_dispatch(&mut self) {
        if self.graph.config().profile.has_dispatch_per_view {
            self.header.dispatch.tile_count = self.views().tile_counts().max().unwrap_or(0);
        }
    }

    /// Names the one view that the pass's commands are for, as `dispatch.view`.
    pub fn select_view(&mut self, view: u32) {
        self.header.dispatch.view = view;
    }
}

/// What implementations of [`Resource`] are made of.
impl<'p> Pass<'p, '_> {
    pub fn access(&mut self, name: ResourceName, access: Access) {
        assert!(!self.has_begun, "a pass declares its resources before its first command");
        self.accesses.push((name, access));
    }

    /// Puts a buffer in descriptor set 0.
    pub fn bind_buffer(&mut self, binding: u32, buffer: &Buffer, offset: u64) {
        self.graph.recorder.bind_buffer(binding, buffer, offset);
    }

    pub fn set_scene(&mut self, scene: gpu::SceneConstants) {
        self.header.scene = scene;
    }

    /// Notes the length of one of set 0's small tables, and the most that fit a uniform buffer.
    pub fn note_table_length(&mut self, length: usize, uniform_length: u32) {
        self.has_small_tables &= length <= uniform_length as usize;
    }

    pub(super) fn views(&self) -> &'p Views<'p> {
        self.views.expect("a pass that uses per-view resources is made with `pass_over`")
    }

    pub(super) fn unless_failed<T>(&mut self, result: Result<T>) -> Option<T> {
        result.map_err(|error| self.error.get_or_insert(error)).ok()
    }
}

/// Commands.
impl Pass<'_, '_> {
    /// Runs a compute shader with a workgroup for each tile of each view. The shader calls `find_pixel`.
    pub fn dispatch_pixels(&mut self, shader: Shader, constants: &impl Pod) -> Result<()> {
        self.dispatch_tiles(shader, constants, 1)
    }

    /// The same with a workgroup for each run of tiles, which is faster on a GPU. The shader calls `begin_walk`.
    pub fn dispatch_pixel_runs(&mut self, shader: Shader, constants: &impl Pod) -> Result<()> {
        self.dispatch_tiles(shader, constants, self.graph.config().profile.run_tiles)
    }

    fn dispatch_tiles(&mut self, shader: Shader, constants: &impl Pod, run_tiles: u32) -> Result<()> {
        let views = self.views();
        self.graph.recorder.add_work(Work::PIXEL * (u64::from(views.tile_count) * u64::from(gpu::TILE * gpu::TILE)));
        if !self.graph.config().profile.has_dispatch_per_view {
            return self.dispatch(shader, constants, folded(views.tile_count / run_tiles));
        }
        for (view, tiles) in (0..).zip(views.tile_counts()) {
            self.select_view(view);
            self.dispatch(shader, constants, folded_evenly(tiles * self.tile_offers / run_tiles))?;
        }
        Ok(())
    }

    /// Like [`Self::dispatch_pixels`], but the GPU may skip it. `arguments` has no workgroup, or else as many as a pass that
    /// called [`Self::count_tiles_of_one_dispatch`] was told.
    pub fn dispatch_pixels_indirect(
        &mut self,
        shader: Shader,
        constants: &impl Pod,
        arguments: Indirect<'_>,
    ) -> Result<()> {
        let dispatches = if self.graph.config().profile.has_dispatch_per_view { self.views().len() } else { 1 };
        for view in 0..dispatches as u32 {
            self.select_view(view);
            // The shader may write other words of the arguments' buffer, which validation cannot tell from the arguments.
            self.has_begun &= view == 0;
            self.dispatch_indirect(shader, constants, arguments)?;
        }
        Ok(())
    }

    pub fn dispatch(&mut self, shader: Shader, constants: &impl Pod, workgroups: UVec3) -> Result<()> {
        if workgroups.min_element() == 0 {
            return Ok(());
        }
        self.run(self.compute(shader), constants, |recorder, program| recorder.dispatch(program, workgroups))
    }

    pub fn dispatch_indirect(&mut self, shader: Shader, constants: &impl Pod, arguments: Indirect<'_>) -> Result<()> {
        self.run(self.compute(shader), constants, |recorder, program| recorder.dispatch_indirect(program, arguments))
    }

    pub fn draw(
        &mut self,
        pipeline: GraphicsDesc,
        constants: &impl Pod,
        framebuffer: &Framebuffer<'_>,
        draw: Draw<'_>,
    ) -> Result<()> {
        self.run(PipelineDesc::Graphics(pipeline), constants, |recorder, program| {
            recorder.draw(program, framebuffer, draw)
        })
    }

    pub fn trace_rays(&mut self, pipeline: RayTracingDesc, constants: &impl Pod, size: Indirect<'_>) -> Result<()> {
        self.run(PipelineDesc::RayTracing(pipeline), constants, |recorder, program| recorder.trace_rays(program, size))
    }

    /// The recorder, for copies, fills and builds of the resources that were declared.
    pub fn transfer(&mut self) -> Result<&mut Recorder> {
        if let Some(error) = self.error.take() {
            return Err(error);
        }
        if !std::mem::replace(&mut self.has_begun, true) {
            self.graph.recorder.begin_pass(self.name, &self.accesses);
        }
        Ok(&mut self.graph.recorder)
    }

    fn compute(&self, shader: Shader) -> PipelineDesc {
        let profile = &self.graph.config().profile;
        PipelineDesc::Compute(if self.has_small_tables { profile.variant_for_small_tables(shader) } else { shader })
    }

    fn run<T: Pod>(
        &mut self,
        pipeline: PipelineDesc,
        constants: &T,
        command: impl FnOnce(&mut Recorder, Program<'_>) -> Result<()>,
    ) -> Result<()> {
        const { assert!(size_of::<Header>() + size_of::<T>() <= PUSH_BYTES, "put the rest in a table") };
        let mut bytes = [0; PUSH_BYTES];
        let push_constants = &mut bytes[..size_of::<Header>() + size_of::<T>()];
        let (header, own) = push_constants.split_at_mut(size_of::<Header>());
        header.copy_from_slice(bytes_of(&self.header));
        own.copy_from_slice(bytes_of(constants));
        let with_user_code = self.user_pipelines.iter().find(|pipelines| pipelines.changes(pipeline));
        let pipeline = with_user_code.unwrap_or(&self.graph.state.pipelines).get(pipeline)?;
        command(self.transfer()?, Program { pipeline: &pipeline, push_constants })
    }
}

/// A dispatch of at least `count` workgroups, which the shaders' `FOLDED_WORKGROUP` numbers from 0.
pub(in crate::render) fn folded(count: u32) -> UVec3 {
    UVec3::new(count.min(gpu::DISPATCH_ROW), count.div_ceil(gpu::DISPATCH_ROW), 1)
}

/// The same with shorter rows, for `workgroup_tile` on a software driver. Idle workgroups at the end would be one core's whole share.
fn folded_evenly(count: u32) -> UVec3 {
    let rows = count.div_ceil(gpu::DISPATCH_ROW);
    UVec3::new(count.div_ceil(rows.max(1)), rows, 1)
}

/// A dispatch with a thread for each pixel of a single image.
pub(in crate::render) fn tiles_of(size: UVec2) -> UVec3 {
    size.map(|pixels| pixels.div_ceil(gpu::TILE)).extend(1)
}
