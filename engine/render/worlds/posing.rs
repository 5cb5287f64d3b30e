//! The passes around the replay of a group's frame: they pose its worlds before, and find their labels after.

use super::{desc::WorldsDesc, request::Step, tables::WorldTables};
use crate::{
    Result,
    render::{
        gpu,
        graph::{Graph, Pass, folded},
        passes::worlds::{GroupOutputs, threads},
        scene::GpuScene,
        shaders,
    },
    vulkan::Buffer,
};

pub(super) struct GroupPasses<'a> {
    pub desc: &'a WorldsDesc,
    pub scene: &'a GpuScene,
    pub tables: &'a WorldTables,
    pub group: gpu::WorldGroup,
}

impl GroupPasses<'_> {
    /// Bodies, lights and cameras. It moves the worlds' history on, so it runs once for a group. `feedback` holds a
    /// [`gpu::Feedback`].
    pub fn pose(&self, graph: &mut Graph, step: &Step, poses: &Buffer, feedback: &Buffer) -> Result<()> {
        let gpu::Worlds { body_count, light_count, camera_count, .. } = self.tables.worlds;
        let grid = self.scene.grid();
        let base = grid.base() / f64::from(grid.cell_size());
        let constants = gpu::PoseBodiesConstants {
            worlds: self.tables.buffer.index(),
            group: self.group,
            poses: poses.index(),
            is_double: step.poses.is_double().into(),
            is_w_first: step.is_w_first.into(),
            non_finite: feedback.index(),
            base_high: base.as_vec3(),
            base_low: (base - base.as_vec3().as_dvec3()).as_vec3(),
        };
        self.pass(graph, "pose worlds").dispatch(
            shaders::POSE_BODIES_COMP,
            &constants,
            threads(self.group.count * body_count),
        )?;

        let constants = gpu::PoseFixturesConstants { worlds: self.tables.buffer.index(), group: self.group };
        let fixtures = self.group.copies * (light_count + camera_count + 1);
        self.pass(graph, "pose worlds").dispatch(shaders::POSE_FIXTURES_COMP, &constants, threads(fixtures))
    }

    /// With an id, only the objects that have it are drawn.
    pub fn pose_objects(&self, graph: &mut Graph, only_id: Option<u32>) -> Result<()> {
        let constants = gpu::PoseObjectsConstants {
            worlds: self.tables.buffer.index(),
            group: self.group,
            detail_words: (size_of::<gpu::MaterialDetail>() / 4) as u32,
            only_id: only_id.unwrap_or(0),
        };
        let chunks = self.group.copies * self.scene.chunk_count();
        self.pass(graph, "pose worlds").dispatch(shaders::POSE_OBJECTS_COMP, &constants, folded(chunks))
    }

    /// Tallies the ids that were just drawn: first those of the whole worlds, and then those of each label alone.
    pub fn count_boxes(&self, graph: &mut Graph, is_alone: bool) -> Result<()> {
        let tallies = &self.tables.tallies;
        if !is_alone {
            self.pass(graph, "count boxes").transfer()?.zero(tallies, tallies.size());
        }
        let size = self.desc.size;
        let pictures = self.group.count * self.tables.worlds.picture_count;
        let constants = gpu::CountBoxesConstants {
            worlds: self.tables.buffer.index(),
            tallies: tallies.index(),
            size,
            pictures,
            is_alone: is_alone.into(),
        };
        let runs = if self.desc.rig.labels.is_empty() { 0 } else { pictures * size.y * size.x.div_ceil(gpu::BOX_RUN) };
        self.pass(graph, "count boxes").dispatch(shaders::COUNT_BOXES_COMP, &constants, threads(runs))
    }

    pub fn write_labels(&self, graph: &mut Graph) -> Result<()> {
        let pictures = self.group.count * self.tables.worlds.picture_count;
        let constants = gpu::WriteLabelsConstants {
            worlds: self.tables.buffer.index(),
            tallies: self.tables.tallies.index(),
            pictures,
            base: self.scene.grid().base().as_vec3(),
        };
        let count = pictures * (self.tables.worlds.label_count + 1);
        self.pass(graph, "write labels").dispatch(shaders::WRITE_LABELS_COMP, &constants, threads(count))
    }

    /// Each pass here depends on the one before it, so they all make the same declarations.
    fn pass<'p, 'g>(&self, graph: &'p mut Graph<'g>, name: &'static str) -> Pass<'p, 'g> {
        let mut pass = graph.pass(name);
        pass.write(self.scene);
        pass.write(&GroupOutputs);
        pass
    }
}
