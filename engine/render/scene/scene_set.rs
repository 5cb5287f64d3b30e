//! The scenes that a set of views draws together: one as it is, or several *stacked* in one set of tables.
//!
//! Each stacked scene is a *copy*, with the same room for chunks and local lights as the others. A raster view knows where
//! its own copy starts and looks at no other, so views of many scenes share their dispatches.

use super::{encoding::DrawLoad, gpu_scene::GpuScene, instances::CHUNKS_PER_PAGE, materials::Need};
use crate::{
    render::{
        frame_view::FrameView,
        gpu,
        graph::{BufferHandle, Pass, RESIDENT, Resource},
    },
    vulkan::Access,
};
use std::ops::Deref;

/// Tables that hold several copies.
pub(in crate::render) struct StackedTables {
    /// With their bindings. A table that is not here is the first member's.
    pub(super) buffers: Vec<(u32, BufferHandle)>,
    /// The most that each chunk of any copy gives a view to draw.
    pub(super) loads: Vec<DrawLoad>,
    /// These are the most in any copy.
    pub(super) triangle_count: u64,
    pub(super) local_light_count: u32,
    /// Over all the copies.
    pub(super) overlap_count: u32,
    pub(super) copies: u32,
}

pub(in crate::render) struct SceneSet<'a> {
    /// The scene of each copy, or a single one that all are made from.
    members: Vec<&'a GpuScene>,
    stacked: Option<&'a StackedTables>,
    needs: [bool; Need::ALL.len()],
    has_lines: bool,
    has_coplanar: bool,
}

/// The scene of one view, and where that starts in the tables.
#[derive(Clone, Copy)]
pub(in crate::render) struct SceneCopy<'a> {
    scene: &'a GpuScene,
    pub first_chunk: u32,
    pub first_light: u32,
}

impl Deref for SceneCopy<'_> {
    type Target = GpuScene;

    fn deref(&self) -> &GpuScene {
        self.scene
    }
}

impl<'a> SceneSet<'a> {
    /// Without `stacked`, there must be exactly one member.
    pub fn new(members: Vec<&'a GpuScene>, stacked: Option<&'a StackedTables>) -> Self {
        Self {
            needs: Need::ALL.map(|need| members.iter().any(|scene| scene.needs(need))),
            has_lines: members.iter().any(|scene| scene.has_lines()),
            has_coplanar: members.iter().any(|scene| scene.has_coplanar()),
            members,
            stacked,
        }
    }

    pub fn of(&self, view: &FrameView<'_>) -> SceneCopy<'a> {
        SceneCopy {
            scene: self.members[view.copy as usize % self.members.len()],
            first_chunk: view.copy * self.chunk_count(),
            first_light: view.copy * self.local_light_count(),
        }
    }

    /// Whether any member does.
    pub fn needs(&self, need: Need) -> bool {
        self.needs[need as usize]
    }

    pub fn has_lines(&self) -> bool {
        self.has_lines
    }

    pub fn has_coplanar(&self) -> bool {
        self.has_coplanar
    }

    /// In one copy, counting every instance and every LOD.
    pub fn triangle_count(&self) -> u64 {
        self.stacked.map_or(self.members[0].triangle_count(), |stacked| stacked.triangle_count)
    }

    /// In one copy.
    pub fn chunk_count(&self) -> u32 {
        self.stacked.map_or(self.members[0].chunk_count(), |stacked| stacked.loads.len() as u32)
    }

    /// In one copy, including empty slots.
    pub fn local_light_count(&self) -> u32 {
        self.stacked.map_or(self.members[0].local_light_count(), |stacked| stacked.local_light_count)
    }

    /// The length of the table of local lights.
    pub fn local_light_rows(&self) -> u32 {
        self.local_light_count() * self.stacked.map_or(1, |stacked| stacked.copies)
    }

    /// What each page of a copy's chunks gives a view to draw.
    pub fn load_by_page(&self) -> Vec<DrawLoad> {
        let sum = |page: &[DrawLoad]| page.iter().fold(DrawLoad::default(), |sum, &load| sum + load);
        match self.stacked {
            Some(stacked) => stacked.loads.chunks(CHUNKS_PER_PAGE).map(sum).collect(),
            None => self.members[0].load_by_page().collect(),
        }
    }

    pub fn chunk_load(&self, chunk: u32) -> DrawLoad {
        self.stacked.map_or_else(|| self.members[0].chunk_load(chunk), |stacked| stacked.loads[chunk as usize])
    }
}

impl Resource for SceneSet<'_> {
    /// The same as a single scene's.
    type Binding = ();

    fn declare(&self, pass: &mut Pass<'_, '_>, access: Access) {
        let Some(stacked) = self.stacked else { return self.members[0].declare(pass, access) };
        pass.access(RESIDENT, access);
        for (binding, own) in self.members[0].tables() {
            let replacement = stacked.buffers.iter().find(|(other, _)| *other == binding);
            pass.bind_buffer(binding, replacement.map_or(own, |(_, buffer)| buffer), 0);
        }
        self.members[0].configure(
            pass,
            gpu::SceneConstants {
                cell_size: self.members[0].grid().cell_size(),
                chunk_count: self.chunk_count(),
                local_light_count: stacked.local_light_count,
                overlap_count: stacked.overlap_count,
            },
        );
    }
}
