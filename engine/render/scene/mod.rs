//! Keeps snapshots resident on the GPU, uploading only what differs from the last one.

mod asset_slots;
mod bottom_levels;
mod emitters;
mod gpu_environment;
mod gpu_mesh;
mod gpu_scene;
mod gpu_texture;
mod grid;
mod instances;
mod lamps;
mod materials;
mod posed_mesh;
mod ray_scene;
mod residency;
mod table;

pub(super) use gpu_environment::GpuEnvironment;
pub(super) use gpu_scene::GpuScene;
pub(super) use grid::Grid;
pub(super) use instances::CHUNKS_PER_PAGE;
pub(super) use materials::Need;
pub(super) use ray_scene::RaySource;

use super::{
    Statistics, ViewProjection,
    passes::{Deform, Prefilter, TopLevelInstances},
};
use crate::{
    Result,
    assets::{MeshHandle, TextureHandle, unique_id},
    snapshot::{Layers, Snapshot},
    vulkan::{Device, Recorder, Samplers},
};
use bottom_levels::Builder;
use gpu_mesh::GpuMesh;
use gpu_texture::GpuTexture;
use ray_scene::RayScene;
use residency::Residency;
use std::{
    collections::{BTreeMap, BTreeSet, HashMap},
    sync::Arc,
};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct SceneId(u64);

/// What all resident scenes share.
struct Shared {
    meshes: Residency<GpuMesh>,
    textures: Residency<GpuTexture>,
    environments: Residency<GpuEnvironment>,
    samplers: Samplers,
    deform: Deform,
    prefilter: Prefilter,
    builder: Builder,
    object_upload_bytes: u64,
}

struct Resident {
    scene: GpuScene,
    rays: Option<RayScene>,
    /// Whether this frame has drawn it. It then keeps its snapshot until the next.
    is_taken: bool,
    /// Whether it is up to date for the target being drawn.
    is_current: bool,
}

impl Resident {
    fn pending_assets(&self) -> u64 {
        self.scene.pending_assets() + self.rays.as_ref().map_or(0, RayScene::unbuilt_meshes)
    }
}

/// One resident scene for each different snapshot that views draw.
pub(super) struct Scenes {
    residents: BTreeMap<SceneId, Resident>,
    shared: Shared,
}

impl Scenes {
    pub fn new(device: &Arc<Device>, deform: Deform, prefilter: Prefilter, levels_of_detail: bool) -> Self {
        let (meshes, textures, environments) =
            (Residency::new(device, levels_of_detail), Residency::new(device, ()), Residency::new(device, ()));
        let shared = Shared {
            meshes,
            textures,
            environments,
            samplers: Samplers::new(device),
            deform,
            prefilter,
            builder: Builder::new(),
            object_upload_bytes: 0,
        };
        Self { residents: BTreeMap::new(), shared }
    }

    pub fn begin_frame(&mut self, complete: bool) {
        for resident in self.residents.values_mut() {
            if std::mem::take(&mut resident.is_taken) {
                resident.rays.take_if(|rays| !std::mem::take(&mut rays.is_wanted));
                resident.rays.iter_mut().for_each(RayScene::start_frame);
            }
        }
        self.shared.builder.begin_frame(complete);
        self.shared.meshes.begin_frame(complete);
        self.shared.textures.begin_frame(complete);
        self.shared.environments.begin_frame(complete);
    }

    pub fn begin_target(&mut self) {
        self.residents.values_mut().for_each(|resident| resident.is_current = false);
    }

    /// Makes `snapshot` resident, in the scene that it differs from least. `previous` is the one that the view last drew.
    pub fn prepare(
        &mut self,
        recorder: &mut Recorder,
        snapshot: &Snapshot,
        previous: Option<SceneId>,
        target_textures: &HashMap<u64, u32>,
    ) -> Result<SceneId> {
        // Its own comes before one that another view may need, since motion is measured from what that held.
        let distance = |(&id, resident): (&SceneId, &Resident)| match resident.scene.snapshot() {
            held if resident.is_taken => held.is_same(snapshot).then_some((0, id)),
            held if held.0.lineage != snapshot.0.lineage => None,
            _ if Some(id) == previous => Some((1, id)),
            held => Some((if held.is_same(snapshot) { 2 } else { 3 }, id)),
        };
        let id = self.residents.iter().filter_map(distance).min().map_or_else(|| SceneId(unique_id()), |(_, id)| id);
        let fresh = || Resident { scene: GpuScene::new(), rays: None, is_taken: false, is_current: false };
        let resident = self.residents.entry(id).or_insert_with(fresh);
        if !resident.is_current {
            let aged = if resident.is_taken { Ok(()) } else { resident.scene.start_frame(recorder) };
            let shared = &mut self.shared;
            if let Err(error) = aged.and_then(|()| resident.scene.update(recorder, snapshot, shared, target_textures)) {
                // Half updated, it matches no snapshot. The next frame starts afresh.
                self.residents.remove(&id);
                return Err(error);
            }
            resident.rays.iter_mut().for_each(|rays| rays.note_changes(&resident.scene));
            (resident.is_taken, resident.is_current) = (true, true);
        }
        Ok(id)
    }

    /// Brings a prepared scene's acceleration structures as near to it as the frame has time for. They are kept
    /// through the next frame, as they are by [`Self::keep_rays`].
    pub fn prepare_rays(&mut self, recorder: &mut Recorder, id: SceneId) -> Result<()> {
        let Some(Resident { scene, rays, .. }) = self.residents.get_mut(&id) else { return Ok(()) };
        // Half updated, they would match no snapshot.
        let mut updated = rays.take().unwrap_or_else(|| RayScene::new(scene.mesh_slots()));
        updated.update(recorder, scene, &mut self.shared.builder)?;
        *rays = Some(updated);
        Ok(())
    }

    pub fn keep_rays(&mut self, id: SceneId) {
        self.residents
            .get_mut(&id)
            .into_iter()
            .flat_map(|resident| &mut resident.rays)
            .for_each(|rays| rays.is_wanted = true);
    }

    pub fn is_warm(&self, id: Option<SceneId>) -> bool {
        id.and_then(|id| self.residents.get(&id)?.rays.as_ref()).is_some_and(|rays| rays.is_warm)
    }

    /// For a view of a scene whose rays have been prepared in this frame.
    pub fn ray_source(
        &mut self,
        recorder: &mut Recorder,
        id: SceneId,
        fill: &TopLevelInstances,
        view: (&ViewProjection, Layers),
    ) -> Result<RaySource> {
        let Resident { scene, rays, .. } = self.residents.get_mut(&id).expect("the scene was just prepared");
        let rays = rays.as_mut().expect("a view is traced only once its scene is warm");
        rays.source_for(recorder, scene, (&mut self.shared.builder, fill), view)
    }

    /// Uploads what is missing of these, however long it takes. Gives the index of each, and whether it is sRGB.
    pub fn textures_at_once<'a>(
        &mut self,
        recorder: &mut Recorder,
        textures: impl Iterator<Item = Option<&'a TextureHandle>>,
        target_textures: &HashMap<u64, u32>,
    ) -> Result<Vec<(u32, bool)>> {
        let describe = |texture: Option<&TextureHandle>| {
            let Some(texture) = texture else { return Ok((super::gpu::NONE, false)) };
            let copy = self.shared.textures.get_at_once(recorder, &texture.version())?;
            Ok((copy.index(target_textures), copy.is_srgb()))
        };
        textures.map(describe).collect()
    }

    /// Has a scene remember through the next frame where its objects are in this one.
    pub fn want_motion(&mut self, id: SceneId) {
        self.residents.entry(id).and_modify(|resident| resident.scene.want_motion());
    }

    /// A scene that `prepare` returned for the target being drawn.
    pub fn get(&self, id: SceneId) -> &GpuScene {
        &self.residents[&id].scene
    }

    /// Whether such a scene has all its assets, for rays too.
    pub fn is_whole(&self, id: SceneId) -> bool {
        self.residents[&id].pending_assets() == 0
    }

    /// Drops the scenes that no view last drew, and the assets that no longer exist.
    pub fn retain(&mut self, wanted: impl Iterator<Item = SceneId>) {
        let wanted: BTreeSet<SceneId> = wanted.collect();
        self.residents.retain(|id, _| wanted.contains(id));
        self.shared.builder.scratch.trim();
        self.shared.meshes.forget_dropped();
        self.shared.textures.forget_dropped();
        self.shared.environments.forget_dropped();
    }

    pub fn evict_mesh(&mut self, mesh: &MeshHandle) {
        let version = mesh.version().id;
        self.shared.meshes.evict(version);
        self.residents.values_mut().for_each(|resident| resident.scene.evict_mesh(version));
    }

    pub fn report(&self, statistics: &mut Statistics) {
        let Shared { meshes, textures, object_upload_bytes, .. } = &self.shared;
        (statistics.mesh_uploads, statistics.texture_uploads) = (meshes.uploads, textures.uploads);
        statistics.structure_builds = self.shared.builder.builds;
        statistics.object_upload_bytes = *object_upload_bytes;
        statistics.degenerate_objects = self.residents.values().map(|it| it.scene.degenerate_objects()).sum();
        statistics.pending_assets = self.residents.values().map(Resident::pending_assets).sum();
    }
}
