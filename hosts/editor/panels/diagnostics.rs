//! What the active viewport really gets, and what it costs.

use super::{
    fields::{self, fact, section},
    menus::DEBUG_VIEWS,
    settings::GI_MODES,
};
use crate::editor::{panel_state::SceneCounts, state::Editor, theme};
use egui::{Grid, Ui};
use farview::{EffectiveRenderStack, GiFallback, GiPath, ObjectSource, RayTracingReadiness, Snapshot};

const MAX_LISTED: usize = 50;

impl Editor {
    pub(super) fn show_diagnostics(&mut self, ui: &mut Ui) {
        fields::row(ui, "Show", |ui| fields::choice(ui, &mut self.viewports[self.active].debug_view, &DEBUG_VIEWS));
        if let Some((stack, snapshot)) = self.graphics.stack(self.active).map(|(it, snapshot)| (it, snapshot.clone())) {
            // Objects are not counted during a drag, which changes the scene in every frame.
            if !ui.input(|input| input.pointer.any_down()) {
                self.count_objects(stack, &snapshot);
            }
            self.show_stack(ui, &stack);
        }
        if let Some(gpu) = &self.graphics.gpu {
            let statistics = gpu.session.renderer.statistics();
            let device = gpu.session.renderer.device();
            let mebibytes = |bytes: u64| format!("{:.1} MiB", bytes as f64 / f64::from(1 << 20));
            section(ui, "Memory and counts", false);
            fact(ui, "Device", &device.name);
            fact(ui, "GPU memory", mebibytes(statistics.gpu_bytes));
            fact(ui, "Staging", mebibytes(statistics.staging_bytes));
            fact(ui, "Resources", format!("{}, {} retiring", statistics.live_resources, statistics.retiring_resources));
            fact(ui, "Entities", self.document.catalog().entities);
            fact(ui, "Triangles", self.panels.scene_counts.triangles);
            fact(ui, "Uploads", format!("{} meshes, {} textures", statistics.mesh_uploads, statistics.texture_uploads));
            fact(ui, "Pipelines", statistics.pipelines);
            fact(ui, "Frames", statistics.frames);
            fact(ui, "UI on the CPU", format!("{:.2} ms", self.ui_time.as_secs_f64() * 1e3));

            section(ui, "GPU time a frame", false);
            let means = &gpu.pass_times.means;
            let width = ui.available_width() / 2.0 - 4.0;
            Grid::new("passes").striped(true).min_col_width(width).min_row_height(14.0).show(ui, |ui| {
                for (pass, seconds) in [("all passes", means.iter().map(|mean| mean.1).sum())].iter().chain(means) {
                    ui.label(*pass);
                    ui.monospace(format!("{:8.2} ms", seconds * 1e3));
                    ui.end_row();
                }
            });
        }
        section(ui, "Messages", false);
        for notice in self.notices.log.iter().rev() {
            ui.colored_label(if notice.is_problem { theme::WARNING } else { ui.visuals().text_color() }, &notice.text);
        }
    }

    fn show_stack(&self, ui: &mut Ui, stack: &EffectiveRenderStack) {
        section(ui, "Indirect light", false);
        let requested = GI_MODES.iter().find(|mode| mode.0 == stack.requested_gi);
        fact(ui, "Requested", requested.map_or("Other", |mode| mode.1));
        fact(ui, "Effective", if stack.effective_gi == GiPath::RayTraced { "Ray-traced" } else { "Raster" });
        if let Some(reason) = stack.gi_fallback {
            fact(ui, "Reason", reason);
        }
        fact(ui, "Ray tracing", stack.ray_tracing);
        if stack.forces_hdr {
            fact(ui, "HDR", "forced by ray tracing");
        }
        let could_trace = stack.ray_tracing != RayTracingReadiness::Unavailable;
        if could_trace
            && matches!(
                stack.gi_fallback,
                Some(GiFallback::LocalShadowLights | GiFallback::SoftwareDevice | GiFallback::SlowRays)
            )
        {
            ui.weak("Ray-traced indirect light, in Settings, traces it anyway.");
        }
        if stack.lights_over_shadow_budget > 0 {
            fact(ui, "No shadows", format!("{} lamps, over the budget", stack.lights_over_shadow_budget));
        }
        let list = &self.panels.scene_counts;
        fact(ui, "Left out", format!("{} meshes", list.count));
        list.lines.iter().for_each(|line| _ = ui.label(line));
    }

    fn count_objects(&mut self, stack: EffectiveRenderStack, snapshot: &Snapshot) {
        // Play changes the revision in every frame, but none of these counts.
        let revision = if self.document.is_playing() { 0 } else { snapshot.revision() };
        if self.panels.scene_counts.of == Some((revision, stack)) {
            return;
        }
        let left_out = stack.left_out_of_ray_tracing(snapshot);
        let line = |(source, reason): &(ObjectSource, _)| match source {
            ObjectSource::Entity(entity) => format!("{}: {reason}", self.document.components(*entity).label()),
            other => format!("{other:?}: {reason}"),
        };
        let lines = left_out.iter().take(MAX_LISTED).map(line).collect();
        let count = left_out.len();
        self.panels.scene_counts =
            SceneCounts { of: Some((revision, stack)), lines, count, triangles: snapshot.triangle_count() };
    }
}
