//! The set of GPU scenes, and the choice of which one to update for a snapshot.

use super::{
    blas::Builder, gpu_scene::GpuScene, gpu_texture::TargetTextures, ray_scene::RayScene, shared_assets::SharedAssets,
};
use crate::{
    Result,
    assets::{Arguments, MeshHandle, TextureHandle, UserCode, unique_id},
    render::{
        gpu, graph::Graph, programs::Programs, projection::ViewProjection, ray_source::RaySource,
        statistics::Statistics,
    },
    snapshot::{Layers, Snapshot},
    vulkan::Device,
};
use std::{
    collections::{BTreeMap, BTreeSet},
    sync::Arc,
};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(in crate::render) struct SceneId {
    /// It comes first, so that the scenes of one world are a range of a map.
    world: u64,
    number: u64,
}

#[derive(Clone, Copy)]
pub(in crate::render) struct ResidentTexture {
    /// The index in the bindless texture table, or `gpu::NONE`.
    pub index: u32,
    /// Whether sampling it decodes sRGB.
    pub is_srgb: bool,
}

struct Resident {
    scene: GpuScene,
    rays: Option<RayScene>,
    /// Whether it has been drawn in this frame. If so, it cannot take another snapshot until the next frame.
    is_drawn: bool,
    /// Whether it is up to date for the target being drawn.
    is_current: bool,
}

impl Resident {
    fn pending_assets(&self) -> u64 {
        self.scene.pending_assets() + self.rays.as_ref().map_or(0, RayScene::unbuilt_meshes)
    }
}

/// One resident scene for each different snapshot that views draw.
pub(in crate::render) struct Scenes {
    residents: BTreeMap<SceneId, Resident>,
    shared: SharedAssets,
    builder: Builder,
}

impl Scenes {
    pub fn new(device: &Arc<Device>, has_levels_of_detail: bool) -> Self {
        Self {
            residents: BTreeMap::new(),
            shared: SharedAssets::new(device, has_levels_of_detail),
            builder: Builder::new(),
        }
    }

    pub fn begin_frame(&mut self, complete: bool) {
        for resident in self.residents.values_mut() {
            if std::mem::take(&mut resident.is_drawn) {
                resident.rays.take_if(|rays| !std::mem::take(&mut rays.is_used));
                resident.rays.iter_mut().for_each(RayScene::start_frame);
            }
        }
        self.builder.begin_frame(complete);
        self.shared.begin_frame(complete);
    }

    pub fn begin_target(&mut self) {
        self.residents.values_mut().for_each(|resident| resident.is_current = false);
    }

    /// Uploads `snapshot` into the most suitable GPU scene, or into a new one. `previous` is the scene that the view
    /// drew last.
    pub fn prepare(
        &mut self,
        graph: &mut Graph,
        snapshot: &Snapshot,
        previous: Option<SceneId>,
        target_textures: &TargetTextures,
    ) -> Result<SceneId> {
        // The lowest rank wins. Best is a scene that already holds this snapshot in this frame. Next is the one that this
        // view used last frame, because motion vectors need its previous transforms. Any other of the same world comes last.
        let rank = |(&id, resident): (&SceneId, &Resident)| match resident.scene.snapshot() {
            held if resident.is_drawn => held.is_same(snapshot).then_some((0, id)),

            _ if Some(id) == previous => Some((1, id)),
            held => Some((if held.is_same(snapshot) { 2 } else { 3 }, id)),
        };
        let world = snapshot.0.world_id;
        let of_world = self.residents.range(SceneId { world, number: 0 }..=SceneId { world, number: u64::MAX });
        let id = of_world.filter_map(rank).min().map_or_else(|| SceneId { world, number: unique_id() }, |(_, id)| id);
        let fresh = || Resident { scene: GpuScene::new(), rays: None, is_drawn: false, is_current: false };
        let resident = self.residents.entry(id).or_insert_with(fresh);
        if !resident.is_current {
            let started = if resident.is_drawn { Ok(()) } else { resident.scene.start_frame(graph.upload_pass()) };
            let shared = &mut self.shared;
            if let Err(error) = started.and_then(|()| resident.scene.update(graph, snapshot, shared, target_textures)) {
                // A partly updated scene matches no snapshot, so discard it. The next frame builds a new one.
                self.residents.remove(&id);
                return Err(error);
            }
            resident.rays.iter_mut().for_each(|rays| rays.note_changes(&resident.scene));
            resident.is_drawn = true;
            resident.is_current = true;
        }
        Ok(id)
    }

    /// Uploads a snapshot whole, into a scene that the caller keeps. It shares only its assets with the others.
    pub fn make_private(&mut self, graph: &mut Graph, snapshot: &Snapshot) -> Result<GpuScene> {
        self.shared.begin_frame(true);
        let mut scene = GpuScene::new();
        scene.update(graph, snapshot, &mut self.shared, &TargetTextures::new())?;
        // Its meshes are not deformed again, so they have no earlier pose.
        scene.start_frame(graph.upload_pass())?;
        scene.mesh_table.flush(graph.upload_pass())?;
        Ok(scene)
    }

    /// Updates a prepared scene's acceleration structures as far as the frame's budget allows. Like
    /// [`Self::keep_rays`], it keeps them alive through the next frame.
    pub fn prepare_rays(&mut self, graph: &mut Graph, id: SceneId) -> Result<()> {
        let Some(Resident { scene, rays, .. }) = self.residents.get_mut(&id) else { return Ok(()) };
        // Take them out first, so that an error discards them: partly updated, they would match no snapshot.
        let mut updated = rays.take().unwrap_or_else(|| RayScene::new(scene.mesh_slots()));
        updated.update(graph, scene, &mut self.builder)?;
        *rays = Some(updated);
        Ok(())
    }

    /// Keeps a scene's acceleration structures alive through the next frame, without updating them.
    pub fn keep_rays(&mut self, id: SceneId) {
        self.residents
            .get_mut(&id)
            .into_iter()
            .flat_map(|resident| &mut resident.rays)
            .for_each(|rays| rays.is_used = true);
    }

    /// Whether a scene's initial BLAS builds have finished, so that it can be ray traced.
    pub fn is_warm(&self, id: Option<SceneId>) -> bool {
        id.and_then(|id| self.residents.get(&id)?.rays.as_ref()).is_some_and(|rays| rays.is_warm)
    }

    /// Returns a view's TLAS and emitters. [`Self::prepare_rays`] must have been called for the scene in this frame.
    pub fn ray_source(
        &mut self,
        graph: &mut Graph,
        id: SceneId,
        projection: &ViewProjection,
        layers: Layers,
    ) -> Result<RaySource> {
        let Resident { scene, rays, .. } = self.residents.get_mut(&id).expect("the scene was just prepared");
        let rays = rays.as_mut().expect("a view is traced only once its scene is warm");
        rays.source_for(graph, scene, &mut self.builder, projection, layers)
    }

    /// Returns the textures' bindless indices, and uploads the missing ones now, regardless of the budget.
    pub fn upload_textures_now<'a>(
        &mut self,
        graph: &mut Graph,
        textures: impl Iterator<Item = Option<&'a TextureHandle>>,
        target_textures: &TargetTextures,
    ) -> Result<Vec<ResidentTexture>> {
        let recorder = graph.upload_pass();
        let describe = |texture: Option<&TextureHandle>| {
            let Some(texture) = texture else { return Ok(ResidentTexture { index: gpu::NONE, is_srgb: false }) };
            let copy = self.shared.textures.get_or_upload(recorder, &texture.version())?;
            Ok(ResidentTexture { index: copy.index(target_textures), is_srgb: copy.is_srgb() })
        };
        textures.map(describe).collect()
    }

    /// The arguments of a view's pass. Its textures are uploaded now, regardless of the budget.
    pub fn upload_arguments(
        &mut self,
        graph: &mut Graph,
        code: &UserCode,
        arguments: &Arguments,
        target_textures: &TargetTextures,
    ) -> Result<gpu::ShaderArguments> {
        self.shared.upload_arguments(graph.upload_pass(), code, arguments, target_textures)
    }

    pub fn programs(&mut self) -> &mut Programs {
        &mut self.shared.programs
    }

    /// Makes a scene keep this frame's transforms through the next frame, for motion vectors.
    pub fn want_motion(&mut self, id: SceneId) {
        self.residents.entry(id).and_modify(|resident| resident.scene.want_motion());
    }

    /// A scene that `prepare` returned for the target being drawn.
    pub fn get(&self, id: SceneId) -> &GpuScene {
        &self.residents[&id].scene
    }

    /// Whether a prepared scene has no pending uploads or BLAS builds.
    pub fn is_fully_resident(&self, id: SceneId) -> bool {
        self.residents[&id].pending_assets() == 0
    }

    /// Drops the scenes that no view last drew, and the assets that no longer exist.
    pub fn retain(&mut self, wanted: impl Iterator<Item = SceneId>) {
        let wanted: BTreeSet<SceneId> = wanted.collect();
        self.residents.retain(|id, _| wanted.contains(id));
        self.shared.evict_dropped();
    }

    /// Frees the assets that no scene holds.
    pub fn evict_unused_assets(&mut self) {
        self.shared.evict_unused();
    }

    /// Also frees the scenes that this frame has not drawn so far. They are uploaded again when they are next drawn.
    pub fn evict_undrawn(&mut self) {
        self.residents.retain(|_, resident| resident.is_drawn);
        self.shared.evict_unused();
    }

    pub fn evict_mesh(&mut self, mesh: &MeshHandle) {
        let version = mesh.version().id;
        self.shared.meshes.evict(version);
        self.residents.values_mut().for_each(|resident| resident.scene.evict_mesh(version));
    }

    pub fn report(&self, statistics: &mut Statistics) {
        let SharedAssets { meshes, textures, object_upload_bytes, .. } = &self.shared;
        statistics.mesh_uploads = meshes.uploads;
        statistics.texture_uploads = textures.uploads;
        statistics.structure_builds = self.builder.builds;
        statistics.structure_refits = self.builder.refits;
        statistics.object_upload_bytes = *object_upload_bytes;
        statistics.degenerate_objects = self.residents.values().map(|it| it.scene.degenerate_objects()).sum();
        statistics.pending_assets = self.residents.values().map(Resident::pending_assets).sum();
    }
}
